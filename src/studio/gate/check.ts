import type { Actor, Rule } from '../../access/policy.js';
import { suffice } from '../../access/two-editors.js';
import { handsIn, type Cause } from '../../runtime/action.js';
import type { AnyEntry } from '../../runtime/entries.js';
import type { Lane } from '../../runtime/lane.js';
import { denialMessage, outcomeOf, standingOf, type Denial } from '../../runtime/look-up.js';
import type { Message } from '../../slack/message.js';
import type { Exposure } from '../../ui/exposure.js';
import { OwnFailure } from '../../ui/failure.js';
import { isLocked, type Freeze } from '../../ui/freeze.js';
import { reach, type App } from '../app.js';
import { readFreeze } from '../freeze.js';
import { decide, goesToArc, mayEditDraft, type Effect, type Reason } from './decide.js';
import { wasDownSince } from './downtime.js';
import { exposureOf, lookAtDeployments } from './exposure.js';
import { whoStoppedSince } from './stops.js';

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
  /** Those who approved it before its sender did. They must still be editors. */
  seconders?: Actor[];
  /** The id of a freeze that does not hold it up. */
  passesFreeze?: string;
  /** A later order has taken its place, as when its words were edited. */
  isOverridden?(): boolean;
  /** Picks the entries of its lane that could call it off. The gate waits until they have been handled. */
  awaits?(entry: AnyEntry): boolean;
  /** The same for another lane's entries: whether that lane has one yet to handle. */
  awaitsElsewhere?(): Promise<boolean>;
}

/** What a kind of write says of itself, beyond its app, its cause and who may. */
export type Terms = Pick<Write, 'effect' | 'barred' | 'seconders' | 'passesFreeze'>;

/** The gate's no. Nothing was sent. `whisper` tells the person more than others should read. */
export class Barred extends OwnFailure {
  readonly whisper: Message | undefined;
  readonly stoppedBy: Actor | undefined;

  constructor(
    override readonly reason: Reason,
    about: { freeze?: Freeze; exposure?: Exposure; whisper?: Message; stoppedBy?: Actor } = {},
  ) {
    super(reason, undefined, about.freeze, about.exposure);
    this.whisper = about.whisper;
    this.stoppedBy = about.stoppedBy;
  }
}

export function isBarred(error: unknown, reason: Reason): error is Barred {
  return error instanceof Barred && error.reason === reason;
}

/** A stopped or overridden write is no refusal: whoever called it off has their own record. */
const AUDITED: Partial<Record<Reason, string>> = {
  APP_REMOVED: 'app-removed',
  NOT_SECOND_PERSON: 'not-second-person',
  NOT_A_RELEASE: 'not-a-release',
  FROZEN: 'frozen',
  DRAFT_IS_LIVE: 'draft-is-live',
  TOO_LATE: 'too-late',
};

/** The slow part of a check. Slack's answers are kept for a minute, so asking again soon costs nothing. */
export async function denialOf(lane: Lane, write: Write): Promise<Denial | undefined> {
  const { app, cause, may, seconders = [], signal = lane.signal } = write;
  const { policy, timing } = lane.services;
  const where = {
    channel: cause.channel,
    shared: Date.now() - cause.at < timing.lookupCacheMs ? cause.shared : undefined,
  };
  const people = await Promise.all([
    ...handsIn(cause).map(({ id }) => standingOf(lane, id, app, where, signal)),
    ...seconders.map(({ id }) => standingOf(lane, id, app, undefined, signal)),
  ]);
  return people.flatMap((each) => (typeof each === 'string' ? each : policy.refusal(each, may)) ?? [])[0];
}

/** Only Google's lock makes a request safe in a freeze, and somebody may have lifted that in the console. */
async function freezeFor(
  lane: Lane,
  { app, cause, effect, passesFreeze }: Write,
  mayAskGoogle: boolean,
): Promise<Freeze | undefined> {
  const freeze = await readFreeze(lane, app);
  if (!freeze || freeze.id === passesFreeze) return undefined;
  if (!isLocked(freeze) || !goesToArc(effect) || !mayAskGoogle) return freeze;
  const signal = AbortSignal.any([lane.signal, AbortSignal.timeout(lane.services.timing.lockCallMs)]);
  const seen = await lane
    .google(cause.principal)
    .lock.read(app, signal)
    .catch(() => undefined);
  const current = await readFreeze(lane, app);
  return current && seen?.locked === false ? { ...current, lock: 'none' } : current;
}

/** The write's app, if it matters who hears its draft. */
export function guardedApp(lane: Lane, { app, cause, effect }: Write): App | undefined {
  return mayEditDraft(effect) && lane.services.policy.app(app).production
    ? reach(lane, app, cause.principal)
    : undefined;
}

/** `sendOnce` always looks. Before that a request is spared the wait, unless the last known state would refuse it. */
async function exposureFor(lane: Lane, write: Write, mayAskGoogle: boolean): Promise<Exposure | undefined> {
  const app = guardedApp(lane, write);
  if (!app) return undefined;
  const rules = lane.services.policy.app(write.app);
  const known = await exposureOf(app, rules);
  if (!mayAskGoogle || (!known && write.effect === 'request')) return known;
  // Somebody who has yet to sign in is asked to, and the write comes here again.
  return lookAtDeployments(app).then(
    () => exposureOf(app, rules),
    () => undefined,
  );
}

function isHeld({ arrivals }: Lane, write: Write, isHeldElsewhere: boolean | undefined): boolean {
  const isAwaited = !arrivals.isCalm || arrivals.has((entry) => !!write.awaits?.(entry));
  return isAwaited || (!!isHeldElsewhere && !write.isOverridden?.());
}

async function waitWhileHeld(lane: Lane, write: Write): Promise<void> {
  while (isHeld(lane, write, await write.awaitsElsewhere?.()))
    await lane.tasks.stirred.wait(write.signal ?? lane.signal, lane.services.timing.retryMs);
}

/** `since` is when the gate began on the write. With `go` it is about to leave. */
export interface Moment {
  since: number;
  go?: () => void;
}

/**
 * Reads all facts afresh and decides. Throws `Barred`, or calls `go` with no wait between the decision and that. While
 * something could still call the write off it waits, and then reads them all again.
 */
export async function judge(lane: Lane, write: Write, moment: Moment): Promise<void> {
  const { app, cause, effect, signal } = write;
  const { services } = lane;
  const { rules } = services.policy;
  const denial = await denialOf(lane, write);
  const isHeldElsewhere = await write.awaitsElsewhere?.();
  if (moment.go) await lane.arrivals.catchUp();
  const [exposure, freeze, stoppedBy, wasDown] = await Promise.all([
    exposureFor(lane, write, !moment.go),
    freezeFor(lane, write, !moment.go),
    lane.persist(() => whoStoppedSince(services.store, cause)),
    lane.persist(() => wasDownSince(services, cause.at)),
  ]);
  lane.signal.throwIfAborted();
  // A reload has overtaken the reads.
  if (services.policy.rules !== rules) return judge(lane, write, moment);
  if (!signal?.aborted && isHeld(lane, write, isHeldElsewhere)) {
    await waitWhileHeld(lane, write);
    return judge(lane, write, moment);
  }
  const reason = decide({
    effect,
    isAppKnown: services.settings.apps.includes(app),
    denial,
    isOwnApproval: !suffice(
      write.barred?.() ?? [],
      [cause.by, ...(write.seconders ?? [])].map(({ id }) => id),
    ),
    isProduction: services.policy.app(app).production,
    freeze,
    isExposed: !!exposure,
    isStopped: !!stoppedBy || !!signal?.aborted,
    // Only Slack can keep the gate itself waiting for so long.
    isLate: !!cause.late || wasDown || Date.now() - moment.since > services.timing.staleMs,
    isOverridden: !!write.isOverridden?.(),
  });
  if (!reason) return moment.go?.();
  const why = reason === 'NOT_ALLOWED' ? denial : undefined;
  const outcome = why ? outcomeOf(why) : AUDITED[reason];
  if (outcome) lane.audit({ kind: 'refusal', user: cause.by.id, channel: cause.channel, app, outcome });
  throw new Barred(reason, {
    freeze: reason === 'FROZEN' ? freeze : undefined,
    exposure: reason === 'DRAFT_IS_LIVE' ? exposure : undefined,
    whisper: why && (await denialMessage(services.policy, why, app, cause.channel)),
    stoppedBy,
  });
}
