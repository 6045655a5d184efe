import { setImmediate } from 'node:timers/promises';
import type { EventStream } from '../../google/arc.js';
import { GoogleError, hasStatus } from '../../google/error.js';
import { TURN_ENDS } from '../../google/events.js';
import type { Permit } from '../../google/permit.js';
import { hasMovedOn, isBusy, type Outline } from '../../google/session.js';
import { OwnFailure } from '../../ui/failure.js';
import { hasActed } from '../fold/state.js';
import { deliver, type Composed } from './deliver.js';
import { isOutage } from './patience.js';
import type { RunningTurn } from './running-turn.js';
import { adoptStored, END_UNKNOWN, readOutline, readSession, untilIdle } from './session.js';

const QUICK_HANDOFFS = 10;
const REPLAY_ATTEMPTS = 4;
/** Re-attachments in a row that fail while the session says that the turn runs. */
const MOST_FRUITLESS = 60;
/** Thousands of events can arrive in one piece, and other threads must not wait for them all. */
const EVENTS_IN_A_ROW = 100;

const END_UNSEEN =
  'The bot missed the end of this turn, so this is from the session. If it breaks off, ask Arc to continue.';

/** How a stream ended before its turn did. `unanswered`: it could not even be opened. */
type Break = 'handoff' | 'cut' | 'unanswered' | GoogleError;

/** The states of following a turn. `fruitless` counts the attachments in a row that brought nothing. */
type Following =
  | { state: 'reading'; stream: EventStream }
  | { state: 'takingOver' }
  | { state: 'attaching'; after: Break | 'takeover'; fruitless: number }
  | { state: 'checking'; after: Break; fruitless: number }
  | { state: 'completed'; isFirstStream: boolean }
  | { state: 'done' };

async function consume(turn: RunningTurn, stream: EventStream, isAttached: boolean): Promise<Break | 'completed'> {
  const hangUp = (): void => stream.close();
  turn.signal.addEventListener('abort', hangUp);
  // Without a snapshot, an attached stream may be about no turn at all.
  let isOurs = !isAttached;
  let count = 0;
  try {
    turn.signal.throwIfAborted();
    for await (const event of stream.events) {
      if (++count % EVENTS_IN_A_ROW === 0) await setImmediate();
      isOurs ||= event.kind === 'snapshot';
      if (event.kind === 'handoff') return 'handoff';
      if (event.kind === 'error' && !isOurs) continue;
      turn.take(event);
      if (turn.said.end === undefined) continue;
      if (!isOurs) turn.replace({ ...turn.said, missed: true, end: 'RESUME_UNAVAILABLE' });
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

/** A handoff, or a first cut, is worth an attach at once. After anything else the session is asked first. */
function afterBreak(after: Break, fruitless: number): Following {
  const isQuick = (after === 'handoff' && fruitless < QUICK_HANDOFFS) || (after === 'cut' && fruitless === 0);
  return { state: isQuick ? 'attaching' : 'checking', after, fruitless };
}

function lostContact(error: unknown): never {
  throw isOutage(error) ? new OwnFailure('LOST_CONTACT') : error;
}

/** The turn is over and the stream did not bring all of it. */
async function finishFromSession(turn: RunningTurn, outline: Outline | undefined): Promise<Following> {
  const session = outline && (await readSession(turn).catch(lostContact));
  turn.replace({ ...turn.said, missed: true });
  if (!session) throw new OwnFailure('NO_SESSION');
  const hasAnswer = adoptStored(turn, session);
  const { end } = turn.said;
  const isWhole = hasAnswer || (end === 'COMPLETED' && (hasActed(turn.said) || !!turn.said.hasUnread));
  // Google may show an abandoned turn to one read only.
  if (!isWhole || end === 'ABANDONED' || (outline.activeTurn && !hasMovedOn(session, turn.progress.baseline)))
    throw new OwnFailure('ABANDONED');
  // The session keeps the output of an abandoned turn just as it keeps a whole one.
  if (end !== 'COMPLETED') turn.note(END_UNSEEN);
  return { state: 'done' };
}

/** An attach would show whichever turn is the latest, and somebody may have gone on in the console. */
async function takeOver(turn: RunningTurn): Promise<Following> {
  if (turn.said.end !== undefined) return { state: 'completed', isFirstStream: false };
  const session = await turn.arc.outline(turn.session, turn.signal).catch(() => turn.signal.throwIfAborted());
  if (session && hasMovedOn(session, turn.progress.baseline)) return finishFromSession(turn, session);
  return { state: 'attaching', after: 'takeover', fruitless: 0 };
}

async function attach(turn: RunningTurn, after: Break | 'takeover', fruitless: number): Promise<Following> {
  const { metrics, timing } = turn.thread.services;
  const { cursor } = turn.said;
  metrics.reattaches.inc({ cause: typeof after === 'string' && after !== 'unanswered' ? after : 'error' });
  const attachedAt = performance.now();
  const ending = await turn.arc.attach(turn.session, cursor, turn.signal).then(
    (stream) => consume(turn, stream, true),
    (error: unknown) => {
      if (error instanceof GoogleError) return isOutage(error) ? 'unanswered' : 'cut';
      throw error;
    },
  );
  if (ending === 'completed') return { state: 'completed', isFirstStream: false };
  // A stream that stayed open through the whole silence was healthy: Arc is just slow.
  const wasHealthy = turn.said.cursor > cursor || performance.now() - attachedAt >= timing.silenceMs;
  return afterBreak(ending, wasHealthy ? 0 : fruitless + 1);
}

/** An error may end only the stream, and the turn finish before the next look. The session does not tell; a replay does. */
async function replaysWhole(turn: RunningTurn): Promise<boolean> {
  const before = turn.said;
  for (let attempt = 0; attempt < REPLAY_ATTEMPTS; attempt++) {
    const next = await attach(turn, 'cut', attempt);
    if (next.state === 'completed' && turn.said.end === 'COMPLETED' && !turn.said.missed) return true;
    turn.replace(before);
    if (!('after' in next) || next.after !== 'unanswered') break;
    await turn.thread.pause(attempt, turn.signal);
  }
  return false;
}

async function check(turn: RunningTurn, after: Break, fruitless: number): Promise<Following> {
  const session = await readOutline(turn).catch(lostContact);
  // A replay of a finished turn holds more than the session does, such as the long work that it began.
  const mayReplay = after === 'unanswered' && fruitless < REPLAY_ATTEMPTS;
  if (!session || !(isBusy(session) || mayReplay) || hasMovedOn(session, turn.progress.baseline)) {
    if (!(after instanceof GoogleError)) return finishFromSession(turn, session);
    const whole = session && (await readSession(turn).catch(lostContact));
    const hasAnswer = whole && adoptStored(turn, whole);
    const mayHaveOutlived = hasAnswer && isOutage(after) && !hasMovedOn(whole, turn.progress.baseline);
    if (mayHaveOutlived && (await replaysWhole(turn))) return { state: 'done' };
    throw after;
  }
  if (fruitless > MOST_FRUITLESS) throw new OwnFailure('LOST_CONTACT');
  await turn.thread.pause(fruitless, turn.signal);
  return { state: 'attaching', after, fruitless };
}

/** Arc has ended the turn. Whatever the stream missed of it comes from the session. */
async function complete(turn: RunningTurn, isFirstStream: boolean): Promise<Following> {
  const { end, missed, heard } = turn.said;
  if (isFirstStream && !heard && !missed && end === 'COMPLETED') throw new OwnFailure('EMPTY_TURN');
  if (end === 'ABANDONED' && !missed) throw new OwnFailure('ABANDONED');
  if (end && !TURN_ENDS.includes(end) && !end.endsWith('_UNSPECIFIED')) turn.note(END_UNKNOWN);
  if (!missed && end !== 'RESUME_UNAVAILABLE' && heard) return { state: 'done' };
  const session = await untilIdle(turn, turn.signal);
  if (!session && !heard) throw new OwnFailure('EMPTY_TURN');
  return finishFromSession(turn, session);
}

async function step(turn: RunningTurn, now: Exclude<Following, { state: 'done' }>): Promise<Following> {
  switch (now.state) {
    case 'reading': {
      const ending = await consume(turn, now.stream, false);
      return ending === 'completed' ? { state: 'completed', isFirstStream: true } : afterBreak(ending, 0);
    }
    case 'takingOver':
      return takeOver(turn);
    case 'attaching':
      return attach(turn, now.after, now.fruitless);
    case 'checking':
      return check(turn, now.after, now.fruitless);
    case 'completed':
      return complete(turn, now.isFirstStream);
  }
}

/** Follows a turn that Arc has accepted to its end, through handoffs, cuts and silence. */
export async function followStream(turn: RunningTurn, stream?: EventStream): Promise<void> {
  let now: Following = stream ? { state: 'reading', stream } : { state: 'takingOver' };
  while (now.state !== 'done') now = await step(turn, now);
}

export async function streamTurn(turn: RunningTurn, composed: Composed): Promise<void> {
  // Stop does not abort the sending itself: it must be known whether there is a turn to cancel.
  const send = (permit: Permit): Promise<EventStream> =>
    turn.arc.send(turn.session, composed.request, permit, turn.thread.signal);
  await followStream(turn, await deliver(turn, composed, send));
}
