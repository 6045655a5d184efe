import { hasStatus } from '../../google/error.js';
import type { Permit } from '../../google/permit.js';
import { eventsOfChunk, type Chunk, type RunResult } from '../../google/session.js';
import { abortable, backoffMs, sleep } from '../../process/wait.js';
import { OwnFailure } from '../../ui/failure.js';
import { foldAll } from '../fold/fold.js';
import { hasActed } from '../fold/state.js';
import { deliver, type Composed } from './deliver.js';
import { isOutage, Patience } from './patience.js';
import type { RunningTurn } from './running-turn.js';
import { adoptStored, END_UNKNOWN, readSession } from './session.js';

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

/** A turn's own failure is reported once. */
function isOutageOnly(lastFailure: unknown, failures: number): boolean {
  return failures > 1 || hasStatus(lastFailure, 'UNREACHABLE', 'UNAUTHENTICATED', 'CREDENTIALS');
}

/** Follows a turn of runAssistant until it is no longer PROCESSING. */
export async function followPoll(turn: RunningTurn, first?: RunResult): Promise<void> {
  const { arc } = turn;
  const { timing } = turn.thread.services;
  let chunks: Chunk[] = [];
  let result = first;
  let lastFailure: unknown;
  const patience = new Patience(turn);
  for (let polls = 0, failures = 0; ; polls++) {
    if (result) {
      chunks = merge(chunks, result.output?.message?.chunks ?? []);
      if (chunks.length > 0) turn.replace(foldAll(chunks.flatMap(eventsOfChunk)));
      turn.suggested = result.output?.userResponseSuggestions.suggestions;
      if (result.state !== 'PROCESSING') break;
    }
    if (result) await sleep(backoffMs(polls, timing.retryMs, timing.pollMs), turn.signal);
    result = await arc.poll(turn.session, turn.signal).catch(async (error: unknown) => {
      if (!isOutage(error) || hasStatus(error, 'INTERNAL')) throw error;
      failures++;
      if (!(await patience.outlast(error))) throw new OwnFailure('LOST_CONTACT');
      lastFailure = error;
      return undefined;
    });
    // A turn that fails has only the poll to say so with, and leaves no result behind. One that ended in an outage does.
    if (
      failures > 0 &&
      result?.state === 'IDLE' &&
      !result.output?.message?.chunks.length &&
      !isOutageOnly(lastFailure, failures)
    )
      throw lastFailure;
    if (result) {
      failures = 0;
      patience.end();
    }
  }
  turn.reply.dismissable = result.state === 'PENDING_REVIEW';
  if (result.state === 'UNKNOWN') turn.note(END_UNKNOWN);
  // However the polls were to be pieced together, the session has the answer as one.
  const session = result === first ? undefined : await readSession(turn).catch(() => turn.signal.throwIfAborted());
  if (session) adoptStored(turn, session);
  if (!hasActed(turn.said) && !turn.said.hasUnread) throw new OwnFailure('EMPTY_TURN');
}

export async function pollTurn(turn: RunningTurn, composed: Composed): Promise<void> {
  // This call lasts as long as a short turn, so Stop cannot wait for it.
  const send = (permit: Permit): Promise<RunResult> =>
    abortable(turn.arc.run(turn.session, composed.request, permit, turn.thread.signal), turn.signal);
  await followPoll(turn, await deliver(turn, composed, send));
}
