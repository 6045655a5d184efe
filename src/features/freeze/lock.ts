import type { Principal } from '../../google/accounts.js';
import type { LockState } from '../../google/app-lock.js';
import { GoogleError, hasStatus } from '../../google/error.js';
import type { LaneContext } from '../../runtime/context.js';
import { failureOf, type Failure } from '../../ui/failure.js';
import { FREEZE } from './spec.js';

const TRIES = 3;

export interface Reach {
  lane: LaneContext;
  app: string;
  principal: Principal;
}

export interface Seen extends Partial<LockState> {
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

export interface Turned {
  locked: boolean | undefined;
  failure?: Failure;
  /** Google certainly took none of the calls. */
  wasRefused: boolean;
}

/** Sets or lifts Google's lock. Whatever Google answers, only a fresh read says whether the app is locked. */
export async function turnLock(reach: Reach, locked: boolean, before: Seen): Promise<Turned> {
  const { lane, app, principal } = reach;
  const { lockCallMs } = lane.part(FREEZE).services.timing;
  let { etag } = before;
  let wasRefused = true;
  for (let attempt = 1; ; attempt++) {
    const body = { locked, etag };
    const error: unknown = await briefly(lane, lockCallMs, (signal) =>
      lane.google(principal).lock.set(app, body, signal),
    ).catch((thrown: unknown) => thrown);
    lane.signal.throwIfAborted();
    wasRefused &&= error instanceof GoogleError && error.outcome !== 'unknown';
    const seen = await readLock(reach);
    if (seen.locked === locked) return { locked, wasRefused };
    lane.log.warn({ err: error ?? seen.error, app, locked }, 'the lock of an app is not as it was asked to be');
    const mayPass = hasStatus(error, 'ABORTED') || (error instanceof GoogleError && error.passing);
    const why = error ?? seen.error;
    if (!mayPass || seen.locked === undefined || attempt === TRIES)
      return { locked: seen.locked, failure: why ? failureOf(why) : undefined, wasRefused };
    etag = seen.etag;
    await lane.pause(attempt - 1);
  }
}
