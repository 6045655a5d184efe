import { faultOf } from '../../google/error.js';
import { answerEvents, isBusy, latestBaseline, type Session } from '../../google/session.js';
import { foldAll } from '../../turn/fold.js';
import { askerOf, isApproval, type Request } from '../../turn/request.js';
import { emptyTurn } from '../../turn/state.js';
import { say } from '../../view/answers.js';
import { referenceOf, type ReplyPanel } from '../../view/panel.js';
import { within } from '../../wait.js';
import { guardTurn } from '../changes/guard.js';
import { announceChanger } from '../changes/rivals.js';
import { retireOffers } from '../handlers/offers.js';
import type { Current } from '../record.js';
import type { Thread } from '../thread.js';
import { compose } from './compose.js';
import { conclude, sendExtras } from './conclude.js';
import { followPoll, pollTurn } from './poll.js';
import { adoptStored, confirmDelivery, readSession, turnFailure, untilIdle } from './session.js';
import { followStream, streamTurn } from './stream.js';
import { Turn } from './turn.js';
import { typedText } from './typed-text.js';

const TAIL_CHARS = 200;
/** How long a request waits to learn whether its reply can be posted. */
const FIRST_WRITE_MS = 1_000;

/** A question from the shortcut's form is in no message, so the reply shows it. */
function headingOf(thread: Thread, request: Request): string | undefined {
  if (request.kind !== 'message' || !request.upTo) return undefined;
  return `${request.by.name} asked: ${typedText(thread, request.content.text)}`;
}

function newReply(thread: Thread, request: Request): ReplyPanel {
  return {
    type: 'reply',
    id: thread.newPanelId(),
    asker: askerOf(request),
    app: thread.app,
    phase: thread.services.admission.isFull ? 'queued' : 'working',
    turn: emptyTurn(),
    startedAt: Date.now(),
    heading: headingOf(thread, request),
    notes: [],
    waiting: thread.record.queue.length,
    suggestions: [],
  };
}

/** A result that awaits review blocks the session: it is shown if the thread has not seen it, and then dismissed. */
async function clearReview(turn: Turn, session: Session): Promise<void> {
  const { thread } = turn;
  if (session.messages.length > thread.record.seen) {
    const earlier = foldAll(answerEvents(session, latestBaseline(session)));
    const heading = 'The result of earlier work in this session';
    thread.display.show({
      ...newReply(thread, turn.current.request),
      phase: 'ended',
      heading,
      turn: { ...earlier, cards: [] },
    });
    sendExtras(thread, earlier);
    thread.record.seen = session.messages.length;
  }
  await thread.services.arc.run(turn.session, 'DISMISS', { signal: turn.signal }).catch((error: unknown) => {
    thread.log.warn({ err: error }, 'a result could not be dismissed');
  });
}

async function awaitSession(turn: Turn): Promise<void> {
  const { record } = turn.thread;
  if (!record.used) return;
  const session = await untilIdle(turn, turn.signal, () => turn.enter('held'));
  turn.enter('working');
  turn.current.baseline = session?.messages.length ?? 0;
  if (session?.state === 'PENDING_REVIEW') await clearReview(turn, session);
  if (session || record.seen === 0) return;
  record.seen = 0;
  turn.reply.notes.push(
    "This thread's session had expired or was deleted, so Arc starts afresh and does not remember the above.",
  );
  if (turn.current.request.kind === 'decision') throw turnFailure('NOT_FOUND');
}

/** Where nobody can see the reply or stop it, Arc must not change the app. */
async function ensureVisible({ thread, current, reply }: Turn, firstWrite: Promise<unknown>): Promise<void> {
  await firstWrite;
  const refusal = thread.display.refusal(reply);
  if (!refusal) return;
  const audience = { channel: thread.place.channel, user: current.request.by.id };
  const why = say(
    `Your request was not sent to Arc, because Slack does not let the bot post in that thread (${refusal}). Ask somewhere else.`,
  );
  // Outside the thread, which may be the very thing that is locked.
  thread.spawn('refusal', () => thread.whisper(audience, why));
  throw turnFailure('CANNOT_POST');
}

async function start(turn: Turn): Promise<void> {
  const { thread, current, reply } = turn;
  if (!thread.services.apps.includes(thread.link.app)) throw turnFailure('APP_REMOVED');
  reply.notes = [];
  const firstWrite = within(
    FIRST_WRITE_MS,
    thread.display.begun(reply).catch(() => undefined),
  );
  await awaitSession(turn);
  const request = await compose(turn);
  if (!request) return;
  current.guard = await guardTurn(thread, turn.signal);
  current.sentTail = request.message.trim().slice(-TAIL_CHARS) || undefined;
  await ensureVisible(turn, firstWrite);
  if (isApproval(current.request)) announceChanger(thread, []);
  await (thread.services.transport === 'poll' ? pollTurn(turn, request) : streamTurn(turn, request));
}

/** Shows the session's latest turn, running or finished, without sending anything. */
async function join(turn: Turn): Promise<void> {
  const { thread, current } = turn;
  const session = await readSession(turn);
  if (!session) throw turnFailure('NOT_FOUND');
  current.baseline = Math.max(latestBaseline(session), thread.record.seen);
  current.guard ??= isBusy(session)
    ? await guardTurn(thread, turn.signal, 'this turn began outside this thread')
    : undefined;
  current.stage = 'accepted';
  if (session.state === 'PROCESSING' && thread.services.transport === 'poll') return followPoll(turn);
  if (session.activeTurn && session.state !== 'PROCESSING') return followStream(turn);
  const idle = isBusy(session) ? await untilIdle(turn, turn.signal) : session;
  if (idle) adoptStored(turn, idle);
  return undefined;
}

async function carryOut(turn: Turn): Promise<void> {
  const { thread, current } = turn;
  const { admission, transport } = thread.services;
  const person = current.request.by.id;
  const leave = current.stage === 'preparing' ? await admission.enter(person, turn.signal) : admission.force(person);
  try {
    turn.enter('working');
    if (current.request.kind === 'join') return await join(turn);
    if (current.stage === 'preparing') return await start(turn);
    if (current.stage === 'sent') await confirmDelivery(turn);
    return await (transport === 'poll' ? followPoll(turn) : followStream(turn));
  } finally {
    leave();
  }
}

/** Takes a request from wherever it stands to its end. After a restart this finishes the same reply. */
export async function runTurn(thread: Thread, current: Current): Promise<void> {
  const { display } = thread;
  const { replyId } = current;
  const found = replyId ? await thread.persist(() => display.find(replyId)) : undefined;
  const reply = found?.type === 'reply' ? found : newReply(thread, current.request);
  if (reply !== found) {
    current.replyId = reply.id;
    retireOffers(thread);
    display.show(reply);
  }
  const turn = new Turn(thread, current, reply);
  thread.turn = turn;
  try {
    if (reply.phase !== 'ended') await carryOut(turn);
  } catch (error) {
    thread.signal.throwIfAborted();
    if (!reply.stop) {
      reply.failure = faultOf(error);
      thread.log.error({ err: error, reference: referenceOf(reply.id) }, 'a turn failed');
    }
  }
  await conclude(turn);
  thread.turn = undefined;
}
