import { SESSION_LIFE_MS } from '../process/timing.js';
import type { Chore } from '../runtime/context.js';
import { ownerOf, putListing, type Listing } from '../runtime/records.js';
import { isDm } from '../slack/place.js';
import { ATTENDED, OUTLASTING, RUNNING, SESSION_HOMES, THREADS, type ThreadCard } from './boards.js';
import type { Request } from './request.js';
import type { ThreadLane } from './thread-lane.js';

function wantedListings(thread: ThreadLane): Listing[] {
  const { link, lastAskedAt: at, current, queue, aside, askers, shutOut } = thread.record;
  if (!link || !at) return [];
  const { root, place, title = 'Untitled', ongoing } = thread;
  const card: ThreadCard = { channel: place.channel, root, app: link.app, session: link.session, title, at };
  const ownersOf = (request: Request): string[] => [
    thread.askerOf(request).id,
    ...(request.channel === place.channel ? [request.by.id] : []),
  ];
  const busy = [
    ...[...(current ? [current.request] : []), ...queue].flatMap(ownersOf),
    ...ongoing.flatMap(({ work = [] }) => work).map(({ owner }) => owner.id),
  ];
  const held = aside.flatMap(ownersOf).filter((user) => !busy.includes(user));
  const outlasted = ongoing.flatMap(({ outlastsStop }) => outlastsStop?.owners ?? []);
  return [
    ...[...new Set([link.starter, ...askers])].map((user) => THREADS.listing(user, card)),
    ...((current || shutOut) && !isDm(place.channel) ? [ATTENDED.listing(place.channel, {})] : []),
    ...[...new Set(busy)].map((user) => RUNNING.listing(user, card)),
    ...[...new Set(held)].map((user) => RUNNING.listing(user, { ...card, isHeld: true })),
    ...[...new Set(outlasted)].map((user) => OUTLASTING.listing(user, {})),
    ...ongoing.flatMap((each) => each.listings?.(card) ?? []),
  ];
}

async function publish(thread: ThreadLane, changed: Listing[], gone: string[]): Promise<void> {
  const { store } = thread.services;
  const { boards } = thread.record.published;
  const { starter, session } = thread.link;
  const home = { channel: thread.place.channel, root: thread.root, starter };
  await Promise.all([
    ...gone.map((board) => store.boards.remove(board, thread.name)),
    ...changed.map((listing) => putListing(store, thread.name, listing)),
    ...(changed.length > 0 ? [SESSION_HOMES.set(store.records, session, home, SESSION_LIFE_MS)] : []),
  ]);
  const owners = [...gone, ...changed.map(({ board }) => board)].map(ownerOf);
  for (const steps of thread.registry.steps) await steps.relisted?.(thread, owners);
  for (const board of gone) delete boards[board];
  for (const { board, item } of changed) boards[board] = JSON.stringify(item);
}

/** Keeps the thread on the boards that it belongs on, and off the others. */
export function listingChores(thread: ThreadLane): Chore[] {
  const { boards } = thread.record.published;
  const wanted = wantedListings(thread);
  // Most boards get the same card.
  const texts = new Map([...new Set(wanted.map(({ item }) => item))].map((item) => [item, JSON.stringify(item)]));
  const changed = wanted.filter(({ board, item }) => boards[board] !== texts.get(item));
  const gone = Object.keys(boards).filter((board) => !wanted.some((listing) => listing.board === board));
  return changed.length + gone.length > 0 ? [{ key: 'boards', run: () => publish(thread, changed, gone) }] : [];
}
