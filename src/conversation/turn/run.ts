import type { ArcRequest } from '../../google/arc.js';
import { GoogleError, hasStatus } from '../../google/error.js';
import { answerEvents, isBusy, latestBaseline, type Outline } from '../../google/session.js';
import { within } from '../../process/wait.js';
import { Barred, isBarred } from '../../studio/gate/check.js';
import { ensureAllowed, housekeeping } from '../../studio/gate/gate.js';
import { failureOf, OwnFailure } from '../../ui/failure.js';
import { foldAll } from '../fold/fold.js';
import { emptyTurn } from '../fold/state.js';
import { prepareTurn } from '../ledger/prepare.js';
import { isStoppable } from '../reply/machine.js';
import type { Reply } from '../reply/panel.js';
import type { TurnKind } from '../request-kind.js';
import { messageOf, textBodyOf, type Body, type JoinBody, type Request } from '../request.js';
import type { ThreadLane } from '../thread-lane.js';
import type { ThreadRecord } from '../thread-record.js';
import { typedText } from '../typed-text.js';
import { ensureVisible, heedGate, writeOf } from './checks.js';
import { conclude } from './conclude.js';
import { Patience } from './patience.js';
import { followPoll, pollTurn } from './poll.js';
import { RunningTurn } from './running-turn.js';
import { adoptStored, confirmDelivery, readOutline, readSession, untilIdle } from './session.js';
import { followStream, streamTurn } from './stream.js';

const TAIL_CHARS = 200;
/** How long a request waits to learn whether its reply can be posted. */
const FIRST_WRITE_MS = 1_000;

function newReply(thread: ThreadLane, request: Request): Reply {
  const message = messageOf(request);
  const kind = thread.kindOf(request.body);
  const { isAppNamed } = thread.link;
  thread.link.isAppNamed = true;
  return {
    type: 'reply',
    id: thread.newPanelId(),
    asker: thread.askerOf(request),
    app: thread.labelOf(thread.link.app, request.principal),
    isAppNamed,
    status: { state: thread.services.admission.mustWait(request.by.id) ? 'queued' : 'preparing' },
    said: emptyTurn(),
    startedAt: Date.now(),
    // A question from the shortcut's form is in no message, so the reply shows it.
    heading: message?.upTo && `${request.by.name} asked: ${typedText(thread, message.content.text)}`,
    ...(kind.runs === 'turn' && kind.announce?.(request.body, thread)),
    notes: [],
    waiting: thread.queue.length,
    suggestions: [],
    setAside: [],
  };
}

/** A result that awaits review blocks the session: it is shown if the thread has not seen it, and then dismissed. */
async function clearReview(turn: RunningTurn, outline: Outline): Promise<void> {
  const { thread } = turn;
  const { memory } = thread.record;
  const session = outline.messages.length > memory.seen && (await readSession(turn));
  if (session) {
    const earlier = foldAll(answerEvents(session, latestBaseline(session)));
    thread.own.show({
      ...newReply(thread, turn.request),
      status: { state: 'ended', delivery: 'accepted', ending: { kind: 'answered' } },
      heading: 'The result of earlier work in this session',
      alert: undefined,
      said: { ...earlier, cards: [] },
    });
    for (const hooks of thread.registry.hooks) hooks.outputSeen?.(thread, { said: earlier }, turn.principal);
    memory.seen = session.messages.length;
  }
  await turn.arc.dismiss(turn.session, housekeeping(thread), turn.signal).catch((error: unknown) => {
    thread.log.warn({ err: error }, 'a result could not be dismissed');
  });
}

/** Resolves to whether a feature has found the turn another way into the session. */
async function findsWayIn(turn: RunningTurn): Promise<boolean> {
  const { thread } = turn;
  for (const steps of thread.registry.steps) if (await steps.sessionRefused?.(thread, turn)) return true;
  return false;
}

/** Resolves to false if the session that the thread had is gone. */
async function awaitSession(turn: RunningTurn): Promise<boolean> {
  const { memory } = turn.thread.record;
  if (!memory.used) return true;
  const session = await untilIdle(turn, turn.signal, () => turn.move({ kind: 'sessionBusy' }));
  if (!session && (await findsWayIn(turn))) return awaitSession(turn);
  turn.move({ kind: 'goAhead' });
  turn.progress.baseline = session?.messages.length ?? 0;
  if (session?.state === 'PENDING_REVIEW') await clearReview(turn, session);
  if (session || memory.seen === 0) return true;
  memory.seen = 0;
  turn.note("This thread's session had expired or was deleted, so Arc starts afresh and does not remember the above.");
  return false;
}

/** What Arc is to be sent, kept so that another try does not upload its files again. */
interface Draft {
  body?: Body;
  request?: ArcRequest;
}

async function send(turn: RunningTurn, draft: Draft, firstWrite: Promise<unknown>): Promise<void> {
  const { thread, kind } = turn;
  const hasSession = await awaitSession(turn);
  const { body } = turn.request;
  if (draft.body !== body) draft.request = await kind.compose(thread, body, turn);
  draft.body = body;
  if (!draft.request) return;
  if (draft.request.confirmationResponse && !hasSession) throw new OwnFailure('NO_SESSION');
  await prepareTurn(thread, turn, false);
  const notes = kind.carriesNotes ? thread.record.memory.notes : [];
  const request = { ...draft.request, message: [...notes, draft.request.message].filter(Boolean).join('\n\n') };
  turn.progress.sentTail = request.message.trim().slice(-TAIL_CHARS) || undefined;
  await firstWrite;
  ensureVisible(turn);
  await (thread.services.settings.transport === 'poll' ? pollTurn : streamTurn)(turn, { request, body });
}

async function start(turn: RunningTurn): Promise<void> {
  const { thread, reply } = turn;
  reply.notes = [];
  turn.progress.principal = undefined;
  const firstWrite = within(
    FIRST_WRITE_MS,
    thread.panels.display.begun(reply).catch(() => undefined),
  );
  const draft: Draft = {};
  const patience = new Patience(turn);
  for (let isDone = false; !isDone;) {
    isDone = await send(turn, draft, firstWrite).then(
      () => true,
      async (error: unknown) => {
        // Its message was edited meanwhile, so it is composed anew.
        if (isBarred(error, 'OVERRIDDEN')) return false;
        if (hasStatus(error, 'PERMISSION_DENIED') && turn.delivery === 'unsent' && (await findsWayIn(turn)))
          return false;
        // Google did nothing and asks for a pause. Those that wait behind this one would fare no better.
        const isQuota =
          error instanceof GoogleError && hasStatus(error, 'RESOURCE_EXHAUSTED') && turn.delivery === 'unsent';
        if (!isQuota || !(await patience.outlast(error))) throw error;
        return false;
      },
    );
  }
}

/** Shows the session's latest turn, running or finished, without sending anything. */
async function join(turn: RunningTurn): Promise<void> {
  const { thread } = turn;
  const { baseline, doubt } = turn.request.body as JoinBody;
  const isNew = turn.delivery === 'unsent';
  if (doubt && turn.delivery !== 'accepted') {
    turn.progress.baseline = baseline ?? 0;
    turn.progress.sentTail = doubt.sentTail;
    turn.move({ kind: 'sending' });
    await confirmDelivery(turn);
  }
  const session = await readOutline(turn);
  if (!session) throw new OwnFailure('NO_SESSION');
  turn.progress.baseline = baseline ?? Math.max(latestBaseline(session), thread.record.memory.seen);
  if (isBusy(session) && isNew) await prepareTurn(thread, turn, true);
  turn.move({ kind: 'accepted' });
  if (session.state === 'PROCESSING' && thread.services.settings.transport === 'poll') return followPoll(turn);
  // A replay holds more than the session does, such as the long work that the turn began.
  const mayReplay = baseline !== undefined && thread.services.settings.transport === 'stream';
  if ((session.activeTurn || mayReplay) && session.state !== 'PROCESSING') return followStream(turn);
  if (isBusy(session)) await untilIdle(turn, turn.signal);
  const idle = await readSession(turn);
  if (idle) adoptStored(turn, idle);
  return undefined;
}

async function carryOut(turn: RunningTurn): Promise<void> {
  const { admission, settings } = turn.thread.services;
  const person = turn.request.by.id;
  const isNew = turn.delivery === 'unsent';
  if (isNew) await ensureAllowed(turn.thread, writeOf(turn));
  const leave = isNew ? await admission.enter(person, turn.signal) : admission.force(person);
  try {
    turn.move({ kind: 'goAhead' });
    if (turn.request.body.kind === 'join') return await join(turn);
    if (isNew) return await start(turn);
    if (turn.delivery === 'doubtful') await confirmDelivery(turn);
    return await (settings.transport === 'poll' ? followPoll(turn) : followStream(turn));
  } finally {
    leave();
  }
}

/** Takes a request from wherever it stands to its end. After a restart this finishes the same reply. */
export async function runTurn(
  thread: ThreadLane,
  kind: TurnKind<Body, ThreadLane>,
  current: NonNullable<ThreadRecord['current']>,
): Promise<void> {
  const found = current.turn && (await thread.own.find('reply', current.turn.replyId));
  // Only a reply that has ended leaves the record, so its request has had its turn.
  if (current.turn && !found) return;
  const reply = found ?? newReply(thread, current.request);
  current.turn = { baseline: 0, ...current.turn, replyId: reply.id };
  const turn = new RunningTurn(thread, kind, current.request, current.turn, reply);
  thread.turn = turn;
  turn.waitFor(undefined);
  if (!found) {
    thread.retireOffers(textBodyOf(current.request)?.button?.panelId);
    thread.own.show(reply);
    for (const hooks of thread.registry.hooks) hooks.turnStarted?.(thread, turn);
  }
  try {
    if (isStoppable(turn.status)) await carryOut(turn).then(() => turn.move({ kind: 'finished' }));
  } catch (error) {
    thread.signal.throwIfAborted();
    if (error instanceof Barred) heedGate(turn, error);
    else if (!turn.isStopped) thread.log.error({ err: error, reference: turn.reference }, 'a turn failed');
    turn.move({ kind: 'finished', failure: failureOf(error) });
  }
  await conclude(turn);
  thread.turn = undefined;
}
