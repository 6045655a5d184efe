import type Keyv from 'keyv';
import { z } from 'zod';
import type { Store } from '../store/store.js';
import { RecordKind } from './records.js';

// The bot went on after a backup was taken, so a restored store has a blind spot: it does not know what was sent, posted
// or decided between the backup and the restore. `restore` leaves a mark that says when that was.

const blindSpot = z.object({ from: z.number(), until: z.number() });
export type BlindSpot = z.output<typeof blindSpot>;

const mark = z.object({
  /** Oldest first. A move leaves none. */
  blindSpots: z.array(blindSpot),
  /** By lane: the ids of the entries that were due by the latest restore. They may have been handled since. */
  entries: z.record(z.string(), z.array(z.string())),
});
type Mark = z.output<typeof mark>;

export const RESTORES = new RecordKind('restores', mark);

const NEVER: Mark = { blindSpots: [], entries: {} };
const KNOWN = new WeakMap<Store, Mark>();

/** A store that is in use cannot be restored, so a process reads this once. */
export async function readRestores(store: Store): Promise<Mark> {
  const known = KNOWN.get(store) ?? (await RESTORES.get(store.records, '')) ?? NEVER;
  KNOWN.set(store, known);
  return known;
}

/** When the latest blind spot ended; 0 if there is none. */
export async function restoredAt(store: Store): Promise<number> {
  return (await readRestores(store)).blindSpots.at(-1)?.until ?? 0;
}

export async function markRestore(records: Keyv, spot: BlindSpot | undefined, entries: Mark['entries']): Promise<void> {
  const earlier = (await RESTORES.get(records, '')) ?? NEVER;
  await RESTORES.set(records, '', spot ? { blindSpots: [...earlier.blindSpots, spot], entries } : earlier);
}
