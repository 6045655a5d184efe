import type { Actor, Admitted } from '../access/policy.js';
import { UNKNOWN_APP } from '../access/rules.js';
import { GoogleError, needsSignIn } from '../google/error.js';
import { within } from '../process/wait.js';
import type { Audience } from '../slack/audience.js';
import { appRemoved, BOT_ERROR, say } from '../ui/answers.js';
import { explainError, OwnFailure } from '../ui/failure.js';
import { Refused, type Action, type Answer, type Origin, type Visitor } from './action.js';
import { senderOf } from './answer.js';
import { Discarded, type Arrival } from './arrivals.js';
import { awaitedAs, awaitSignIn, takeAwaited } from './awaited.js';
import type { AnyEntry, AnyEntryKind } from './entries.js';
import type { Lane } from './lane.js';
import { denialMessage, outcomeOf, standingOf, type Denial } from './look-up.js';
import { ensureSignedIn } from './signed-in.js';

// The one place that decides whether a person's action runs. It checks the person, the place and the app. Whatever
// the action then sends to Google passes the gate as well.

/** How long a Stop waits to learn whether the person whose turn it is may stop more than that. */
const OWNER_LOOKUP_MS = 50;

const APP_CHANGED = say('That conversation got another app while you signed in, so nothing was done. Ask again.');

async function refuse(lane: Lane, { user, channel }: Origin, app: string, denial: Denial): Promise<never> {
  lane.audit({ kind: 'refusal', user, channel, app, outcome: outcomeOf(denial) });
  throw new Refused(await denialMessage(lane.services.policy, denial, app, channel));
}

/** An entry as it counts now, and where its sender is looking. */
type Sent = AnyEntry & { audience: Audience };

function visitorOf(lane: Lane, sent: Sent, person: Admitted): Visitor {
  const { services } = lane;
  const { user, channel, shared, audience, receivedAt: at = Date.now() } = sent;
  const { id, name, isEditor } = person;
  const late = Date.now() - at > services.timing.staleMs;
  const principal = services.google.principalOf(user);
  const waitedSince = awaitedAs(lane, sent)?.since;
  return {
    ...person,
    audience,
    waitedSince,
    cause: { by: { id, name }, principal, channel, shared, at, isEditor, late },
  };
}

/** Checks the person and, unless they are in no channel, the place. */
async function admit(lane: Lane, origin: Sent, app: string, isNowhere: boolean, signal: AbortSignal): Promise<Visitor> {
  const verdict = await standingOf(lane, origin.user, app, isNowhere ? undefined : origin, signal);
  return typeof verdict === 'string' ? refuse(lane, origin, app, verdict) : visitorOf(lane, origin, verdict);
}

/** Somebody who was let in to start a turn can always stop it, whatever Slack says or fails to say of them now. */
async function admitOwner(lane: Lane, origin: Sent, app: string, owner: Actor): Promise<Visitor> {
  const { policy } = lane.services;
  const verdict = await within(
    OWNER_LOOKUP_MS,
    policy.admit(origin.user, app, origin).catch(() => undefined),
  );
  const known: Admitted = { ...owner, app: policy.app(app), isEditor: false, bars: {}, decidesHere: false };
  return visitorOf(lane, origin, typeof verdict === 'object' && !verdict.bars.place ? verdict : known);
}

function ensureApp(lane: Lane, { user, channel }: Origin, app: string, of: 'thread' | 'channel'): void {
  if (lane.services.settings.apps.includes(app)) return;
  lane.audit({ kind: 'refusal', user, channel, app, outcome: 'app-removed' });
  throw new Refused(appRemoved(app, of));
}

/** One person's words must not run with another's Google account, nor after their author has lost the right to them. */
async function admitAuthor(
  lane: Lane,
  { cause }: Visitor,
  author: Actor,
  action: Action,
  app: string,
  signal: AbortSignal,
): Promise<void> {
  const denied = (outcome: string, sentence: string): Refused => {
    lane.audit({ kind: 'refusal', user: cause.by.id, app, outcome });
    return new Refused(say(`${sentence} To ask for it yourself, mention Arc in your own words.`));
  };
  if (cause.principal !== 'shared')
    throw denied(
      'not-author',
      `Only ${author.name} can send this, because it would otherwise run under your Google account.`,
    );
  const standing = await standingOf(lane, author.id, app, cause, signal);
  if (typeof standing === 'string' || lane.services.policy.refusal(standing, action.may))
    throw denied('author-not-allowed', `These are ${author.name}’s words, who may no longer ask for this here.`);
  cause.author = { id: author.id, name: standing.name, isEditor: standing.isEditor };
}

/** Whatever Google or the gate refuses is explained here, so that no command has to. */
async function explaining<T>(
  lane: Lane,
  app: string,
  lead: string | undefined,
  work: () => T | Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    lane.signal.throwIfAborted();
    if (needsSignIn(error) || !(error instanceof GoogleError || error instanceof OwnFailure)) throw error;
    if (error instanceof GoogleError) lane.log.warn({ err: error, app }, 'Google refused a call for an action');
    throw new Refused(say([error instanceof GoogleError && lead, explainError(error, app)].filter(Boolean).join(' ')));
  }
}

async function askToSignIn(
  lane: Lane,
  { entry, signal }: Arrival,
  person: Admitted,
  why: 'waits' | 'confirms',
): Promise<Answer> {
  const offer = await lane.services.signIn.offer(person.id, why, lane.name);
  await lane.arrivals.calm();
  signal.throwIfAborted();
  if (why === 'waits') awaitSignIn(lane, person, entry, person.app.name);
  return offer;
}

type FromPerson<L> = Extract<AnyEntryKind<L>, { from: 'person' }>;

async function carryOut<L extends Lane>(lane: L, kind: FromPerson<L>, arrival: Arrival): Promise<Answer> {
  const { signal } = arrival;
  const audience = (lane.lastAct = senderOf(lane, arrival.entry));
  const entry: Sent = { ...(kind.asItCounts ? await kind.asItCounts(lane, arrival.entry) : arrival.entry), audience };
  const isUrgent = lane.arrivals.isUrgent(arrival);
  const isNowhere = kind.isNowhere?.(entry) ?? false;
  const { app: own, of } = await (kind.appInUse?.(lane, entry) ?? lane.appInUse());
  const owner = isUrgent ? lane.ownerNamed(entry.user) : undefined;
  const visitor = await (owner ? admitOwner(lane, entry, own, owner) : admit(lane, entry, own, isNowhere, signal));
  let action: Action | undefined;
  try {
    action = await explaining(lane, own, undefined, () => kind.route(lane, entry, visitor));
    const { app = own, may, anyApp, author, account, ifRefused } = action;
    // An unknown app has no rules to be refused by.
    if (!anyApp && app === UNKNOWN_APP) throw new Refused(appRemoved(app, of));
    const { app: earlier = own } = awaitedAs(lane, entry) ?? {};
    if (!anyApp && app === own && earlier !== own) throw new Refused(APP_CHANGED);
    const standing = app === own ? visitor : await admit(lane, entry, app, isNowhere, signal);
    const refusal = lane.services.policy.refusal(standing, may, anyApp);
    if (refusal) await refuse(lane, entry, app, refusal);
    if (!anyApp) ensureApp(lane, entry, app, app === own ? of : 'thread');
    if (author && author.id !== visitor.id) await admitAuthor(lane, visitor, author, action, app, signal);
    if (account) await ensureSignedIn(lane, visitor.cause);
    if (action.check) await explaining(lane, app, ifRefused, () => action?.check?.());
    if (!isUrgent) {
      await lane.arrivals.calm();
      signal.throwIfAborted();
      lane.arrivals.remove(arrival);
    }
    return await explaining(lane, app, ifRefused, () => action?.run());
  } catch (error) {
    if (!needsSignIn(error)) throw error;
    if (error.user !== visitor.id) return say(explainError(error, own));
    return askToSignIn(lane, arrival, visitor, action?.account === 'confirms' ? 'confirms' : 'waits');
  }
}

/** Turns whatever ends an entry's handling into what its sender is told. */
async function answerOf(lane: Lane, { entry, signal }: Arrival, handle: () => Promise<Answer>): Promise<Answer> {
  try {
    return await handle();
  } catch (error) {
    lane.signal.throwIfAborted();
    if (signal.reason instanceof Discarded) return signal.reason.answer;
    if (error instanceof Refused) return error.answer;
    lane.log.error({ err: error, kind: entry.kind }, 'an entry could not be handled');
    return BOT_ERROR;
  }
}

/** Handles one entry. Resolves to what its sender is to be told in private. */
export function route<L extends Lane>(lane: L, kind: AnyEntryKind<L>, arrival: Arrival): Promise<Answer> {
  const entry: AnyEntry = arrival.entry;
  return answerOf(lane, arrival, async () => {
    if (kind.from === 'bot') return kind.apply(lane, entry);
    const isHeard = entry.resumes ? awaitedAs(lane, entry) : !kind.hears || (await kind.hears(lane, entry));
    if (!isHeard) return undefined;
    const handle = (): Promise<Answer> => answerOf(lane, arrival, () => carryOut(lane, kind, arrival));
    const answer = await (kind.during ? kind.during(lane, entry, handle) : handle());
    // Only now, so that a crash before this has it handled afresh.
    takeAwaited(lane, ({ id }) => id === entry.resumes);
    return answer;
  });
}
