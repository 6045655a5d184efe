import { expect } from 'vitest';
import type { REQUEST_STATES } from '../states/requests.js';
import type { Upgrade } from '../upgrade.js';
import { expectUndoToWork, heard, type Checks } from './outcomes.js';
import { THREAD_CHECKS } from './threads.js';

const LOST_CARD = 'I lost my card';

/** What the app's agent was told. */
const said = (w: Upgrade) => w.callsTo('runSession').map((call: any) => call.body.inputs.at(-1).text);
const sessions = (w: Upgrade) => new Set(w.callsTo('runSession').map((call) => call.name));

async function expectAllSent(w: Upgrade) {
  await w.shown(w.thread, 'You said: third');
  expect(w.sent()).toEqual(['first', 'second', 'third']);
}

async function expectCompared(w: Upgrade) {
  await w.shown(w.thread, /The draft.*last four digits.*as deployed.*last four digits/s);
  expect(said(w)).toEqual([LOST_CARD, LOST_CARD]);
}

export const REQUEST_CHECKS: Checks<typeof REQUEST_STATES> = {
  'set-aside': {
    async 'they follow a colleague’s Retry'(w) {
      await w.press('Retry', 'UMEMBER');
      await expectAllSent(w);
    },
    async 'they can be sent by themselves'(w) {
      await w.press('Send only the rest');
      await w.shown(w.thread, 'You said: third');
      expect(w.sent()).toEqual(['second', 'third']);
    },
  },
  'set-aside-retried': { 'all are sent once, in order': expectAllSent },
  hints: {
    async 'Ask Arc anyway works, in a thread and for a command'(w) {
      for (const hint of w.whispered) await w.slack.click(hint, 'Ask Arc anyway');
      await w.shown(w.thread, 'You said: exprot');
      await expect.poll(() => w.sent().toSorted()).toEqual(['exprot', 'hello', 'rollback']);
    },
  },
  'quota-used-up': THREAD_CHECKS.preparing,
  closing: {
    async 'the same reply is finished, and its change can be undone'(w) {
      expect((await w.finished(w.thread))[0]).toMatchObject({ ts: w.posted[0].ts, markdown: 'Done' });
      await expectUndoToWork(w);
      expect(w.sent()).toEqual(['change']);
    },
  },
  'no-free-place': {
    async 'both turns are answered, each sent once'(w) {
      w.endSlowTurns();
      for (const thread of w.threads) await w.finished(thread);
      expect(w.sent()).toEqual(['slow', 'hello']);
    },
  },
  'shut-out': {
    async 'the asker is told in a DM, and the thread is brought up to date'(w) {
      await heard(w, 'can no longer write', 'DEDITOR');
      await w.shown(w.thread, 'Stopped');
      w.slack.say({ text: 'next', thread: w.thread });
      await w.shown(w.thread, 'You said: next');
      expect(w.sent()).toEqual(['slow', 'next']);
    },
  },
  'home-open': {
    async 'it goes on refreshing itself, and the earlier Stop ends nothing new'(w) {
      await w.finished(w.ask('a new question'));
      await expect.poll(() => w.slack.home()?.text).toContain('a new question');
    },
  },
  'run-result': {
    async 'its three buttons work'(w) {
      for (const label of ['Have Arc fix them', 'Run the failures again', 'All results (CSV)']) await w.press(label);
      await expect.poll(() => String(w.slack.files(w.thread)[0]?.bytes)).toContain('"Lock a lost card","failed"');
      await expect
        .poll(() => w.sent().slice(2))
        .toEqual([
          expect.stringMatching(/Lock a lost card.*Find out why/s),
          expect.stringMatching(/Lock a lost card.*Run again/s),
        ]);
      await w.shown(w.thread, /4 of 5 passed.*Editor asked Arc to fix them/s);
    },
  },
  'run-result-pressed': {
    async 'Arc is asked once'(w) {
      await w.finished(w.thread, 3);
      await w.shown(w.thread, 'Editor asked Arc to fix them');
      expect(w.sent().slice(2)).toEqual([expect.stringMatching(/Lock a lost card.*Find out why/s)]);
    },
  },

  'test-chat': {
    async 'it goes on in the same session, with its variables'(w) {
      w.slack.say({ text: LOST_CARD, thread: w.thread });
      await w.shown(w.thread, 'last four digits');
      expect([said(w), sessions(w).size, w.sent()]).toEqual([['hello', LOST_CARD], 1, []]);
      expect(w.callsTo('runSession')[1].body?.inputs).toContainEqual({ variables: { caller_name: 'Ada' } });
    },
    async 'it can be handed to Arc'(w) {
      await w.press('Hand to Arc');
      await expect.poll(w.sent).toEqual([expect.stringContaining('Caller: hello')]);
    },
  },
  'test-chat-unread': {
    async 'it begins, in the thread that the release posted'(w) {
      await w.shown(w.thread, 'last four digits');
      expect([said(w), w.slack.history().length]).toEqual([[LOST_CARD], 1]);
    },
  },
  'test-message-waiting': {
    async 'it is sent once, in the same session'(w) {
      await w.shown(w.thread, 'last four digits');
      expect([said(w), sessions(w).size]).toEqual([['hello', LOST_CARD], 1]);
    },
  },
  'test-message-sent': {
    async 'it is not sent again, and the next one is sent'(w) {
      await w.shown(w.thread, /may have got the message.*The card is locked/s);
      expect(said(w)).toEqual(['hello', LOST_CARD, '1234']);
    },
  },
  'trial-form': {
    async 'the form can be sent'(w) {
      await w.submit({ 'What does the caller say?': LOST_CARD });
      await expectCompared(w);
    },
  },
  'trial-waiting': { 'it is sent once to each side': expectCompared },
  'trial-sent': {
    async 'it is not sent again'(w) {
      await w.shown(w.thread, /not sent again.*not sent again/s);
      expect(said(w)).toHaveLength(2);
    },
  },
  'trial-done': {
    async 'it can be compared with another deployment'(w) {
      await w.press('Compare with Kiosk');
      await w.shown(w.thread, /as deployed.*as deployed.*last four digits/s);
      expect(said(w)).toHaveLength(4);
    },
  },
};
