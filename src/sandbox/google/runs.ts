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
  /** The newest changelog entry when it began: the draft that it tested. */
  changelog?: string;
  changelogCreateTime?: string;
  evaluationRunSummaries?: Record<string, Partial<Counts>>;
  errorInfo?: Record<'errorType' | 'errorMessage' | 'userFacingErrorMessage', string>;
}

export interface EvaluationResult extends Json {
  name: string;
  evaluationRun: string;
}
