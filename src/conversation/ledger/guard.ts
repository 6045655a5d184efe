import { ownLabels } from '../../google/own-versions.js';
import type { ChangelogPage, Studio } from '../../google/studio.js';
import { abortable, sleep, within } from '../../process/wait.js';
import type { App } from '../../studio/app.js';
import { markOf } from '../../studio/ledger/changelog.js';
import { ownerEntry } from '../../studio/owner/entries.js';
import { countVersions, noUndoAfter, POINTS, roomyCount, savePoint, stillHolds } from '../../studio/restore-point.js';
import type { Status } from '../../studio/status.js';
import type { Point } from '../../studio/versions/point.js';
import type { Thread } from '../thread.js';
import type { Turn } from '../turn.js';
import type { Guard } from './spec.js';

const SAVING_MS = 30_000;
const RECHECK_MS = 50;

type Secured = Pick<Guard, 'point' | 'noUndo'>;

/** Turns that read the changelog together also wait for one version together. */
const SECURING = new WeakMap<ChangelogPage, Promise<Secured>>();
/** An app's first turns count its versions together too. */
const COUNTING = new WeakMap<Studio, Map<string, Promise<number | undefined>>>();

function sharedCount(app: App): Promise<number | undefined> {
  const counts = COUNTING.get(app.studio) ?? new Map<string, Promise<number | undefined>>();
  const count = counts.get(app.name) ?? countVersions(app, app.lane.signal).finally(() => counts.delete(app.name));
  COUNTING.set(app.studio, counts.set(app.name, count));
  return count;
}

interface Asking {
  app: App;
  thread: Thread;
  turn: Turn;
  status: Status;
  /** Begun beside the first read of the changelog, where the owner has no count yet. */
  counting?: Promise<number | undefined>;
}

/** The app's restore point if it still equals the draft. Otherwise a new one, which one thread saves for all. */
async function secure(
  { app, thread, turn, status, counting }: Asking,
  page: ChangelogPage,
): Promise<Secured & { isNew?: true }> {
  const { store, name, timing } = app;
  const key = POINTS.key(name);
  const current = async (): Promise<Point | undefined> => {
    const point = await POINTS.get(store.records, name);
    return point && stillHolds(point, page, status) ? point : undefined;
  };
  for (
    const deadline = performance.now() + timing.restorePointMs;
    performance.now() < deadline;
    await sleep(RECHECK_MS, thread.signal)
  ) {
    const known = await current();
    if (known) return { point: known };
    if ((await store.claim(key, thread.name, SAVING_MS)) !== thread.name) continue;
    try {
      const justSaved = await current();
      if (justSaved) return { point: justSaved };
      const count = roomyCount(status, page) ?? (await (counting ?? sharedCount(app))) ?? status.versions;
      const labels = ownLabels('request', turn.asker.name, app.chat.permalink(thread.place.channel, thread.root));
      const saved = await savePoint(app, { labels, page, count, undos: status.undos, signal: thread.signal });
      return 'point' in saved ? { point: saved.point, isNew: true } : { ...saved, isNew: true };
    } finally {
      await store.unclaim(key, thread.name);
    }
  }
  return { noUndo: { kind: 'slow' } };
}

/** Also wakes the app's owner, if there is something that it has not seen. */
async function secureAndTell(asking: Asking, page: ChangelogPage, wantsPoint: boolean): Promise<Secured> {
  const { app, thread, status } = asking;
  const { isNew, ...secured } = wantsPoint
    ? await secure(asking, page).catch((error: unknown) => {
        thread.log.warn({ err: error }, 'no restore point for this turn');
        return { noUndo: noUndoAfter(error), point: undefined, isNew: true as const };
      })
    : { isNew: undefined, point: undefined };
  const mark = markOf(page);
  const identity = secured.point?.identity ?? thread.requestor;
  const look = { kind: 'look', principal: app.principal, mark, identity, tidy: isNew } as const;
  // A full app is tried once a minute, in case somebody has made room.
  const id = `look:${mark}:${isNew ? (secured.point?.version ?? Math.floor(Date.now() / 60_000)) : ''}`;
  if (isNew || mark > (status.cursor ?? -1)) thread.spawn('look', () => app.mail.send(ownerEntry, app.owner, id, look));
  return secured;
}

/** Notes where the changelog stands and secures a way back. Neither may hold the turn up for long. */
export async function guardTurn(
  app: App,
  thread: Thread,
  turn: Turn,
  status: Status,
  isJoined: boolean,
): Promise<Guard> {
  const wantsPoint = app.settings.restorePoints && !isJoined;
  let guard: Guard = { undos: status.undos, noUndo: { kind: isJoined ? 'joined' : wantsPoint ? 'slow' : 'off' } };
  const read = async (): Promise<void> => {
    const counting = wantsPoint && status.cursor === undefined ? sharedCount(app) : undefined;
    const page = await app.changes.newest(app.name);
    guard = { ...guard, mark: markOf(page) };
    const securing =
      (wantsPoint && SECURING.get(page)) || secureAndTell({ app, thread, turn, status, counting }, page, wantsPoint);
    if (!wantsPoint) return;
    SECURING.set(page, securing);
    guard = { undos: status.undos, mark: markOf(page), ...(await securing) };
  };
  const reading = read().catch((error: unknown) => {
    thread.log.warn({ err: error }, 'the changelog could not be read before a turn');
    if (wantsPoint) guard = { ...guard, noUndo: noUndoAfter(error) };
  });
  await abortable(within(app.timing.restorePointMs, reading), turn.signal);
  // What is read or saved after this may already hold the turn's own changes.
  return guard;
}
