import { faultOf, hasStatus } from '../google/error.js';
import { lastSegment } from '../google/names.js';
import { VERSION_LIMITS, type VersionLabels } from '../google/own-versions.js';
import type { ChangelogPage, Version } from '../google/studio.js';
import { HOUR_MS } from '../process/timing.js';
import { RecordKind } from '../runtime/records.js';
import type { App } from './app.js';
import { housekeeping } from './gate/gate.js';
import { changesDraft, versionsAddedBy } from './ledger/change.js';
import { markOf } from './ledger/changelog.js';
import type { Status } from './status.js';
import { pointSchema, type NoUndo, type Point } from './versions/point.js';

/** The version that equals the app's draft, for all its threads. */
export const POINTS = new RecordKind('restore-point', pointSchema);
/** An unchanged app gets a new one after this, so that an Undo does not begin its life about to expire. */
const REUSE_MS = 7 * 24 * HOUR_MS;

/** How Google might word "nothing has changed". It is not published. */
const MAYBE_UNCHANGED = ['FAILED_PRECONDITION', 'INVALID_ARGUMENT', 'ALREADY_EXISTS', 'ABORTED'];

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

/** Undefined if the versions cannot be listed. An account that may save them but not list them goes on saving. */
export function countVersions({ studio, name, lane }: App, signal: AbortSignal): Promise<number | undefined> {
  return studio.versions(name, signal).then(
    (versions) => versions.length,
    (error: unknown) => {
      lane.log.warn({ err: error }, "the app's versions could not be counted");
      return undefined;
    },
  );
}

/** The owner's count, brought up to date. Undefined where only a fresh count can tell that there is room. */
export function roomyCount({ versions, cursor = 0 }: Status, page: ChangelogPage): number | undefined {
  const added = page.changelogs.filter((entry) => entry.sequenceNumber > cursor && versionsAddedBy(entry) > 0);
  const count = (versions ?? Infinity) + added.length;
  return count < VERSION_LIMITS.full && reaches(page, cursor) ? count : undefined;
}

/** A version that equals the draft: a new one or, if Google saves none because nothing has changed, its last one. */
async function capture(app: App, labels: VersionLabels, page: ChangelogPage, signal: AbortSignal): Promise<Version> {
  const { studio, name } = app;
  try {
    return await studio.saveVersion(name, labels, housekeeping(app.lane), signal);
  } catch (error) {
    if (!hasStatus(error, ...MAYBE_UNCHANGED)) throw error;
    // The refusal may have another cause, so the changelog has to show that nothing changed since that version.
    const last = await studio.lastVersion(name, signal);
    const later = page.changelogs.filter(
      (entry) => !(Date.parse(entry.createTime) <= Date.parse(last?.createTime ?? '')),
    );
    if (!last || later.some(changesDraft) || (page.nextPageToken && later.length === page.changelogs.length))
      throw error;
    return last;
  }
}

export function noUndoAfter(error: unknown): NoUndo {
  const { status, permission = 'ces.appVersions.create' } = faultOf(error);
  return status === 'PERMISSION_DENIED' ? { kind: 'denied', permission } : { kind: 'failed' };
}

interface Saving {
  labels: VersionLabels;
  /** The changelog's newest page, read just before. */
  page: ChangelogPage;
  undos: number;
  count: number | undefined;
  signal: AbortSignal;
}

/** Saves the draft as the app's restore point, unless the app is too full. */
export async function savePoint(
  app: App,
  saving: Saving,
): Promise<{ point: Point; version: Version } | { noUndo: NoUndo }> {
  const { labels, page, undos, count = 0, signal } = saving;
  if (count >= VERSION_LIMITS.full) return { noUndo: { kind: 'full', count } };
  const version = await capture(app, labels, page, signal);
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
