import type { Actor, Admitted, Refusal, Rule } from '../access/policy.js';
import { abortable, within } from '../process/wait.js';
import { needsSignIn } from '../google/error.js';
import { refusalOf } from '../slack/error.js';
import { appRemoved, BOT_ERROR, LOOKUP_FAILED, refusalMessage, say, TOO_LATE } from '../ui/answers.js';
import { Frozen, frozenSentence } from '../ui/freeze.js';
import { explainError } from '../ui/failure.js';
import { Refused, type Answer, type Cause, type Origin, type Visitor } from './action.js';
import { Discarded, type Arrival } from './arrivals.js';
import type { AnyEntry, AnyEntryKind } from './entries.js';
import { ensureNotFrozen } from './freezes.js';
import type { Lane } from './lane.js';

// The one place that decides whether something may happen. It checks the person, the place and the app.

const REFUSED_LOOKUP_ATTEMPTS = 3;
/** How long a Stop waits to learn whether the person whose turn it is may stop more than that. */
const OWNER_LOOKUP_MS = 50;

function refuse(lane: Lane, { user, channel }: Origin, app: string, refusal: Refusal | 'lookup-failed'): never {
  lane.audit({ kind: 'refusal', user, channel, app, outcome: refusal });
  if (refusal === 'lookup-failed') throw new Refused(LOOKUP_FAILED);
  const { policy } = lane.services;
  throw new Refused(refusalMessage(refusal, policy.rules, policy.app(app), channel));
}

/** Asks Slack about somebody, through an outage. Undefined if Slack refuses, or does not answer for a day. */
export async function lookUp<T>(lane: Lane, ask: () => Promise<T>, signal = lane.signal): Promise<T | undefined> {
  const outage = lane.services.chat.outage();
  for (let refusals = 0; ;) {
    try {
      return await abortable(ask(), signal);
    } catch (error) {
      signal.throwIfAborted();
      lane.log.warn({ err: error }, 'an access look-up failed');
      if (refusalOf(error) && ++refusals === REFUSED_LOOKUP_ATTEMPTS) return undefined;
      if (!(await outage.pause(signal))) return undefined;
    }
  }
}

function visitorOf(
  { services }: Lane,
  { user, channel, shared, receivedAt: at = Date.now() }: Origin,
  person: Admitted,
): Visitor {
  const { id, name, isEditor } = person;
  const late = Date.now() - at > services.timing.staleMs;
  const principal = services.google.principalOf(user);
  return { ...person, cause: { by: { id, name }, principal, channel, shared, at, isEditor, late } };
}

/** Checks the person and, unless they are in no channel, the place. */
async function admit(
  lane: Lane,
  origin: Origin,
  app: string,
  isNowhere: boolean,
  signal: AbortSignal,
): Promise<Visitor> {
  const ask = (): Promise<Admitted | Refusal> =>
    lane.services.policy.admit(origin.user, app, isNowhere ? undefined : origin);
  const verdict = (await lookUp(lane, ask, signal)) ?? 'lookup-failed';
  return typeof verdict === 'string' ? refuse(lane, origin, app, verdict) : visitorOf(lane, origin, verdict);
}

/** Somebody who was let in to start a turn can always stop it, whatever Slack says or fails to say of them now. */
async function admitOwner(lane: Lane, origin: Origin, app: string, owner: Actor): Promise<Visitor> {
  const { policy } = lane.services;
  const verdict = await within(
    OWNER_LOOKUP_MS,
    policy.admit(origin.user, app, origin).catch(() => undefined),
  );
  const known: Admitted = { ...owner, app: policy.app(app), isEditor: false, bars: {}, decidesHere: false };
  return visitorOf(lane, origin, typeof verdict === 'object' && !verdict.bars.place ? verdict : known);
}

function permit(lane: Lane, origin: Origin, visitor: Visitor, rule: Rule, anyApp?: boolean): void {
  const refusal = lane.services.policy.refusal(visitor, rule, anyApp);
  if (refusal) refuse(lane, origin, visitor.app.name, refusal);
}

/** The app that the lane's actions would reach is no longer one of the bot's. */
export class AppRemoved extends Refused {}

/** An outage held the work up for so long that it may no longer be wanted. */
export class TooLate extends Refused {}

function ensureApp(lane: Lane, { user, channel }: Origin, app: string, of: 'thread' | 'channel'): void {
  if (lane.services.settings.apps.includes(app)) return;
  lane.audit({ kind: 'refusal', user, channel, app, outcome: 'app-removed' });
  throw new AppRemoved(appRemoved(app, of));
}

/** The same three checks for work that has waited, at the moment when it takes effect. Throws `Refused`. */
export async function checkAgain(lane: Lane, cause: Cause, rule: Rule, signal = lane.signal): Promise<void> {
  const isFresh = Date.now() - cause.at < lane.services.timing.lookupCacheMs;
  const origin = { user: cause.by.id, channel: cause.channel, shared: isFresh ? cause.shared : undefined };
  const { app, of } = await lane.appInUse();
  ensureApp(lane, origin, app, of);
  const visitor = await admit(lane, { ...origin, receivedAt: Date.now() }, app, false, signal);
  permit(lane, origin, visitor, rule);
  if (cause.late || visitor.cause.late) throw new TooLate(TOO_LATE);
}

type FromPerson<L> = Extract<AnyEntryKind<L>, { from: 'person' }>;

async function carryOut<L extends Lane>(lane: L, kind: FromPerson<L>, arrival: Arrival): Promise<Answer> {
  const { entry, signal } = arrival;
  const isUrgent = lane.arrivals.isUrgent(arrival);
  const isNowhere = kind.isNowhere?.(entry) ?? false;
  const { app: own, of } = await lane.appInUse();
  const owner = isUrgent ? lane.ownerNamed(entry.user) : undefined;
  const visitor = await (owner ? admitOwner(lane, entry, own, owner) : admit(lane, entry, own, isNowhere, signal));
  const action = await kind.route(lane, entry, visitor);
  const { app = own, may, anyApp } = action;
  permit(lane, entry, app === own ? visitor : await admit(lane, entry, app, isNowhere, signal), may, anyApp);
  if (!anyApp) ensureApp(lane, entry, app, app === own ? of : 'thread');
  if (action.changesApp) await ensureNotFrozen(lane, app, entry.user, 'change');
  if (!isUrgent) {
    await lane.arrivals.calm();
    signal.throwIfAborted();
    lane.arrivals.remove(arrival);
  }
  return action.run();
}

/** Turns whatever ends an entry's handling into what its sender is told. */
async function answerOf(lane: Lane, { entry, signal }: Arrival, handle: () => Promise<Answer>): Promise<Answer> {
  try {
    return await handle();
  } catch (error) {
    lane.signal.throwIfAborted();
    if (signal.reason instanceof Discarded) return signal.reason.answer;
    if (error instanceof Refused) return error.answer;
    if (error instanceof Frozen) return say(frozenSentence(error.freeze));
    if (needsSignIn(error)) return say(explainError(error, ''));
    lane.log.error({ err: error, kind: entry.kind }, 'an entry could not be handled');
    return BOT_ERROR;
  }
}

/** Handles one entry. Resolves to what its sender is to be told in private. */
export function route<L extends Lane>(lane: L, kind: AnyEntryKind<L>, arrival: Arrival): Promise<Answer> {
  const entry: AnyEntry = arrival.entry;
  return answerOf(lane, arrival, async () => {
    if (kind.from === 'bot') return kind.apply(lane, entry);
    if (kind.hears && !(await kind.hears(lane, entry))) return undefined;
    const handle = (): Promise<Answer> => answerOf(lane, arrival, () => carryOut(lane, kind, arrival));
    return kind.during ? kind.during(lane, entry, handle) : handle();
  });
}
