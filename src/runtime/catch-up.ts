import type { Stored } from '../store/store.js';
import type { Lane } from './lane.js';
import { readRestores, type BlindSpot } from './restores.js';

/** What a lane has missed, since its record is from a backup. */
export interface Missed extends BlindSpot {
  /** Those of its entries that came with the backup. */
  entries: Stored[];
}

export interface CatchingUp<L> {
  /** Runs once after a restore, before any entry, chore or post. Without it the lane does `dropUnfinished`. */
  restored?(lane: L, missed: Missed): Promise<void>;
  /** `restored` runs even for a lane of which the backup has nothing. */
  alwaysCatchesUp?: boolean;
}

/** Gives up these entries, and whatever the lane had yet to send or post: that has probably happened since. */
export async function dropUnfinished(lane: Lane, { entries }: Pick<Missed, 'entries'>): Promise<void> {
  const { record } = lane;
  record.outbox = record.outbox.filter((letter) => 'audit' in letter);
  record.awaited &&= [];
  for (const [id, posting] of Object.entries(record.postings)) {
    posting.slots = posting.slots.filter(({ ts }) => ts);
    if (posting.slots.length > 0) posting.clean = true;
    else delete record.postings[id];
  }
  for (const { id } of entries) await lane.persist(() => lane.lease.remove(id));
}

/** Does nothing unless the store has been restored since the lane was last at work. */
export async function catchUp<L extends Lane>(lane: L, isStored: boolean, habits: CatchingUp<L>): Promise<void> {
  const { record, name } = lane;
  const { store } = lane.services;
  const { blindSpots, entries: ids } = await readRestores(store);
  const spots = blindSpots.filter(({ until }) => until > (record.restoredAt ?? 0));
  if (spots.length === 0) return;
  const [from, until] = [Math.min(...spots.map((spot) => spot.from)), Math.max(...spots.map((spot) => spot.until))];
  const old = new Set(ids[name]);
  const entries = old.size > 0 ? (await store.inbox.list(name)).filter(({ id }) => old.has(id)) : [];
  const hasMissed = isStored || entries.length > 0 || habits.alwaysCatchesUp;
  if (hasMissed) await (habits.restored ?? dropUnfinished)(lane, { from, until, entries });
  record.restoredAt = until;
  if (hasMissed) await lane.save();
}
