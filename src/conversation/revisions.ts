import { isDeepStrictEqual } from 'node:util';
import { Refused, type Action, type Answer } from '../runtime/action.js';
import { takeAwaited } from '../runtime/awaited.js';
import type { AnyEntry } from '../runtime/entries.js';
import type { Content } from '../slack/events/content.js';
import { say } from '../ui/answers.js';
import { currentContent } from './current-words.js';
import type { EntryOf, Heard, Said } from './entries.js';
import { isNewMessage, isOutdated, lapseIfOld, noteFate, noteRevised, supersede } from './fates.js';
import { isAlone, isForBot, whoIsMeant } from './hearing.js';
import { deliveryOf, endingOf } from './reply/machine.js';
import { messageOf, type Request } from './request.js';
import { requote } from './requote.js';
import { dropWaiting } from './stop.js';
import type { ThreadLane } from './thread-lane.js';
import { withNames } from './typed-text.js';
import { dropHeld, editHeld, heldBodies } from './which-app.js';

// An edit is judged like a new message. A request follows it, and its message's deletion, until Arc has it.

type Holder = Pick<Request, 'body' | 'takenFrom'>;

/** Picks the edits and the deletion of a message, which may wait behind somebody else's look-up. */
export function revisionOf(ts: string | undefined): (entry: AnyEntry) => boolean {
  return (entry) => !!ts && entry.ts === ts && ['edited', 'deleted'].includes(entry.kind);
}

/** The running request, until it has left or is stopped. */
function leaving(thread: ThreadLane): Request[] {
  const { turn } = thread;
  const { request } = thread.record.current ?? {};
  if (!request) return [];
  const kind = thread.kindOf(request.body);
  const status = turn?.status;
  const isOver = status
    ? deliveryOf(status) !== 'unsent' || !!endingOf(status)
    : kind.runs === 'job' && (kind.hasBegun?.(thread, request.body) ?? true);
  return isOver ? [] : [request];
}

/** Every copy of a message that could still reach Arc. */
function unsentCopies(thread: ThreadLane, ts: string): Holder[] {
  const { record } = thread;
  const failed = thread.own
    .panels('reply')
    .flatMap((reply) => [...(reply.retry ? [reply.retry] : []), ...reply.setAside]);
  const held = heldBodies(thread).map((body) => ({ body }));
  return [...leaving(thread), ...record.queue, ...record.aside, ...failed, ...held].filter(
    (each) => thread.typedAt(each) === ts,
  );
}

/** It is kept for a Retry, so Arc may have had it once. */
function isRepeat(thread: ThreadLane, copy: Holder): boolean {
  const reply = thread.own.panels('reply').find(({ retry }) => retry === copy);
  return !!messageOf(copy)?.again || (reply ? deliveryOf(reply.status) !== 'unsent' : copy.takenFrom?.as === 'retry');
}

/** Takes away what waits to be sent, and what a button could still send. */
export function withdrawUnsent(thread: ThreadLane, isMeant: (request: Holder) => boolean): void {
  const { own } = thread;
  dropWaiting(thread, isMeant);
  for (const reply of own.panels('reply')) {
    if (reply.retry && isMeant(reply.retry)) own.update(reply, { retry: undefined });
    if (reply.setAside.some(isMeant)) own.update(reply, { setAside: reply.setAside.filter((each) => !isMeant(each)) });
  }
}

function withdraw(thread: ThreadLane, isMeant: (request: Holder) => boolean): void {
  const { turn } = thread;
  withdrawUnsent(thread, isMeant);
  dropHeld(thread, (body) => isMeant({ body }));
  // It may be too late to stop it, and then it must not keep or offer these words.
  const { request } = thread.record.current ?? {};
  if (request && isMeant(request)) request.revised = 'withdrawn';
  if (turn && isMeant(turn.request)) turn.stop({ cause: { kind: 'withdrawn' }, dropped: [] });
  if (!turn) for (const job of leaving(thread).filter(isMeant)) thread.dropped(job);
}

export function applyDeletion(thread: ThreadLane, { ts, isGone }: EntryOf<'deleted'>): Promise<void> {
  const { record } = thread;
  const isThreadGone = isGone && ts === thread.root;
  supersede(thread, ts);
  noteRevised(thread, ts);
  takeAwaited(thread, ({ entry }) => isThreadGone || entry.ts === ts);
  // A question from `/arc` has the thread's first message for its own.
  withdraw(thread, (request) => {
    const message = messageOf(request);
    return isThreadGone || (thread.typedAt(request) ?? (message && (message.upTo ?? thread.root))) === ts;
  });
  if (isThreadGone || (!record.memory.used && record.queue.length === 0)) record.lastAskedAt = undefined;
  return requote(thread, ts, undefined, true);
}

/** False if the message, as it is now, cannot be sent. */
function reword(thread: ThreadLane, ts: string, content: Content): boolean {
  const copies = unsentCopies(thread, ts);
  // New bodies, so that a turn which is being prepared notices.
  const bodies = copies.map(({ body }) => thread.kindOf(body).typed?.edited(thread, body, content));
  if (bodies.includes(undefined)) return false;
  for (const [index, copy] of copies.entries()) copy.body = bodies[index] ?? copy.body;
  editHeld(thread, ts, content);
  for (const reply of thread.own.panels('reply')) {
    if (reply.setAside.some((each) => copies.includes(each)))
      thread.own.update(reply, { setAside: reply.setAside.map((each) => ({ ...each, label: thread.describe(each) })) });
  }
  return true;
}

/** The earlier words have left. What their request leaves behind, such as a Retry or a card, gets the new ones. */
function rewordRunning(thread: ThreadLane, ts: string, content: Content): void {
  const { request } = thread.record.current ?? {};
  if (!request || thread.typedAt(request) !== ts || leaving(thread).includes(request)) return;
  const body = thread.kindOf(request.body).typed?.edited(thread, request.body, content);
  if (isDeepStrictEqual(body, request.body)) return;
  request.revised ??= body ? 'edited' : 'withdrawn';
  request.body = body ?? request.body;
}

/** Returns whether another edit can bring it back. */
function takeBack(thread: ThreadLane, ts: string): boolean {
  const isUnsent = !unsentCopies(thread, ts).some((copy) => isRepeat(thread, copy));
  withdraw(thread, (request) => thread.typedAt(request) === ts);
  if (isUnsent) noteFate(thread, ts, 'open');
  return isUnsent;
}

function turnDown(thread: ThreadLane, { ts, user, channel, receivedAt }: Said, what: string, remedy: string): void {
  const why = `As edited, your message is no longer ${what}, so it was withdrawn and not sent.`;
  const answer = say(takeBack(thread, ts) ? `${why} ${remedy}` : why);
  thread.whisperSoon(thread.audienceOf({ by: { id: user }, channel, at: receivedAt }), answer);
}

/** Applies an edit to a message that waits. Returns whether it still does. */
function editWaiting(thread: ThreadLane, edit: Said): boolean {
  const meant = whoIsMeant(thread, edit);
  if (meant === 'bot' && reword(thread, edit.ts, edit.content)) return true;
  const { talk } = thread.record;
  // The answer below tells the rule, so the hint for a crowd is not needed.
  if (meant === 'others' && !talk.crowded) Object.assign(talk, { crowded: true, crowdedTs: edit.editedTs });
  if (meant === 'bot') turnDown(thread, edit, 'one that can be passed on', 'Edit it again to send it.');
  else turnDown(thread, edit, 'a request to Arc', 'Add @Arc to send it: here Arc answers only when you mention it.');
  return false;
}

/** Has every copy of the message follow an edit. Resolves to whether the edit is then to be routed, as a message is. */
export async function hearsEdit(thread: ThreadLane, edit: EntryOf<'edited'>): Promise<boolean> {
  const { talk } = thread.record;
  const { ts, content, editedTs = ts } = edit;
  if (isOutdated(thread, edit)) return false;
  lapseIfOld(thread, edit);
  // A command that waits for a sign-in gives way to whatever it has become.
  if (takeAwaited(thread, ({ entry }) => entry.ts === ts)) noteFate(thread, ts, 'open');
  if (talk.addressed.includes(ts)) content.text = await withNames(thread, content.text);
  const copies = unsentCopies(thread, ts);
  const isSent = copies.length > 0 ? copies.some((copy) => isRepeat(thread, copy)) : talk.fates[ts] !== 'open';
  const stillWaits = copies.length > 0 && editWaiting(thread, edit);
  rewordRunning(thread, ts, content);
  if (talk.revised[ts] !== edit.editedTs || !edit.editedTs)
    await requote(thread, ts, content, isSent && thread.record.memory.used);
  noteRevised(thread, ts, editedTs);
  if (copies.length > 0) return stillWaits;
  if (!isNewMessage(thread, edit, isAlone(thread, edit))) return false;
  supersede(thread, ts);
  return isForBot(thread, edit);
}

/** A message that Slack delivers after its own edit counts as it reads now. */
export async function hearsMessage(thread: ThreadLane, said: Said): Promise<boolean> {
  const { talk } = thread.record;
  if (talk.superseded.includes(said.ts)) return false;
  if (talk.revised[said.ts]) said.content = await currentContent(thread, said.ts);
  return isForBot(thread, said);
}

/**
 * Has a message take effect once. One that waits keeps its place if it is still a request, and otherwise gives way to
 * whatever it has become. One that is refused for what it says can be corrected.
 */
export function once(
  thread: ThreadLane,
  { kind, ts, content, resumes }: EntryOf<'message' | 'edited'>,
  action: Heard,
): Action {
  async function run(): Promise<Answer> {
    const { talk } = thread.record;
    if (unsentCopies(thread, ts).length > 0) {
      if (action.passesOn) return void reword(thread, ts, content);
      if (!takeBack(thread, ts) && action.staysOpen) return undefined;
    } else if (kind === 'edited' && !resumes && talk.addressed.includes(ts) && talk.fates[ts] !== 'open') {
      // It waited when the edit came, and Stop has dropped it since.
      return undefined;
    }
    try {
      const answer = await action.run();
      noteFate(thread, ts, action.staysOpen ? 'open' : 'spent');
      return answer;
    } catch (error) {
      if (error instanceof Refused) noteFate(thread, ts, 'open');
      throw error;
    }
  }
  return { ...action, run };
}
