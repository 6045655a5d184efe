import { deskLane } from '../../conversation/entries.js';
import { MOST_VIEWERS, VIEWERS } from '../../conversation/home-entry.js';
import type { LaneContext } from '../../runtime/context.js';
import { putListing } from '../../runtime/records.js';
import { HOME } from './spec.js';

export function noteViewer(lane: LaneContext, user: string): Promise<void> {
  return putListing(lane.part(HOME).services.store, user, VIEWERS.listing('', { channel: lane.place.channel }));
}

/** An empty owner stands for a board that everybody reads. Changes that come close together share one refresh. */
export async function refreshViewers(lane: LaneContext, owners: string[]): Promise<void> {
  const { store, mail, timing } = lane.part(HOME).services;
  const gapMs = timing.editGapMs * 3;
  const dueAt = Math.ceil((Date.now() + 1) / gapMs) * gapMs;
  for (const { lane: user, channel } of await VIEWERS.read(store, '', MOST_VIEWERS)) {
    if (!owners.includes(user) && !owners.includes('')) continue;
    const entry = { kind: 'home', user, channel, tab: 'home', isRefresh: true } as const;
    await mail.send(HOME.deskEntry, deskLane(mail, channel, `home-${user}`), String(dueAt), entry, dueAt - Date.now());
  }
}
