import { z } from 'zod';
import { actorSchema } from '../access/policy.js';
import { SESSION_LIFE_MS } from '../process/timing.js';
import type { LaneContext } from '../runtime/context.js';
import { BoardKind, putListing, RecordKind } from '../runtime/records.js';
import { defineSpec } from '../runtime/spec.js';
import { freezeSchema, type Freeze } from '../ui/freeze.js';

// A freeze concerns every feature, so its state is here, and the gate reads it. Only features/freeze sets and ends one.

const SPEC = defineSpec({ name: 'freezes', uses: ['store'] });

export const UNKNOWN_FREEZER = { id: '', name: 'An editor' };

/** By app, for as long as it is frozen. */
export const FREEZES = new RecordKind('freeze', freezeSchema).whenDamaged({
  // Only a frozen app has a record. Whether Google's lock is on is not known, so questions are refused too.
  reads: (app, at) => ({
    id: `damaged:${app}`,
    by: UNKNOWN_FREEZER,
    at,
    reason: 'the bot’s record of who and why is damaged',
    added: [],
    lock: 'none',
  }),
  news: (app) =>
    `⚠️ The bot’s record of the freeze of ${app} is damaged, so it no longer knows who set it or why. The app still counts as frozen. /arc unfreeze ends that, and /arc freeze sets it anew.`,
});

const lockCall = z.object({ by: actorSchema, locked: z.boolean(), sentAt: z.number(), endedAt: z.number().optional() });
export type LockCall = z.output<typeof lockCall>;

/** By app: the bot's latest calls to set or lift Google's lock, by which the ledger knows their changelog entries. */
export const LOCK_CALLS = new RecordKind('lock-calls', z.array(lockCall));

/** By freeze: the threads and channels that have heard of it, and so are to hear of its end. */
const HEARERS = new BoardKind('freeze-hearers', z.object({ channel: z.string().optional() }), SESSION_LIFE_MS, {
  reads: (id) => ({ channel: id.includes(':') ? undefined : id }),
  news: false,
});
const MOST_HEARERS = 10_000;

/** The lane's own thread has been told of a freeze or, with `channel`, that channel at large. */
export function noteHeard(lane: LaneContext, { id }: Pick<Freeze, 'id'>, channel?: string): Promise<void> {
  const { store } = lane.part(SPEC).services;
  return lane.persist(() => putListing(store, channel ?? lane.name, HEARERS.listing(id, { channel })));
}

export async function readHearers(
  lane: LaneContext,
  { id }: Pick<Freeze, 'id'>,
): Promise<{ threads: string[]; channels: string[] }> {
  const all = await lane.persist(() => HEARERS.read(lane.part(SPEC).services.store, id, MOST_HEARERS));
  return {
    threads: all.filter(({ channel }) => !channel).map((each) => each.lane),
    channels: all.flatMap(({ channel }) => channel ?? []),
  };
}

export function readFreeze(lane: LaneContext, app: string): Promise<Freeze | undefined> {
  return lane.persist(() => FREEZES.get(lane.part(SPEC).services.store.records, app));
}

export async function readLockCalls(lane: LaneContext, app: string): Promise<LockCall[]> {
  return (await lane.persist(() => LOCK_CALLS.get(lane.part(SPEC).services.store.records, app))) ?? [];
}
