import { z } from 'zod';
import { actorSchema } from '../access/policy.js';
import { freezeSchema, Frozen, isLocked, type Freeze } from '../ui/freeze.js';
import type { LaneContext } from './context.js';
import { RecordKind } from './records.js';
import { defineSpec } from './spec.js';

// A freeze concerns every feature, so its record and its check are here. Only features/freeze writes these records.

const SPEC = defineSpec({ name: 'freezes', uses: ['store'] });

/** By app, for as long as it is frozen. */
export const FREEZES = new RecordKind('freeze', freezeSchema);

const lockCall = z.object({ by: actorSchema, locked: z.boolean(), sentAt: z.number(), endedAt: z.number().optional() });
export type LockCall = z.output<typeof lockCall>;

/** By app: the bot's latest calls to set or lift Google's lock, by which the ledger knows their changelog entries. */
export const LOCK_CALLS = new RecordKind('lock-calls', z.array(lockCall));

export function readFreeze(lane: LaneContext, app: string): Promise<Freeze | undefined> {
  return lane.persist(() => FREEZES.get(lane.part(SPEC).services.store.records, app));
}

export async function readLockCalls(lane: LaneContext, app: string): Promise<LockCall[]> {
  return (await lane.persist(() => LOCK_CALLS.get(lane.part(SPEC).services.store.records, app))) ?? [];
}

/**
 * Throws `Frozen` if a freeze forbids this. A `change` is certain to change the app, as an approval or an Undo is.
 * A `request` is anything else that goes to Arc.
 */
export async function ensureNotFrozen(
  lane: LaneContext,
  app: string,
  user: string,
  what: 'change' | 'request',
): Promise<void> {
  const freeze = await readFreeze(lane, app);
  if (!freeze || (what === 'request' && isLocked(freeze))) return;
  lane.audit({ kind: 'refusal', user, app, outcome: 'frozen' });
  throw new Frozen(freeze);
}
