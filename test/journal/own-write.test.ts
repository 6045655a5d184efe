import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { previewing } from '../../src/conversation/confirmed/preview.js';
import { defineWrite } from '../../src/conversation/confirmed/write.js';
import { defineFeature } from '../../src/conversation/feature.js';
import { FEATURES } from '../../src/features/index.js';
import { lastSegment } from '../../src/google/names.js';
import { defineSpec } from '../../src/runtime/spec.js';
import { noteInJournal } from '../../src/studio/journal/entry.js';
import { approving } from '../bot/approving.js';
import { accounts } from '../bot/changing.js';
import { exported, muchLater } from './exporting.js';

const facts = {
  asker: { id: 'UMEMBER', name: 'Member' },
  approvers: [{ id: 'ULEAD', name: 'Lead' }],
  reason: 'Hotfix',
};
const plan = z.object({ from: z.string(), to: z.string() });

/** A move of a deployment by the bot, which tells the journal that it ended as `what`. */
async function shipped(what: string | undefined, logDeploymentBodies: boolean) {
  const versions = { from: '', to: '' };
  const write = defineWrite<z.output<typeof plan>, { kind: 'shipped' }, { etag?: string }>({
    name: 'ship',
    title: 'Release',
    words: { confirm: 'Ship', doing: 'Shipping', noun: 'shipment', done: 'shipped' },
    may: 'decide',
    plan,
    outcome: z.object({ kind: z.literal('shipped') }),
    success: 'shipped',
    preview: () => 'Ship it?',
    sentence: () => 'Shipped.',
    check: async ({ app }) => ({ ready: { etag: (await app.studio.deployment(app.name, 'phone-line')).etag } }),
    call: ({ app }, { etag }, permit) =>
      app.studio.moveDeployment(app.name, 'phone-line', { versionId: versions.to, etag }, permit, app.lane.signal),
    verify: async () => ({ outcome: { kind: 'shipped' } }),
    footprint: () => ({ after: 0, path: 'deployments/phone-line', ...versions, ...facts }),
    ended(thread, { id }) {
      if (!what) return;
      // The second counts for nothing.
      for (const note of ['TICKET-1', 'again'])
        noteInJournal(thread, thread.link.app, { id, at: Date.now(), kind: 'release', what, note, ...facts });
    },
  });
  FEATURES.push(
    defineFeature(defineSpec({ name: 'ship', uses: [] }), {
      writes: [write],
      words: [{ word: 'ship', action: (thread, visitor) => previewing(thread, write, visitor, async () => versions) }],
    }),
  );
  onTestFinished(() => void FEATURES.pop());
  const w = await approving({}, { google: { logDeploymentBodies } });
  const old = w.google.saveVersion('Release 1');
  w.google.deploy('phone-line', old);
  Object.assign(versions, { from: lastSegment(old), to: lastSegment(w.google.saveVersion('Release 2')) });
  const thread = w.ask('change');
  await w.offering(thread, 'Undo');
  w.slack.say({ text: '@Arc ship', thread });
  await w.slack.click(await w.offering(thread, 'Ship'), 'Ship');
  await expect.poll(() => accounts(w).at(-1)).toBe('ship UEDITOR');
  return w;
}

test.each([true, false])('/arc changes names a release’s versions and people (bodies: %s)', async (hasBodies) => {
  const w = await shipped('released', hasBodies);
  await w.slack.command('/arc changes');
  expect((await w.told('UEDITOR', 'Recent changes')).text).toMatch(
    /Release by Member in .*a thread.* \(approved by Lead\).*\n.*its callers hear “Release 2” in place of “Release 1”/,
  );
});

test.each([
  ['released', { Kind: 'release', Event: 'released', Note: 'TICKET-1' }],
  ['in_doubt', { Kind: 'release', Event: 'released', Note: expect.stringContaining('changelog shows it') }],
  [undefined, { Kind: 'change', Origin: 'Slack (Release)' }],
])('a write that ended as %s is one row', async (what, row) => {
  const w = await shipped(what, false);
  await muchLater(w);
  const people = { 'Asked by id': 'UMEMBER', 'Approved by id': 'ULEAD', Reason: 'Hotfix' };
  expect((await exported(w)).rows.slice(1)).toMatchObject([
    { ...row, ...people, Version: 'Release 2', 'Previous version': 'Release 1' },
  ]);
});
