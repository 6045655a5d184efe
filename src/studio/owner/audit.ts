import type { AuditRecord } from '../../access/audit.js';
import type { App } from '../app.js';
import { hasJournal, noteAllInJournal } from '../journal/entry.js';
import { entriesOfUndos, entryOfRow } from '../journal/from-ledger.js';
import { resourceName } from '../ledger/change.js';
import { googleNumber } from '../ledger/ledger.js';
import { undosAmong } from '../ledger/own-writes.js';
import { lacksApproval, makersOf, type Row } from '../ledger/row.js';
import type { Signature } from '../ledger/work.js';
import type { Owner } from './owner.js';

export function auditOf({ asker, where, reference }: Signature): Omit<AuditRecord, 'outcome'> {
  return {
    kind: 'changes',
    user: asker.id,
    channel: where.channel,
    thread: where.root,
    session: where.session,
    reference,
  };
}

export function pathsOf(rows: Row[]): string[] {
  return [...new Set(rows.flatMap((row) => [row.path, ...row.dependents.map(({ path }) => path)]))];
}

function numbersOf({ record }: Owner, rows: Row[]): number[] {
  return rows.map((row) => googleNumber(record.ledger, row.sequence));
}

export function subjectOf(owner: Owner, rows: Row[]): Pick<AuditRecord, 'entries' | 'resources'> {
  return {
    entries: numbersOf(owner, rows),
    resources: pathsOf(rows).map((path) => resourceName(owner.id, path)),
  };
}

function accountOf(owner: Owner, row: Row): AuditRecord | undefined {
  const { source, author } = row;
  switch (source.kind) {
    case 'elsewhere':
      return { kind: 'changes', user: '', outcome: 'elsewhere', author };
    case 'uncertain': {
      const makers = makersOf(row);
      const candidates = makers.map((maker) => maker.reference);
      const mayLackApproval = makers.some((maker) => !maker.isApproved);
      return { kind: 'changes', user: '', outcome: 'uncertain', author, candidates, mayLackApproval };
    }
    case 'undo':
    case 'write': {
      const write = owner.record.ledger.writes.find(({ id }) => id === source.id);
      const { by, where } = write ?? {};
      return {
        kind: 'changes',
        user: by?.id ?? '',
        channel: where?.channel,
        thread: where?.root,
        outcome: write?.kind === 'write' ? write.write : source.kind,
      };
    }
    case 'freeze':
      return { kind: 'changes', user: source.by.id, outcome: 'freeze' };
    // A turn's changes get their record with its receipt.
    case 'turn':
    case 'pending':
    case 'unrecorded':
      return undefined;
  }
}

/** One audit record for each group of newly decided rows that have the same account. */
export function attestDecided(owner: Owner, rows: Row[]): void {
  const groups = new Map<string, { audit: AuditRecord; rows: Row[] }>();
  for (const row of rows) {
    const audit = accountOf(owner, row);
    const key = JSON.stringify(audit);
    if (audit && !groups.get(key)?.rows.push(row)) groups.set(key, { audit, rows: [row] });
  }
  for (const group of groups.values()) owner.attest({ ...group.audit, ...subjectOf(owner, group.rows) });
}

/** Hands newly decided rows to a production app's journal, with the Undos that have ended since. */
export function journalDecided(owner: Owner, { principal }: App, rows: Row[]): void {
  if (!hasJournal(owner, owner.id)) return;
  const { ledger } = owner.record;
  const undos = undosAmong(ledger.writes).filter((undo) => undo.number >= ledger.journalUndos && undo.endedAt);
  ledger.journalUndos = Math.max(ledger.journalUndos, ...undos.map(({ number }) => number + 1));
  const entries = [...entriesOfUndos(undos), ...rows.map((row) => entryOfRow(row, ledger, principal === 'shared'))];
  noteAllInJournal(owner, owner.id, entries, principal);
}

/** So that an alert can hear of them, whether or not any channel watches the app. */
export function countUnapproved(owner: Owner, decided: Row[]): void {
  const { services, log, id: app } = owner;
  const rows = decided.filter(lacksApproval);
  if (rows.length === 0) return;
  for (const { source } of rows) {
    const isCertain = source.kind === 'turn' && !source.makers[0].mayBeApproved;
    services.metrics.unapproved.inc({ app, certain: String(isCertain) });
  }
  const references = [...new Set(rows.flatMap(makersOf).map(({ reference }) => reference))];
  log.warn({ app, entries: numbersOf(owner, rows), references }, 'the app was changed with no approval');
}
