import { DAY_MS } from '../../process/timing.js';
import type { App } from '../app.js';
import { holesIn, readCoverage, type Hole, type Period } from './coverage.js';
import type { JournalEntry } from './entry.js';
import { JOURNAL_LIFE_MS, pagesOfDay, startOfDay } from './pages.js';
import { readUnfiled } from './unfiled.js';
import { nameVersions } from './version-names.js';

export const MOST_ENTRIES = 50_000;
const DONE: Partial<Record<JournalEntry['kind'], string>> = {
  release: 'released',
  rollout: 'widened',
  rollback: 'rolled_back',
};

/** An entry as it is read. `isSettledLate`: the bot did not see its write succeed, but the changelog shows that it did. */
export type Line = JournalEntry & { isSettledLate?: boolean };

/** All that is known of an app for a period, oldest first, and where that may not be all. */
export interface Account {
  lines: Line[];
  holes: Hole[];
}

async function readFiled(app: App, { from, until }: Period): Promise<Account | undefined> {
  const shelf = { lane: app.lane, records: app.store.records, app: app.name };
  const entries = new Map<string, JournalEntry>();
  const holes: Hole[] = [];
  // A write and its change may lie on either side of midnight.
  for (let day = startOfDay(from) - DAY_MS; day < until + DAY_MS; day += DAY_MS) {
    const pages = await pagesOfDay(shelf, day);
    for (const entry of pages.flatMap((page) => page.entries)) if (!entries.has(entry.id)) entries.set(entry.id, entry);
    if (pages.some((page) => page.hasLoss)) holes.push({ from: day, until: day + DAY_MS, why: 'damaged' });
    if (entries.size > MOST_ENTRIES) return undefined;
  }
  return { lines: [...entries.values()], holes };
}

/** A release or a roll back is known twice: from its write, and from the changelog. It is one line. */
function merged(entries: JournalEntry[]): Line[] {
  const lines = new Map<string, Line>(entries.map((entry) => [entry.id, entry]));
  for (const entry of entries) {
    const own = lines.get(entry.change?.write?.id ?? '');
    const done = own && DONE[own.kind];
    if (!own || !done || own.change) continue;
    lines.delete(entry.id);
    lines.set(own.id, { ...entry, ...own, what: done, change: entry.change, isSettledLate: own.what !== done });
  }
  return [...lines.values()];
}

/** Undefined if the period holds more than `MOST_ENTRIES`. Under a person's sign-in it rejects unless they may read the changelog. */
export async function readAccount(app: App, asked: Period): Promise<Account | undefined> {
  const now = Date.now();
  // Google's clock may be ahead, so the latest entries may seem to lie in the future.
  const period = { from: Math.max(asked.from, now - JOURNAL_LIFE_MS), until: Math.min(asked.until, now + DAY_MS) };
  const coverage = await app.lane.persist(() => readCoverage(app, app.name));
  const filed = await readFiled(app, period);
  if (!filed) return undefined;
  const unfiled = await readUnfiled(app, period, new Set(filed.lines.map(({ id }) => id)));
  const lines = merged([...filed.lines, ...unfiled.entries])
    .filter(({ at }) => at >= period.from && at < period.until)
    .toSorted((a, b) => a.at - b.at);
  await nameVersions(app, lines);
  const holes: Hole[] = [
    { from: asked.from, until: Math.min(asked.until, period.from), why: 'expired' },
    ...[...holesIn(coverage), ...filed.holes, ...(unfiled.hole ? [unfiled.hole] : [])].map((hole) => ({
      ...hole,
      from: Math.max(hole.from, period.from),
      until: Math.min(hole.until, period.until, now),
    })),
  ];
  return { lines, holes: holes.filter(({ from, until }) => from < until).toSorted((a, b) => a.from - b.from) };
}
