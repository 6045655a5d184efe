import type { Json } from './wire.js';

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
  evaluationResults: string[];
  runCount: number;
  config?: Json;
  /** The version that it tested. */
  appVersion?: string;
  appVersionDisplayName?: string;
  /** Without a version, the newest changelog entry when it began: the draft that it tested. */
  changelog?: string;
  changelogCreateTime?: string;
  evaluationRunSummaries?: Record<string, Partial<Counts>>;
  errorInfo?: Record<'errorType' | 'errorMessage' | 'userFacingErrorMessage', string>;
}

const SHOWN_AT_MS = new WeakMap<EvaluationRun, number>();

/** Keeps a run out of its operation and of the list for a while, or until it has left the queue. */
export function showLate(run: EvaluationRun, delayMs: number): void {
  SHOWN_AT_MS.set(run, Date.now() + delayMs);
}

export function isShown(run: EvaluationRun): boolean {
  return run.state !== 'QUEUED' || (SHOWN_AT_MS.get(run) ?? 0) <= Date.now();
}

export interface EvaluationResult extends Json {
  name: string;
  evaluationRun: string;
}
