import { expect } from 'vitest';
import type { StateName } from '../states/index.js';
import { expectOneItem, heard, posts, type Check } from './outcomes.js';

function goesOnAfter(state: StateName, request: string): (typeof LATER)[number] {
  return {
    state,
    hours: 2,
    name: 'the request is not sent again, and the thread goes on',
    async check(w) {
      w.slack.say({ text: 'next', thread: w.thread });
      await w.shown(w.thread, 'You said: next');
      expect(w.sent()).toEqual([request, 'next']);
    },
  };
}

/** What must come of a state after a long downtime, in which Arc's slow turns have ended. */
export const LATER: { state: StateName; hours: number; name: string; check: Check }[] = [
  // Format 1 kept a finished reply for an hour.
  goesOnAfter('stopped', 'slow'),
  goesOnAfter('concluded', 'suggest'),
  {
    state: 'card-copied',
    hours: 2,
    name: 'its approvers are reminded once, and it can be approved',
    async check(w) {
      await heard(w, 'has waited', 'CAPPROVALS');
      await w.press('Approve', 'ULEAD', 'CAPPROVALS');
      await w.shown(w.thread, 'Approved by Lead');
      expect(posts(w, 'CAPPROVALS', 'has waited')).toHaveLength(1);
    },
  },
  {
    state: 'watch-idle',
    hours: 7 * 24,
    name: 'the digest comes once',
    check: (w) => expectOneItem(w, 'The last seven days'),
  },
];
