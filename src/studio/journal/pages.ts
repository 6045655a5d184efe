import { setImmediate } from 'node:timers/promises';
import type Keyv from 'keyv';
import { z } from 'zod';
import { DAY_MS } from '../../process/timing.js';
import type { LaneContext } from '../../runtime/context.js';
import { RecordKind } from '../../runtime/records.js';
import { journalEntrySchema, type JournalEntry } from './entry.js';

// A page's key is its app, its day in UTC and its number in that day. So there is no index whose loss would lose the
// pages, and each page expires by itself.

export const JOURNAL_DAYS = 400;
export const JOURNAL_LIFE_MS = JOURNAL_DAYS * DAY_MS;
const PAGE_ENTRIES = 200;

/** `hasLoss`: it took the place of a damaged page. */
const pageSchema = z.object({ entries: z.array(journalEntrySchema), hasLoss: z.boolean().optional() });
type Page = z.output<typeof pageSchema>;

const PAGES = new RecordKind('journal-page', pageSchema).whenDamaged({
  reads: () => ({ entries: [], hasLoss: true }),
  news: (app) =>
    `⚠️ Part of one day in the bot’s journal of ${app} was damaged, and has been set aside. An export says which day. The app itself is untouched.`,
});

/** One app's pages, as a lane reaches them. Only the journal's own lane has `records` that may write. */
export interface Shelf {
  lane: Pick<LaneContext, 'persist'>;
  records: Keyv;
  app: string;
}

export function startOfDay(at: number): number {
  return Math.floor(at / DAY_MS) * DAY_MS;
}

function idOf(app: string, day: number, number: number): string {
  return `${app}:${day / DAY_MS}:${number}`;
}

/** `day` is the time at which it begins. */
export async function pagesOfDay({ lane, records, app }: Shelf, day: number): Promise<Page[]> {
  const pages: Page[] = [];
  for (;;) {
    const page = await lane.persist(() => PAGES.get(records, idOf(app, day, pages.length)));
    if (!page) return pages;
    pages.push(page);
    await setImmediate();
  }
}

async function fileInDay(shelf: Shelf, day: number, entries: JournalEntry[]): Promise<void> {
  const { lane, records, app } = shelf;
  const lifeMs = day + DAY_MS + JOURNAL_LIFE_MS - Date.now();
  if (lifeMs <= 0) return;
  const pages = await pagesOfDay(shelf, day);
  const known = new Set(pages.flatMap((page) => page.entries.map(({ id }) => id)));
  const fresh = entries.filter(({ id }) => !known.has(id) && known.add(id));
  for (let number = Math.max(0, pages.length - 1); fresh.length > 0; number++) {
    const page = pages[number] ?? { entries: [] };
    const added = fresh.splice(0, PAGE_ENTRIES - page.entries.length);
    if (added.length === 0) continue;
    const filled = { ...page, entries: [...page.entries, ...added] };
    await lane.persist(() => PAGES.set(records, idOf(app, day, number), filled, lifeMs));
  }
}

/** Doing so again changes nothing, so a crash needs no care. */
export async function fileEntries(shelf: Shelf, entries: JournalEntry[]): Promise<void> {
  const days = new Map<number, JournalEntry[]>();
  for (const entry of entries)
    if (!days.get(startOfDay(entry.at))?.push(entry)) days.set(startOfDay(entry.at), [entry]);
  for (const [day, ofDay] of days) await fileInDay(shelf, day, ofDay);
}
