import { expect } from 'vitest';
import { BILLING } from '../arc.js';
import type { THREAD_STATES } from '../states/threads.js';
import {
  markdowns,
  answers,
  count,
  expectSameReplyFinished,
  expectCancelled,
  expectApprovedOnce,
  expectRestoredOnce,
  expectUndoToWork,
  expectForgotten,
  expectShortcutAnswered,
  type Check,
  type Checks,
} from './outcomes.js';

export const THREAD_CHECKS: Checks<typeof THREAD_STATES> = {
  preparing: {
    async 'the request is sent once, and answered in the same message'(w) {
      expect(await w.finished(w.thread)).toMatchObject([{ ts: w.posted[0].ts, markdown: 'You said: hello' }]);
      expect(w.sent()).toEqual(['hello']);
    },
  },
  'sent-and-arrived': { 'the turn is followed and not sent again': expectSameReplyFinished },
  'sent-and-lost': {
    async 'the doubt is told, and nothing is sent'(w) {
      expect((await w.offering(w.thread, 'Retry')).text).toContain('not sent again');
      expect(w.sent()).toEqual([]);
    },
  },
  accepted: {
    async 'the same reply is finished, and its change can be undone'(w) {
      await expectSameReplyFinished(w);
      await expectUndoToWork(w);
    },
  },
  'streaming-in-dm': { 'the same reply is finished': expectSameReplyFinished },
  polling: {
    'the same reply is finished': async (w) => {
      w.endSlowTurns();
      expect(await w.finished(w.thread)).toMatchObject([{ ts: w.posted[0].ts, markdown: 'Begun. Ended.' }]);
      expect(w.sent()).toEqual(['slow']);
    },
  },
  stopped: { 'the turn is cancelled after all': expectCancelled },
  concluded: {
    async 'the request is neither sent nor answered again'(w) {
      w.slack.say({ text: 'next', thread: w.thread });
      await w.finished(w.thread, 2);
      expect(markdowns(w)).toEqual(['Done', 'You said: next']);
      expect(w.sent()).toEqual(['suggest', 'next']);
    },
  },
  crowded: {
    async 'only a mention counts, and brings the discussion along'(w) {
      await w.slack.say({ text: 'So they do', thread: w.thread }).acked;
      w.slack.say({ text: '@Arc why?', thread: w.thread });
      await w.finished(w.thread, 2);
      expect(w.sent()).toEqual(['hello', expect.stringMatching(/Refunds fail too.*So they do.*why\?/s)]);
    },
  },
  waiting: {
    async 'the messages are sent in order, and lose their marks'(w) {
      const marks = () => w.slack.thread(w.thread).flatMap((message) => message.reactions);
      expect(marks()).toHaveLength(2);
      w.endSlowTurns();
      await w.finished(w.thread, 3);
      expect(markdowns(w)).toEqual(['Begun. Ended.', 'You said: second', 'You said: third']);
      await expect.poll(marks).toEqual([]);
    },
    async 'Stop ends the turn and drops them'(w) {
      await w.press('Stop');
      await w.shown(w.thread, /Stopped by Editor.*second.*third/s);
      await expectCancelled(w);
    },
  },
  'unread-messages': {
    async 'messages, a command and a visit to App Home are handled'(w) {
      await w.finished(w.thread, 2);
      expect(markdowns(w)).toEqual(['You said: first', 'You said: second']);
      await expect.poll(() => w.sent().toSorted()).toEqual(['by command', 'first', 'second']);
      await expect.poll(() => w.slack.home()?.text).toContain('Card Support');
    },
  },
  'unread-click': {
    async 'the approval counts once'(w) {
      await w.shown(w.thread, 'Approved by Editor');
      expect(answers(w)).toMatchObject([{ confirmed: true }]);
    },
  },
  'unread-stop': { 'the turn is stopped': expectCancelled },
  'unread-answer': {
    async 'the words reach Arc'(w) {
      await w.shown(w.thread, 'Answered by Editor: Call it marker');
      expect(answers(w)).toMatchObject([{ answerText: 'Call it marker' }]);
    },
  },
  'unread-question': { 'Arc is asked about the message': expectShortcutAnswered },
  'unread-shortcut': {
    async 'it is too late for its form, and the person is told'(w) {
      // By DM if the bot was down for long.
      const told = () => [...w.slack.ephemerals('UEDITOR'), ...w.slack.history('DEDITOR')];
      await expect
        .poll(() =>
          told()
            .map(({ text }) => text)
            .join(),
        )
        .toContain('Choose the shortcut again');
      expect(w.sent()).toEqual([]);
    },
  },
  'unread-ask': {
    async 'it is answered in the thread that the release began'(w) {
      expect(await w.finished(w.thread)).toMatchObject([{ markdown: 'You said: by command' }]);
      expect(w.slack.history()).toHaveLength(1);
    },
  },
  'unread-resume': {
    async 'the thread shows the session and goes on in it'(w) {
      await w.shown(w.thread, 'Here is a design');
      w.slack.say({ text: 'go on', thread: w.thread });
      await w.shown(w.thread, 'You said: go on');
      expect(w.google.turns[0].session).toMatch(/\/console$/);
    },
  },
  card: {
    async 'Approve works for an editor only'(w) {
      await w.press('Approve', 'UMEMBER');
      await w.told('UMEMBER', /editor/i);
      expect(answers(w)).toEqual([]);
      await w.press('Approve');
      await expectApprovedOnce(w);
    },
    async 'Decline works'(w) {
      await w.press('Decline');
      await w.shown(w.thread, 'Declined by Editor');
      expect(answers(w)).toMatchObject([{ confirmed: false }]);
    },
    async 'Reply… works'(w) {
      await w.press('Reply…');
      await expect.poll(() => w.slack.modal()).toBeDefined();
      await w.slack.submit({ 'Your reply': 'Call it marker' });
      await expect.poll(() => answers(w)).toMatchObject([{ answerText: 'Call it marker' }]);
    },
    async 'a message takes its place, in the same session'(w) {
      w.slack.say({ text: 'never mind', thread: w.thread, user: 'UMEMBER' });
      await w.slack.click(await w.told('UMEMBER', 'Not sent yet'), 'Send anyway');
      await w.shown(w.thread, 'a later message took its place');
      expect(w.google.turns.map((turn) => turn.session)).toEqual(Array(2).fill(w.google.turns[0].session));
    },
  },
  'full-card': {
    async "it keeps Arc's words and labels"(w) {
      await w.press('Keep');
      expect((await w.shown(w.thread, 'Declined by Editor')).text).toMatch(/It is unused.*Disputes/s);
      expect(answers(w)).toMatchObject([{ confirmed: false }]);
    },
  },
  'card-being-answered': { 'the approval is sent': expectApprovedOnce },
  'card-answer-sent': { 'the approval is not sent again': expectApprovedOnce },
  'answer-form': {
    async 'the form can be sent'(w) {
      await w.submit({ 'Which tone?': 'Warm', 'Which language?': 'Spanish' });
      await w.shown(w.thread, 'Answered by Editor: Warm; Spanish');
      expect(w.sent()[1]).toBe('> Which tone?\nUse a warm tone\n\n> Which language?\nSpanish');
    },
  },
  'shortcut-form': {
    async 'the form can be sent'(w) {
      await w.submit({ 'Your question': 'Why?' });
      await expectShortcutAnswered(w);
    },
  },
  question: Object.fromEntries(
    [
      ['Brisk', '> Which tone?\nBrisk'],
      ['Skip', 'Skip these questions'],
      ["Use Arc's defaults", 'your own defaults'],
    ].map(([label, text]): [string, Check] => [
      `${label} works`,
      async (w) => {
        await w.press(label);
        await expect.poll(w.sent).toEqual(['question', expect.stringContaining(text)]);
      },
    ]),
  ),
  'question-being-answered': {
    async 'the answer is sent once'(w) {
      await w.shown(w.thread, 'Answered by Editor: Warm');
      expect(w.sent()).toEqual(['question', '> Which tone?\nUse a warm tone']);
    },
  },
  suggestions: {
    async 'one can be chosen, once'(w) {
      await w.press('Second idea');
      await w.shown(w.thread, 'You said: Second idea');
      await w.press('First idea');
      await w.told('UEDITOR', 'already chosen');
      expect(w.sent()).toEqual(['suggest', 'Second idea']);
    },
  },
  review: {
    async 'Dismiss works'(w) {
      await w.press('Dismiss');
      await w.shown(w.thread, /Reviewed.*Dismissed by Editor/s);
      expect(w.google.session(w.google.turns[0].session)?.state).toBe('IDLE');
    },
  },
  failed: {
    async 'Retry works, and the failure keeps its reason'(w) {
      await w.press('Retry');
      await w.shown(w.thread, 'You said: hello');
      expect((await w.shown(w.thread, 'Retried by Editor')).text).toContain('quota');
      expect(w.sent()).toEqual(['hello']);
    },
  },
  run: {
    async 'progress goes on in the same message, and Arc gets the result once'(w) {
      w.google.lastJob.step(2);
      expect((await w.shown(w.thread, '2 of 5')).ts).toBe(w.posted.at(-1)?.ts);
      w.google.lastJob.finish();
      await w.shown(w.thread, /4 of 5 passed.*Result: SUCCEEDED/s);
      expect(w.google.turns).toHaveLength(2);
    },
    async 'Stop ends the waiting'(w) {
      await w.press('Stop', 'UMEMBER');
      await w.shown(w.thread, 'The run itself goes on');
    },
  },
  'changing-operation': {
    async 'what it changes gets a receipt'(w) {
      w.google.change('tools/imported', { displayName: 'Imported' }, w.google.principal);
      w.google.lastJob.finish();
      await w.shown(w.thread, 'Result: SUCCEEDED');
      expect((await w.offering(w.thread, 'Undo')).text).toContain('Imported');
    },
  },
  'result-waiting': {
    async 'Arc gets it after the turn'(w) {
      w.endSlowTurns();
      await w.shown(w.thread, /Begun\. Ended\..*Result: FAILED/s);
      expect(w.google.turns.flatMap((turn) => turn.request.operationResult ?? [])).toMatchObject([
        { operationType: 'run_evaluation', error: { message: 'Out of quota.' } },
      ]);
    },
  },
  files: {
    async 'each is uploaded once'(w) {
      const files = () => w.slack.files(w.thread).map((file) => [file.name, String(file.bytes)]);
      await expect.poll(files).toHaveLength(2);
      w.slack.say({ text: 'next', thread: w.thread });
      await w.finished(w.thread, 2);
      expect(files()).toEqual([
        ['streamed.md', 'From the stream'],
        ['stored.md', 'From the bucket'],
      ]);
    },
  },
  'file-uploaded': {
    async 'that upload is shared, and not made again'(w) {
      const files = () => w.slack.files(w.thread).map((file) => [file.name, String(file.bytes)]);
      await expect.poll(files).toEqual([
        ['streamed.md', 'From the stream'],
        ['stored.md', 'From the bucket'],
      ]);
      const uploads = w.slack.callsTo('files.getUploadURLExternal').map(({ args }) => args.filename);
      expect(uploads).toEqual(['streamed.md', 'stored.md']);
    },
  },
  receipt: {
    'Undo works': expectUndoToWork,
    async 'the next turn does not list its change again'(w) {
      w.slack.say({ text: 'change', thread: w.thread });
      await expect.poll(() => count(w, /Changed during/g)).toBe(2);
      expect(count(w, /Updated agent/g)).toBe(2);
    },
  },
  'first-look': { 'the receipt is posted, and Undo works': expectUndoToWork },
  'late-look': {
    async 'an entry that came late gets a receipt, and the earlier one no second'(w) {
      await w.shown(w.thread, /Created tool “Late”/);
      expect(count(w, /Updated agent/g)).toBe(1);
    },
  },
  'undo-preview': {
    async 'Restore works'(w) {
      await w.press('Restore');
      await expectRestoredOnce(w);
    },
    async 'Cancel works'(w) {
      await w.press('Cancel');
      await w.shown(w.thread, 'Cancelled by Editor');
      expect(w.callsTo('versions.restore')).toEqual([]);
    },
  },
  'undo-waiting': {
    async 'it runs after the turn'(w) {
      await expect.poll(() => w.google.calls.some((call) => call.body?.attachOnly)).toBe(true);
      expect(w.callsTo('versions.restore')).toEqual([]);
      w.endSlowTurns();
      await expectRestoredOnce(w);
    },
  },
  'undo-running': { 'its operation is followed, and not begun again': expectRestoredOnce },
  'undo-done': {
    async 'Arc is told with the next request, and Undo does not run twice'(w) {
      w.slack.say({ text: 'next', thread: w.thread });
      await expect.poll(() => w.sent()[1]).toMatch(/app was restored.*next$/s);
      expect(w.text(w.thread)).toMatch(/Undone by Editor.*Restored by Editor/s);
      expect(w.labels(w.thread)).not.toContain('Undo');
    },
  },
  'forget-prompt': {
    async 'Forget works'(w) {
      await w.press('Forget');
      await expectForgotten(w);
    },
    async 'Cancel works'(w) {
      await w.press('Cancel');
      await w.shown(w.thread, 'Editor kept the session');
      expect(w.callsTo('sessions.delete')).toEqual([]);
    },
  },
  'forget-waiting': {
    async 'it runs after the turn'(w) {
      w.endSlowTurns();
      await w.shown(w.thread, 'Begun. Ended.');
      await expectForgotten(w);
    },
  },
  'channel-app': {
    async 'new threads use it'(w) {
      await w.finished(w.ask('hello'));
      expect(w.google.turns[0].session).toContain(BILLING);
    },
  },
  lists: {
    async 'App Home shows the approval, the running turn and the threads'(w) {
      await w.slack.openTab('home');
      await expect
        .poll(() => w.slack.home()?.text)
        .toMatch(/approval\nArc wants to update an agent.*running turns\nslow.*recent threads\nslow.*hello/s);
      await w.slack.openTab('messages');
      await expect.poll(() => w.slack.suggestedPrompts()[0]?.title).toBe('Explain this app');
    },
    async '/arc stop finds the turn, and what has ended leaves the lists'(w) {
      await w.slack.command('/arc stop');
      await w.shown(w.threads[2], 'Stopped by Editor');
      await w.press('Decline');
      await expect
        .poll(async () => (await w.slack.openTab('home')) && w.slack.home()?.text)
        .toMatch(/Nothing waits for you.*Nothing is running/s);
    },
  },
  'session-owner': {
    async 'resuming again links to the thread, which goes on in that session'(w) {
      await w.slack.command('/arc resume console');
      const answer = await w.told('UEDITOR', 'already has a thread');
      expect(JSON.stringify(answer.blocks)).toContain(w.thread.ts.replace('.', ''));
      w.slack.say({ text: 'go on', thread: w.thread });
      await w.shown(w.thread, 'You said: go on');
      expect(w.google.turns[0].session).toMatch(/\/console$/);
    },
  },
};
