import { randomUUID } from 'node:crypto';
import type { App } from './app.js';
import { Job, operationName } from './job.js';
import type { EvaluationRun } from './runs.js';
import type { Timers } from './timers.js';
import { timestamp, type Json } from './wire.js';

export type Outcome = 'pass' | 'fail' | 'error';

export interface RunOptions {
  /** By evaluation id; those left out pass. Without it one fails, a different one in each run. */
  outcomes?: Record<string, Outcome>;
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

const saying = (text: string): Json => ({ role: 'agent', chunks: [{ text }] });

/** A golden evaluation in whose turn the agent said something else. */
export function saidOtherwise(expected: string, observed: string, turn = 1): Json {
  const outcome = {
    outcome: 'FAIL',
    expectation: { agentResponse: saying(expected) },
    observedAgentResponse: saying(observed),
  };
  const earlier = Array.from({ length: turn - 1 }, () => ({ expectationOutcome: [{ outcome: 'PASS' }] }));
  return { goldenResult: { turnReplayResults: [...earlier, { expectationOutcome: [outcome] }] } };
}

function resultFields(outcome: Outcome, reason?: Json): Json {
  if (outcome === 'pass') return { executionState: 'COMPLETED', evaluationStatus: 'PASS' };
  if (outcome === 'fail') {
    const why = reason ?? saidOtherwise('Is there anything else?', 'Goodbye.');
    return { executionState: 'COMPLETED', evaluationStatus: 'FAIL', ...why };
  }
  const errorInfo = { errorType: 'QUOTA_EXHAUSTED', userFacingErrorMessage: 'The quota for evaluations is used up.' };
  return { executionState: 'ERROR', errorInfo, ...reason };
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
    evaluationResults: [],
    changelog: app.changelogs.at(-1)?.name,
    changelogCreateTime: app.changelogs.at(-1)?.createTime,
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
        const outcome = outcomes[idOf(evaluation)] ?? 'pass';
        const counter = COUNTERS[outcome];
        const name = `${evaluation}/results/${randomUUID()}`;
        const fields = resultFields(outcome, options.reasons?.[idOf(evaluation)]);
        app.results.set(name, { name, evaluationRun: run.name, createTime: timestamp(), ...fields });
        run.evaluationResults.push(name);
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
