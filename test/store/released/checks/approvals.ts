import { expect } from 'vitest';
import type { APPROVAL_STATES } from '../states/approvals.js';
import type { Upgrade } from '../upgrade.js';
import { answers, heard, isChanged, offeredIn, posts, type Checks } from './outcomes.js';

async function expectApprovedFromCopy(w: Upgrade, channel = 'CAPPROVALS') {
  await w.slack.click(await offeredIn(w, channel, 'Approve'), 'Approve', 'ULEAD');
  await w.shown(w.thread, 'Approved by Lead');
  await heard(w, 'Approved by Lead', channel);
  expect(answers(w)).toMatchObject([{ confirmed: true }]);
  expect(posts(w, channel, 'asks for approval')).toHaveLength(1);
}

async function expectSentOnRequest(w: Upgrade) {
  expect(posts(w, 'CAPPROVALS')).toEqual([]);
  await w.press('Ask for approval', 'UMEMBER');
  await expectApprovedFromCopy(w);
}

async function expectAskerBarred(w: Upgrade) {
  await w.slack.click(await offeredIn(w, 'CAPPROVALS', 'Approve'), 'Approve', 'UEDITOR');
  await w.told('UEDITOR', 'second person');
  expect(answers(w)).toEqual([]);
  await expectApprovedFromCopy(w);
}

export const APPROVAL_CHECKS: Checks<typeof APPROVAL_STATES> = {
  'card-copied': {
    'only a second person can approve, and both places show it': expectAskerBarred,
    async 'its asker can withdraw it'(w) {
      await w.press('Withdraw');
      await heard(w, 'Withdrawn by Editor', 'CAPPROVALS');
      expect(answers(w)).toMatchObject([{ confirmed: false }]);
    },
  },
  'copy-unsent': { 'it is posted once, and works': expectApprovedFromCopy },
  'copy-unread': { 'it is posted once, and works': expectApprovedFromCopy },
  'copy-unposted': { 'it is posted once, and works': expectApprovedFromCopy },
  'copy-refused': { 'the card can be sent again': expectSentOnRequest },
  'card-offered': { 'it stays private until its asker sends it': expectSentOnRequest },
  'card-picker': {
    async 'the card goes to the editor who is picked'(w) {
      await w.press('Lead');
      await expectApprovedFromCopy(w, 'DLEAD');
    },
  },
  'card-knocking': { 'the card goes to the editor who was picked': (w) => expectApprovedFromCopy(w, 'DLEAD') },
  'card-after-reply': {
    async 'an editor who had no hand in it can approve'(w) {
      await w.press('Approve', 'UEDITOR', 'CAPPROVALS');
      await w.shown(w.thread, /Answered by Lead.*Approved by Editor/s);
      await w.offering(w.thread, 'Undo');
      expect(answers(w)).toMatchObject([{ answerText: 'ask again' }, { confirmed: true }]);
    },
  },
  'card-with-evidence': {
    async 'it can no longer be approved, and offers the release when it is shown anew'(w) {
      await w.press('Approve', 'ULEAD', 'CAPPROVALS');
      await w.told('ULEAD', 'moves only by a release');
      await w.slack.delete(w.thread);
      const { buttons } = await heard(w, 'has been deleted', 'CAPPROVALS');
      expect(buttons.map(({ label }) => label)).toEqual(['Release…', 'Decline', 'Reply…']);
      expect(answers(w)).toEqual([]);
    },
  },
  'receipt-copied': {
    async 'an editor can undo from the approvals channel'(w) {
      await w.press('Undo', 'ULEAD', 'CAPPROVALS');
      await w.slack.click(await offeredIn(w, 'CAPPROVALS', 'Restore'), 'Restore', 'ULEAD');
      await expect.poll(() => w.google.jobs.size).toBe(1);
      w.google.lastJob.finish();
      await heard(w, 'Restored by Lead', 'CAPPROVALS');
      await w.shown(w.thread, 'Restored by Lead');
      expect(isChanged(w)).toBe(false);
    },
  },
  'message-held': {
    async 'Send anyway works'(w) {
      await w.press('Send anyway');
      await w.shown(w.thread, 'You said: never mind');
      expect(w.sent()).toEqual(['card', 'never mind']);
    },
    async 'Discard works'(w) {
      await w.press('Discard');
      await w.told('UMEMBER', 'Discarded');
      await expectApprovedFromCopy(w);
      expect(w.sent()).not.toContain('never mind');
    },
  },
  'message-held-for-later': {
    async 'it is sent once the card is decided'(w) {
      await expectApprovedFromCopy(w);
      await w.shown(w.thread, 'You said: never mind');
      expect(w.google.turns).toHaveLength(3);
    },
  },
  'retried-by-colleague': { 'it is sent, and its author still cannot approve': expectAskerBarred },
};
