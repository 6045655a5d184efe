import { HOUR_MS } from '../../timing.js';
import type { CardPanel } from '../../view/panel.js';
import { changersOf, readBoard, type Changer } from '../boards.js';
import { isPublic } from '../presence.js';
import type { Thread } from '../thread.js';

/** A thread that changed the app this recently is likely to go on. */
const RECENT_MS = 2 * 60_000;

/** Tells other threads that this one is changing the app, or with `endedAt` that it was. */
export function announceChanger(thread: Thread, touched: string[], endedAt?: number): void {
  const changer: Changer = {
    channel: thread.place.channel,
    root: thread.root,
    touched: touched.slice(0, 200),
    endedAt,
  };
  thread.spawn('announce', () =>
    thread.services.store.boards.put(changersOf(thread.link.app), thread.lease.lane, changer, HOUR_MS),
  );
}

/** The other threads that were changing the app at any time since `since`. */
export async function changersSince(thread: Thread, since: number): Promise<Changer[]> {
  const changers = await thread.persist(() =>
    readBoard<Changer>(thread.services.store, changersOf(thread.link.app), 100),
  );
  return changers.filter(({ lane, endedAt = Infinity }) => lane !== thread.lease.lane && endedAt >= since);
}

export async function findRival(thread: Thread): Promise<CardPanel['rival']> {
  const [other] = await changersSince(thread, Date.now() - RECENT_MS);
  if (!other) return undefined;
  return (await isPublic(thread, other.channel))
    ? { link: thread.services.chat.permalink(other.channel, other.root) }
    : {};
}
