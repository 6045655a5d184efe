import { setImmediate } from 'node:timers/promises';
import { lastSegment, pathInApp } from '../../google/names.js';
import type { Chore } from '../../runtime/context.js';
import { reach, servicesOf } from '../../studio/app.js';
import { addressOf } from '../../studio/ledger/attribution.js';
import { putWork, removeWork } from '../../studio/ledger/boards.js';
import { isEditingTool } from '../../studio/ledger/claims.js';
import { shiftsAtEnd, shiftsAtStart } from '../../studio/ledger/span.js';
import { mayHaveWritten, workSchema, type Work } from '../../studio/ledger/work.js';
import { ownerEntry } from '../../studio/owner/entries.js';
import { dropPoint } from '../../studio/restore-point.js';
import { hasReason, isInDoubt } from '../../ui/failure.js';
import { mayChange } from '../fold/state.js';
import type { Thread } from '../thread.js';
import type { Turn, TurnEnd } from '../turn.js';
import { whereIs } from '../where.js';
import { CHANGES, type Guard, type Tracked } from './spec.js';

// A thread's side of the ledger: it tells the app's owner what its work was seen to do.

const MOST_CALLS = 2_000;

export function find(thread: Thread, key: string): Tracked | undefined {
  return thread.part(CHANGES).state.works.find((work) => work.key === key);
}

/** Tracked work is replaced, never changed, so a write that is on its way cannot pass for the new state. */
export function track(thread: Thread, work: Tracked): Tracked {
  const { state } = thread.part(CHANGES);
  state.works = [...state.works.filter(({ key }) => key !== work.key), work];
  return work;
}

export function untrack(thread: Thread, work: Tracked): void {
  const { state } = thread.part(CHANGES);
  state.works = state.works.filter((each) => each !== work);
}

function started(thread: Thread): Pick<Work, 'startedAt' | 'startShiftMs' | 'endShiftMs'> {
  return { startedAt: Date.now(), ...shiftsAtStart(servicesOf(thread).google.clock) };
}

function withEnd(thread: Thread, work: Tracked): Tracked {
  return { ...work, endedAt: Date.now(), ...shiftsAtEnd(servicesOf(thread).google.clock, work), isPublished: false };
}

/** Whose words, besides its asker's, a turn that is starting follows from. */
export function noteSpeakers(thread: Thread, { asker }: Turn, ids: string[]): void {
  const others = ids.filter((id) => id !== asker.id);
  thread.part(CHANGES).state.speakers = others.length > 0 ? others : undefined;
}

export function begin(thread: Thread, turn: Turn, guard: Guard = {}): Tracked {
  const { reference, asker, approval, principal } = turn;
  const targets = (approval?.targets ?? []).map((name) => pathInApp(thread.link.app, name) ?? lastSegment(name));
  return {
    ...guard,
    key: reference,
    reference,
    asker,
    approver: approval?.by,
    speakers: thread.part(CHANGES).state.speakers,
    card: approval && { tool: approval.tool, targets },
    principal,
    ...started(thread),
    calls: [],
    named: [],
    isBackground: false,
    // Whether runAssistant shows Arc's tool calls is not published.
    isUnseen: thread.part(CHANGES).services.settings.transport === 'poll',
    mayGoOn: false,
    isPublished: false,
  };
}

function pathsOf(thread: Thread, names: string[]): string[] {
  const paths = names.slice(0, MOST_CALLS).map((name) => pathInApp(thread.link.app, name.replace(/[./]+$/, '')));
  return paths.filter((path) => path !== undefined);
}

/** An approval lets the paused call run before Arc can think of another, so it is the turn's first that can write. */
function withApprovedCall(thread: Thread, { said }: Turn, { card, isUnseen }: Tracked): Work['card'] {
  const first = said.tools.find(({ name }) => mayChange(name));
  if (!card || !first || first.name !== card.tool || !said.touchedFirst || isUnseen || said.missed)
    return card && { ...card, call: undefined };
  return { ...card, call: { named: pathsOf(thread, said.touchedFirst), hasFailed: first.state === 'failed' } };
}

/** The turn's work, with all that Arc has been seen to call. Undefined until the turn has been prepared. */
function progressOf(thread: Thread, turn: Turn): Tracked | undefined {
  const work = find(thread, turn.reference);
  const tried = turn.said.tools.filter(({ name }) => mayChange(name));
  const calls = tried.slice(0, MOST_CALLS).map(({ name }) => name);
  const hasFailed = (tried.length > 0 && tried.every(({ state }) => state === 'failed')) || undefined;
  const named = pathsOf(thread, turn.said.touched);
  // A snapshot can take back calls that did happen.
  if (!work || calls.length < work.calls.length) return work;
  return calls.length === work.calls.length && named.length <= work.named.length && hasFailed === work.hasFailed
    ? work
    : { ...work, calls, named, hasFailed, card: withApprovedCall(thread, turn, work), isPublished: false };
}

/** Turns whose progress is about to be noted. A burst of tool calls is noted once. */
const NOTING = new WeakSet<Turn>();

export function noteProgress(thread: Thread, turn: Turn): void {
  if (NOTING.has(turn)) return;
  NOTING.add(turn);
  thread.spawn('changes-progress', async () => {
    await setImmediate();
    NOTING.delete(turn);
    const work = turn.status.state === 'ended' ? undefined : progressOf(thread, turn);
    if (work) track(thread, work);
  });
}

export function noteEnd(thread: Thread, turn: Turn, { ending, mayHaveArrived }: TurnEnd): void {
  const work = progressOf(thread, turn);
  if (!work) return;
  const ended = withEnd(thread, work);
  if (!mayHaveArrived)
    return void track(thread, { ...ended, card: undefined, calls: [], isUnseen: false, isUnsent: true });
  const mayGoOn = ending.kind === 'failed' && (hasReason(ending.failure, 'LOST_CONTACT') || isInDoubt(ending.failure));
  const isUnseen = work.isUnseen || turn.said.missed || ending.kind !== 'answered';
  const hasDoneNothing = !turn.said.tools.some(({ name, state }) => mayChange(name) && state === 'done');
  const hasFailed = work.hasFailed ?? (ending.kind === 'failed' && !mayGoOn && hasDoneNothing);
  return void track(thread, { ...ended, card: withApprovedCall(thread, turn, work), isUnseen, mayGoOn, hasFailed });
}

/** Long work that a turn began can change the app after that turn. Call this from `turnEnded`. */
export function workStarted(thread: Thread, turn: Turn, id: string): void {
  const work = find(thread, turn.reference);
  const fresh = { key: id, ...started(thread), endedAt: undefined, undos: undefined, named: [], isPublished: false };
  if (work) track(thread, { ...work, ...fresh, isBackground: true });
}

/** The long work is over, or no longer followed, so what it changed gets a receipt. */
export function workEnded(thread: Thread, id: string): void {
  const work = find(thread, id);
  if (work) track(thread, withEnd(thread, work));
}

/** Its accounts are on it from the start, since a change can be read before its call is heard of. */
export async function asWork(thread: Thread, tracked: Tracked): Promise<Work> {
  const email = await thread.persist(() => servicesOf(thread).google.people.emailOf(tracked.principal));
  const accounts = email ? [email, addressOf(thread.requestor ?? email)] : undefined;
  return workSchema.parse({ ...tracked, id: `${thread.name}|${tracked.key}`, where: whereIs(thread), accounts });
}

/** It has ended, and has changed the app even if the changelog does not show that yet. */
export function hasEdited(work: Pick<Work, 'endedAt' | 'calls'>): boolean {
  return work.endedAt !== undefined && work.calls.some(isEditingTool);
}

async function publish(thread: Thread, tracked: Tracked): Promise<void> {
  const app = reach(thread, thread.link.app, tracked.principal);
  const work = await asWork(thread, tracked);
  const { principal, mark, startedAt: since, point } = work;
  if (mayHaveWritten(work)) await putWork(app, 'writing', work);
  else if (tracked.isUnsent) await removeWork(app, 'writing', work);
  const identity = work.accounts?.[0] ?? point?.identity ?? thread.requestor;
  const look = { kind: 'look', principal, mark, since, identity } as const;
  if (work.endedAt === undefined) {
    // Editors must hear at once if a production deployment has moved. The call has only just begun.
    const deploys = work.calls.filter((tool) => /deploy/i.test(tool)).length;
    if (deploys > 0 && thread.labelOf(app.name, principal).production)
      await app.mail.send(ownerEntry, app.owner, `deploys:${work.id}:${deploys}`, look, 4 * app.timing.retryMs);
    // Its item there may have expired. Work that has been replaced may be waiting for an Undo, and must stay off.
    if (!work.isBackground && find(thread, tracked.key) === tracked) await putWork(app, 'running', work);
    tracked.isPublished = true;
    return;
  }
  if (hasEdited(work)) await dropPoint(app);
  if (mayHaveWritten(work)) await app.mail.send(ownerEntry, app.owner, `ended:${work.id}`, look);
  await removeWork(app, 'running', work);
  untrack(thread, tracked);
}

export function trackingChores(thread: Thread): Chore[] {
  return thread
    .part(CHANGES)
    .state.works.filter((work) => !work.isPublished)
    .map((work) => ({ key: `changes-work:${work.key}`, run: () => publish(thread, work) }));
}
