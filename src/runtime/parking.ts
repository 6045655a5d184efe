import { z } from 'zod';
import { SESSION_LIFE_MS } from '../process/timing.js';
import type { Place } from '../slack/place.js';
import { commonEntry } from './entries.js';
import { BoardKind, putListing } from './records.js';
import type { Services } from './services.js';

// A chore that needs a person who is not signed in is parked: nothing runs it until its lane gets an entry. Nothing
// else is stored about it, because trying it again costs one read of the store and no call to Google.

const MOST_LANES = 10_000;

/** By person: the lanes that wait for their sign-in. */
const PARKED = new BoardKind('parked', z.object({}), SESSION_LIFE_MS, { reads: () => ({}), news: false });

/** Resolves to false if the person has signed in meanwhile, in which case nothing would wake the lane. */
export async function park(services: Services, lane: string, user: string, about?: Place): Promise<boolean> {
  await putListing(services.store, lane, PARKED.listing(user, {}));
  const standing = await services.google.grants?.standing(user);
  if (standing?.state === 'ended') await services.signIn.ask(user, standing.grant, about);
  return standing?.state !== 'active';
}

/** Listings stay, because a lane may be parking anew just now. To wake one that waits for nothing does no harm. */
export async function wakeParked({ store, mail }: Pick<Services, 'store' | 'mail'>, user: string): Promise<void> {
  for (const { lane } of await PARKED.read(store, user, MOST_LANES)) {
    await mail.send(commonEntry, lane, crypto.randomUUID(), { kind: 'wake' });
  }
}
