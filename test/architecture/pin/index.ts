import { z } from 'zod';
import { previewing } from '../../../src/conversation/confirmed/preview.js';
import { defineWrite } from '../../../src/conversation/confirmed/write.js';
import { defineFeature } from '../../../src/conversation/feature.js';
import { lastSegment } from '../../../src/google/names.js';
import { Refused } from '../../../src/runtime/action.js';
import { defineSpec } from '../../../src/runtime/spec.js';
import type { App } from '../../../src/studio/app.js';
import { say } from '../../../src/ui/answers.js';
import { literal } from '../../../src/ui/blocks.js';

const plan = z.object({ from: z.string(), to: z.string(), label: z.string() });
const outcome = z.object({ kind: z.enum(['pinned', 'moved']) });
type Plan = z.output<typeof plan>;

const KIOSK = 'kiosk';
const served = async ({ studio, name }: App) => lastSegment((await studio.deployment(name, KIOSK)).appVersion);

const PIN = defineWrite<Plan, z.output<typeof outcome>, { etag?: string }>({
  name: 'pin',
  title: 'Pin',
  words: { confirm: 'Pin', doing: 'Pinning', noun: 'pin', done: 'pinned' },
  may: 'decide',
  plan,
  outcome,
  success: 'pinned',
  preview: ({ plan }) => literal(`The kiosk will serve ${plan.label}.`),
  sentence: ({ kind }, _, { by }) => (kind === 'pinned' ? `Pinned by ${by}.` : 'The kiosk serves something else.'),
  async check({ app, plan }) {
    const { appVersion, etag } = await app.studio.deployment(app.name, KIOSK);
    return lastSegment(appVersion) === plan.from ? { ready: { etag } } : { refused: { kind: 'moved' } };
  },
  call: ({ app, plan }, { etag }, permit) =>
    app.studio.moveDeployment(app.name, KIOSK, { versionId: plan.to, etag }, permit, app.lane.signal),
  verify: async ({ app, plan }) => ({ outcome: { kind: (await served(app)) === plan.to ? 'pinned' : 'moved' } }),
  footprint: ({ to }) => ({ after: 0, path: `deployments/${KIOSK}`, to }),
});

async function makePlan(app: App): Promise<Plan> {
  const latest = (await app.studio.versions(app.name)).at(-1);
  if (!latest) throw new Refused(say('The app has no version yet.'));
  return { from: await served(app), to: lastSegment(latest.name), label: latest.displayName };
}

export const pin = defineFeature(defineSpec({ name: 'pin', uses: [] }), {
  writes: [PIN],
  words: [{ word: 'pin', action: (thread, visitor) => previewing(thread, PIN, visitor, makePlan) }],
});
