import type { ArcRequest } from '../../google/arc.js';
import { GoogleError, hasStatus } from '../../google/error.js';
import { eventsOfChunk, type Chunk, type RunResult } from '../../google/session.js';
import { foldAll } from '../../turn/fold.js';
import { hasActed } from '../../turn/state.js';
import { abortable, backoffMs, sleep } from '../../wait.js';
import { adoptStored, readSession, sendOnce, turnFailure } from './session.js';
import type { Turn } from './turn.js';

const MOST_FAILURES = 20;

function textIn(chunks: Chunk[]): string {
  return chunks.map((chunk) => chunk.text ?? '').join('');
}

/** A poll may bring all the output so far, only what is new, or the last part again. */
function merge(known: Chunk[], brought: Chunk[]): Chunk[] {
  const same = (chunks: Chunk[]): boolean => JSON.stringify(chunks) === JSON.stringify(brought);
  if (brought.length === 0 || same(known.slice(-brought.length))) return known;
  const repeatsText = textIn(known) !== '' && textIn(brought).startsWith(textIn(known));
  const repeatsChunks = JSON.stringify(brought.slice(0, known.length)) === JSON.stringify(known);
  return repeatsText || repeatsChunks ? brought : [...known, ...brought];
}

/** Follows a turn of runAssistant until it is no longer PROCESSING. */
export async function followPoll(turn: Turn, first?: RunResult): Promise<void> {
  const { arc, timing } = turn.thread.services;
  let chunks: Chunk[] = [];
  let result = first;
  let lastFailure: unknown;
  for (let polls = 0, failures = 0; ; polls++) {
    if (result) {
      chunks = merge(chunks, result.output?.message?.chunks ?? []);
      if (chunks.length > 0) turn.replace(foldAll(chunks.flatMap(eventsOfChunk)));
      turn.suggested = result.output?.userResponseSuggestions.suggestions;
      if (result.state !== 'PROCESSING') break;
    }
    if (result || failures > 0) await sleep(backoffMs(polls, timing.retryMs, timing.pollMs), turn.signal);
    result = await arc.run(turn.session, 'POLL', { signal: turn.signal }).catch((error: unknown) => {
      const isTurnFailure = error instanceof GoogleError && error.fault.status === 'INTERNAL';
      if (!(error instanceof GoogleError && error.passing) || isTurnFailure) throw error;
      if (++failures > MOST_FAILURES) throw turnFailure('LOST_CONTACT');
      lastFailure = error;
      return undefined;
    });
    // A turn that fails has only the poll to say so with, and leaves no result behind.
    if (
      failures > 0 &&
      !hasStatus(lastFailure, 'UNREACHABLE') &&
      result?.state === 'IDLE' &&
      !result.output?.message?.chunks.length
    )
      throw lastFailure;
    if (result) failures = 0;
  }
  turn.reply.dismissable = result.state === 'PENDING_REVIEW';
  // However the polls were to be pieced together, the session has the answer as one.
  const session = result === first ? undefined : await readSession(turn).catch(() => turn.signal.throwIfAborted());
  if (session) adoptStored(turn, session);
  if (!hasActed(turn.state)) throw turnFailure('EMPTY_TURN');
}

export async function pollTurn(turn: Turn, request: ArcRequest): Promise<void> {
  const { thread } = turn;
  const sending = { signal: thread.signal, beforeSend: turn.beforeSend };
  // This call lasts as long as a short turn, so Stop cannot wait for it.
  const send = (): Promise<RunResult> =>
    abortable(thread.services.arc.run(turn.session, request, sending), turn.signal);
  await followPoll(turn, await sendOnce(turn, send));
}
