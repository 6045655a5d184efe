import { GoogleError, hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { answerEvents, isBusy, textOf, type Session } from '../../google/session.js';
import { HOUR_MS } from '../../timing.js';
import { foldAll } from '../../turn/fold.js';
import { hasActed } from '../../turn/state.js';
import { backoffMs, sleep } from '../../wait.js';
import type { Turn } from './turn.js';

const DOUBT_LOOKS = 3;
const UNSENT_ATTEMPTS = 3;
/** Reads of a session that may fail in a row, each after its own retries. */
const READ_FAILURES = 5;

/** A failure that we found ourselves, under a status that the reply can explain. */
export function turnFailure(status: string, detail?: string): GoogleError {
  return new GoogleError('refused', { status, detail });
}

/** Undefined if there is no such session. */
export async function readSession(turn: Turn, signal = turn.signal): Promise<Session | undefined> {
  for (let failures = 1; ; failures++) {
    try {
      return await turn.thread.services.arc.get(turn.session, signal);
    } catch (error) {
      if (hasStatus(error, 'NOT_FOUND')) return undefined;
      const isPassing = error instanceof GoogleError && error.passing && !hasStatus(error, 'CREDENTIALS');
      // Before sending, a quick answer with Retry is better than a long wait.
      if (!isPassing || failures >= READ_FAILURES || turn.current.stage === 'preparing') throw error;
      await turn.thread.pause(failures, signal);
    }
  }
}

/** The session, once it runs nothing. What a second request does to a running turn is unknown, so none is sent. */
export async function untilIdle(turn: Turn, signal: AbortSignal, whileBusy?: () => void): Promise<Session | undefined> {
  const { arc, timing } = turn.thread.services;
  const deadline = Date.now() + HOUR_MS;
  for (let looks = 0; Date.now() < deadline; looks++) {
    const session = await readSession(turn, signal);
    if (!session || !isBusy(session)) return session;
    whileBusy?.();
    // A parked turn moves only when somebody attaches.
    if (session.activeTurn?.status === 'RESUMING')
      (await arc.attach(turn.session, 0, signal).catch(() => undefined))?.close();
    await sleep(backoffMs(looks, timing.retryMs / 2, timing.pollMs), signal);
  }
  throw turnFailure('BUSY');
}

function showsRequest(turn: Turn, session: Session): boolean {
  const { baseline, sentTail } = turn.current;
  const added = session.messages.slice(baseline);
  const asked = added
    .filter((said) => said.role === 'user')
    .map(textOf)
    .filter(Boolean);
  // Somebody may be using the same session in the console.
  if (sentTail && asked.length > 0) return asked.some((text) => text.includes(sentTail));
  return added.length > 0 || isBusy(session);
}

/** Settles a delivery that is in doubt by reading the session. It is never settled by sending again. */
export async function confirmDelivery(turn: Turn, detail?: string): Promise<void> {
  for (let looks = 0; looks < DOUBT_LOOKS; looks++) {
    const session = await readSession(turn).catch(() => turn.signal.throwIfAborted());
    if (session && showsRequest(turn, session)) {
      turn.current.stage = 'accepted';
      return;
    }
    await turn.thread.pause(looks, turn.signal);
  }
  throw turnFailure('IN_DOUBT', detail);
}

/** Sends a request, again only where it certainly had no effect. Undefined if it arrived but its answer was lost. */
export async function sendOnce<T>(turn: Turn, send: () => Promise<T>): Promise<T | undefined> {
  const { thread, current } = turn;
  let mayCreate = !thread.record.seen;
  for (let attempt = 1; ; attempt++) {
    try {
      const answer = await send();
      current.stage = 'accepted';
      return answer;
    } catch (error) {
      if (!(error instanceof GoogleError)) throw error;
      if (error.outcome === 'unknown') {
        thread.log.warn({ err: error }, 'a delivery is in doubt');
        await confirmDelivery(turn, hasStatus(error, 'UNREACHABLE') ? undefined : error.fault.detail);
        return undefined;
      }
      current.stage = 'preparing';
      if (mayCreate && hasStatus(error, 'NOT_FOUND')) {
        mayCreate = false;
        await thread.services.arc
          .create(thread.link.app, lastSegment(turn.session), turn.signal)
          .catch((refusal: unknown) => {
            if (!hasStatus(refusal, 'ALREADY_EXISTS')) throw refusal;
          });
      } else if (error.outcome === 'unsent' && attempt < UNSENT_ATTEMPTS) {
        await thread.save();
        await thread.pause(attempt, turn.signal);
      } else {
        throw error;
      }
    }
  }
}

/** Takes the answer from the session, keeping what only a stream carries. False if the session holds none. */
export function adoptStored(turn: Turn, session: Session): boolean {
  const stored = foldAll(answerEvents(session, turn.current.baseline));
  if (!hasActed(stored)) return false;
  const { state } = turn;
  turn.replace({
    ...state,
    heard: true,
    text: stored.text || state.text,
    thought: stored.thought ?? state.thought,
    tools: stored.tools.length > state.tools.length ? stored.tools : state.tools,
    cards: stored.cards.length > 0 ? stored.cards : state.cards,
    payloads: stored.payloads.length > 0 ? stored.payloads : state.payloads,
    touched: [...new Set([...state.touched, ...stored.touched])],
    pending: [...state.pending, ...stored.pending],
  });
  return true;
}
