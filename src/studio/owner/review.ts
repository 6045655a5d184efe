import type { Timing } from '../../process/timing.js';
import { readLockCalls } from '../freeze.js';
import type { App } from '../app.js';
import { ageOf, decideAll, mayBeOf } from '../ledger/attribution.js';
import { decideUnseen } from '../ledger/blind-spots.js';
import { allWork, removeWork } from '../ledger/boards.js';
import { expectsMore, isEditingTool } from '../ledger/claims.js';
import { fillInMoves } from '../ledger/history.js';
import { archive, hasGapAfter } from '../ledger/ledger.js';
import { undosAmong } from '../ledger/own-writes.js';
import { isPending, makersOf, rowsByMaker, type Row } from '../ledger/row.js';
import { shiftsAtEnd } from '../ledger/span.js';
import { mayHaveWritten, type Work } from '../ledger/work.js';
import { attestDecided, countUnapproved, journalDecided } from './audit.js';
import type { Owner } from './owner.js';
import { issueReceipts, owesReceipt } from './receipts.js';
import { reportUndos } from './undo-report.js';

/** Notes where each Undo's own entries begin, which tells the changes that it discarded from later ones. */
function noteUndoEntries({ record: { ledger } }: Owner, decided: Row[]): void {
  for (const undo of undosAmong(ledger.writes)) {
    for (const { sequence, path } of decided.filter(({ source }) => source.kind === 'undo' && source.id === undo.id)) {
      undo.firstEntry = Math.min(undo.firstEntry ?? Infinity, sequence);
      if (undo.differing.includes(path)) undo.rewrote.push(path);
    }
  }
}

/** How long after its end the changelog may still bring something of this work's. */
function afterlifeOf(work: Work, given: Row[], { lateLookMs, lastLookMs }: Timing): number {
  const isExplained =
    given.length > 0 && !expectsMore(work, given) && work.calls.every(isEditingTool) && !work.isUnseen;
  return isExplained ? lateLookMs : lastLookMs;
}

/** Looks come soon while a call lacks its entry, and then ever more rarely. */
function nextLookMs(work: Work, given: Row[], ageMs: number, timing: Timing): number {
  const firstMs = expectsMore(work, given) ? 0 : timing.lateLookMs - ageMs;
  return Math.min(firstMs > 0 ? firstMs : ageMs / 2, afterlifeOf(work, given, timing) - ageMs);
}

/** Gives a thread that was told of a delay its last word. */
function endDelay(owner: Owner, { id, where, reference }: Work, hasReceipt: boolean): void {
  const { look } = owner.record;
  if (!look.warned.includes(id)) return;
  look.warned = look.warned.filter((each) => each !== id);
  owner.tell(where.lane, { kind: 'receipt-delayed', reference, state: { kind: 'read', hasReceipt } });
}

/** Takes work that is accounted for off the board. Returns how long until the rest needs another look. */
async function retire(owner: Owner, app: App, works: Work[], readAt: number): Promise<number> {
  const { ledger, look } = owner.record;
  const pending = ledger.rows.filter(isPending);
  const given = rowsByMaker(ledger.rows);
  const done: Work[] = [];
  let waitMs = pending.length > 0 ? app.timing.lateLookMs : Infinity;
  look.depth = undefined;
  for (const work of works) {
    if (work.endedAt === undefined) continue;
    const rows = given.get(work.id) ?? [];
    const ageMs = ageOf(work.endedAt, readAt, Date.now());
    const isAwaited = owesReceipt(work, rows) || pending.some((row) => mayBeOf(work, row));
    const isSkipped = rows.length === 0 && mayHaveWritten(work) && (work.mark ?? Infinity) < ledger.wholeAfter;
    if (isSkipped && !isAwaited && ageMs >= app.timing.lateLookMs) {
      owner.tell(work.where.lane, { kind: 'receipt-delayed', reference: work.reference, state: { kind: 'skipped' } });
      done.push(work);
      continue;
    }
    if (!isAwaited && (rows.length > 0 || ageMs >= app.timing.lateLookMs)) endDelay(owner, work, rows.length > 0);
    if (ageMs < afterlifeOf(work, rows, app.timing))
      waitMs = Math.min(waitMs, nextLookMs(work, rows, ageMs, app.timing));
    else if (isAwaited) waitMs = Math.min(waitMs, app.timing.lateLookMs);
    else done.push(work);
    if (expectsMore(work, rows)) look.depth = Math.min(look.depth ?? Infinity, work.mark ?? ledger.cursor);
  }
  // What was decided from their evidence is stored before that evidence goes.
  if (done.length > 0) await owner.save();
  await Promise.all(done.map((work) => removeWork(app, 'writing', work)));
  return waitMs;
}

/** Decides the pending rows that can be decided, and passes on what follows. The changelog was read at `readAt`. */
export async function review(owner: Owner, app: App, readAt: number): Promise<void> {
  const { record } = owner;
  const { ledger, look } = record;
  const { timing } = app;
  const isOpen = (row: Row): boolean => isPending(row) || makersOf(row).some((maker) => maker.receipt === undefined);
  const isDue =
    look.reviewAt !== undefined && !(look.reviewAt > Date.now() && look.reviewAt <= Date.now() + timing.lastLookMs);
  if (!isDue && !ledger.rows.some(isOpen)) return;
  look.reviewAt = undefined;

  const [works, lockCalls] = await Promise.all([allWork(app), readLockCalls(owner, app.name)]);
  // Work may have ended before Google had given its process any answer.
  for (const work of works) Object.assign(work, shiftsAtEnd(app.google.clock, work));
  // Deciding pauses now and then, so it works on copies, and the record changes in one step.
  const rows = ledger.rows.map((row) => ({ ...row }));
  const evidence = { ...ledger, works, lockCalls, rows, readAt, now: Date.now(), timing };
  const decided = [...(await decideUnseen(app, rows.filter(isPending))), ...(await decideAll(rows, evidence))];
  ledger.rows = rows;
  ledger.arcAuthors = evidence.arcAuthors;
  fillInMoves(decided, ledger);
  noteUndoEntries(owner, decided);
  attestDecided(owner, decided);
  journalDecided(owner, app, decided);
  countUnapproved(owner, decided);

  // Work whose entries may lie in a gap waits until that has been read.
  const covered = works.filter((work) => !hasGapAfter(ledger, work.mark));
  await issueReceipts(owner, app, covered, readAt);
  await reportUndos(owner, app, readAt);
  const workMs = await retire(owner, app, covered, readAt);
  const reportMs = Math.min(
    ...record.reports.map(({ id }) => Date.now() - (ledger.writes.find((each) => each.id === id)?.endedAt ?? 0)),
  );
  // Reading the boards costs more with each piece of work on them, so a busy app is reviewed less often.
  const waitMs = Math.max(Math.min(workMs, reportMs), (timing.lateLookMs / 8) * (1 + works.length / 1_000));
  if (waitMs < Infinity)
    look.reviewAt = Math.min(look.reviewAt ?? Infinity, Date.now() + Math.min(waitMs, timing.lastLookMs));
  if (look.reviewAt !== undefined) look.dueAt ??= look.reviewAt;

  const ids = new Set(works.map((work) => work.id));
  await archive(
    app,
    ledger,
    (row) => !isPending(row) && makersOf(row).every(({ id, receipt }) => receipt !== undefined || !ids.has(id)),
  );
}
