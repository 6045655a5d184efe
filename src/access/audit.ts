import type { Log } from '../log.js';

/** Ids and outcomes only: nothing here may hold what a person or Arc wrote. */
export interface AuditRecord {
  kind: 'request' | 'decision' | 'refusal' | 'stop' | 'undo' | 'changes' | 'forget' | 'rebind' | 'resume';
  user: string;
  channel?: string;
  thread?: string;
  app?: string;
  session?: string;
  /** Ties a request to its changes, and to the reference in its reply. */
  reference?: string;
  outcome: string;
  tool?: string;
  approvedBy?: string;
  resources?: string[];
}

export type Audit = (record: AuditRecord) => void;

/** Audit records are written whatever LOG_LEVEL is. */
export function createAudit(log: Log): Audit {
  const always = log.child({}, { level: 'info' });
  return (record) => always.info({ audit: record }, `audit: ${record.kind}`);
}
