import { z } from 'zod';
import type { Actor } from '../../access/policy.js';
import { HOUR_MS } from '../../process/timing.js';
import { handsIn, type Cause } from '../../runtime/action.js';
import { RecordKind } from '../../runtime/records.js';
import type { Store } from '../../store/store.js';

/** When a person last said stop outside any thread, by person. */
const LAST_STOPS = new RecordKind('stopped', z.number()).whenDamaged({
  reads: (_, foundAt) => foundAt,
  personalNews:
    '⚠️ The bot’s record of when you last said stop was damaged. To be safe it has stopped what you had asked for and was not yet sent. Ask again if you still want it.',
});

/** What is still on its way to a thread is on no board, so such a stop is noted, and each write looks before it leaves. */
export function noteStop({ records }: Store, user: string): Promise<void> {
  return LAST_STOPS.set(records, user, Date.now(), 26 * HOUR_MS);
}

export async function whoStoppedSince(
  { records }: Store,
  cause: Pick<Cause, 'by' | 'author' | 'at'>,
): Promise<Actor | undefined> {
  const people = handsIn(cause);
  const times = await Promise.all(people.map(({ id }) => LAST_STOPS.get(records, id)));
  // One in the future is from before the clock was set back.
  return people[times.findIndex((at = 0) => cause.at < at && at <= Date.now())];
}
