import type { Actor } from '../../access/policy.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn } from '../../conversation/turn.js';
import type { Conversation } from '../../google/conversations.js';
import { faultOf, hasStatus, isTooLarge, needsSignIn } from '../../google/error.js';
import { lastSegment, pathInApp } from '../../google/names.js';
import { grantFor } from '../../google/roles.js';
import { DRAFT } from '../../google/studio.js';
import { authorOf, handsIn } from '../../runtime/action.js';
import { appTitle } from '../../ui/app-label.js';
import { oneLine, utcTime } from '../../ui/blocks.js';
import { CALLS, type CallRef } from './spec.js';
import { transcriptOf, type Transcript } from './transcript.js';
import type { Wanted } from './wanted.js';

/** A bare id is looked for on so many apps. */
const MOST_APPS = 5;
/** A word that only looks like an id must not hold a request up for long. */
const GUESS_MS = 5_000;

/** `facts` names the call, its time and its version, and holds none of its words. */
export interface Given extends CallRef, Transcript {
  kind: 'given';
  at: number;
  facts: string;
}

export interface Missing {
  kind: 'missing';
  id: string;
  reason: string;
  /** A Retry would fare no better. */
  isFinal?: boolean;
}

export function titleOf(thread: Thread, turn: Turn, app: string): string {
  return appTitle(thread.labelOf(app, turn.principal));
}

async function labelOf(thread: Thread, turn: Turn, app: string, name = ''): Promise<string | undefined> {
  const path = pathInApp(app, name);
  if (!path) return undefined;
  if (lastSegment(path) === DRAFT) return 'the draft';
  const { studio } = thread.google(turn.principal);
  const found = await studio.describe(`${app}/${path}`, turn.signal).catch(() => undefined);
  return `“${oneLine(found?.displayName ?? lastSegment(path), 60)}”`;
}

async function factsOf(thread: Thread, turn: Turn, { app, id }: CallRef, call: Conversation): Promise<string> {
  const [version, deployment] = await Promise.all([
    labelOf(thread, turn, app, call.appVersion),
    labelOf(thread, turn, app, call.deployment),
  ]);
  const answered = version ? `answered by ${version}` : 'with no version recorded';
  return `call ${id} of ${utcTime(call.startTime)}, ${answered}${deployment ? ` on ${deployment}` : ''}`;
}

/** Of the request's sender and its author, those who may not have the app's calls read where the answer will stand. */
async function barredFrom(thread: Thread, { request }: Turn, app: string): Promise<Actor[]> {
  const { policy } = thread.part(CALLS).services;
  const { channel } = thread.place;
  const where = { channel, shared: request.channel === channel ? request.shared : undefined };
  const hands = handsIn(request);
  const verdicts = await Promise.all(hands.map(({ id }) => policy.may(id, app, 'listen', where)));
  return hands.filter((_, index) => !verdicts[index]);
}

/** Under the credential of whoever sent the request. */
async function read(thread: Thread, turn: Turn, ref: CallRef, signal = turn.signal): Promise<Given | Missing> {
  const { app, id } = ref;
  const { request, reference } = turn;
  const call = await thread.google(turn.principal).conversations.get(app, id, signal);
  const who = { user: authorOf(request).id, pressedBy: request.author && request.by.id };
  thread.audit({ kind: 'call', ...who, app, reference, outcome: 'read', resources: [`${app}/conversations/${id}`] });
  const transcript = transcriptOf(call);
  if (!transcript.text) return { kind: 'missing', id, reason: 'nothing of it was recorded' };
  return {
    kind: 'given',
    ...ref,
    ...transcript,
    at: Date.parse(call.startTime),
    facts: await factsOf(thread, turn, ref, call),
  };
}

const MAY_BE = 'it may be too new, past its retention, or not logged';

/** Google's own words are left out, because they may quote what was sent. */
function reasonOf(error: unknown): string {
  const { status, personal, permission = 'ces.conversations.get' } = faultOf(error);
  if (status === 'PERMISSION_DENIED') return `Google denied it; the account needs ${grantFor(permission, personal)}`;
  if (status === 'NOT_FOUND') return `Google has no such conversation; ${MAY_BE}`;
  if (status === 'BOT_ERROR') return 'Slack or Google did not answer as expected';
  return isTooLarge(error) ? 'it is larger than 32 MB' : `Google failed (${status})`;
}

function failed(thread: Thread, turn: Turn, id: string, error: unknown): Missing {
  turn.signal.throwIfAborted();
  if (needsSignIn(error)) throw error;
  thread.log.warn({ err: error, reference: turn.reference }, 'a call could not be passed on');
  return { kind: 'missing', id, reason: reasonOf(error), isFinal: isTooLarge(error) };
}

async function refused(thread: Thread, turn: Turn, { app, id }: CallRef, barred: Actor[]): Promise<Missing> {
  const { policy } = thread.part(CALLS).services;
  const author = authorOf(turn.request);
  const { id: user, name } = barred.at(-1) ?? author;
  const title = titleOf(thread, turn, app);
  const { production } = policy.app(app);
  const [outcome, reason] = (await policy.may(user, app, 'listen'))
    ? [
        'calls-channel',
        `the calls of ${title} are read only in its channels${production ? ' and in an app’s home channel' : ''}`,
      ]
    : production
      ? ['not-listener', `only editors and listeners of ${title} may bring its calls in, and ${name} is neither`]
      : ['app-unlisted', `${name} may not use ${title}`];
  thread.audit({ kind: 'refusal', user, app, reference: turn.reference, outcome });
  // Where only the presser was refused, the author can still press.
  return { kind: 'missing', id, reason, isFinal: user === author.id };
}

async function follow(thread: Thread, turn: Turn, ref: CallRef): Promise<Given | Missing> {
  const barred = await barredFrom(thread, turn, ref.app);
  return barred.length > 0 ? refused(thread, turn, ref, barred) : read(thread, turn, ref);
}

/** Where a bare id is looked for: the thread's app, production apps, the rest. */
async function appsToSearch(thread: Thread, turn: Turn): Promise<string[]> {
  const { apps } = thread.part(CALLS).services.policy.rules;
  const others = apps.toSorted((a, b) => Number(b.production) - Number(a.production)).map(({ name }) => name);
  const all = [...new Set([thread.link.app, ...others])];
  const barred = await Promise.all(all.map((app) => barredFrom(thread, turn, app)));
  return all.filter((_, index) => barred[index]?.length === 0).slice(0, MOST_APPS);
}

/** It says the same whether or not the call exists on an app that is closed to the person. */
function notFound(thread: Thread, turn: Turn, id: string, apps: string[]): Missing {
  const titles = apps.map((app) => titleOf(thread, turn, app)).join(' or ');
  const closed = `only editors and listeners of ${appTitle(turn.app)} may bring its calls in`;
  if (apps.length === 0) return { kind: 'missing', id, reason: closed, isFinal: true };
  const more = apps.includes(thread.link.app) ? MAY_BE : closed;
  return { kind: 'missing', id, reason: `it was not found on ${titles}; ${more}` };
}

async function search(thread: Thread, turn: Turn, { id, isMeant }: Wanted): Promise<Given | Missing | undefined> {
  const signal = isMeant ? turn.signal : AbortSignal.any([turn.signal, AbortSignal.timeout(GUESS_MS)]);
  const apps = await appsToSearch(thread, turn);
  let failure: unknown;
  for (const app of apps) {
    for (const spelling of new Set([id, id.toLowerCase()])) {
      try {
        return await read(thread, turn, { app, id: spelling }, signal);
      } catch (error) {
        if (signal.aborted || needsSignIn(error)) throw error;
        if (hasStatus(error, 'NOT_FOUND', 'INVALID_ARGUMENT')) continue;
        // An account that may not read calls would otherwise hear of that at every commit hash.
        if (isMeant || !hasStatus(error, 'PERMISSION_DENIED')) failure ??= error;
        break;
      }
    }
  }
  if (failure) throw failure;
  return isMeant ? notFound(thread, turn, id, apps) : undefined;
}

/** Reads one call, if the request's sender and author both may hear it now. Undefined for a word that was no call's id. */
export async function bringCall(thread: Thread, turn: Turn, wanted: Wanted): Promise<Given | Missing | undefined> {
  const { app, id } = wanted;
  try {
    return await (app ? follow(thread, turn, { app, id }) : search(thread, turn, wanted));
  } catch (error) {
    return failed(thread, turn, id, error);
  }
}
