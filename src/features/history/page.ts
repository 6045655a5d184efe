import type { Changelog } from '../../google/studio.js';
import { HOUR_MS } from '../../process/timing.js';
import type { App } from '../../studio/app.js';
import { changesIn, DIFF_LIFE_MS, newestOf, pagesOf } from '../../studio/ledger/changelog.js';
import { creditFor, confirmerFor } from '../../studio/ledger/credit.js';
import { isAccountedFor, rowFor, withBestGuesses } from '../../studio/ledger/history.js';
import { readLedger, rowsBetween, type Ledger } from '../../studio/ledger/ledger.js';
import { discardedBy, undosAmong } from '../../studio/ledger/own-writes.js';
import { bySequence, type Row } from '../../studio/ledger/row.js';
import { spanOf } from '../../studio/ledger/span.js';
import { labelsOfMoves } from '../../studio/versions/labels.js';
import { namedMove } from '../../studio/wording.js';
import type { Page, Position } from './panel.js';

const ROWS = 10;
/** Of Google's pages, for one of ours. A long run of saved versions or restored resources can leave ours short. */
const MOST_READS = 10;

/** The diff has never been stored, or may expire before its button is pressed. */
function lacksDiff(ledger: Ledger, { sequenceNumber, createTime }: Changelog): boolean {
  const isRecent = Date.parse(createTime) > Date.now() - DIFF_LIFE_MS + 24 * HOUR_MS;
  return !isRecent || !isAccountedFor(ledger, sequenceNumber);
}

/** The next rows before a position, newest first. They come from Google, so nobody sees more than they may read there. */
async function readRows(app: App, ledger: Ledger, before?: Position): Promise<{ rows: Row[]; next?: Position }> {
  // Google's times are finer than milliseconds.
  const from = before && { upTo: new Date(before.at + 1).toISOString() };
  const newest = await newestOf(app);
  const rows: Row[] = [];
  let below = before?.sequence ?? Infinity;
  let reads = 0;
  for await (const page of pagesOf(app, newest, from, 2 * ROWS)) {
    const entries = page.changelogs.filter((entry) => entry.sequenceNumber < below);
    const last = entries.at(-1);
    if (!last) continue;
    const stored = await rowsBetween(app, ledger, last.sequenceNumber - 1, entries[0]?.sequenceNumber);
    const read = await changesIn(
      app,
      newest.base,
      page,
      (entry) => entries.includes(entry) && lacksDiff(ledger, entry),
    );
    const unstored = read.filter((change) => !stored.some((row) => row.sequence === change.sequence));
    const known = [...stored, ...unstored.map((change) => rowFor(change, ledger))];
    const guessed = await withBestGuesses(app, ledger, known.toSorted(bySequence));
    rows.push(...guessed.filter((row) => row.source.kind !== 'undo').toReversed());
    below = last.sequenceNumber;
    if (rows.length > ROWS) return { rows: rows.slice(0, ROWS), next: rows[ROWS - 1] };
    if (++reads === MOST_READS && page.nextPageToken)
      return { rows, next: { sequence: below, at: Date.parse(last.createTime) } };
  }
  return { rows };
}

/** The page of an app's changes that begins at the end of `trail`, as one person may see it. */
export async function readPage(app: App, user: string, trail: Position[]): Promise<Page> {
  const before = trail.at(-1);
  const ledger = await readLedger(app);
  const { rows, next } = await readRows(app, ledger, before);
  const labels = await labelsOfMoves(app, rows);
  const changes = rows.map(async (row) => ({
    ...row,
    kind: 'change' as const,
    versions: row.move,
    ...namedMove(row, labels),
    credit: await creditFor(app, ledger, { user }, row),
    discardedBy: discardedBy(row, ledger.writes)?.by.name,
  }));
  const undos = undosAmong(ledger.writes)
    .filter(({ mark }) => mark < (before?.sequence ?? Infinity) && mark >= (next?.sequence ?? 0))
    .slice(-2 * ROWS)
    .map(async (undo) => ({
      kind: 'undo' as const,
      sequence: undo.firstEntry ?? undo.mark + 0.5,
      at: spanOf(undo).from,
      by: await confirmerFor(app, { user }, undo),
      isSure: undo.tookEffect && undo.differing.length === 0,
    }));
  const entries = (await Promise.all([...changes, ...undos])).toSorted(bySequence).toReversed();
  await app.lane.google(app.principal).appNames.load(app.name);
  const label = app.lane.labelOf(app.name, app.principal);
  return {
    type: 'changes',
    id: app.lane.newPanelId(),
    app: label,
    entries,
    trail,
    next: next && { sequence: next.sequence, at: next.at },
  };
}
