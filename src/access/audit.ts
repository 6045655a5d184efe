import { z } from 'zod';
import type { Log } from '../process/log.js';

/** The name of a kind of confirmed write, such as `undo` or `rollback`. It is the kind of its audit records too. */
export const writeName = z.string().brand<'write'>();

/** What a reload did to one key of arc.yml. */
export interface RuleChange {
  app?: string;
  key: string;
  added: string[];
  removed: string[];
}

/** Ids and outcomes only: nothing here may hold what a person or Arc wrote. */
export interface AuditRecord {
  kind:
    | 'request'
    | 'decision'
    | 'refusal'
    | 'stop'
    | z.output<typeof writeName>
    | 'tidy'
    | 'changes'
    | 'freeze'
    | 'unfreeze'
    | 'watch'
    | 'forget'
    | 'sign-in'
    | 'sign-out'
    | 'credential'
    | 'call'
    | 'test-chat'
    | 'evaluation'
    | 'export'
    | 'rebind'
    | 'reload'
    | 'resume';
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
  /** All who approved a release, and whether they gave a reason. Its words are in the journal. */
  approvers?: string[];
  hasReason?: boolean;
  /** The share of callers that a version was approved for, or given, where a split is involved. */
  percent?: number;
  /** Who sent the words of `user`, if that was somebody else. */
  pressedBy?: string;
  resources?: string[];
  /** The sequence numbers of the changelog entries that it accounts for. */
  entries?: number[];
  /** Those among them that a card is known to have covered. */
  approvedEntries?: number[];
  /** The Google account that the changelog names, where no single request made the change. */
  author?: string;
  /** The references of the requests that could have made an uncertain change. */
  candidates?: string[];
  mayLackApproval?: boolean;
  /** The period of an export, as ISO times, and how many rows it held. */
  period?: { from: string; until: string };
  rows?: number;
  changes?: RuleChange[];
}

export type Audit = (record: AuditRecord) => void;

/** Audit records are written whatever LOG_LEVEL is. */
export function createAudit(log: Log): Audit {
  const always = log.child({}, { level: 'info' });
  return (record) => always.info({ audit: record }, `audit: ${record.kind}`);
}
