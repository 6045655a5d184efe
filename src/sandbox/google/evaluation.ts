import { randomUUID } from 'node:crypto';
import type { App } from './app.js';
import { Job, operationName } from './job.js';
import { resultFields, type Outcome } from './results.js';
import { isShown, showLate, type EvaluationRun } from './runs.js';
import type { Timers } from './timers.js';
import { timestamp, type Json } from './wire.js';

export interface RunOptions {
  /** By evaluation id; those left out pass. Without it one fails, a different one in each run. A list has one for each time. */
  outcomes?: Record<string, Outcome | Outcome[]>;
  /** How many times each evaluation runs (1 for a golden, 5 for a scenario). */
  runCount?: number;
  /** By evaluation id: the fields of its result that say why it failed or could not run. */
  reasons?: Record<string, Json>;
  /** Ids of the evaluations to run (all). */
  evaluations?: string[];
  /** Time for each evaluation. Without it, the test steps the job. */
  stepMs?: number;
  /** How late it begins, and shows in its operation and in the list (0). */
  delayMs?: number;
  /** The full name of the version to test. Without it, the draft is tested. */
  version?: string;
  displayName?: string;
  config?: Json;
  /** Full names, where they must match a recording. */
  name?: string;
  operation?: string;
}

/** `version` is a full name, or undefined for the draft. `evaluations` are ids. */
export type Evaluating = (asked: { app: App; version: string | undefined; evaluations: string[] }) => RunOptions;

const SCENARIO_RUNS = 5;
const COUNTERS = { pass: 'passedCount', fail: 'failedCount', error: 'errorCount' } as const;
const END_STATES = { RUNNING: 'RUNNING', SUCCEEDED: 'COMPLETED', FAILED: 'ERROR', CANCELLED: 'CANCELLED' } as const;

export const idOf = (name: string): string => name.slice(name.lastIndexOf('/') + 1);

/** The fields by which a run says what it tested. */
function testedFields(app: App, version: string | undefined): Partial<EvaluationRun> {
  if (!version)
    return { changelog: app.changelogs.at(-1)?.name, changelogCreateTime: app.changelogs.at(-1)?.createTime };
  const saved = app.versions.get(version);
  if (!saved) throw new Error(`No such version: ${version}`);
  return { appVersion: version, appVersionDisplayName: saved.displayName };
}

export function startRun(
  app: App,
  options: RunOptions,
  initiatedBy: string,
  timers: Timers,
): { run: EvaluationRun; job: Job } {
  const ids = options.evaluations ?? app.list('evaluations').map(({ name }) => idOf(name));
  const outcomes = options.outcomes ?? { [ids[(app.runs.size + 1) % ids.length] ?? '']: 'fail' };
  const { runCount, delayMs } = options;
  const steps = ids.flatMap((id) => {
    const length = runCount ?? (app.get(`evaluations/${id}`)?.scenario ? SCENARIO_RUNS : 1);
    return Array.from({ length }, (_, time) => ({ evaluation: `${app.name}/evaluations/${id}`, time }));
  });
  const progress = {
    totalCount: steps.length,
    completedCount: 0,
    passedCount: 0,
    failedCount: 0,
    errorCount: 0,
    cancelledCount: 0,
  };
  const run: EvaluationRun = {
    name: options.name ?? `${app.name}/evaluationRuns/${randomUUID()}`,
    displayName: options.displayName || `Evaluation run ${app.runs.size + 1}`,
    state: 'QUEUED',
    createTime: timestamp(),
    initiatedBy,
    operation: options.operation ?? operationName(app.parent),
    evaluations: ids.map((id) => `${app.name}/evaluations/${id}`),
    evaluationResults: [],
    runCount: runCount ?? 1,
    config: options.config,
    ...testedFields(app, options.version),
    progress,
  };
  app.runs.set(run.name, run);
  if (delayMs) showLate(run, delayMs);

  const job = new Job(
    run.operation,
    run.name,
    {
      steps: progress.totalCount,
      stepMs: options.stepMs,
      delayMs,
      metadata: () => (isShown(run) ? { evaluationRun: run.name } : {}),
      response: { evaluationRun: run.name },
      onStep(index) {
        const step = steps[index];
        if (!step) return;
        const { evaluation, time } = step;
        const given = outcomes[idOf(evaluation)];
        const outcome = (Array.isArray(given) ? given[time] : given) ?? 'pass';
        const counter = COUNTERS[outcome];
        const id = randomUUID();
        const name = `${evaluation}/results/${id}`;
        const displayName = `Result ${time + 1} - ${id}`;
        const fields = resultFields(outcome, options.reasons?.[idOf(evaluation)]);
        const { appVersion, appVersionDisplayName } = run;
        const ofRun = { evaluationRun: run.name, appVersion, appVersionDisplayName };
        app.results.set(name, { name, displayName, ...ofRun, createTime: timestamp(), ...fields });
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
