import { randomUUID } from 'node:crypto';
import type { App } from './app.js';
import { Job, operationName } from './job.js';
import { resultFields, type Outcome } from './results.js';
import type { EvaluationRun } from './runs.js';
import type { Timers } from './timers.js';
import { timestamp, type Json } from './wire.js';

export interface RunOptions {
  /** By evaluation id; those left out pass. Without it one fails, a different one in each run. A list has one for each time. */
  outcomes?: Record<string, Outcome | Outcome[]>;
  /** How many times each evaluation runs (1). */
  runCount?: number;
  /** By evaluation id: the fields of its result that say why it failed or could not run. */
  reasons?: Record<string, Json>;
  /** Ids of the evaluations to run (all). */
  evaluations?: string[];
  /** Time for each evaluation. Without it, the test steps the job. */
  stepMs?: number;
  /** Full names, where they must match a recording. */
  name?: string;
  operation?: string;
}

const COUNTERS = { pass: 'passedCount', fail: 'failedCount', error: 'errorCount' } as const;
const END_STATES = { RUNNING: 'RUNNING', SUCCEEDED: 'COMPLETED', FAILED: 'ERROR', CANCELLED: 'CANCELLED' } as const;

const idOf = (name: string): string => name.slice(name.lastIndexOf('/') + 1);

export function startRun(
  app: App,
  options: RunOptions,
  initiatedBy: string,
  timers: Timers,
): { run: EvaluationRun; job: Job } {
  const ids = options.evaluations ?? app.list('evaluations').map(({ name }) => idOf(name));
  const outcomes = options.outcomes ?? { [ids[(app.runs.size + 1) % ids.length] ?? '']: 'fail' };
  const { runCount = 1 } = options;
  const progress = {
    totalCount: ids.length * runCount,
    completedCount: 0,
    passedCount: 0,
    failedCount: 0,
    errorCount: 0,
    cancelledCount: 0,
  };
  const run: EvaluationRun = {
    name: options.name ?? `${app.name}/evaluationRuns/${randomUUID()}`,
    displayName: `Evaluation run ${app.runs.size + 1}`,
    state: 'QUEUED',
    createTime: timestamp(),
    initiatedBy,
    operation: options.operation ?? operationName(app.parent),
    evaluations: ids.map((id) => `${app.name}/evaluations/${id}`),
    evaluationResults: [],
    runCount,
    changelog: app.changelogs.at(-1)?.name,
    changelogCreateTime: app.changelogs.at(-1)?.createTime,
    progress,
  };
  app.runs.set(run.name, run);

  const job = new Job(
    run.operation,
    run.name,
    {
      steps: progress.totalCount,
      stepMs: options.stepMs,
      metadata: { evaluationRun: run.name },
      response: { evaluationRun: run.name },
      onStep(index) {
        const evaluation = run.evaluations[Math.floor(index / runCount)];
        if (!evaluation) return;
        const given = outcomes[idOf(evaluation)];
        const outcome = (Array.isArray(given) ? given[index % runCount] : given) ?? 'pass';
        const counter = COUNTERS[outcome];
        const id = randomUUID();
        const name = `${evaluation}/results/${id}`;
        const displayName = `Result ${(index % runCount) + 1} - ${id}`;
        const fields = resultFields(outcome, options.reasons?.[idOf(evaluation)]);
        app.results.set(name, { name, displayName, evaluationRun: run.name, createTime: timestamp(), ...fields });
        run.evaluationResults.push(name);
        run.state = 'RUNNING';
        progress[counter]++;
        if (counter !== 'errorCount') progress.completedCount++;
        const summary = ((run.evaluationRunSummaries ??= {})[evaluation] ??= {});
        summary[counter] = (summary[counter] ?? 0) + 1;
      },
      onEnd(state, message) {
        run.state = END_STATES[state];
        if (state === 'CANCELLED')
          progress.cancelledCount = progress.totalCount - progress.completedCount - progress.errorCount;
        if (state !== 'FAILED') return;
        run.errorInfo = { errorType: 'RUNTIME_FAILURE', errorMessage: message, userFacingErrorMessage: message };
      },
    },
    timers,
  );
  return { run, job };
}
