import { ownLabels } from '../../google/own-versions.js';
import type { ChangelogPage } from '../../google/studio.js';
import { abortable, backoffMs, sleep, within } from '../../process/wait.js';
import type { App } from '../../studio/app.js';
import { markOf } from '../../studio/ledger/changelog.js';
import { ownerEntry } from '../../studio/owner/entries.js';
import {
  countVersions,
  noUndoAfter,
  orLocked,
  POINTS,
  savePoint,
  stillHolds,
  type Count,
} from '../../studio/restore-point.js';
import type { Status } from '../../studio/status.js';
import type { Point } from '../../studio/versions/point.js';
import type { Thread } from '../thread.js';
import type { Turn } from '../turn.js';
import { beginReads } from './read-ahead.js';
import type { Guard } from './spec.js';

const FIRST_RECHECK_MS = 50;
const LONGEST_RECHECK_MS = 500;
/** A claim is renewed while its holder saves. That of a process which died lapses early in the others' wait. */
const CLAIM_MS = 10_000;
const RENEWALS = 5;

type Secured = Pick<Guard, 'point' | 'noUndo'>;

/** Turns that read the changelog together also wait for one version together. */
const SECURING = new WeakMap<ChangelogPage, Promise<Secured>>();

interface Asking {
  app: App;
  thread: Thread;
  turn: Turn;
  status: Status;
  /** By `performance.now()`. The turn then goes ahead, so no save begins after it. */
  deadline: number;
  count?: Promise<Count>;
}

/** Undefined if somebody else is saving the app's restore point. */
async function underClaim<T>({ app, thread, turn }: Asking, work: () => Promise<T>): Promise<T | undefined> {
  const { store, name, timing } = app;
  const [key, lifeMs] = [POINTS.key(name), Math.min(CLAIM_MS, timing.saveWaitMs / 4)];
  // A save outlasts Stop, so the thread's next turn is somebody else too.
  const holder = `${thread.name}|${turn.reference}`;
  const claim = (): Promise<string> => thread.persist(() => store.claim(key, holder, lifeMs));
  if ((await claim()) !== holder) return undefined;
  const working = work();
  const ended = Promise.allSettled([working]);
  try {
    while (!(await within(lifeMs / RENEWALS, ended))) await claim();
    return await working;
  } finally {
    await store.unclaim(key, holder);
  }
}

/** The app's restore point if it still equals the draft. Otherwise a new one, which one thread saves for all. */
async function secure(asking: Asking, page: ChangelogPage): Promise<Secured & { isNew?: true }> {
  const { app, thread, turn, status, deadline } = asking;
  const current = async (): Promise<{ point: Point } | undefined> => {
    const point = await thread.persist(() => POINTS.get(app.store.records, app.name));
    return point && stillHolds(point, page, status) ? { point } : undefined;
  };
  const save = async (counting = countVersions(app)): Promise<Secured & { isNew: true }> => {
    const labels = ownLabels('request', turn.asker.name, app.chat.permalink(thread.place.channel, thread.root));
    const saving = { labels, page, count: await counting, undos: status.undos, signal: thread.signal, deadline };
    const saved = await savePoint(app, saving);
    return 'point' in saved ? { point: saved.point, isNew: true } : { ...saved, isNew: true };
  };
  for (let looks = 0; performance.now() < deadline; looks++) {
    // A count from before a wait would miss what was saved during it.
    const count = looks === 0 ? asking.count : undefined;
    const secured = (await current()) ?? (await underClaim(asking, async () => (await current()) ?? save(count)));
    if (secured) return secured;
    await sleep(backoffMs(looks, FIRST_RECHECK_MS, LONGEST_RECHECK_MS), thread.signal);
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
    : { isNew: undefined, point: undefined, noUndo: undefined };
  const mark = markOf(page);
  const identity = secured.point?.identity ?? thread.requestor;
  const look = { kind: 'look', principal: app.principal, mark, identity, tidy: isNew } as const;
  // A full app is tried once a minute, in case somebody has made room.
  const id = `look:${mark}:${isNew ? (secured.point?.version ?? Math.floor(Date.now() / 60_000)) : ''}`;
  if (isNew || mark > (status.cursor ?? -1)) thread.spawn('look', () => app.mail.send(ownerEntry, app.owner, id, look));
  return secured.noUndo ? { noUndo: await orLocked(app, secured.noUndo) } : secured;
}

/** Has the reply say what a long wait is for. */
async function awaitPoint({ timing }: App, turn: Turn, securing: Promise<true>): Promise<void> {
  const waiting = abortable(within(timing.saveWaitMs, securing), turn.signal);
  const notice = setTimeout(() => turn.waitFor('Saving a restore point first, for Undo'), timing.saveNoticeMs);
  try {
    await waiting;
  } finally {
    clearTimeout(notice);
    turn.waitFor(undefined);
  }
}

/** Notes where the changelog stands and secures a way back. Only the way back is worth a long wait. */
export async function guardTurn(
  app: App,
  thread: Thread,
  turn: Turn,
  status: Status,
  isJoined: boolean,
): Promise<Guard> {
  const wantsPoint = app.settings.restorePoints && !isJoined;
  const deadline = performance.now() + app.timing.saveWaitMs;
  let guard: Guard = { undos: status.undos, noUndo: { kind: isJoined ? 'joined' : wantsPoint ? 'slow' : 'off' } };
  const read = async (): Promise<void> => {
    const reads = await beginReads(app, thread, wantsPoint);
    const page = await reads.page;
    guard = { ...guard, mark: markOf(page) };
    const asking = { app, thread, turn, status, deadline, count: reads.count };
    const securing = (wantsPoint && SECURING.get(page)) || secureAndTell(asking, page, wantsPoint);
    if (!wantsPoint) return;
    SECURING.set(page, securing);
    guard = { undos: status.undos, mark: markOf(page), ...(await securing) };
  };
  const reading = read()
    .catch(async (error: unknown) => {
      thread.log.warn({ err: error }, 'the changelog could not be read before a turn');
      const noUndo = wantsPoint && (await orLocked(app, noUndoAfter(error, 'ces.changelogs.list')));
      if (noUndo) guard = { ...guard, noUndo };
    })
    .then(() => true as const);
  if (wantsPoint) {
    // Other threads may wait for this save, so it goes on after a Stop.
    thread.spawn('restore-point', async () => {
      await reading;
    });
    await awaitPoint(app, turn, reading);
  } else await abortable(within(app.timing.optionalReadMs, reading), turn.signal);
  // What is read or saved after this may already hold the turn's own changes.
  return guard;
}
