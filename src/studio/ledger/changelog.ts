import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import type { Changelog, ChangelogPage } from '../../google/studio.js';
import { HOUR_MS } from '../../process/timing.js';
import { RecordKind } from '../../runtime/records.js';
import type { App } from '../app.js';
import { describeEntry, type Change } from './change.js';
import { bySequence } from './row.js';

/** Diffs are stored one by one, with secrets masked, so that nothing ever holds many at once. */
const DIFFS = new RecordKind('diff', z.string());
const DIFF_LIFE_MS = 14 * 24 * HOUR_MS;

/** Google's pages hold 20. */
export const MOST_ENTRIES = 5_000;

export function markOf({ changelogs }: ChangelogPage): number {
  return Math.max(0, ...changelogs.map((entry) => entry.sequenceNumber));
}

export function readDiff({ lane, store, name }: App, sequence: number): Promise<string | undefined> {
  return lane.persist(() => DIFFS.get(store.records, `${name}:${sequence}`));
}

/** Turns entries into changes and stores their diffs. Other threads get their turn after each entry. */
export async function takeIn(app: App, entries: Changelog[]): Promise<Change[]> {
  const { lane, store, name } = app;
  const found: { change: Change; diff: string }[] = [];
  for (const entry of entries) {
    const described = describeEntry(name, entry);
    if (described) found.push(described);
    await setImmediate();
  }
  await Promise.all(
    found.map(({ change, diff }) =>
      lane.persist(() => DIFFS.set(store.records, `${name}:${change.sequence}`, diff, DIFF_LIFE_MS)),
    ),
  );
  return found.map(({ change }) => change);
}

export interface Reading {
  /** Oldest first. */
  changes: Change[];
  /** The entries that were wanted, whether or not they changed anything. */
  taken: number[];
  /** The newest entry of all. */
  mark: number;
  /** It stopped at `MOST_ENTRIES`. */
  isCut: boolean;
}

/** Reads the changelog back from its newest entry, until a page holds one that is `farEnough`. */
export async function readBack(
  app: App,
  wants: (entry: Changelog) => boolean,
  farEnough: (entry: Changelog) => boolean,
  onTaken?: (entry: Changelog) => void,
): Promise<Reading> {
  const changes: Change[] = [];
  // An entry that arrives between two pages pushes another onto both.
  const seen = new Set<number>();
  const taken: number[] = [];
  let [mark, isCut] = [0, false];
  for await (const page of app.changes.pages(app.name, app.lane.signal)) {
    const entries = page.changelogs.filter((entry) => !seen.has(entry.sequenceNumber) && wants(entry));
    for (const entry of page.changelogs) seen.add(entry.sequenceNumber);
    for (const entry of entries) onTaken?.(entry);
    taken.push(...entries.map((entry) => entry.sequenceNumber));
    changes.push(...(await takeIn(app, entries)));
    mark = Math.max(mark, markOf(page));
    if (page.changelogs.some(farEnough)) break;
    isCut = seen.size >= MOST_ENTRIES && !!page.nextPageToken;
    if (isCut) break;
  }
  return { changes: changes.toSorted(bySequence), taken, mark, isCut };
}
