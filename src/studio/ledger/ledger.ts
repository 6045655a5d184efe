import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { placeSchema } from '../../google/change-feed.js';
import { SESSION_LIFE_MS } from '../../process/timing.js';
import { RecordKind } from '../../runtime/records.js';
import { failureSchema } from '../../ui/failure.js';
import { OWNER_KIND, type App } from '../app.js';
import { lifeSchema } from './life.js';
import { ownWriteSchema } from './own-writes.js';
import { bySequence, rowSchema, type Row } from './row.js';

const PAGE_ROWS = 50;
const MOST_PAGES = 100;
const MOST_KNOWN = 200;

/** Entries that have yet to be read: those after `after`, up to `upTo`. `count` is how many above them have been. */
const gapSchema = z.object({ after: z.number(), upTo: z.number(), place: placeSchema, count: z.number() });
export type Gap = z.output<typeof gapSchema>;

/** An app's account of its changes. The latest rows are here, and older ones in pages that are stored apart. */
export const ledgerSchema = z.object({
  /** It accounts for the entries after this one. Unset until the changelog has been read once. */
  from: z.number().optional(),
  /** The newest entry that it knows of. */
  cursor: z.number().default(0),
  /** Newest first. */
  gaps: z.array(gapSchema).default([]),
  /** A gap has been closed, and the owner has yet to decide its rows. */
  isUnreviewed: z.boolean().default(false),
  /** Why the last read of a gap failed. */
  stuck: failureSchema.optional(),
  life: lifeSchema.prefault({}),
  /** Those of the app's latest lives, oldest first. */
  bases: z.array(z.number()).default([]),
  /** The latest entries that it has read, all above `floor`. An entry can be listed after a later one. */
  known: z.array(z.number()).default([]),
  floor: z.number().default(0),
  rows: z.array(rowSchema).default([]),
  /** `last` is the highest entry on a page, and `at` when the page was written. */
  pages: z.array(z.object({ id: z.string(), first: z.number(), last: z.number(), at: z.number() })).default([]),
  /** Rows up to this entry may be missing: their pages have expired or are damaged, or there were too many to read. */
  wholeAfter: z.number().default(0),
  /** The latest entry that was too large to read past. */
  blockedAt: z.number().optional(),
  /** When the owner last tried to read the changelog, and why it could not. */
  lastLook: z.object({ at: z.number(), failure: failureSchema.optional() }).optional(),
  writes: z.array(ownWriteSchema).default([]),
  /** The journal has been told of the Undos whose number is below this. */
  journalUndos: z.number().default(0),
  identities: z.array(z.string()).default([]),
  arcAuthors: z.array(z.string()).default([]),
});
export type Ledger = z.output<typeof ledgerSchema>;

const PAGES = new RecordKind('ledger-page', z.array(rowSchema));
const OWNERS = new RecordKind('lane', z.object({ ledger: ledgerSchema.prefault({}) }), OWNER_KIND);

/** The ledger as its owner last stored it. */
export async function readLedger({ lane, store, owner }: App): Promise<Ledger> {
  return (await lane.persist(() => OWNERS.get(store.records, owner)))?.ledger ?? ledgerSchema.parse({});
}

export function isInGap({ gaps }: Ledger, sequence: number): boolean {
  return gaps.some(({ after, upTo }) => sequence > after && sequence <= upTo);
}

/** Whether some entry after `mark` has yet to be read. An unknown mark may lie anywhere. */
export function hasGapAfter({ gaps }: Ledger, mark = -1): boolean {
  return gaps.some(({ upTo }) => upTo > mark);
}

/** The ledger has read every listed entry from `mark` up to this one. */
export function reachFrom({ gaps, cursor }: Ledger, mark: number): number {
  return Math.max(mark, Math.min(cursor, ...gaps.filter(({ upTo }) => upTo > mark).map(({ after }) => after)));
}

export function hasRead(ledger: Ledger, sequence: number): boolean {
  const { from = Infinity, floor, known } = ledger;
  return sequence > from && (sequence <= floor || known.includes(sequence)) && !isInGap(ledger, sequence);
}

/** An entry's number in Google's changelog. */
export function googleNumber({ bases }: Ledger, sequence: number): number {
  return sequence - (bases.findLast((base) => base <= sequence) ?? 0);
}

export function noteRead(ledger: Ledger, sequences: number[]): void {
  const known = [...new Set([...ledger.known, ...sequences])]
    .filter((each) => each > ledger.floor)
    .toSorted((a, b) => a - b);
  ledger.floor = known.at(-MOST_KNOWN - 1) ?? ledger.floor;
  ledger.known = known.slice(-MOST_KNOWN);
  ledger.cursor = Math.max(ledger.cursor, known.at(-1) ?? 0);
}

/** The rows in a range of entries, oldest first. A page that is gone raises `wholeAfter`, so test that afterwards. */
export async function rowsBetween(app: App, ledger: Ledger, after: number, upTo = Infinity): Promise<Row[]> {
  const { lane, store, name } = app;
  const rows = [...ledger.rows];
  for (const { id, last } of ledger.pages.filter((page) => page.last > after && page.first <= upTo)) {
    const page = await lane.persist(() => PAGES.get(store.records, `${name}:${id}`));
    if (page) rows.push(...page);
    else ledger.wholeAfter = Math.max(ledger.wholeAfter, last);
    await setImmediate();
  }
  return rows.filter(({ sequence }) => sequence > after && sequence <= upTo).toSorted(bySequence);
}

/** Moves rows that will not change again into pages, which keeps the owner's record small. */
export async function archive(
  { lane, store, name }: App,
  ledger: Ledger,
  isDone: (row: Row) => boolean,
): Promise<void> {
  for (let done = ledger.rows.filter(isDone); done.length >= 2 * PAGE_ROWS; done = done.slice(PAGE_ROWS)) {
    const rows = done.slice(0, PAGE_ROWS);
    const page = {
      id: crypto.randomUUID(),
      first: rows[0]?.sequence ?? 0,
      last: rows.at(-1)?.sequence ?? 0,
      at: Date.now(),
    };
    await lane.persist(() => PAGES.set(store.records, `${name}:${page.id}`, rows, SESSION_LIFE_MS));
    // A gap is read backwards, and it is the oldest entries that make room.
    ledger.pages = [...ledger.pages, page].toSorted((a, b) => a.last - b.last);
    ledger.rows = ledger.rows.filter((row) => !rows.includes(row));
  }
  const isKept = (page: { at: number }, index: number): boolean =>
    index >= ledger.pages.length - MOST_PAGES && page.at > Date.now() - SESSION_LIFE_MS;
  const dropped = ledger.pages.filter((page, index) => !isKept(page, index));
  ledger.pages = ledger.pages.filter(isKept);
  ledger.wholeAfter = Math.max(ledger.wholeAfter, ...dropped.map((page) => page.last));
}
