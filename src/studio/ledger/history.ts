import type { Changelog } from '../../google/studio.js';
import { readLockCalls } from '../freeze.js';
import type { App } from '../app.js';
import { decideAll, lockCallOf } from './attribution.js';
import { decideUnseen } from './blind-spots.js';
import { allWork } from './boards.js';
import type { Change } from './change.js';
import { readBack } from './changelog.js';
import { hasRead, reachFrom, rowsBetween, type Ledger } from './ledger.js';
import { bySequence, type Row } from './row.js';

// The ledger for its readers. They see the changelog as it is now, even where the owner has not caught up with it.

/** The entry has its row, or changed nothing. So its bodies need not be read again. */
export function isAccountedFor(ledger: Ledger, sequence: number): boolean {
  return sequence > ledger.wholeAfter && hasRead(ledger, sequence);
}

/** A change that has no row: the owner has yet to read it, or it is from before the ledger's time. */
export function rowFor(change: Change, ledger: Ledger): Row {
  const isNew = change.sequence > (ledger.from ?? Infinity) && !hasRead(ledger, change.sequence);
  return { ...change, source: isNew ? { kind: 'pending', seenAt: Date.now() } : { kind: 'unrecorded' } };
}

/** Google may log a deployment's move without its versions. The bot's own write knows them. */
export function fillInMoves(decided: Row[], { writes }: Ledger): void {
  for (const row of decided) {
    const { source } = row;
    const write = source.kind === 'write' ? writes.find(({ id }) => id === source.id) : undefined;
    if (write?.kind !== 'write' || row.move) continue;
    if (write.shares) Object.assign(row, { move: 'split', shares: write.shares });
    else if (write.from && write.to) row.move = { from: write.from, to: write.to };
  }
}

/** Gives each pending row the likeliest source so far. Nothing is stored. */
export async function withBestGuesses(app: App, ledger: Ledger, rows: Row[]): Promise<Row[]> {
  const lockCalls = await readLockCalls(app.lane, app.name);
  const copies = rows.map((row) => ({ ...row }));
  await decideUnseen(app, copies);
  // A freeze can come before the app's first request, and so before the ledger's time.
  for (const row of copies.filter(({ source }) => source.kind === 'unrecorded')) {
    const call = lockCallOf(row, { lockCalls, rows: copies, timing: app.timing });
    if (call) row.source = { kind: 'freeze', by: call.by, sentAt: call.sentAt };
  }
  if (!rows.some((row) => row.source.kind === 'pending')) return copies;
  const works = await allWork(app);
  const given = new Set(copies.map((row) => row.sequence));
  const all = [...ledger.rows.filter((row) => !given.has(row.sequence)), ...copies];
  const decided = await decideAll(copies, {
    ...ledger,
    works,
    lockCalls,
    rows: all,
    readAt: Infinity,
    now: Date.now(),
    timing: app.timing,
  });
  fillInMoves(decided, ledger);
  return copies;
}

/** Every change after an entry, oldest first. Undefined if they are too many to read. */
export async function historySince(app: App, current: Ledger, mark: number): Promise<Row[] | undefined> {
  // The owner's ledger goes on during the read. An entry that it took in meanwhile would be neither stored nor fetched.
  const ledger = structuredClone(current);
  const stored = await rowsBetween(app, ledger, mark);
  const have = new Set(stored.map((row) => row.sequence));
  const isWhole = mark >= Math.max(ledger.from ?? Infinity, ledger.wholeAfter);
  const depth = isWhole ? reachFrom(ledger, mark) : mark;
  const { changes, isCut } = await readBack(
    app,
    ({ sequenceNumber }) =>
      sequenceNumber > mark && !have.has(sequenceNumber) && !isAccountedFor(ledger, sequenceNumber),
    ({ sequenceNumber }) => sequenceNumber <= depth + 1,
  );
  if (isCut) return undefined;
  return withBestGuesses(
    app,
    ledger,
    [...stored, ...changes.map((change) => rowFor(change, ledger))].toSorted(bySequence),
  );
}

/** Every change since a time, oldest first. `isCut`: there were too many to read them all. */
export async function changesSince(app: App, ledger: Ledger, since: number): Promise<{ rows: Row[]; isCut: boolean }> {
  // A page that was written before then holds nothing newer, but one of them shows that the ledger reaches that far.
  const after = ledger.pages.findLast(({ at }) => at < since)?.first ?? 0;
  const stored = await rowsBetween(app, ledger, after - 1);
  const have = new Set(stored.map((row) => row.sequence));
  const isBefore = (at: number): boolean => at < since + app.google.clock.offsetMs;
  const older = stored.findLast(({ at, sequence }) => isBefore(at) && sequence > ledger.wholeAfter);
  const depth = older ? reachFrom(ledger, older.sequence) : -1;
  const isOld = ({ createTime }: Changelog): boolean => isBefore(Date.parse(createTime));
  const { changes, isCut } = await readBack(
    app,
    (entry) => !isOld(entry) && !have.has(entry.sequenceNumber) && !isAccountedFor(ledger, entry.sequenceNumber),
    (entry) => isOld(entry) || entry.sequenceNumber <= depth,
  );
  const rows = [...stored.filter(({ at }) => !isBefore(at)), ...changes.map((change) => rowFor(change, ledger))];
  return { rows: await withBestGuesses(app, ledger, rows.toSorted(bySequence)), isCut };
}
