import type { Rule } from '../../access/policy.js';
import type { Cause } from '../../runtime/action.js';
import type { AnyEntry } from '../../runtime/entries.js';
import type { Lane } from '../../runtime/lane.js';
import { denialMessage, standingOf, type Denial } from '../../runtime/look-up.js';
import type { Message } from '../../slack/message.js';
import { OwnFailure } from '../../ui/failure.js';
import type { Freeze } from '../../ui/freeze.js';
import { readFreeze } from '../freeze.js';
import { decide, type Effect, type Reason } from './decide.js';
import { wasDownSince } from './downtime.js';
import { hasStoppedSince } from './stops.js';

/** A write, as it declares itself to the gate. The functions are asked at the moment of the decision. */
export interface Write {
  app: string;
  cause: Cause;
  may: Rule;
  effect: Effect;
  /** Aborts on Stop. */
  signal?: AbortSignal;
  /** For an approval: those who cannot be its second person. */
  barred?(): string[];
  /** A later order has taken its place, as when its words were edited. */
  isOverridden?(): boolean;
  /** Picks the entries of its lane that could call it off. The gate waits until they have been handled. */
  awaits?(entry: AnyEntry): boolean;
}

/** The gate's no. Nothing was sent. `whisper` tells the person more than others should read. */
export class Barred extends OwnFailure {
  constructor(
    override readonly reason: Reason,
    freeze?: Freeze,
    readonly whisper?: Message,
  ) {
    super(reason, undefined, freeze);
  }
}

export function isBarred(error: unknown, reason: Reason): error is Barred {
  return error instanceof Barred && error.reason === reason;
}

/** A stopped or overridden write is no refusal: whoever called it off has their own record. */
const AUDITED: Partial<Record<Reason, string>> = {
  APP_REMOVED: 'app-removed',
  NOT_SECOND_PERSON: 'not-second-person',
  FROZEN: 'frozen',
  TOO_LATE: 'too-late',
};

/** What Slack says of the people behind a write. `isSlow`: Slack was down for too long meanwhile. */
export interface Standing {
  denial: Denial | undefined;
  isSlow: boolean;
}

/** The slow part of a check. Slack's answers are kept for a minute, so asking again soon costs nothing. */
export async function gather(lane: Lane, { app, cause, may, signal = lane.signal }: Write): Promise<Standing> {
  const { policy, timing } = lane.services;
  const startedAt = Date.now();
  const where = {
    channel: cause.channel,
    shared: startedAt - cause.at < timing.lookupCacheMs ? cause.shared : undefined,
  };
  const people = await Promise.all(
    [cause.by, ...(cause.author ? [cause.author] : [])].map(({ id }) => standingOf(lane, id, app, where, signal)),
  );
  const [denial] = people.flatMap((each) => (typeof each === 'string' ? each : policy.refusal(each, may)) ?? []);
  return { denial, isSlow: Date.now() - startedAt > timing.staleMs };
}

/** Reads the store afresh and decides. Throws `Barred`, or calls `go` with no wait between the decision and that. */
export async function judge(lane: Lane, write: Write, { denial, isSlow }: Standing, go?: () => void): Promise<void> {
  const { app, cause, effect, signal } = write;
  const { services, arrivals } = lane;
  await lane.tasks.stirred.until(() => !arrivals.has((entry) => !!write.awaits?.(entry)), signal ?? lane.signal);
  const [freeze, hasSaidStop, wasDown] = await Promise.all([
    readFreeze(lane, app),
    lane.persist(() => hasStoppedSince(services.store, cause)),
    lane.persist(() => wasDownSince(services, cause.at)),
  ]);
  await arrivals.calm();
  lane.signal.throwIfAborted();
  const reason = decide({
    effect,
    isAppKnown: services.settings.apps.includes(app),
    denial,
    isOwnApproval: !!write.barred?.().includes(cause.by.id),
    freeze,
    isStopped: hasSaidStop || !!signal?.aborted,
    isLate: !!cause.late || isSlow || wasDown,
    isOverridden: !!write.isOverridden?.(),
  });
  if (!reason) return go?.();
  const why = reason === 'NOT_ALLOWED' ? denial : undefined;
  const outcome = why ?? AUDITED[reason];
  if (outcome) lane.audit({ kind: 'refusal', user: cause.by.id, channel: cause.channel, app, outcome });
  throw new Barred(
    reason,
    reason === 'FROZEN' ? freeze : undefined,
    why && denialMessage(lane, why, app, cause.channel),
  );
}
