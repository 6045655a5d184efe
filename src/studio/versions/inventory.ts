import { z } from 'zod';
import { lastSegment } from '../../google/names.js';
import { isOwnVersion } from '../../google/own-versions.js';
import type { VersionSummary } from '../../google/studio.js';
import { HOUR_MS, SESSION_LIFE_MS } from '../../process/timing.js';
import { Serial } from '../../process/wait.js';
import type { LaneContext } from '../../runtime/context.js';
import { RecordKind } from '../../runtime/records.js';
import type { App } from '../app.js';

// Where Google sends each version's snapshot, an app's list of versions weighs up to 300 MB. So what it held is stored,
// and later reads take only its newest end. A deletion that the bot has not heard of makes the count err high.

const listed = z.object({
  id: z.string(),
  createTime: z.string(),
  etag: z.string().optional(),
  /** It is one of the bot's restore points. */
  isOwn: z.boolean(),
});
export type Listed = z.output<typeof listed>;

const inventorySchema = z.object({
  /** Oldest first. */
  versions: z.array(listed),
  /** When the last reading of the whole list began. */
  listedAt: z.number(),
});
export type Inventory = z.output<typeof inventorySchema>;

const INVENTORIES = new RecordKind('versions', inventorySchema).whenDamaged({ news: false });
/** How far a reading of the whole list has come, so that another lane or process can go on from there. */
const PROGRESS = new RecordKind('versions-progress', inventorySchema.extend({ next: z.string() })).whenDamaged({
  news: false,
});
/** Seldom are more than two saved between one look and the next. */
const NEWEST = 3;
/** Past this many new ones, small pages cost more than beginning again with large ones. */
const MANY = 12;

const AMENDING = new WeakMap<LaneContext, Serial>();

function asListed(version: VersionSummary): Listed {
  const { name, createTime, etag } = version;
  return { id: lastSegment(name), createTime, etag, isOwn: isOwnVersion(version) };
}

function olderFirst(a: Listed, b: Listed): number {
  return Date.parse(a.createTime) - Date.parse(b.createTime);
}

/** `read` is in Google's order, and counts for more than `known`. */
function merged(known: Listed[], read: Listed[]): Listed[] {
  const byId = new Map([...known, ...read.toReversed()].map((version) => [version.id, version]));
  return [...byId.values()].toSorted(olderFirst);
}

export function storedInventory({ lane, store, name }: App): Promise<Inventory | undefined> {
  return lane.persist(() => INVENTORIES.get(store.records, name));
}

function keep({ lane, store, name }: App, inventory: Inventory): Promise<void> {
  return lane.persist(() => INVENTORIES.set(store.records, name, inventory, 2 * SESSION_LIFE_MS));
}

/** For the app's owner, the only lane that changes an inventory without reading the whole list. */
export function amendInventory(app: App, change: (versions: Listed[]) => Listed[]): Promise<void> {
  const serial = AMENDING.get(app.lane) ?? new Serial();
  AMENDING.set(app.lane, serial);
  return serial.run(async () => {
    const stored = await storedInventory(app);
    if (stored) await keep(app, { ...stored, versions: change(stored.versions) });
  });
}

/** Reads back to the first version that is known. Undefined if only the whole list can tell what there is. */
async function withNewest(app: App, known: Inventory, size?: number): Promise<Inventory | undefined> {
  // An app that was made again may reuse an id.
  const times = new Map(known.versions.map(({ id, createTime }) => [id, createTime]));
  const read: Listed[] = [];
  for await (const { items, next } of app.studio.versionPages(app.name, { signal: app.lane.signal }, size)) {
    read.push(...items.map(asListed));
    if (!next) return { ...known, versions: merged([], read) };
    if (read.some((version, at) => olderFirst(read[at - 1] ?? version, version) < 0)) break;
    if (read.some(({ id, createTime }) => times.get(id) === createTime))
      return { ...known, versions: merged(known.versions, read) };
    if (size && read.length >= MANY) return withNewest(app, known);
  }
  return undefined;
}

/** Reads the whole list, and stores what it holds. */
export async function takeInventory(app: App): Promise<Inventory> {
  const { lane, store, studio, name } = app;
  const begun = await lane.persist(() => PROGRESS.get(store.records, name));
  const listedAt = begun?.listedAt ?? Date.now();
  let versions = begun?.versions ?? [];
  for await (const { items, next } of studio.versionPages(name, { from: begun?.next, signal: lane.signal })) {
    versions = merged(items.map(asListed).toReversed(), versions.toReversed());
    if (next) await lane.persist(() => PROGRESS.set(store.records, name, { versions, listedAt, next }, HOUR_MS));
  }
  const inventory = { versions, listedAt };
  await Promise.all([keep(app, inventory), lane.persist(() => PROGRESS.delete(store.records, name))]);
  // The newest end was read some time ago.
  return (begun && (await withNewest(app, inventory, NEWEST))) ?? inventory;
}

/** The app's versions as they are now. Rejects unless Google has just listed the newest. */
export async function readInventory(app: App): Promise<Inventory> {
  const stored = await storedInventory(app);
  return (stored && (await withNewest(app, stored, NEWEST))) ?? takeInventory(app);
}
