import { randomUUID } from 'node:crypto';
import type { App } from './app.js';
import { Job, operationName } from './job.js';
import type { Timers } from './timers.js';
import { timestamp } from './wire.js';

export type Outcome = 'pass' | 'fail' | 'error';

export interface RunOptions {
  /** By evaluation id; those left out pass. Without it one fails, a different one in each run. */
  outcomes?: Record<string, Outcome>;
  /** Ids of the evaluations to run (all). */
  evaluations?: string[];
  /** Time for each evaluation. Without it, the test steps the job. */
  stepMs?: number;
  /** Full names, where they must match a recording. */
  name?: string;
  operation?: string;
}

type Counts = Record<'passedCount' | 'failedCount' | 'errorCount', number>;

export interface EvaluationRun {
  name: string;
  displayName: string;
  state: 'QUEUED' | 'RUNNING' | 'COMPLETED' | 'ERROR' | 'CANCELLED';
  createTime: string;
  initiatedBy: string;
  operation: string;
  evaluations: string[];
  progress: Counts & Record<'totalCount' | 'completedCount' | 'cancelledCount', number>;
  evaluationRunSummaries?: Record<string, Partial<Counts>>;
  errorInfo?: Record<'errorType' | 'errorMessage' | 'userFacingErrorMessage', string>;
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
  const progress = {
    totalCount: ids.length,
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
    progress,
  };
  app.runs.set(run.name, run);

  const job = new Job(
    run.operation,
    run.name,
    {
      steps: ids.length,
      stepMs: options.stepMs,
      metadata: { evaluationRun: run.name },
      response: { evaluationRun: run.name },
      onStep(index) {
        const evaluation = run.evaluations[index];
        if (!evaluation) return;
        const counter = COUNTERS[outcomes[idOf(evaluation)] ?? 'pass'];
        run.state = 'RUNNING';
        progress[counter]++;
        if (counter !== 'errorCount') progress.completedCount++;
        (run.evaluationRunSummaries ??= {})[evaluation] = { [counter]: 1 };
      },
      onEnd(state, message) {
        run.state = END_STATES[state];
        if (state === 'CANCELLED') progress.cancelledCount = ids.length - progress.completedCount - progress.errorCount;
        if (state !== 'FAILED') return;
        run.errorInfo = { errorType: 'RUNTIME_FAILURE', errorMessage: message, userFacingErrorMessage: message };
      },
    },
    timers,
  );
  return { run, job };
}
