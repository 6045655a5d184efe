import type { Thread } from '../../conversation/thread.js';
import type { Principal } from '../../google/accounts.js';
import { needsSignIn } from '../../google/error.js';
import { evaluationOf } from '../../google/evaluations.js';
import type { EvaluationRun } from '../../google/studio.js';
import { oneLine } from '../../ui/blocks.js';
import { failureOf, type Failure } from '../../ui/failure.js';
import { earlierResults, isBefore, verdictsOf, type Verdict } from './history.js';
import { reasonOf } from './reason.js';

// What is read about a finished run. Its score is known already, so a read that fails only leaves a gap.

/** Four pages. */
const MOST_RUNS = 200;
/** One page, which is enough for the chart. */
const FEWEST_RUNS = 50;
/** Eight of these, with their names, fit one block. */
const MOST_REASON_CHARS = 240;

function gap(thread: Thread, error: unknown, what: string): Failure {
  thread.signal.throwIfAborted();
  if (needsSignIn(error)) throw error;
  thread.log.warn({ err: error }, `${what} could not be read`);
  return failureOf(error);
}

/** Newest first, as far back as it takes to find a result for each of the run's evaluations. */
export async function readEarlierRuns(
  thread: Thread,
  run: EvaluationRun,
  principal: Principal,
): Promise<EvaluationRun[] | undefined> {
  const unseen = new Set(verdictsOf(run).keys());
  const runs: EvaluationRun[] = [];
  try {
    for await (const other of thread.google(principal).studio.evaluationRuns(thread.link.app, thread.signal)) {
      runs.push(other);
      for (const id of earlierResults(run, [other]).keys()) unseen.delete(id);
      if (runs.length >= (unseen.size > 0 ? MOST_RUNS : FEWEST_RUNS)) break;
    }
    return runs.filter((other) => isBefore(other, run));
  } catch (error) {
    gap(thread, error, 'earlier evaluation runs');
    return undefined;
  }
}

/** Why each of these evaluations failed or could not run, by id. */
export async function readReasons(
  thread: Thread,
  run: EvaluationRun,
  wanted: Map<string, Verdict>,
  principal: Principal,
): Promise<{ reasons: Map<string, string>; failure?: Failure }> {
  const reasons = new Map<string, string>();
  if (wanted.size === 0) return { reasons };
  const { evaluations } = thread.google(principal);
  try {
    for await (const result of evaluations.results(thread.link.app, run, (id) => wanted.has(id), thread.signal)) {
      const id = evaluationOf(result.name);
      // An evaluation that ran several times has several results, and only some explain its verdict.
      const explains =
        wanted.get(id) === 'error' ? result.executionState === 'ERROR' : result.evaluationStatus === 'FAIL';
      const reason = explains && !reasons.has(id) && reasonOf(result);
      if (reason) reasons.set(id, oneLine(reason, MOST_REASON_CHARS));
      if (reasons.size === wanted.size) break;
    }
    return { reasons };
  } catch (error) {
    return { reasons, failure: gap(thread, error, 'the results of a run') };
  }
}
