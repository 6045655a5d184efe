import type { ArcRequest, EventStream } from '../../google/arc.js';
import { GoogleError, hasStatus } from '../../google/error.js';
import { hasMovedOn, isBusy, type Session } from '../../google/session.js';
import { hasActed } from '../../turn/state.js';
import { adoptStored, readSession, sendOnce, turnFailure, untilIdle } from './session.js';
import type { Turn } from './turn.js';

const QUICK_HANDOFFS = 10;
const REPLAY_ATTEMPTS = 4;
/** Re-attachments in a row that fail while the session says that the turn runs. */
const MOST_FRUITLESS = 60;

const END_UNSEEN =
  'The bot missed the end of this turn, so this is from the session. If it breaks off, ask Arc to continue.';

type Ending = 'completed' | 'handoff' | 'cut' | 'unanswered' | GoogleError;

async function consume(turn: Turn, stream: EventStream, isAttached: boolean): Promise<Ending> {
  const hangUp = (): void => stream.close();
  turn.signal.addEventListener('abort', hangUp);
  // Without a snapshot, an attached stream may be about no turn at all.
  let isOurs = !isAttached;
  try {
    turn.signal.throwIfAborted();
    for await (const event of stream.events) {
      isOurs ||= event.kind === 'snapshot';
      if (event.kind === 'handoff') return 'handoff';
      if (event.kind === 'error' && !isOurs) continue;
      turn.take(event);
      if (turn.state.end === undefined) continue;
      if (!isOurs) turn.replace({ ...turn.state, missed: true, end: 'RESUME_UNAVAILABLE' });
      return 'completed';
    }
    return 'cut';
  } catch (error) {
    turn.signal.throwIfAborted();
    if (error instanceof GoogleError) return hasStatus(error, 'UNREACHABLE') ? 'cut' : error;
    throw error;
  } finally {
    turn.signal.removeEventListener('abort', hangUp);
    hangUp();
  }
}

async function reattach(turn: Turn): Promise<Ending> {
  try {
    return await consume(
      turn,
      await turn.thread.services.arc.attach(turn.session, turn.state.cursor, turn.signal),
      true,
    );
  } catch (error) {
    if (error instanceof GoogleError) return error.passing ? 'unanswered' : 'cut';
    throw error;
  }
}

/** The turn is over and the stream did not bring all of it. */
function finishFromSession(turn: Turn, session: Session | undefined): void {
  turn.replace({ ...turn.state, missed: true });
  if (!session) throw turnFailure('NOT_FOUND');
  const hasAnswer = adoptStored(turn, session);
  const { end } = turn.state;
  const isWhole = hasAnswer || (end === 'COMPLETED' && hasActed(turn.state));
  if (!isWhole || end === 'ABANDONED' || (session.activeTurn && !hasMovedOn(session, turn.current.baseline)))
    throw turnFailure('ABANDONED');
  // The session keeps the output of an abandoned turn just as it keeps a whole one.
  if (end !== 'COMPLETED' && !turn.reply.notes.includes(END_UNSEEN)) turn.reply.notes.push(END_UNSEEN);
}

/** Follows a turn that Arc has accepted to its end, through handoffs, cuts and silence. */
export async function followStream(turn: Turn, first?: EventStream): Promise<void> {
  const { thread } = turn;
  let ending = first ? await consume(turn, first, false) : 'takeover';
  if (turn.state.end !== undefined && !first) ending = 'completed';
  if (ending === 'takeover') {
    // An attach would show whichever turn is the latest, and somebody may have gone on in the console.
    const session = await thread.services.arc.get(turn.session, turn.signal).catch(() => turn.signal.throwIfAborted());
    if (session && hasMovedOn(session, turn.current.baseline)) return finishFromSession(turn, session);
  }
  for (let fruitless = 0; ending !== 'completed';) {
    const isQuick =
      ending === 'takeover' ||
      (fruitless < QUICK_HANDOFFS && ending === 'handoff') ||
      (fruitless === 0 && ending === 'cut');
    if (!isQuick) {
      const session = await readSession(turn).catch((error: unknown) => {
        throw error instanceof GoogleError && error.passing ? turnFailure('LOST_CONTACT') : error;
      });
      // A replay of a finished turn holds more than the session does, such as the long work that it began.
      const mayReplay = ending === 'unanswered' && fruitless < REPLAY_ATTEMPTS;
      if (!session || !(isBusy(session) || mayReplay) || hasMovedOn(session, turn.current.baseline)) {
        if (!(ending instanceof GoogleError)) return finishFromSession(turn, session);
        if (session) adoptStored(turn, session);
        throw ending;
      }
      if (fruitless > MOST_FRUITLESS) throw turnFailure('LOST_CONTACT');
      await thread.pause(fruitless, turn.signal);
    }
    const { cursor } = turn.state;
    thread.services.metrics.reattaches.inc({
      cause: typeof ending === 'string' && ending !== 'unanswered' ? ending : 'error',
    });
    const attachedAt = Date.now();
    ending = await reattach(turn);
    // A stream that stayed open through the whole silence was healthy: Arc is just slow.
    const wasHealthy = turn.state.cursor > cursor || Date.now() - attachedAt >= thread.services.timing.silenceMs;
    fruitless = wasHealthy ? 0 : fruitless + 1;
  }
  const { end, missed, heard } = turn.state;
  if (first && !heard && !missed && end === 'COMPLETED') throw turnFailure('EMPTY_TURN');
  if (end === 'ABANDONED' && !missed) throw turnFailure('ABANDONED');
  if (missed || end === 'RESUME_UNAVAILABLE' || !heard) {
    const session = await untilIdle(turn, turn.signal);
    if (!session && !heard) throw turnFailure('EMPTY_TURN');
    finishFromSession(turn, session);
  }
  return undefined;
}

export async function streamTurn(turn: Turn, request: ArcRequest): Promise<void> {
  const { thread } = turn;
  // Stop does not abort the sending itself: it must be known whether there is a turn to cancel.
  const sending = { signal: thread.signal, beforeSend: turn.beforeSend };
  await followStream(turn, await sendOnce(turn, () => thread.services.arc.send(turn.session, request, sending)));
}
