import { HOUR_MS } from '../../process/timing.js';
import type { LaneContext } from '../../runtime/context.js';
import { BoardKind, putListing } from '../../runtime/records.js';
import { servicesOf, type App } from '../app.js';
import { workSchema, type Work } from './work.js';

// Threads put their work on two boards of the app, so that its owner stores nothing for a turn that changes nothing.
// Work is put on the second board before it leaves the first, and the first is read first, so none is ever missed.

const BOARDS = {
  /** Every running turn. Its thread takes it off. */
  running: new BoardKind('app-turns', workSchema, 6 * HOUR_MS),
  /** Work that may have written. The owner takes it off once it is accounted for, which an outage may delay by days. */
  writing: new BoardKind('app-writers', workSchema, 7 * 24 * HOUR_MS),
};
type Board = keyof typeof BOARDS;

const MOST_RUNNING = 500;
/** No thread follows work for longer, so its thread must have been lost. */
const LONGEST_WORK_MS = 26 * HOUR_MS;

export function putWork({ lane, store, name }: App, board: Board, work: Work): Promise<void> {
  return lane.persist(() => putListing(store, work.id, BOARDS[board].listing(name, work)));
}

export function removeWork({ lane, store, name }: App, board: Board, work: Work): Promise<void> {
  return lane.persist(() => store.boards.remove(BOARDS[board].listing(name, work).board, work.id));
}

/** Those that were put there last come first. */
export function listWork(
  { lane, store, name }: Pick<App, 'lane' | 'store' | 'name'>,
  board: Board,
  limit = Number.MAX_SAFE_INTEGER,
): Promise<Work[]> {
  return lane.persist(() => BOARDS[board].read(store, name, limit));
}

/** All work that could have made a change which was read before this call. */
export async function allWork(app: App): Promise<Work[]> {
  const running = await listWork(app, 'running', MOST_RUNNING);
  // The last one stands for all the older turns that were not read.
  const oldest = running[MOST_RUNNING - 1];
  if (oldest) oldest.startedAt = 0;
  const writing = await listWork(app, 'writing');
  for (const work of writing)
    if (work.startedAt + LONGEST_WORK_MS < Date.now()) work.endedAt ??= work.startedAt + LONGEST_WORK_MS;
  const ids = new Set(writing.map((work) => work.id));
  return [...writing, ...running.filter((work) => !ids.has(work.id))];
}

/** The turns that have been sent to Arc, or are about to be. */
export function runningTurns(lane: LaneContext, app: string): Promise<Pick<Work, 'where' | 'reference'>[]> {
  return listWork({ lane, store: servicesOf(lane).store, name: app }, 'running');
}
