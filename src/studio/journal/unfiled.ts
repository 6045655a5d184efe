import { GoogleError } from '../../google/error.js';
import type { Changelog } from '../../google/studio.js';
import type { App } from '../app.js';
import type { Change } from '../ledger/change.js';
import { changesIn, lowestOf, newestOf, pagesOf } from '../ledger/changelog.js';
import { isAccountedFor, rowFor, withBestGuesses } from '../ledger/history.js';
import { googleNumber, readLedger, rowsBetween, type Ledger } from '../ledger/ledger.js';
import { undosAmong } from '../ledger/own-writes.js';
import { bySequence } from '../ledger/row.js';
import type { Hole, Period } from './coverage.js';
import type { JournalEntry } from './entry.js';
import { changeId, entriesOfUndos, entryOfRow } from './from-ledger.js';

// The journal holds only what the app's owner has read, and nothing wakes the owner of a quiet app. So a reader checks
// it against the ledger and against Google's changelog.

const MOST_LISTED = 50_000;
const MOST_FETCHED = 2_000;

const timeOf = ({ createTime }: Changelog): number => Date.parse(createTime);

/** Reads the changelog back through a period, and fetches the entries that are `wanted`. */
async function readChangelog(
  app: App,
  ledger: Ledger,
  { from, until }: Period,
  wants: (entry: Changelog) => boolean,
): Promise<{ changes: Change[]; hole?: Hole }> {
  const changes = new Map<number, Change>();
  let reached = until;
  const result = (why?: Hole['why']): { changes: Change[]; hole?: Hole } => ({
    changes: [...changes.values()],
    hole: why && { from, until: reached, why },
  });
  try {
    const newest = await newestOf(app);
    const { base } = newest;
    if (base > 0 && !ledger.bases.includes(base)) ledger.bases.push(base);
    const isLater = newest.nextPageToken && newest.changelogs.every((entry) => timeOf(entry) >= until);
    let lowest = lowestOf(newest);
    let listed = 0;
    for await (const page of pagesOf(app, newest, isLater ? { upTo: new Date(until).toISOString() } : undefined)) {
      const isWanted = (entry: Changelog): boolean => timeOf(entry) >= from && timeOf(entry) < until && wants(entry);
      for (const change of await changesIn(app, base, page, isWanted)) changes.set(change.sequence, change);
      reached = Math.min(reached, ...page.changelogs.map(timeOf).filter(Number.isFinite));
      lowest = Math.min(lowest, lowestOf(page));
      listed += page.changelogs.length;
      if (reached < from) return result();
      if (page.nextPageToken && (listed >= MOST_LISTED || changes.size >= MOST_FETCHED)) return result('unread');
    }
    return result(base > 0 || (lowest > 1 && lowest < Infinity) ? 'unlisted' : undefined);
  } catch (error) {
    // A person who may not read the changelog at Google must not get its entries from the journal.
    if (!(error instanceof GoogleError) || app.principal !== 'shared') throw error;
    app.lane.log.warn({ err: error, app: app.name }, 'the changelog could not be read');
    return result('unread');
  }
}

/** What the ledger and the changelog hold of a period, apart from the entries with the ids in `filed`. */
export async function readUnfiled(
  app: App,
  period: Period,
  filed: Set<string>,
): Promise<{ entries: JournalEntry[]; hole?: Hole }> {
  const ledger = await readLedger(app);
  const isFiled = (sequence: number, at: number): boolean => filed.has(changeId(googleNumber(ledger, sequence), at));
  const stored = await rowsBetween(app, ledger, -1);
  const have = new Set(stored.map(({ sequence }) => sequence));
  const { changes, hole } = await readChangelog(app, ledger, period, (entry) => {
    const sequence = entry.sequenceNumber;
    return !have.has(sequence) && !isAccountedFor(ledger, sequence) && !isFiled(sequence, timeOf(entry));
  });
  const rows = [...stored, ...changes.map((change) => rowFor(change, ledger))].toSorted(bySequence);
  const guessed = await withBestGuesses(app, ledger, rows);
  const entries = [
    ...guessed.map((row) => entryOfRow(row, ledger, app.principal === 'shared')),
    ...entriesOfUndos(undosAmong(ledger.writes)),
  ];
  return { entries: entries.filter(({ id }) => !filed.has(id)), hole };
}
