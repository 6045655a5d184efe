import { createHash } from 'node:crypto';
import type { App } from '../app.js';
import { ageOf } from '../ledger/attribution.js';
import { confirmerFor } from '../ledger/credit.js';
import { withBestGuesses } from '../ledger/history.js';
import { rowsBetween } from '../ledger/ledger.js';
import { linesOf } from '../ledger/lines.js';
import { discardedBy, undosAmong, type Undo } from '../ledger/own-writes.js';
import { makersOf, type Row } from '../ledger/row.js';
import { writeNews } from '../news.js';
import type { Owner } from './owner.js';
import type { Report } from './record.js';

/** Tells each thread once which of its receipts the Undo has hit. */
async function markReceipts(owner: Owner, app: App, report: Report, undo: Undo, discarded: Row[]): Promise<void> {
  const threads = new Map<string, Map<string, Row[]>>();
  for (const row of discarded) {
    for (const { where, receipt } of makersOf(row)) {
      if (!receipt || report.marked.includes(receipt)) continue;
      const receipts = threads.get(where.lane) ?? new Map<string, Row[]>();
      if (!receipts.get(receipt)?.push(row)) receipts.set(receipt, [row]);
      threads.set(where.lane, receipts);
    }
  }
  for (const [lane, receipts] of threads) {
    const by = await confirmerFor(app, { lane }, undo);
    const hit = [...receipts].map(([id, rows]) => ({
      id,
      undo: undo.id,
      by,
      sequences: rows.map((row) => row.sequence),
    }));
    owner.tell(lane, { kind: 'discarded', receipts: hit });
    report.marked.push(...receipts.keys());
  }
}

async function reportOn(owner: Owner, app: App, report: Report, undo: Undo): Promise<void> {
  const { ledger } = owner.record;
  const rows = await withBestGuesses(app, ledger, await rowsBetween(app, ledger, undo.point.mark));
  const discarded = rows.filter((row) => discardedBy(row, ledger.writes) === undo);
  await markReceipts(owner, app, report, undo, discarded);
  // Where the ledger lacks older rows, the list of the preview stands.
  const isWhole = undo.point.mark >= Math.max(ledger.from ?? Infinity, ledger.wholeAfter);
  const lines = undo.tookEffect && isWhole ? await linesOf(app, ledger, undo.where, discarded) : undefined;
  const listed = createHash('sha256')
    .update(JSON.stringify([lines]))
    .digest('base64url');
  if (listed === report.listed) return;
  report.listed = listed;
  const state = { stage: 'closed', by: undo.by, outcome: report.outcome, discarded: lines } as const;
  const { id, write } = report;
  owner.post(writeNews, undo.where.lane, { kind: 'write-state', id, write, state, principal: app.principal });
}

/** Gives each recent Undo its result, and gives it again whenever late entries show that it discarded more. */
export async function reportUndos(owner: Owner, app: App, readAt: number): Promise<void> {
  const { record } = owner;
  for (const report of record.reports) {
    const undo = undosAmong(record.ledger.writes).find(({ id }) => id === report.id);
    if (undo) await reportOn(owner, app, report, undo);
    if (undo && ageOf(undo.endedAt ?? 0, readAt, Date.now()) < app.timing.lastLookMs) continue;
    record.reports = record.reports.filter((each) => each !== report);
    if (undo) undo.fingerprints = undefined;
  }
}
