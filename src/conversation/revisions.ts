import type { AnyEntry } from '../runtime/entries.js';
import { addresseeOf } from '../slack/events/addressee.js';
import { isDm } from '../slack/place.js';
import { say } from '../ui/answers.js';
import type { EntryOf, Said } from './entries.js';
import { isAlone } from './hearing.js';
import { messageOf, type Request } from './request.js';
import { dropWaiting } from './stop.js';
import type { ThreadLane } from './thread-lane.js';
import { deliveryOf } from './reply/machine.js';
import { titleFrom } from './typed-text.js';
import { dropHeld } from './which-app.js';
import { mentionedWordIn, wordIn } from './words.js';

// A request follows its message's edits and deletion for as long as Arc does not have it.

const SUPERSEDED_KEPT = 50;

type Holder = Pick<Request, 'body'>;

/** Slack may yet deliver the message as it was first written. */
function supersede({ record: { talk } }: ThreadLane, ts: string): void {
  talk.superseded = [...talk.superseded, ts].slice(-SUPERSEDED_KEPT);
}

/** Picks the edits and the deletion of a message, which may wait behind somebody else's look-up. */
export function revisionOf(ts: string | undefined): (entry: AnyEntry) => boolean {
  return (entry) => !!ts && entry.ts === ts && ['edited', 'deleted'].includes(entry.kind);
}

/** The running request, until it has left. */
function leaving(thread: ThreadLane): Request[] {
  const { request } = thread.record.current ?? {};
  if (!request) return [];
  const kind = thread.kindOf(request.body);
  const hasLeft = thread.turn
    ? deliveryOf(thread.turn.status) !== 'unsent'
    : kind.runs === 'job' && (kind.hasBegun?.(thread, request.body) ?? true);
  return hasLeft ? [] : [request];
}

/** Every copy of a message that could still reach Arc. */
function unsentCopies(thread: ThreadLane, ts: string): Holder[] {
  const { record } = thread;
  const failed = thread.own
    .panels('reply')
    .flatMap((reply) => [...(reply.retry ? [reply.retry] : []), ...reply.setAside]);
  return [...leaving(thread), ...record.queue, ...record.aside, ...failed].filter(
    (each) => thread.typedAt(each) === ts,
  );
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
  if (turn && isMeant(turn.request)) turn.stop({ cause: { kind: 'withdrawn' }, dropped: [] });
  if (!turn) for (const job of leaving(thread).filter(isMeant)) thread.dropped(job);
}

export function applyDeletion(thread: ThreadLane, { ts, isGone }: EntryOf<'deleted'>): void {
  const { record } = thread;
  const isThreadGone = isGone && ts === thread.root;
  supersede(thread, ts);
  // A question from `/arc` has the thread's first message for its own.
  const isDeleted = (request: Pick<Request, 'body'>): boolean => {
    const message = messageOf(request);
    return isThreadGone || (thread.typedAt(request) ?? (message && (message.upTo ?? thread.root))) === ts;
  };
  withdraw(thread, isDeleted);
  dropHeld(thread, (body) => isDeleted({ body }));
  for (const hooks of thread.registry.hooks) hooks.messageRevised?.(thread, ts, 'deleted');
  // Arc's title is made from the question, and may repeat it.
  if (record.memory.titleTs === ts && record.memory.titledBy !== 'person') {
    record.memory.title = undefined;
    record.memory.titledBy = 'nobody';
  }
  if (isThreadGone || (!record.memory.used && record.queue.length === 0)) record.lastAskedAt = undefined;
}

function applyEdit(thread: ThreadLane, { ts, content, user, channel, receivedAt }: Said): void {
  const copies = unsentCopies(thread, ts);
  if (copies.length === 0) return;
  const isForOthers = !isDm(channel) && addresseeOf(content.text, user, thread.services.chat.identity) === 'others';
  const isCommand = copies.some(messageOf) ? wordIn(thread, content) : mentionedWordIn(thread, content);
  // New bodies, so that a turn which is being prepared notices.
  const bodies = copies.map(({ body }) => thread.kindOf(body).typed?.edited(thread, body, content));
  if (isForOthers || isCommand || bodies.includes(undefined)) {
    withdraw(thread, (request) => thread.typedAt(request) === ts);
    const what = copies.some(messageOf) ? 'a request to Arc' : 'one that can be passed on';
    const why = say(`As edited, your message is no longer ${what}, so it was withdrawn and not sent.`);
    thread.whisperSoon(thread.audienceOf({ by: { id: user }, channel, at: receivedAt }), why);
    return;
  }
  for (const [index, copy] of copies.entries()) copy.body = bodies[index] ?? copy.body;
  const { memory } = thread.record;
  if (memory.titleTs === ts && !memory.titledBy) memory.title = titleFrom(thread, content.text);
  for (const reply of thread.own
    .panels('reply')
    .filter(({ setAside }) => setAside.some((each) => copies.includes(each))))
    thread.own.update(reply, { setAside: reply.setAside.map((each) => ({ ...each, label: thread.describe(each) })) });
}

/** Applies an edit. Returns true if it is to be heard as a new message, as when it adds the mention. */
export function isNewMessage(thread: ThreadLane, edit: EntryOf<'edited'>): boolean {
  const { talk } = thread.record;
  if (talk.addressed.includes(edit.ts)) {
    applyEdit(thread, edit);
    for (const hooks of thread.registry.hooks) hooks.messageRevised?.(thread, edit.ts, 'edited');
    return false;
  }
  // Slack may deliver an edit before its message. An older message that is merely corrected is no request.
  const isRecent = Date.now() - Number(edit.ts) * 1000 < thread.services.timing.staleMs;
  const isDirect =
    isDm(edit.channel) || addresseeOf(edit.content.text, edit.user, thread.services.chat.identity) === 'bot';
  const isEarly = isRecent && edit.ts > (talk.heardTs ?? '') && (isDirect || isAlone(thread, edit));
  if (edit.gainedMention || isEarly) supersede(thread, edit.ts);
  return edit.gainedMention || isEarly;
}
