import type { OperationResult } from '../../google/arc.js';
import { looseMaybeText } from '../../google/json.js';
import { ownName } from '../../google/names.js';
import type { Run } from '../../google/runs.js';
import type { PendingWork } from '../../conversation/fold/state.js';
import type { Thread } from '../../conversation/thread.js';
import type { Principal } from '../../google/accounts.js';

/** gRPC's UNKNOWN, which Google's own client sends for a failed run. */
const ERROR_CODE = 2;

export interface Standing {
  done?: number;
  total?: number;
  run?: Run;
  /** Set once it is over. */
  outcome?: Pick<OperationResult, 'status' | 'error' | 'metadata' | 'targetResourceName'>;
}

const RUN_ENDS: Record<string, OperationResult['status']> = {
  COMPLETED: 'SUCCEEDED',
  ERROR: 'FAILED',
  CANCELLED: 'CANCELLED',
};
const JOB_ENDS: Record<string, OperationResult['status']> = { ...RUN_ENDS, SUCCEEDED: 'SUCCEEDED', FAILED: 'FAILED' };

function runStanding(run: Run, name: string): Standing {
  const {
    totalCount: total = 0,
    passedCount = 0,
    failedCount = 0,
    errorCount = 0,
    cancelledCount = 0,
    completedCount = 0,
  } = run.progress ?? {};
  const done = Math.max(completedCount, passedCount + failedCount + errorCount + cancelledCount);
  const status = RUN_ENDS[run.state];
  if (!status) return { done, total, run };
  const metadata = {
    pass_rate: total > 0 ? Math.round((passedCount / total) * 1000) / 10 : 0,
    passed_count: passedCount,
    failed_count: failedCount,
    total_count: total,
    ...(errorCount > 0 && { error_count: errorCount }),
    ...(cancelledCount > 0 && { cancelled_count: cancelledCount }),
  };
  const message = run.errorInfo?.userFacingErrorMessage ?? run.errorInfo?.errorMessage ?? 'The run failed.';
  const error = status === 'FAILED' ? { code: ERROR_CODE, message } : undefined;
  return { done, total, run, outcome: { status, error, metadata, targetResourceName: name } };
}

async function jobStanding(thread: Thread, work: PendingWork, principal: Principal): Promise<Standing> {
  const statuses = await thread.google(principal).arc.jobStatuses(thread.link.session, thread.signal);
  const latest = statuses.findLast(({ value, displayName }) => (value.job_id ?? displayName) === work.name);
  const status = JOB_ENDS[looseMaybeText.parse(latest?.value.status)?.toUpperCase() ?? ''];
  const error =
    status === 'FAILED'
      ? { code: ERROR_CODE, message: looseMaybeText.parse(latest?.value.error) ?? 'The job failed.' }
      : undefined;
  return { outcome: status && { status, error, targetResourceName: work.target } };
}

/** The name to poll, if it is in the thread's project and location. */
export function pollableName(thread: Thread, work: PendingWork): string | undefined {
  return work.kind === 'job' ? work.name : ownName(thread.link.app, work.name);
}

/** One look at long work. An operation that names an evaluation run gives way to that run. */
export async function checkWork(thread: Thread, work: PendingWork, principal: Principal): Promise<Standing> {
  if (work.kind === 'job') return jobStanding(thread, work, principal);
  const { studio, evaluations } = thread.google(principal);
  const { signal } = thread;
  const runIn = (...names: unknown[]): string | undefined =>
    names
      .map((name) => ownName(thread.link.app, looseMaybeText.parse(name) ?? ''))
      .find((name) => name?.includes('/evaluationRuns/'));
  let run = runIn(work.name, work.target);
  if (!run) {
    const { done, error, metadata, response } = await studio.operation(pollableName(thread, work) ?? '', signal);
    run = error ? undefined : runIn(metadata.evaluationRun, response.evaluationRun);
    if (!run) {
      const status = error ? (error.code === 1 ? 'CANCELLED' : 'FAILED') : 'SUCCEEDED';
      return done
        ? { outcome: { status, error, targetResourceName: looseMaybeText.parse(response.name) ?? work.target } }
        : {};
    }
    work.target = run;
  }
  return runStanding(await evaluations.runs.get(run, signal), run);
}
