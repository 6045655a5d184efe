import { personOf } from '../google/accounts.js';
import { SignInNeeded } from '../google/error.js';
import type { Cause } from './action.js';
import type { LaneContext } from './context.js';
import { defineSpec } from './spec.js';

const SPEC = defineSpec({ name: 'signed-in', uses: ['google'] });

/** Throws what a call to Google would, without making one. In an action, the router then gives the link. */
export async function ensureSignedIn(lane: LaneContext, { principal }: Pick<Cause, 'principal'>): Promise<void> {
  const { grants } = lane.part(SPEC).services.google;
  const user = personOf(principal);
  if (!user || !grants) return;
  if ((await lane.persist(() => grants.standing(user))).state !== 'active') throw new SignInNeeded(user);
}
