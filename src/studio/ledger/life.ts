import { z } from 'zod';
import type { Changelog, ChangelogPage } from '../../google/studio.js';
import { SESSION_LIFE_MS } from '../../process/timing.js';
import { RecordKind } from '../../runtime/records.js';
import type { App } from '../app.js';

// An app that is deleted and made again under its id may number its changelog from 1 again. The bot's own numbers never
// go back: it adds a base to Google's. So marks, cursors and keys from an earlier life all lie before the present one.

/** The base is the time at which the app was made, times this. So every replica works out the same one by itself. */
const NUMBERS_PER_MS = 1_000;

export const lifeSchema = z.object({
  /** 0 for the app as the bot first knew it. */
  base: z.number().default(0),
  /** The newest entry that the owner has seen. While the changelog lists it, the app is the same. */
  witness: z.object({ sequence: z.number(), createTime: z.string() }).optional(),
});
export type Life = z.output<typeof lifeSchema>;

/** Only the app's owner writes it, and does so again if it is lost. */
const LIVES = new RecordKind('app-life', lifeSchema).whenDamaged({ reads: () => ({ base: 0 }), news: false });

export async function readLife({ lane, store, name }: App): Promise<Life> {
  return (await lane.persist(() => LIVES.get(store.records, name))) ?? { base: 0 };
}

export function storeLife({ lane, store, name }: App, life: Life): Promise<void> {
  return lane.persist(() => LIVES.set(store.records, name, life, 2 * SESSION_LIFE_MS));
}

/** By Google's clock. */
export function madeAt(base: number): number {
  return base / NUMBERS_PER_MS;
}

/** The base of the changelog's newest page. Where the page lacks the witness, only the app's age can tell. */
export async function baseOf(app: App, { base, witness }: Life, { changelogs }: ChangelogPage): Promise<number> {
  const isWitness = ({ sequenceNumber, createTime }: Changelog): boolean =>
    base + sequenceNumber === witness?.sequence && createTime === witness.createTime;
  if (!witness || changelogs.some(isWitness)) return base;
  const createdAt = await app.changes.createdAt(app.name);
  return createdAt > Date.parse(witness.createTime) ? createdAt * NUMBERS_PER_MS : base;
}

/** A page of Google's in the bot's numbers. Entries that Google has kept from an earlier life are left out. */
export function numbered<Page extends ChangelogPage>(base: number, page: Page): Page {
  if (base === 0) return page;
  const own = page.changelogs.filter(({ createTime }) => !(Date.parse(createTime) < madeAt(base)));
  const changelogs = own.map((entry) => ({ ...entry, sequenceNumber: base + entry.sequenceNumber }));
  return { ...page, changelogs, nextPageToken: own.length < page.changelogs.length ? undefined : page.nextPageToken };
}
