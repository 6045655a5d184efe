import { GoogleError } from '../../google/error.js';
import type { Housekeeping, Permit } from '../../google/permit.js';
import type { LaneContext } from '../../runtime/context.js';
import { Lane } from '../../runtime/lane.js';
import { OwnFailure } from '../../ui/failure.js';
import { denialOf, guardedApp, judge, type Write } from './check.js';
import { lookAtDeployments } from './exposure.js';

// Every write to Google passes here. Slow reads come first. Then one pure function decides, as the write leaves, and
// the lane's record notes it as sent. No process sends what is noted so, and that keeps it from ever going twice.

const SENT_KEPT = 20;
/** A save that took longer than this leaves the decision old, and the lane may have been lost since. */
const FRESH_SAVE_MS = 2_000;
const MOST_SAVES = 3;

/** What became of a write. `doubtful`: it may have taken effect. */
export type Sent<T> = { state: 'answered'; answer: T } | { state: 'unsent' | 'doubtful'; error: unknown };

export interface Sending<T> extends Write {
  /** The same after a restart. */
  id: string;
  /** Notes in the caller's own state that it is sent. That is stored in one write with the gate's note. */
  onSent?(): void;
  call(permit: Permit): Promise<T>;
}

function issue<Kind extends 'write' | 'housekeeping'>(kind: Kind, beforeSend: () => Promise<void>): Permit<Kind> {
  return { kind, beforeSend } as Permit<Kind>;
}

/** Features know a lane only as a `LaneContext`, which keeps them from the record's note of what was sent. */
function laneOf(context: LaneContext): Lane {
  if (context instanceof Lane) return context;
  throw new Error('only a lane can write');
}

/** Throws `Barred` if the write could not leave now. It lets a person know early, and permits nothing. */
export async function ensureAllowed(context: LaneContext, write: Write): Promise<void> {
  await judge(laneOf(context), write, { since: Date.now() });
}

/** Makes a write at most once, if the gate lets it. One that is `unsent` may be tried again under the same id. */
export async function sendOnce<T>(context: LaneContext, sending: Sending<T>): Promise<Sent<T>> {
  const lane = laneOf(context);
  const { record } = lane;
  const { id } = sending;
  lane.ensureStored('a write to Google');
  if (record.sent.includes(id)) return { state: 'doubtful', error: new OwnFailure('IN_DOUBT') };
  const since = Date.now();
  let stage: 'unused' | 'deciding' | 'left' | 'over' = 'unused';
  let isNoted = false;
  let veto: unknown;
  const isAt = (wanted: typeof stage): boolean => stage === wanted;

  function ensureAt(wanted: typeof stage): void {
    if (stage !== wanted) throw new Error('a permit is for one call');
  }

  function note(): void {
    ensureAt('deciding');
    if (isNoted) return;
    if (record.sent.includes(id)) throw new OwnFailure('IN_DOUBT');
    isNoted = true;
    record.sent = [...record.sent, id].slice(-SENT_KEPT);
    sending.onSent?.();
  }

  async function beforeSend(): Promise<void> {
    ensureAt('unused');
    stage = 'deciding';
    for (let saves = 0, decidedAt = -Infinity; saves < MOST_SAVES && Date.now() - decidedAt > FRESH_SAVE_MS; saves++) {
      await judge(lane, sending, { since, go: note });
      decidedAt = Date.now();
      await lane.save();
    }
    ensureAt('deciding');
    stage = 'left';
  }

  try {
    // These may be slow, so they come before a connection to Google stands waiting.
    const guarded = guardedApp(lane, sending);
    await Promise.all([denialOf(lane, sending), guarded && lookAtDeployments(guarded)]);
    // To the client, a no looks like a broken connection.
    const permit = issue('write', () => beforeSend().catch((error: unknown) => Promise.reject((veto = error))));
    return { state: 'answered', answer: await sending.call(permit) };
  } catch (error) {
    lane.signal.throwIfAborted();
    const wasRefused = error instanceof GoogleError && error.outcome !== 'unknown';
    if (isAt('left') && !wasRefused) return { state: 'doubtful', error };
    if (isNoted) record.sent = record.sent.filter((each) => each !== id);
    return { state: 'unsent', error: veto ?? error };
  } finally {
    stage = 'over';
  }
}

/** For what the bot does of its own accord, or to end something. The one rule is that this process still has the lane. */
export function housekeeping(context: LaneContext): Housekeeping {
  return issue('housekeeping', () => laneOf(context).lease.check());
}

/**
 * For `doctor` alone. Whoever runs it holds the bot's own credentials, and it writes only to things of its own or to
 * none. Its rehearsal does edit an app, under the rules in app/doctor/writes/obstacle.ts.
 */
export const OPERATOR = {
  write: issue('write', () => Promise.resolve()),
  housekeeping: issue('housekeeping', () => Promise.resolve()),
};
