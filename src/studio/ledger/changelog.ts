import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { hasBodies, PAGE_ENTRIES, type Place, type WholePage } from '../../google/change-feed.js';
import type { Changelog, ChangelogPage } from '../../google/studio.js';
import { HOUR_MS } from '../../process/timing.js';
import { RecordKind } from '../../runtime/records.js';
import type { App } from '../app.js';
import { describeEntry, type Change } from './change.js';
import { kindOf } from './entry-kind.js';
import { baseOf, madeAt, numbered, readLife, type Life } from './life.js';
import { bySequence } from './row.js';

// An entry holds its resource twice, before and after: its bodies. The changelog is listed without them, and they are
// fetched only for the entries that the bot has yet to describe.

/** Diffs are stored one by one, with secrets masked, so that nothing ever holds many at once. */
const DIFFS = new RecordKind('diff', z.string());
export const DIFF_LIFE_MS = 14 * 24 * HOUR_MS;
const BUSY_MS = 10;
const TOO_LARGE = '@@ this change is too large for the bot to read @@';

/** How far one reading goes back. */
export const MOST_ENTRIES = 5_000;

export interface Newest extends ChangelogPage {
  base: number;
  /** The app's life as it was stored before this read. */
  stored: Life;
}

/** Callers who share a read get the same page. */
const NEWEST = new WeakMap<ChangelogPage, Promise<Newest>>();

/** Google may log nothing for it, yet it changes all that anybody knew of the app. */
function making(app: App, base: number): Changelog {
  const [createTime, blank] = [new Date(madeAt(base)).toISOString(), { author: '', displayName: '', description: '' }];
  const what = { resource: app.name, resourceType: 'App', action: 'Create', dependentResources: [] };
  return { ...blank, ...what, createTime, sequenceNumber: base };
}

async function asNewest(app: App, stored: Life, listed: ChangelogPage): Promise<Newest> {
  const base = await baseOf(app, stored, listed);
  const { changelogs, nextPageToken } = numbered(base, listed);
  const first = base > 0 && !nextPageToken ? [making(app, base)] : [];
  return { changelogs: [...changelogs, ...first], nextPageToken, base, stored };
}

/** The changelog's newest entries, in the bot's numbers. Those of an app that was made again end with its making. */
export async function newestOf(app: App): Promise<Newest> {
  const [stored, listed] = await Promise.all([readLife(app), app.changes.newest(app.name)]);
  const newest = NEWEST.get(listed) ?? asNewest(app, stored, listed);
  NEWEST.set(listed, newest);
  return newest;
}

export function markOf({ changelogs }: ChangelogPage): number {
  return Math.max(0, ...changelogs.map((entry) => entry.sequenceNumber));
}

export function lowestOf({ changelogs }: ChangelogPage): number {
  return Math.min(...changelogs.map((entry) => entry.sequenceNumber));
}

/** The place at which a list begins with these entries. */
export function placeOf(entries: Changelog[]): Place {
  const at = Math.max(...entries.map(({ createTime }) => Date.parse(createTime)));
  // Google's times are finer than milliseconds.
  return Number.isFinite(at) ? { upTo: new Date(at + 1).toISOString() } : {};
}

/** The changelog without bodies, from `newest` back, or from the place `from`. */
export async function* pagesOf(app: App, newest: Newest, from?: Place, size?: number): AsyncGenerator<ChangelogPage> {
  const { base, changelogs, nextPageToken: token } = newest;
  if (!from)
    yield { changelogs: changelogs.filter((entry) => !base || entry.sequenceNumber > base), nextPageToken: token };
  if (!from && !token) return;
  for await (const listed of app.changes.bare(app.name, from ?? { token }, app.lane.signal, size)) {
    const page = numbered(base, listed);
    yield page;
    if (!page.nextPageToken) return;
  }
}

/** The changelog with bodies. `count` is how many entries are wanted, at most. Pages are large, so keep none. */
export async function* wholePagesOf(app: App, base: number, from: Place, count: number): AsyncGenerator<WholePage> {
  for await (const listed of app.changes.whole(app.name, from, app.lane.signal, Math.min(count, PAGE_ENTRIES))) {
    const page = numbered(base, listed);
    yield page;
    if (!page.nextPageToken) return;
  }
}

/** Whether an entry that was listed without its bodies may have changed something. */
export function needsBodies(entry: Changelog): boolean {
  return kindOf(entry) !== 'bookkeeping';
}

export function readDiff({ lane, store, name }: App, sequence: number): Promise<string | undefined> {
  return lane.persist(() => DIFFS.get(store.records, `${name}:${sequence}`));
}

/** Turns entries into changes and stores their diffs. Other threads get their turn every few milliseconds. */
export async function takeIn(app: App, { changelogs, isTooLarge }: WholePage): Promise<Change[]> {
  const { lane, store, name } = app;
  const found: { change: Change; diff: string }[] = [];
  let pausedAt = performance.now();
  for (const entry of changelogs) {
    const described = describeEntry(name, entry);
    if (described) found.push(isTooLarge ? { ...described, diff: TOO_LARGE } : described);
    if (performance.now() - pausedAt < BUSY_MS) continue;
    await setImmediate();
    pausedAt = performance.now();
  }
  await Promise.all(
    found.map(({ change, diff }) =>
      lane.persist(() => DIFFS.set(store.records, `${name}:${change.sequence}`, diff, DIFF_LIFE_MS)),
    ),
  );
  return found.map(({ change }) => change);
}

/** The changes that the wanted entries of a page made. It fetches their bodies, unless Google sent them unasked. */
export async function changesIn(
  app: App,
  base: number,
  page: ChangelogPage,
  wants: (entry: Changelog) => boolean,
): Promise<Change[]> {
  if (hasBodies(page)) return takeIn(app, { changelogs: page.changelogs.filter(wants) });
  const wanted = page.changelogs.filter((entry) => wants(entry) && needsBodies(entry));
  if (wanted.length === 0) return [];
  const missing = new Set(wanted.map((entry) => entry.sequenceNumber));
  const [highest, lowest] = [Math.max(...missing), Math.min(...missing)];
  const changes: Change[] = [];
  for await (const whole of wholePagesOf(app, base, placeOf(wanted), highest - lowest + 1)) {
    const changelogs = whole.changelogs.filter((entry) => missing.delete(entry.sequenceNumber));
    changes.push(...(await takeIn(app, { ...whole, changelogs })));
    if (lowestOf(whole) <= lowest) break;
  }
  return changes;
}

export interface Reading {
  /** Oldest first. */
  changes: Change[];
  /** It stopped at `MOST_ENTRIES`. */
  isCut: boolean;
}

/** Reads the changelog back from its newest entry, until a page holds one that is `farEnough`. */
export async function readBack(
  app: App,
  wants: (entry: Changelog) => boolean,
  farEnough: (entry: Changelog) => boolean,
): Promise<Reading> {
  const newest = await newestOf(app);
  const changes: Change[] = [];
  // An entry that arrives between two pages pushes another onto both.
  const seen = new Set<number>();
  let isCut = false;
  for await (const page of pagesOf(app, newest)) {
    changes.push(
      ...(await changesIn(app, newest.base, page, (entry) => !seen.has(entry.sequenceNumber) && wants(entry))),
    );
    for (const entry of page.changelogs) seen.add(entry.sequenceNumber);
    if (page.changelogs.some(farEnough)) break;
    isCut = seen.size >= MOST_ENTRIES && !!page.nextPageToken;
    if (isCut) break;
  }
  return { changes: changes.toSorted(bySequence), isCut };
}
