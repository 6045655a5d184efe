import { z } from 'zod';
import { UNKNOWN_APP } from '../../access/rules.js';
import { channelApp } from '../../conversation/channel-app.js';
import type { Desk } from '../../conversation/desk.js';
import type { Principal } from '../../google/accounts.js';
import { hasStatus, needsSignIn } from '../../google/error.js';
import { HOUR_MS } from '../../process/timing.js';
import { RecordKind } from '../../runtime/records.js';
import { LIMITS } from '../../ui/limits.js';
import { HOME } from './spec.js';

const prompts = z.array(z.object({ title: z.string(), message: z.string() }));
type Prompts = z.output<typeof prompts>;

/** By app, and by person where they sign in: Arc suggests from what its caller may read and has done. */
const PROMPTS = new RecordKind('prompts', prompts).whenDamaged({ news: false });

const FIXED_PROMPTS: Prompts = [
  { title: 'Explain this app', message: 'Explain this app: its agents, tools and guardrails.' },
  { title: 'Run the evaluations', message: 'Run the evaluations and tell me what fails.' },
  { title: 'Find weak spots', message: "Review the agents' instructions and suggest improvements." },
];

async function promptsFor(desk: Desk, app: string, principal: Principal): Promise<Prompts> {
  const { records } = desk.part(HOME).services.store;
  if (app === UNKNOWN_APP) return FIXED_PROMPTS;
  const key = principal === 'shared' ? app : `${app}:${principal}`;
  const known = await PROMPTS.get(records, key);
  if (known) return known;
  let keepMs = HOUR_MS / 4;
  const { arc } = desk.google(principal);
  const suggested = await arc.starterPrompts(app, desk.signal).catch((error: unknown) => {
    desk.log.info({ err: error }, 'Arc suggests no starter prompts');
    if (hasStatus(error, 'UNIMPLEMENTED')) keepMs = 24 * HOUR_MS;
    if (needsSignIn(error)) keepMs = 0;
    return [];
  });
  const chosen = suggested.length > 0 ? suggested : FIXED_PROMPTS;
  if (keepMs > 0) await PROMPTS.set(records, key, chosen, keepMs);
  return chosen;
}

export async function offerStarterPrompts(desk: Desk, principal: Principal): Promise<void> {
  const offered = (await promptsFor(desk, await channelApp(desk), principal)).slice(0, LIMITS.starterPrompts);
  await desk.part(HOME).services.chat.setStarterPrompts(desk.place.channel, offered, desk.signal);
}
