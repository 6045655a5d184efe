import { hasOwnKey } from '../../google/git.js';
import { dropUnfinished, type Missed } from '../../runtime/catch-up.js';
import { readFreeze, UNKNOWN_FREEZER } from '../../studio/freeze.js';
import { keepFreeze } from './lock-job.js';
import { readLock } from './lock.js';
import type { Switch } from './spec.js';

/** No order is carried out again. A freeze that the backup lacks shows at Google, as a lock with the bot's key. */
export async function switchRestored(lane: Switch, missed: Missed): Promise<void> {
  const { record, services, id: app } = lane;
  await dropUnfinished(lane, missed);
  Object.assign(record, { orders: [], job: undefined, owesLock: false });
  if (services.google.grants || (await readFreeze(lane, app))) return;
  const { locked, metadata } = await readLock({ lane, app, principal: 'shared' });
  if (!locked || !metadata || !hasOwnKey(metadata)) return;
  record.mayHoldLock = true;
  await keepFreeze(lane, {
    id: `restored:${missed.until}:${app}`,
    by: UNKNOWN_FREEZER,
    at: missed.until,
    reason: 'who and why was lost when the bot was restored from a backup',
    added: [],
    lock: 'set',
  });
}
