import { lastSegment } from '../../google/names.js';
import type { App } from '../app.js';
import { ageOf, mayBeOf } from '../ledger/attribution.js';
import { isDeployment } from '../ledger/change.js';
import { creditFor, confirmerFor } from '../ledger/credit.js';
import { discardedBy } from '../ledger/own-writes.js';
import { isPending, makersOf, rowsByMaker, type Maker, type Row } from '../ledger/row.js';
import type { Work } from '../ledger/work.js';
import { readPushed } from '../pushed.js';
import type { Discard, Item, Receipt } from '../receipt.js';
import { labelsOfMoves } from '../versions/labels.js';
import { versionTitle } from '../wording.js';
import { mayRelease, readAudience, type Audience } from '../deployments/live.js';
import { raiseAlarms } from './alarm.js';
import { auditOf, subjectOf } from './audit.js';
import { noteUser } from './gone.js';
import type { Owner } from './owner.js';

const MOST_MOVES = 10;

function makerIn(row: Row, work: Work): Maker | undefined {
  return makersOf(row).find((maker) => maker.id === work.id);
}

/** Several turns of one thread may be suspected of a change. The likeliest comes first, and lists it for them all. */
function makersInThread(row: Row, { where }: Work): Maker[] {
  return makersOf(row).filter((maker) => maker.where.lane === where.lane);
}

function unlisted(work: Work, rows: Row[]): Row[] {
  return rows.filter((row) => {
    const [maker] = makersInThread(row, work);
    return maker?.id === work.id && maker.receipt === undefined;
  });
}

/** `rows` are those that have the work among their makers. */
export function owesReceipt(work: Work, rows: Row[]): boolean {
  return unlisted(work, rows).length > 0;
}

/** What Undos have discarded of these rows, as the thread in `lane` is told. */
function discardsOf({ record: { ledger } }: Owner, app: App, lane: string, rows: Row[]): Promise<Discard[]> {
  const undos = rows.map((row) => discardedBy(row, ledger.writes));
  return Promise.all(
    [...new Set(undos)]
      .filter((undo) => undo !== undefined)
      .map(async (undo) => ({
        undo: undo.id,
        by: await confirmerFor(app, { lane }, undo),
        sequences: rows.filter((_, index) => undos[index] === undo).map((row) => row.sequence),
      })),
  );
}

/** The latest move of each deployment. */
function movesOf(rows: Row[], labels: Map<string, string>): Receipt['moves'] {
  const label = (id: string): string => versionTitle(id, labels);
  const latest = new Map(rows.filter((row) => row.move).map((row) => [row.path, row]));
  return [...latest.values()]
    .slice(0, MOST_MOVES)
    .flatMap(({ sequence, path, name, move }) =>
      typeof move === 'object'
        ? [{ sequence, path, name, ...move, fromLabel: label(move.from), toLabel: label(move.to) }]
        : [],
    );
}

interface Facts {
  audience: Audience | undefined;
  labels: Map<string, string>;
  isPushed: Receipt['isPushed'];
}

/** A push imports the draft and the evaluations. */
function isImported(row: Row): boolean {
  return !isDeployment(row);
}

async function receiptOf(
  owner: Owner,
  app: App,
  work: Work,
  rows: Row[],
  { audience, labels, isPushed }: Facts,
): Promise<Receipt> {
  const { ledger, versions } = owner.record;
  const { lane, root } = work.where;
  const items = await Promise.all(
    rows.map(async (row): Promise<Item> => ({
      ...row,
      lacksApproval: !makerIn(row, work)?.isApproved,
      mayBeApproved: makerIn(row, work)?.mayBeApproved,
      doubt: row.source.kind === 'uncertain' ? await creditFor(app, ledger, { lane }, row) : undefined,
    })),
  );
  const inDraft = rows.filter((row) => row.inDraft).map((row) => row.sequence);
  const isGone = !!work.point && versions.gone.includes(lastSegment(work.point.version));
  return {
    type: 'receipt',
    // The same after a crash, so that the thread can tell a repeat.
    id: `${root}/${work.reference}-${rows[0]?.sequence}`,
    asker: work.asker,
    approver: work.approver,
    app: owner.labelOf(app.name, app.principal),
    items,
    total: items.length,
    inDraft,
    moreUnapproved: 0,
    isLate:
      ledger.rows.some((row) => makerIn(row, work)?.receipt) ||
      Date.now() - (work.endedAt ?? 0) > app.timing.lastLookMs / 10,
    isBackground: work.isBackground,
    isCut: (work.mark ?? Infinity) < ledger.wholeAfter,
    hasFile: false,
    audience: inDraft.length > 0 ? audience : undefined,
    mayRelease: inDraft.length > 0 && (await mayRelease(app)),
    isPushed: rows.some(isImported) ? isPushed : undefined,
    point: inDraft.length > 0 && !isGone ? work.point : undefined,
    noUndo: isGone ? { kind: 'gone' } : work.noUndo,
    discards: await discardsOf(owner, app, lane, rows),
    moves: movesOf(rows, labels),
  };
}

function attest(owner: Owner, work: Work, rows: Row[]): void {
  const own = rows.filter((row) => row.source.kind === 'turn');
  if (own.length === 0) return;
  const approved = own.filter((row) => makerIn(row, work)?.isApproved);
  const outcome = approved.length < own.length ? 'unapproved changes' : 'changed';
  const approvedBy = approved.length > 0 ? work.approver?.id : undefined;
  const approvedEntries = approved.length > 0 ? approved.map((row) => row.sequence) : undefined;
  const mayLackApproval = own.some((row) => makerIn(row, work)?.mayBeApproved) || undefined;
  owner.attest({ ...auditOf(work), approvedBy, approvedEntries, mayLackApproval, outcome, ...subjectOf(owner, own) });
}

/** Sends each piece of work that has ended the changes that it has no receipt for yet. */
export async function issueReceipts(owner: Owner, app: App, works: Work[], readAt: number): Promise<void> {
  await raiseAlarms(owner, app);
  const { rows } = owner.record.ledger;
  const pending = rows.filter(isPending);
  const given = rowsByMaker(rows);
  const due = works.flatMap((work) => {
    const owed = unlisted(work, given.get(work.id) ?? []);
    if (owed.length === 0 || work.endedAt === undefined) return [];
    const ageMs = ageOf(work.endedAt, readAt, Date.now());
    // One receipt is better than two, so it waits a little for rows that may turn out to be its own.
    const waits = ageMs < 0 || (ageMs < 2 * app.timing.lateLookMs && pending.some((row) => mayBeOf(work, row)));
    return waits ? [] : [{ work, owed }];
  });
  const all = due.flatMap(({ owed }) => owed);
  const [audience, labels, isPushed] = await Promise.all([
    all.some((row) => row.inDraft) ? readAudience(app) : undefined,
    labelsOfMoves(app, all),
    all.some(isImported) ? readPushed(app) : undefined,
  ]);
  for (const { work, owed } of due) {
    const receipt = await receiptOf(owner, app, work, owed, { audience, labels, isPushed });
    if (receipt.point) await noteUser(app, receipt.point, work.where.lane, receipt.id);
    for (const maker of owed.flatMap((row) => makersInThread(row, work))) maker.receipt = receipt.id;
    owner.tell(work.where.lane, { kind: 'receipt', receipt, reference: work.reference, principal: work.principal });
    attest(owner, work, owed);
  }
}
