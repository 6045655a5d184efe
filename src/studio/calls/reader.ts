import type { Conversations } from '../../google/conversations.js';
import { partsOf } from '../../google/names.js';
import type { App } from '../app.js';

/** How many reads one sample has under way. */
export const READS_AT_ONCE = 16;
/** Background work leaves a third of the budget to people. Lists of calls get half of that. */
const URGENT_SHARE = 1 / 6;

/**
 * The client for one read. A sample costs hundreds, so most go as background work, even for somebody who waits.
 * Only those that the first rows need go ahead, and no number of lists can take all that turns need.
 */
export async function readerFor(app: App, isForFirstRows: boolean): Promise<Conversations> {
  const { store, settings, timing, lane, principal } = app;
  const allowance = {
    key: `urgent-call-reads:${partsOf(app.name).project}`,
    limit: Math.ceil(settings.readsPerMinute * URGENT_SHARE),
    windowMs: timing.quotaWindowMs,
  };
  const isUrgent =
    isForFirstRows && app.urgency === 'person' && (await store.ledger.spend(allowance, { keepFree: 0 })).granted;
  return lane.google(principal, isUrgent ? 'person' : 'background').conversations;
}

/** Works through `items` in order, a few at a time. After a failure it begins no more. */
export async function inTurns<T>(items: readonly T[], work: (item: T, index: number) => Promise<void>): Promise<void> {
  let next = 0;
  const worker = async (): Promise<void> => {
    try {
      for (let index; (index = next++) < items.length;) await work(items[index] as T, index);
    } catch (error) {
      next = items.length;
      throw error;
    }
  };
  await Promise.all(Array.from({ length: READS_AT_ONCE }, worker));
}
