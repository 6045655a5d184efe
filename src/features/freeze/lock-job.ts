import type { AppPatch } from '../../google/app-lock.js';
import { GoogleError, hasStatus } from '../../google/error.js';
import { HOUR_MS } from '../../process/timing.js';
import { backoffMs, dueBy } from '../../process/wait.js';
import type { Chore } from '../../runtime/context.js';
import { FREEZES, readFreeze } from '../../studio/freeze.js';
import { failureOf } from '../../ui/failure.js';
import type { Freeze } from '../../ui/freeze.js';
import { tell } from './announce.js';
import { liftsAny, readLock, SlowSlack, turnLock, type Seen } from './lock.js';
import type { LockJob, Switch } from './spec.js';
import { newMetadata, nextPatch, pushesOf, type Aim, type Sight, type Way } from './steps.js';

// Google's lock follows the latest order. Whatever Google answers, only a fresh read says whether the app is locked.

/** While reads work, people are told after this many tries. */
const QUICK_TRIES = 3;
/** Between tries, in units of `lockCallMs`. */
const LONGEST_PAUSE = 6;

function mayPass(error: unknown): boolean {
  return error instanceof SlowSlack || hasStatus(error, 'ABORTED') || (error instanceof GoogleError && error.passing);
}

/** A lock that was there before the freeze is somebody else's, and stays. */
function isOthers({ record }: Switch, job: LockJob): boolean {
  return job.order.kind === 'unfreeze' && !liftsAny(job) && !record.mayHoldLock;
}

function aimOf(lane: Switch, job: LockJob): Aim {
  const isFreeze = job.order.kind === 'freeze';
  const locked = isOthers(lane, job) ? lane.record.owesLock || undefined : isFreeze;
  return { locked, hasKey: isFreeze, now: lane.services.google.clock.now() };
}

function sightOf({ locked, metadata }: Seen): Sight | undefined {
  return metadata && locked !== undefined ? { locked, metadata } : undefined;
}

/** Without a read only the lock is set, blind, unless that could take over the lock that the freeze had found. */
async function patchFor(lane: Switch, job: LockJob, seen: Seen, way: Way): Promise<AppPatch | undefined> {
  const [aim, sight] = [aimOf(lane, job), sightOf(seen)];
  if (sight) return nextPatch(sight, aim, way);
  if (aim.locked === undefined || job.wasTaken) return undefined;
  return (await readFreeze(lane, lane.id))?.lock === 'found' ? undefined : { locked: aim.locked };
}

function refusesKey(error: unknown): boolean {
  return hasStatus(error, 'FAILED_PRECONDITION', 'INVALID_ARGUMENT');
}

/** How to go on after a call, if at all. Where the key cannot be written, the lock still is. */
function wayAfter(way: Way, patch: AppPatch, { locked }: Seen, error: unknown): Way | undefined {
  if (way === 'open') return error ? undefined : 'opened';
  if (!error) return way;
  if (!patch.metadata) return undefined;
  if (way === 'direct' && locked && hasStatus(error, 'FAILED_PRECONDITION')) return 'open';
  return way === 'opened' || refusesKey(error) ? 'never' : undefined;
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
function conclude(lane: Switch, job: LockJob, seen: Seen, error: unknown): void {
  const { record } = lane;
  const { retryMs, lockCallMs } = lane.services.timing;
  const { locked } = seen;
  const [aim, sight] = [aimOf(lane, job), sightOf(seen)];
  const pushes = sight && pushesOf(sight, aim);
  // Somebody else's key lets them push, and others once it has expired. So the bot waits to put its own there.
  const awaited = aim.hasKey && locked && typeof pushes === 'object' ? pushes : undefined;
  const isLockSettled = locked !== undefined && locked === (aim.locked ?? locked);
  const isSettled = isLockSettled && !(sight && newMetadata(sight, aim));
  const isTrying = !!awaited || (!isSettled && mayPass(error));
  const isDue = isTrying
    ? job.told === 'nothing' && (!!awaited || locked === undefined || job.tries + 1 >= QUICK_TRIES)
    : job.told !== 'all';
  if (isDue) {
    const lock = locked === undefined ? 'unknown' : locked ? 'on' : 'off';
    const isExplained = isSettled || error instanceof SlowSlack || (isLockSettled && refusesKey(error));
    const failure = error && !isExplained ? failureOf(error) : undefined;
    const isOwed = record.owesLock && !locked && !liftsAny(job);
    tell(lane, job, { lock, isTrying, isOthers: isOthers(lane, job), isOwed, pushes, failure });
  }
  // A call whose answer was lost may yet undo this one, so the lock is watched for as long as that can be.
  if (isTrying || (isLockSettled && record.doubtUntil > Date.now())) {
    const askedMs = (error instanceof GoogleError && error.retryAfterMs) || 0;
    const pauseMs = backoffMs(job.tries++, retryMs, lockCallMs * (isTrying ? LONGEST_PAUSE : 1));
    const expiresInMs = awaited?.until ? Date.parse(awaited.until) - aim.now : Infinity;
    job.dueAt = Date.now() + Math.max(askedMs, Math.min(pauseMs, expiresInMs));
    return;
  }
  record.job = undefined;
  record.owesLock = false;
  if (job.order.kind === 'unfreeze' && locked === false) record.mayHoldLock = false;
}

async function tryLock(lane: Switch, job: LockJob): Promise<void> {
  const { record } = lane;
  const reach = { lane, app: lane.id, principal: job.order.cause.principal };
  let seen = await readLock(reach);
  let refusal: unknown;
  if (record.job !== job) return;
  if (seen.locked === false && record.doubtUntil < Date.now()) record.mayHoldLock = false;
  const tried = new Set<string>();
  for (let way: Way | undefined = 'direct'; way && record.job === job;) {
    const patch = await patchFor(lane, job, seen, way);
    // Google may answer well and do nothing, so no call is made twice in one try.
    const step = `${way} ${patch?.locked} ${!!patch?.metadata}`;
    if (!patch || tried.has(step)) break;
    tried.add(step);
    // A repeat that finds the lock or the key gone has news after all.
    if (job.order.isRepeat && job.tries === 0 && seen.locked !== undefined) job.told = 'nothing';
    const noted = way === 'open' ? { locked: false } : seen;
    await lane.freezeWork.run(() => noteLock(lane, noted));
    const sent = await turnLock(lane, job, patch, seen);
    if (sent.state === 'answered' && patch.locked !== undefined)
      job.wasTaken = patch.locked === aimOf(lane, job).locked;
    const error = 'error' in sent ? sent.error : undefined;
    refusal = way === 'never' ? (error ?? refusal) : error;
    way = wayAfter(way, patch, seen, error);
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
