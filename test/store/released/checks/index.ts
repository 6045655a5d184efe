import type { STATES } from '../states/index.js';
import type { Checks } from './outcomes.js';
import { APPROVAL_CHECKS } from './approvals.js';
import { CARRIED_OVER_CHECKS } from './carried-over.js';
import { CHANGE_CHECKS } from './changes.js';
import { FEED_CHECKS } from './feed.js';
import { FREEZE_CHECKS } from './freeze.js';
import { REQUEST_CHECKS } from './requests.js';
import { SIGN_IN_CHECKS } from './sign-in.js';
import { THREAD_CHECKS } from './threads.js';

export { LATER } from './later.js';

export const CHECKS: Checks<typeof STATES> = {
  ...THREAD_CHECKS,
  ...CHANGE_CHECKS,
  ...APPROVAL_CHECKS,
  ...REQUEST_CHECKS,
  ...SIGN_IN_CHECKS,
  ...FEED_CHECKS,
  ...FREEZE_CHECKS,
  ...CARRIED_OVER_CHECKS,
};
