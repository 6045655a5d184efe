import { z } from 'zod';
import { DAY_MS } from '../process/timing.js';
import { ChannelIds, type Move } from '../slack/channel-ids.js';
import type { Store } from '../store/store.js';
import { BoardKind, putListing } from './records.js';
import type { Services } from './services.js';

/** A board's items must expire, and a channel never gets its old id back. */
const FOR_GOOD_MS = 100 * 365 * DAY_MS;
const MOST_MOVES = 10_000;

const MOVES = new BoardKind('channel-moves', z.object({ from: z.string(), to: z.string() }), FOR_GOOD_MS);

export function noteMove(store: Store, { from, to }: Move): Promise<void> {
  return putListing(store, from, MOVES.listing('', { from, to }));
}

/** The ids as the store knows them. The services are asked for late, because they are built on this. */
export function storedChannelIds(store: Store, services: () => Services): ChannelIds {
  const ids: ChannelIds = new ChannelIds({
    read: () => MOVES.read(store, '', MOST_MOVES),
    learnt(moves) {
      const { policy, log } = services();
      policy.follow(ids);
      for (const { from, to } of moves)
        if (policy.names(from)) log.warn({ from, to }, 'a channel has a new id; put that into the settings');
    },
    async isExposed(channel) {
      const { policy, directory } = services();
      return !policy.mayBeShared(ids.current(channel)) && (await directory.channel(channel)).shared;
    },
  });
  return ids;
}
