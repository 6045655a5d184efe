import type { Format } from '../fixture.js';
import type { State } from '../recording.js';
import { APPROVAL_STATES } from './approvals.js';
import { CARRIED_OVER_STATES } from './carried-over.js';
import { CHANGE_STATES } from './changes.js';
import { FEED_STATES } from './feed.js';
import { FREEZE_STATES } from './freeze.js';
import { REQUEST_STATES } from './requests.js';
import { SIGN_IN_STATES } from './sign-in.js';
import { THREAD_STATES } from './threads.js';

const ALL = {
  ...THREAD_STATES,
  ...CHANGE_STATES,
  ...APPROVAL_STATES,
  ...REQUEST_STATES,
  ...SIGN_IN_STATES,
  ...FEED_STATES,
  ...FREEZE_STATES,
  ...CARRIED_OVER_STATES,
};

export type StateName = keyof typeof ALL;

/** The states in which a release is killed. Where one has several threads, the first is the one that matters. */
export const STATES: Record<StateName, State> = ALL;

export function statesOf(format: Format): StateName[] {
  return (Object.keys(STATES) as StateName[]).filter((name) => STATES[name].holds[format]);
}
