import { hasStatus } from '../../google/error.js';
import type { Changelog, ChangelogPage } from '../../google/studio.js';
import { SESSION_LIFE_MS } from '../../timing.js';
import type { RestorePoint } from '../../view/panel.js';
import { abortable, sleep, within } from '../../wait.js';
import type { Guard } from '../record.js';
import type { Thread } from '../thread.js';
import { changesDraft } from './describe.js';

const SAVING_MS = 30_000;
const RECHECK_MS = 50;

export const pointKey = (app: string): string => `restore-point:${app}`;

export function markOf({ changelogs }: ChangelogPage): number {
  return Math.max(0, ...changelogs.map((entry) => entry.sequenceNumber));
}

function stillHolds(point: RestorePoint, { changelogs, nextPageToken }: ChangelogPage): boolean {
  const later = changelogs.filter((entry) => entry.sequenceNumber > point.mark);
  const spoils = (entry: Changelog): boolean =>
    changesDraft(entry) || /^delete (app)?version$/i.test(`${entry.action} ${entry.resourceType}`);
  return !later.some(spoils) && (later.length < changelogs.length || !nextPageToken);
}

/** The last version that the bot saved, if the app is unchanged since; else a new one, saved by one thread for all. */
async function restorePoint(
  thread: Thread,
  page: ChangelogPage,
  mark: number,
  deadline: number,
): Promise<RestorePoint | undefined> {
  const { store, studio } = thread.services;
  const { app } = thread.link;
  const key = pointKey(app);
  const saved = async (): Promise<RestorePoint | undefined> => {
    const point = await store.records.get<RestorePoint>(key);
    return point && stillHolds(point, page) ? point : undefined;
  };
  for (; Date.now() < deadline; await sleep(RECHECK_MS, thread.signal)) {
    const known = await saved();
    if (known) return known;
    if ((await store.claim(key, thread.lease.lane, SAVING_MS)) !== thread.lease.lane) continue;
    try {
      const justSaved = await saved();
      if (justSaved) return justSaved;
      const { name, creator } = await studio.saveVersion(app, thread.signal);
      const point = { version: name, mark, creator };
      await store.records.set(key, point, SESSION_LIFE_MS);
      return point;
    } finally {
      await store.unclaim(key, thread.lease.lane);
    }
  }
  return undefined;
}

/** Notes where the changelog stands and secures a way back. Neither may hold the turn up for long. */
export async function guardTurn(thread: Thread, signal: AbortSignal, noPointBecause?: string): Promise<Guard> {
  const { changes, timing, restorePoints } = thread.services;
  const deadline = Date.now() + timing.restorePointMs;
  const guard: Guard = {};
  let reason = noPointBecause ?? (restorePoints ? undefined : 'ARC_RESTORE_POINTS is off');
  const secure = async (): Promise<void> => {
    try {
      const page = await changes.newest(thread.link.app);
      guard.mark = markOf(page);
      if (!reason) guard.point = await restorePoint(thread, page, guard.mark, deadline);
    } catch (error) {
      thread.log.warn({ err: error }, 'no restore point for this turn');
      reason = hasStatus(error, 'PERMISSION_DENIED')
        ? "the bot's account may not save app versions (ces.appVersions.create)"
        : 'Google did not save a version of the app before this turn';
    }
  };
  await abortable(within(timing.restorePointMs, secure()), signal);
  // The copy keeps out a version that is finished only after the request has left.
  const result = { ...guard };
  for (const check of thread.record.checks) check.until ??= result.mark;
  return result.point
    ? result
    : { ...result, noUndo: `There is no Undo: ${reason ?? 'no version of the app could be saved in time'}.` };
}
