import { expect } from 'vitest';
import type { FREEZE_STATES } from '../states/freeze.js';
import type { Upgrade } from '../upgrade.js';
import { answers, expectOneItem, heard, posts, type Checks } from './outcomes.js';

async function expectThawed(w: Upgrade) {
  await heard(w, 'Editor ended the freeze');
  expect(w.google.app.locked).toBe(false);
  await w.offering(w.ask('change'), 'Undo');
  expect(posts(w, 'CGENERAL', 'ended the freeze')).toHaveLength(1);
}

async function expectUnfreezeToWork(w: Upgrade) {
  await w.slack.command('/arc unfreeze');
  await expectThawed(w);
}

async function expectFrozenOnce(w: Upgrade) {
  await heard(w, 'Editor froze');
  expect(w.google.app.locked).toBe(true);
  await expectUnfreezeToWork(w);
  expect(posts(w, 'CGENERAL', 'Editor froze')).toHaveLength(1);
  expect(w.callsTo('apps.patch')).toHaveLength(2);
}

async function expectToldOnce(w: Upgrade) {
  await expectOneItem(w, 'Editor froze');
  await expectFrozenOnce(w);
}

export const FREEZE_CHECKS: Checks<typeof FREEZE_STATES> = {
  'frozen-and-locked': {
    async 'questions work, and approvals only after the freeze has ended'(w) {
      await w.press('Approve');
      await expect.poll(() => w.audit('refusal')).toMatchObject([{ outcome: 'frozen' }]);
      await w.shown(w.ask('hello'), 'You said: hello');
      await w.slack.command('/arc status');
      await w.told('UEDITOR', /frozen by Editor.*bad release/s);
      await w.slack.command('/arc changes');
      await w.told('UEDITOR', /Editor, from Slack.*Locked app/s);
      expect(answers(w)).toEqual([]);
      await expectUnfreezeToWork(w);
      await w.press('Approve');
      await w.shown(w.thread, 'Approved by Editor');
    },
  },
  'frozen-lock-denied': {
    async 'the bot takes no request until the freeze has ended'(w) {
      w.ask('hello');
      await expect.poll(() => w.audit('refusal')).toMatchObject([{ outcome: 'frozen' }]);
      expect(w.sent()).toEqual([]);
      await expectUnfreezeToWork(w);
    },
  },
  'frozen-lock-found': {
    async 'the lock outlasts the freeze'(w) {
      await w.slack.command('/arc unfreeze');
      await heard(w, 'Editor ended the freeze');
      expect([w.google.app.locked, w.callsTo('apps.patch')]).toEqual([true, []]);
    },
  },
  'freeze-unread': { 'it is carried out once': expectFrozenOnce },
  'freeze-stopping-turn': {
    async 'the turn is stopped, and the app locked'(w) {
      await w.shown(w.thread, 'Stopped by Editor');
      await expect.poll(() => w.google.turns[0].outcome).toBe('CANCELLED');
      await expectFrozenOnce(w);
    },
  },
  'freeze-sent-and-arrived': { 'it is finished, and the lock counts as the bot’s': expectFrozenOnce },
  'freeze-sent-and-lost': { 'it is finished': expectFrozenOnce },
  'freeze-untold': { 'the channel and the feed hear of it once': expectToldOnce },
  'freeze-news-unread': { 'the channel and the feed hear of it once': expectToldOnce },
  'freeze-news-unposted': { 'the channel and the feed hear of it once': expectToldOnce },
  'unfreeze-sent-and-arrived': { 'it is finished': expectThawed },
  'unfreeze-sent-and-lost': { 'it is finished': expectThawed },
  'freeze-offer': {
    async 'Freeze works, with the reason'(w) {
      await w.press('Freeze Card Support');
      await heard(w, 'bad release');
      await expectFrozenOnce(w);
    },
    async 'Ask Arc works'(w) {
      await w.press('Ask Arc');
      await expect.poll(w.sent).toEqual(['freeze bad release']);
      expect(w.google.app.locked).toBe(false);
    },
  },
  'lock-offer': {
    async 'Lift the lock works'(w) {
      await w.press('Lift the lock');
      await heard(w, 'Editor lifted');
      expect(w.google.app.locked).toBe(false);
    },
  },
};
