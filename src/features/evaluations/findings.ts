import { needsSignIn } from '../../google/error.js';
import { evaluationOf } from '../../google/evaluations.js';
import type { Run } from '../../google/runs.js';
import type { App } from '../../studio/app.js';
import { failureOf, type Failure } from '../../ui/failure.js';
import { causesOf } from './causes.js';
import { findEarlier, readComparison, type Row } from './compare.js';
import { EvaluationNames } from '../../studio/evaluation-names.js';
import { reasonOf, type Reason } from './reason.js';

// What a thread reads about a finished run. Its score is known already, so a read that fails only leaves a gap.

export async function tried<T>(
  { lane }: App,
  what: string,
  reading: Promise<T>,
): Promise<{ value?: T; failure?: Failure }> {
  try {
    return { value: await reading };
  } catch (error) {
    lane.signal.throwIfAborted();
    if (needsSignIn(error)) throw error;
    lane.log.warn({ err: error }, `${what} could not be read`);
    return { failure: failureOf(error) };
  }
}

interface Findings {
  run: Run;
  rows: Row[];
  noNames?: Failure;
  noEarlier?: Failure;
}

/** Each evaluation of a run, set against its own latest earlier result. */
export async function readFindings(app: App, runId: string): Promise<Findings> {
  const { value: names, failure: noNames } = await tried(app, 'the names of evaluations', EvaluationNames.read(app));
  const comparison = await readComparison(app, runId, names);
  const { failure: noEarlier } = await tried(app, 'earlier evaluation runs', findEarlier(app, [comparison], names));
  const { run, rows } = comparison;
  return {
    run,
    rows: noEarlier ? rows.map((row) => ({ ...row, earlier: undefined, unmatched: undefined })) : rows,
    noNames,
    noEarlier,
  };
}

/** Why each of these rows failed or could not run, by id. */
export async function readReasons(
  app: App,
  run: Run,
  rows: Row[],
): Promise<{ reasons: Map<string, Reason>; failure?: Failure }> {
  const { lane, name, principal } = app;
  const verdicts = new Map(rows.flatMap(({ id, verdict }) => (verdict && verdict !== 'pass' ? [[id, verdict]] : [])));
  const wanted = new Set(verdicts.keys());
  const reasons = new Map<string, Reason>();
  async function read(): Promise<void> {
    for await (const result of lane.google(principal).evaluations.results(name, run, wanted, lane.signal)) {
      const id = evaluationOf(result.name);
      // An evaluation that ran several times has several results, and only some explain its verdict.
      const explains =
        verdicts.get(id) === 'error' ? result.executionState === 'ERROR' : result.evaluationStatus === 'FAIL';
      const reason = explains && reasonOf(causesOf(result));
      if (reason && wanted.delete(id)) reasons.set(id, reason);
    }
  }
  const { failure } = wanted.size > 0 ? await tried(app, 'the results of a run', read()) : {};
  return { reasons, failure };
}
