import type { Principal } from '../../google/accounts.js';
import type { AppPatch, AppState } from '../../google/app-lock.js';
import { GoogleError } from '../../google/error.js';
import { SESSION_LIFE_MS } from '../../process/timing.js';
import type { LaneContext } from '../../runtime/context.js';
import { LOCK_CALLS, readLockCalls, type LockCall } from '../../studio/freeze.js';
import type { Write } from '../../studio/gate/check.js';
import { sendOnce, type Sent } from '../../studio/gate/gate.js';
import { FREEZE, type LockJob, type Order, type Switch } from './spec.js';

export interface Reach {
  lane: LaneContext;
  app: string;
  principal: Principal;
}

export interface Seen extends Partial<AppState> {
  error?: unknown;
}

/** Somebody waits for the off switch, so a call that hangs is given up early. */
async function briefly<T>(lane: LaneContext, ms: number, call: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const late = AbortSignal.timeout(ms);
  return call(AbortSignal.any([lane.signal, late])).catch((error: unknown) => {
    throw late.aborted ? new GoogleError('unknown', { status: 'UNREACHABLE' }) : error;
  });
}

/** `locked` is undefined if the app could not be read. */
export async function readLock({ lane, app, principal }: Reach, withinMs?: number): Promise<Seen> {
  const ms = withinMs ?? lane.part(FREEZE).services.timing.lockCallMs;
  try {
    return await briefly(lane, ms, (signal) => lane.google(principal).lock.read(app, signal));
  } catch (error) {
    lane.signal.throwIfAborted();
    lane.log.info({ err: error, app }, 'the lock of an app could not be read');
    return { error };
  }
}

const LOCK_CALLS_KEPT = 50;
/** In units of `lockCallMs`. */
const DOUBT_LASTS = 6;

export function liftsAny({ order }: LockJob): boolean {
  return order.kind === 'unfreeze' && !!order.liftsAny;
}

/** Slack did not say in time whether the editor still is one. The next order's call must not wait behind that. */
export class SlowSlack extends Error {}

/** One call to set or lift Google's lock or the key against pushes. To repeat it does no harm, so each has an id of its own. */
export async function turnLock(lane: Switch, job: LockJob, patch: AppPatch, seen: Seen): Promise<Sent<void>> {
  const { record, services, id: app } = lane;
  const { cause } = job.order;
  const locked = patch.locked ?? !!seen.locked;
  const { lockCallMs } = services.timing;
  const { clock } = services.google;
  const { mayHoldLock, owesLock, doubtUntil } = record;
  // The call is noted before it leaves, because the ledger may read its entry before Google has answered.
  const earlier = (await readLockCalls(lane, app)).slice(-LOCK_CALLS_KEPT);
  const note = (...calls: LockCall[]): Promise<void> =>
    lane.persist(() => LOCK_CALLS.set(lane.lease.records, app, [...earlier, ...calls], SESSION_LIFE_MS));
  const call = { by: cause.by, locked, sentAt: clock.now() };
  await note(call);
  const slow = AbortSignal.timeout(lockCallMs);
  const sent = await sendOnce(lane, {
    ...writeOf(lane, job.order),
    ...(patch.locked && { effect: 'protect' }),
    id: crypto.randomUUID(),
    signal: AbortSignal.any([lane.signal, slow]),
    isOverridden: () => record.job !== job,
    onSent() {
      record.owesLock ||= patch.locked === false && !mayHoldLock && !liftsAny(job);
      record.mayHoldLock ||= !!patch.locked && !record.owesLock;
      record.doubtUntil = Date.now() + DOUBT_LASTS * lockCallMs;
    },
    call: (permit) =>
      briefly(lane, lockCallMs, (signal) =>
        lane.google(cause.principal).lock.set(app, { ...patch, etag: seen.etag }, permit, signal),
      ),
  });
  if (sent.state !== 'doubtful') record.doubtUntil = doubtUntil;
  if (sent.state === 'unsent') Object.assign(record, { mayHoldLock, owesLock });
  await (sent.state === 'unsent' ? note() : note({ ...call, endedAt: clock.now() }));
  const isSlow = sent.state === 'unsent' && slow.aborted && !(sent.error instanceof GoogleError);
  return isSlow ? { state: 'unsent', error: new SlowSlack() } : sent;
}

/** An order, and each call that follows from it, as the gate sees them. */
export function writeOf({ id: app }: Switch, { kind, cause }: Order): Write {
  return { app, cause, may: 'decide', effect: kind === 'freeze' ? 'protect' : 'other' };
}
