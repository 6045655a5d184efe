import { faultOf, GoogleError } from '../google/error.js';
import { lastSegment } from '../google/names.js';
import { VERSION_LIMITS, type VersionLabels } from '../google/own-versions.js';
import type { ChangelogPage, Studio, Version } from '../google/studio.js';
import { HOUR_MS } from '../process/timing.js';
import { abortable } from '../process/wait.js';
import { RecordKind } from '../runtime/records.js';
import type { App } from './app.js';
import { housekeeping } from './gate/gate.js';
import { changesDraft, versionsAddedBy } from './ledger/change.js';
import { markOf } from './ledger/changelog.js';
import type { Status } from './status.js';
import { readInventory, type Listed } from './versions/inventory.js';
import { pointSchema, type NoUndo, type Point } from './versions/point.js';

/** The version that equals the app's draft, for all its threads. */
export const POINTS = new RecordKind('restore-point', pointSchema);
/** An unchanged app gets a new one after this, so that an Undo does not begin its life about to expire. */
const REUSE_MS = 7 * 24 * HOUR_MS;

const SAVE_ATTEMPTS = 3;

/** The app's versions, or why they are not known. */
export type Count = Listed[] | NoUndo;

/** Turns that count an app's versions at the same time share the reads. */
const COUNTING = new WeakMap<Studio, Map<string, Promise<Count>>>();

/** Whether the page holds every entry after `mark`. */
function reaches({ changelogs, nextPageToken }: ChangelogPage, mark: number): boolean {
  return !nextPageToken || changelogs.some((entry) => entry.sequenceNumber <= mark + 1);
}

/** Whether the draft still equals the point, and its version is still there, as far as the changelog shows. */
export function stillHolds(point: Point, page: ChangelogPage, status: Status): boolean {
  const later = page.changelogs.filter((entry) => entry.sequenceNumber > point.mark);
  const isSpoilt = later.some(
    (entry) =>
      (changesDraft(entry) && !(Date.parse(entry.createTime) < (point.savedAt ?? 0))) ||
      (versionsAddedBy(entry) < 0 && (!entry.resource || lastSegment(entry.resource) === lastSegment(point.version))),
  );
  return point.undos === status.undos && !isSpoilt && reaches(page, point.mark);
}

/** `permission` is the one that the call needs, in case Google names none. */
export function noUndoAfter(error: unknown, permission = 'ces.appVersions.create'): NoUndo {
  const fault = faultOf(error);
  return fault.status === 'PERMISSION_DENIED'
    ? { kind: 'denied', permission: fault.permission ?? permission, personal: fault.personal }
    : { kind: 'failed' };
}

/** A locked app saves no version whatever else is wrong, and needs none. */
export async function orLocked({ studio, name, lane }: App, reason: NoUndo): Promise<NoUndo> {
  const found = await studio.describe(name, lane.signal).catch(() => undefined);
  return found?.locked ? { kind: 'locked' } : reason;
}

export function countVersions(app: App, signal = app.lane.signal): Promise<Count> {
  const { studio, name, lane } = app;
  const counts = COUNTING.get(studio) ?? new Map<string, Promise<Count>>();
  const begun = counts.get(name);
  if (begun) return begun;
  const count = abortable(readInventory(app), signal)
    .then(
      ({ versions }) => versions,
      (error: unknown): NoUndo => {
        lane.log.warn({ err: error }, "the app's versions could not be counted");
        const reason = noUndoAfter(error, 'ces.appVersions.list');
        return reason.kind === 'denied' ? reason : { kind: 'uncounted' };
      },
    )
    .finally(() => counts.delete(name));
  COUNTING.set(studio, counts.set(name, count));
  // Others may come to wait for it, so the lane stays until it is done.
  lane.spawn('count', async () => {
    await count;
  });
  return count;
}

interface Saving {
  labels: VersionLabels;
  /** The changelog's newest page, read just before. */
  page: ChangelogPage;
  undos: number;
  count: Count;
  signal: AbortSignal;
  /** By `performance.now()`. No call begins after it. */
  deadline?: number;
}

/** Whoever has just made room in the console need not wait for the app's owner to hear of it. */
function stillThere(versions: Listed[], { changelogs }: ChangelogPage): Listed[] {
  const deletions = changelogs.filter((entry) => versionsAddedBy(entry) < 0);
  const gone = new Set(deletions.map((entry) => lastSegment(entry.resource)));
  return versions.filter(({ id }) => !gone.has(id));
}

/** A version that equals the draft, unless time runs out. A repeat is safe: an unchanged draft gets its last version. */
export async function capture(
  app: App,
  { labels, signal, deadline = Infinity }: Pick<Saving, 'labels' | 'signal' | 'deadline'>,
): Promise<Version | undefined> {
  for (let attempt = 1; performance.now() < deadline; attempt++) {
    try {
      return await app.studio.saveVersion(app.name, labels, housekeeping(app.lane), signal);
    } catch (error) {
      if (!(error instanceof GoogleError && error.passing) || attempt === SAVE_ATTEMPTS) throw error;
      await app.lane.pause(attempt - 1, signal);
    }
  }
  return undefined;
}

/** Saves the draft as the app's restore point, if the app is known to have room. The version may lack its snapshot. */
export async function savePoint(
  app: App,
  saving: Saving,
): Promise<{ point: Point; version: Version } | { noUndo: NoUndo }> {
  const { labels, page, undos } = saving;
  if (!Array.isArray(saving.count)) return { noUndo: saving.count };
  const count = stillThere(saving.count, page).length;
  if (count >= VERSION_LIMITS.full) return { noUndo: { kind: 'full', count } };
  const version = await capture(app, saving);
  if (!version) return { noUndo: { kind: 'slow' } };
  const point: Point = {
    version: version.name,
    mark: markOf(page),
    savedAt: Date.parse(version.createTime) || undefined,
    undos,
    // A version that Google only handed back may be a colleague's.
    identity: version.displayName === labels.displayName ? version.creator : undefined,
  };
  await app.lane.persist(() => POINTS.set(app.store.records, app.name, point, REUSE_MS));
  return { point, version };
}

export function dropPoint({ lane, store, name }: App): Promise<void> {
  return lane.persist(() => POINTS.delete(store.records, name));
}
