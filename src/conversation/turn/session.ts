import { hasStatus, isTooLarge, needsSignIn } from '../../google/error.js';
import { answerEvents, isBusy, textOf, type Outline, type Session } from '../../google/session.js';
import { HOUR_MS } from '../../process/timing.js';
import { backoffMs, sleep } from '../../process/wait.js';
import { OwnFailure } from '../../ui/failure.js';
import { foldAll } from '../fold/fold.js';
import { hasActed } from '../fold/state.js';
import { isOutage, Patience } from './patience.js';
import type { RunningTurn } from './running-turn.js';

const LEAST_DOUBT_LOOKS = 3;

export const END_UNKNOWN =
  'Arc ended this turn in a way that the bot does not know. If the answer breaks off, look in the console.';

/** Undefined if there is no such session. */
async function patiently<T>(turn: RunningTurn, signal: AbortSignal, read: () => Promise<T>): Promise<T | undefined> {
  const patience = new Patience(turn);
  try {
    for (;;) {
      try {
        return await read();
      } catch (error) {
        if (hasStatus(error, 'NOT_FOUND')) return undefined;
        if (isTooLarge(error)) throw new OwnFailure('SESSION_TOO_LARGE');
        // Before sending, a quick answer with Retry is better than a long wait.
        if (turn.delivery === 'unsent' || !isOutage(error) || !(await patience.outlast(error, signal))) throw error;
      }
    }
  } finally {
    patience.end();
  }
}

export function readOutline(turn: RunningTurn, signal = turn.signal): Promise<Outline | undefined> {
  return patiently(turn, signal, () => turn.arc.outline(turn.session, signal));
}

/** Only for what the stream did not bring: this read grows with all that was said. */
export function readSession(turn: RunningTurn): Promise<Session | undefined> {
  return patiently(turn, turn.signal, () => turn.arc.get(turn.session, turn.signal));
}

/** The session, once it runs nothing. What a second request does to a running turn is unknown, so none is sent. */
export async function untilIdle(
  turn: RunningTurn,
  signal: AbortSignal,
  whileBusy?: () => void,
): Promise<Outline | undefined> {
  const { arc } = turn;
  const { timing } = turn.thread.services;
  const deadline = Date.now() + HOUR_MS;
  for (let looks = 0; Date.now() < deadline; looks++) {
    const session = await readOutline(turn, signal);
    if (!session || !isBusy(session)) return session;
    whileBusy?.();
    // A turn that is RESUMING moves only when somebody attaches.
    if (session.activeTurn?.status === 'RESUMING')
      (await arc.attach(turn.session, 0, signal).catch(() => undefined))?.close();
    await sleep(backoffMs(looks, timing.retryMs / 2, timing.pollMs), signal);
  }
  throw new OwnFailure('BUSY');
}

async function showsRequest(turn: RunningTurn): Promise<boolean> {
  const { baseline, sentTail } = turn.progress;
  const session = await readOutline(turn);
  if (!session) return false;
  const added = session.messages.slice(baseline);
  const whole = sentTail && added.some((said) => said.role === 'user') ? await readSession(turn) : undefined;
  const asked = (whole?.messages ?? [])
    .slice(baseline)
    .filter((said) => said.role === 'user')
    .map(textOf)
    .filter(Boolean);
  // Somebody may be using the same session in the console.
  if (sentTail && asked.length > 0) return asked.some((text) => text.includes(sentTail));
  return added.length > 0 || isBusy(session);
}

/** Settles a delivery that is in doubt by reading the session. It is never settled by sending again. */
export async function confirmDelivery(turn: RunningTurn, detail?: string): Promise<void> {
  const deadline = performance.now() + turn.thread.services.timing.doubtMs;
  for (let looks = 1; ; looks++) {
    const isLast = looks >= LEAST_DOUBT_LOOKS && performance.now() >= deadline;
    const isShown = await showsRequest(turn).catch((error: unknown) => {
      turn.signal.throwIfAborted();
      // After the sign-in the session can still tell, whereas a Retry now could make Arc act twice.
      throw needsSignIn(error) ? error : new OwnFailure('IN_DOUBT', detail);
    });
    if (isShown) {
      turn.move({ kind: 'accepted' });
      return;
    }
    if (isLast) throw new OwnFailure('IN_DOUBT', detail);
    await turn.thread.pause(looks - 1, turn.signal);
  }
}

/** Takes the answer from the session, keeping what only a stream carries. False if the session holds none. */
export function adoptStored(turn: RunningTurn, session: Session): boolean {
  const stored = foldAll(answerEvents(session, turn.progress.baseline));
  if (stored.hasUnread) turn.replace({ ...turn.said, hasUnread: true });
  if (!hasActed(stored)) return false;
  const { said: state } = turn;
  turn.replace({
    ...state,
    heard: true,
    // A session that could be read only in part may hold less than the stream brought.
    text: stored.hasUnread && stored.text.length < state.text.length ? state.text : stored.text || state.text,
    thought: stored.thought ?? state.thought,
    tools: stored.tools.length > state.tools.length ? stored.tools : state.tools,
    cards: stored.cards.length > 0 ? stored.cards : state.cards,
    payloads: stored.payloads.length > 0 ? stored.payloads : state.payloads,
    touched: [...new Set([...state.touched, ...stored.touched])],
    pending: [...state.pending, ...stored.pending],
  });
  return true;
}
