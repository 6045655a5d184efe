import { GoogleError, hasStatus } from '../../google/error.js';
import { HOUR_MS } from '../../process/timing.js';
import { backoffMs, dueBy } from '../../process/wait.js';
import type { Chore } from '../../runtime/context.js';
import { FREEZES, readFreeze } from '../../studio/freeze.js';
import { failureOf } from '../../ui/failure.js';
import type { Freeze } from '../../ui/freeze.js';
import { tell } from './announce.js';
import { readLock, SlowSlack, turnLock, type Seen } from './lock.js';
import type { LockJob, Switch } from './spec.js';

// Google's lock follows the latest order. Whatever Google answers, only a fresh read says whether the app is locked.

/** While reads work, people are told after this many tries. */
const QUICK_TRIES = 3;
/** Between tries, in units of `lockCallMs`. */
const LONGEST_PAUSE = 6;

function mayPass(error: unknown): boolean {
  return error instanceof SlowSlack || hasStatus(error, 'ABORTED') || (error instanceof GoogleError && error.passing);
}

/** A lock that was there before the freeze is somebody else's, and stays. */
function isOthers({ record }: Switch, { order }: LockJob): boolean {
  return order.kind === 'unfreeze' && !order.liftsAny && !record.mayHoldLock;
}

/** Without a read the call is made blind, unless it could take over the lock that the freeze had found. */
async function needsCall(lane: Switch, job: LockJob, { locked }: Seen): Promise<boolean> {
  if (isOthers(lane, job)) return false;
  if (locked !== undefined) return locked !== (job.order.kind === 'freeze');
  return !job.wasTaken && (await readFreeze(lane, lane.id))?.lock !== 'found';
}

/** The gate lets questions through only while the freeze's record says that the app is locked. */
async function noteLock(lane: Switch, { locked }: Seen): Promise<void> {
  const freeze = await readFreeze(lane, lane.id);
  const { mayHoldLock } = lane.record;
  if (!freeze || (locked === undefined && freeze.lock === 'found')) return;
  const lock = locked ? (mayHoldLock ? 'set' : 'found') : mayHoldLock ? 'asked' : 'none';
  if (lock !== freeze.lock) await keepFreeze(lane, { ...freeze, lock });
}

export function keepFreeze(lane: Switch, freeze: Freeze): Promise<void> {
  return lane.persist(() => FREEZES.set(lane.lease.records, lane.id, freeze));
}

/** `error` is why a call or a read failed, if one did. */
function conclude(lane: Switch, job: LockJob, { locked }: Seen, error: unknown): void {
  const { record } = lane;
  const { retryMs, lockCallMs } = lane.services.timing;
  const isSettled = locked === (job.order.kind === 'freeze') || (locked !== undefined && isOthers(lane, job));
  const isTrying = !isSettled && mayPass(error);
  const isDue = isTrying
    ? job.told === 'nothing' && (locked === undefined || job.tries + 1 >= QUICK_TRIES)
    : job.told !== 'all';
  if (isDue) {
    const lock = locked === undefined ? 'unknown' : locked ? 'on' : 'off';
    const failure = !isSettled && error && !(error instanceof SlowSlack) ? failureOf(error) : undefined;
    tell(lane, job, { lock, isTrying, isOthers: isOthers(lane, job), failure });
  }
  // A call whose answer was lost may yet undo this one, so the lock is watched for as long as that can be.
  if (isTrying || (isSettled && record.doubtUntil > Date.now())) {
    const askedMs = (error instanceof GoogleError && error.retryAfterMs) || 0;
    job.dueAt =
      Date.now() + Math.max(askedMs, backoffMs(job.tries++, retryMs, lockCallMs * (isTrying ? LONGEST_PAUSE : 1)));
    return;
  }
  record.job = undefined;
  if (job.order.kind === 'unfreeze' && locked === false) record.mayHoldLock = false;
}

async function tryLock(lane: Switch, job: LockJob): Promise<void> {
  const { record } = lane;
  const reach = { lane, app: lane.id, principal: job.order.cause.principal };
  let seen = await readLock(reach);
  let refusal: unknown;
  if (record.job !== job) return;
  if (seen.locked === false && record.doubtUntil < Date.now()) record.mayHoldLock = false;
  if (await needsCall(lane, job, seen)) {
    // A repeat that finds the lock gone has news after all.
    if (job.order.isRepeat && job.tries === 0 && seen.locked === false) job.told = 'nothing';
    await lane.freezeWork.run(() => noteLock(lane, seen));
    const sent = await turnLock(lane, job, seen);
    job.wasTaken ||= sent.state === 'answered';
    refusal = 'error' in sent ? sent.error : undefined;
    seen = await readLock(reach);
  }
  await lane.freezeWork.run(async () => {
    if (record.job !== job) return;
    await noteLock(lane, seen);
    const error = refusal ?? seen.error;
    if (error) lane.log.warn({ err: error, app: lane.id }, 'the lock of an app may not be as it was asked to be');
    conclude(lane, job, seen, error);
  });
}

/** One chore, so that a call never overtakes the one before it. It begins once its order is carried out. */
export function lockChores(lane: Switch): Chore[] {
  const { job, orders } = lane.record;
  if (!job || orders.some(({ id }) => id === job.order.id)) return [];
  return [{ key: 'lock', dueAt: dueBy(job.dueAt, HOUR_MS), run: () => tryLock(lane, job) }];
}
