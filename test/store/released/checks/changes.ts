import { expect } from 'vitest';
import type { CHANGE_STATES } from '../states/changes.js';
import type { Upgrade } from '../upgrade.js';
import { count, expectOneItem, expectRestoredOnce, expectUndoToWork, isChanged, type Checks } from './outcomes.js';

function served({ google: { app } }: Upgrade) {
  return app.versions.get(String(app.get('deployments/phone-line')?.appVersion))?.displayName;
}

async function expectOneReceipt(w: Upgrade) {
  await expectUndoToWork(w);
  expect(count(w, /Changed during/g)).toBe(1);
}

async function expectUndoReported(w: Upgrade) {
  await w.shown(w.thread, 'Restored by Editor');
  await w.shown(w.thread, 'Undone by Editor');
  await expect.poll(() => w.audit('undo')).toMatchObject([{ user: 'UEDITOR', outcome: 'restored' }]);
  expect(w.callsTo('versions.restore')).toHaveLength(1);
  await w.shown(w.ask('next'), 'You said: next');
}

async function expectRollbackCredited(w: Upgrade) {
  await w.slack.command('/arc changes');
  await w.told('UEDITOR', /Roll back by Editor.*Updated deployment/s);
}

async function expectRolledBackOnce(w: Upgrade) {
  await w.shown(w.thread, 'Rolled back by Editor');
  await expect.poll(() => w.labels(w.thread)).not.toContain('Roll back');
  await expect.poll(() => w.audit('rollback')).toMatchObject([{ user: 'UEDITOR', outcome: 'rolled_back' }]);
  expect(served(w)).toBe('Release 1');
  expect(w.callsTo('deployments.patch')).toHaveLength(1);
  await expectRollbackCredited(w);
}

export const CHANGE_CHECKS: Checks<typeof CHANGE_STATES> = {
  'change-unreported': { 'one receipt is posted, and Undo works': expectOneReceipt },
  'receipt-in-outbox': { 'it is posted once, and Undo works': expectOneReceipt },
  'receipt-unread': { 'it is posted once, and Undo works': expectOneReceipt },
  'receipt-delayed': { 'it is posted after all, and Undo works': expectOneReceipt },
  'ledger-page': {
    async 'the preview of an Undo knows whose the archived changes are'(w) {
      await w.press('Undo');
      const { text } = await w.offering(w.thread, 'Restore');
      expect(text).toMatch(/Member.*Updated agent/);
      expect(text).toMatch(/outside Slack.*100 times/);
      await w.slack.click(await w.offering(w.thread, 'Restore'), 'Restore');
      await expectRestoredOnce(w);
    },
  },
  'changes-list': {
    async 'Diff and the way back work'(w) {
      await w.press('Diff');
      await w.told('UMEMBER', 'Say hello warmly');
      await w.press('Back to the list');
      await w.told('UEDITOR', /Recent changes.*Member.*Updated agent/s);
    },
  },

  'undo-ordered': { 'it is sent once': expectRestoredOnce },
  'undo-unread': { 'it is sent once': expectRestoredOnce },
  'undo-unsent': { 'it is sent once': expectRestoredOnce },
  'undo-sent-and-arrived': { 'it is found to have worked, and is not sent again': expectUndoReported },
  'undo-sent-and-lost': {
    async 'the doubt is told, nothing is sent, and turns run again'(w) {
      await w.shown(w.thread, 'not known whether the restore took place');
      await w.shown(w.ask('next'), 'You said: next');
      expect(w.callsTo('versions.restore')).toEqual([]);
      expect(isChanged(w)).toBe(true);
    },
  },
  'undo-checking': { 'its result is told': expectUndoReported },
  'undo-in-outbox': {
    async 'its result is told, and turns run again'(w) {
      await w.shown(w.thread, /Undone by Editor.*Restored by Editor/s);
      await w.shown(w.ask('next'), 'You said: next');
      expect(w.callsTo('versions.restore')).toHaveLength(1);
    },
  },
  'undo-blocked': {
    async 'Retry works once the turn has ended'(w) {
      w.endSlowTurns();
      await w.finished(w.threads[1]);
      await w.press('Retry');
      await expectRestoredOnce(w);
    },
  },

  'rollback-receipt': {
    async 'Roll back works'(w) {
      await w.press('Roll back');
      await w.slack.click(await w.offering(w.thread, 'Cancel'), 'Roll back');
      await expectRolledBackOnce(w);
    },
  },
  'rollback-preview': {
    async 'Roll back works'(w) {
      await w.press('Roll back');
      await expectRolledBackOnce(w);
    },
    async 'Cancel works'(w) {
      await w.press('Cancel');
      await w.shown(w.thread, 'Cancelled by Editor');
      expect(served(w)).toBe('Release 2');
    },
  },
  'rollback-ordered': { 'it is sent once': expectRolledBackOnce },
  'rollback-unread': { 'it is sent once': expectRolledBackOnce },
  'rollback-unsent': { 'it is sent once': expectRolledBackOnce },
  'rollback-sent-and-arrived': { 'it is found to have worked, and is not sent again': expectRolledBackOnce },
  'rollback-sent-and-lost': {
    async 'the doubt is told, and nothing is sent'(w) {
      await w.shown(w.thread, 'not known whether the Roll back took place');
      expect(w.callsTo('deployments.patch')).toEqual([]);
    },
  },
  'rollback-accepted': { 'its result is told': expectRolledBackOnce },
  'rollback-in-outbox': { 'its result is told': expectRolledBackOnce },
  'rollback-done': {
    async 'the list of changes and the feed credit it, and Arc is told'(w) {
      await expectRollbackCredited(w);
      await expectOneItem(w, 'Roll back by Editor');
      w.slack.say({ text: 'next', thread: w.thread });
      await expect.poll(() => w.sent()[1]).toMatch(/rolled back.*next$/s);
      expect(w.callsTo('deployments.patch')).toHaveLength(1);
    },
  },
};
