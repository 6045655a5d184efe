import { expect } from 'vitest';
import { DEEDS } from '../deeds.js';
import type { FEED_STATES } from '../states/feed.js';
import type { Upgrade } from '../upgrade.js';
import { expectOneItem, heard, posts, type Checks } from './outcomes.js';

async function expectEditPostedOnce(w: Upgrade) {
  const item = await expectOneItem(w, 'Updated guardrail');
  await w.shown(item, 'Stricter');
  expect(w.slack.replies(item)).toHaveLength(1);
  return item;
}

async function expectNewsToCome(w: Upgrade) {
  await heard(w, 'to follow', 'CFEED');
  DEEDS['edit the guardrail'](w.google);
  await expectEditPostedOnce(w);
  // Neither what came before the watch, nor the digest.
  expect(posts(w, 'CFEED')).toHaveLength(2);
}

export const FEED_CHECKS: Checks<typeof FEED_STATES> = {
  'watch-unread': { 'the watch begins': expectNewsToCome },
  'watch-idle': {
    'a new change is posted, and nothing else': expectNewsToCome,
    async '/arc unwatch ends it'(w) {
      await w.slack.command('/arc unwatch', { channel: 'CFEED' });
      expect((await heard(w, 'stopped this channel', 'CFEED')).text).toContain('Editor');
    },
  },
  'item-in-outbox': { 'it is posted once, with its diff': expectEditPostedOnce },
  'item-unread': { 'it is posted once, with its diff': expectEditPostedOnce },
  'item-waiting': { 'it is posted once, with its diff': expectEditPostedOnce },
  'item-unposted': { 'it is posted once, with its diff': expectEditPostedOnce },
  'diffs-unread': { 'they are posted once': expectEditPostedOnce },
  item: {
    async 'it is not posted again, and Ask Arc why works'(w) {
      const item = await expectEditPostedOnce(w);
      await w.press('Ask Arc why', 'UEDITOR', 'CFEED');
      await w.finished(item);
      expect(w.sent()).toEqual([expect.stringMatching(/Updated guardrail.*Stricter.*Why/s)]);
    },
  },
  'items-of-each-kind': {
    async 'none is posted again, and Ask Arc why works for each'(w) {
      for (const text of ['Undo by Editor', 'run got worse', 'Editor froze']) {
        const item = await expectOneItem(w, text);
        await w.slack.click(item, 'Ask Arc why');
        await w.finished(item);
      }
      expect(w.sent().slice(1)).toEqual(
        ['Updated agent', 'Lock a lost card', 'Editor froze'].map((fact) => expect.stringContaining(fact)),
      );
    },
  },
};
