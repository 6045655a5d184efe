import { expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import type { SeenMessage } from '../../src/sandbox/slack/index.js';
import { loadSqlite } from '../store/released/dump.js';
import { gate, type World } from '../world.js';
import { approving } from './approving.js';
import { changing } from './changing.js';

/** Each answer to a card leads to another card. */
const persistent = (turn: Turn) => (turn.answer ? turn.card({ tool: 'update_agent' }) : changing(turn));

test('the asker cannot approve from either copy, but can decline', async () => {
  const w = await approving();
  const thread = w.ask('ask first');
  const card = await w.offering(thread, 'Approve');
  await w.slack.click(card, 'Approve');
  await w.slack.click(await w.copy(), 'Approve');
  const refusals = () =>
    w.slack.ephemerals('UEDITOR').filter(({ text }) => /second person.*Lead can approve/.test(text));
  await expect.poll(refusals).toHaveLength(2);
  expect(w.audit('refusal').map(({ outcome }) => outcome)).toEqual(['not-second-person', 'not-second-person']);
  await w.slack.click(card, 'Decline');
  await w.heard('Declined by Editor');
  expect(w.answers()).toEqual([false]);
});

test('on a development app the asker can', async () => {
  const w = await approving({ production: false });
  const thread = w.ask('ask first');
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  await w.offering(thread, 'Undo');
  expect(w.text(thread)).not.toContain('approved your request');
});

test('the asker stays out of every card that follows, and the approver stays in', async () => {
  const w = await approving({}, { google: { script: persistent } });
  const thread = w.ask('ask first');
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve', 'ULEAD');
  await w.shown(thread, /Approved by Lead.*Arc wants to/s);
  const second = await w.offering(thread, 'Approve');
  await w.slack.click(second, 'Approve');
  await w.told('UEDITOR', 'You asked for this');
  await w.slack.click(second, 'Approve', 'ULEAD');
  await expect.poll(w.answers).toEqual([true, true]);
});

test('an earlier request bars its sender, and talk in the thread does not', async () => {
  const w = await approving();
  const thread = w.ask('think about the greeting');
  await w.finished(thread);
  w.slack.say({ text: 'Looks fine to me, <@UMEMBER>', user: 'ULEAD', thread });
  w.slack.say({ text: '@Arc ask first', user: 'UMEMBER', thread });
  const card = await w.offering(thread, 'Approve');
  await w.slack.click(card, 'Approve');
  await w.told('UEDITOR', /You have sent Arc a request or a reply.*\. Lead can approve/);
  await w.slack.click(card, 'Approve', 'ULEAD');
  await w.offering(thread, 'Undo');

  w.slack.say({ text: '@Arc ask first', user: 'UMEMBER', thread });
  await w.shown(thread, /Approved by Lead.*Arc wants to/s);
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  await expect.poll(w.answers).toEqual([true, true]);
});

async function reply(w: World, card: SeenMessage, user: string) {
  await w.slack.click(card, 'Reply…', user);
  await expect.poll(() => w.slack.modal(user)).toBeDefined();
  await w.slack.submit({ 'Your reply': 'make it shorter' }, user);
}

test('after the second editor’s reply the next card is theirs, and the first editor approves it', async () => {
  const script = (turn: Turn) => (turn.answer?.confirmed ? changing(turn) : persistent(turn));
  const w = await approving({}, { google: { script } });
  const thread = w.ask('ask first');
  await reply(w, await w.copy(), 'ULEAD');
  const next = await w.shown(thread, 'It follows from the words of Lead.');
  await w.heard(/Lead asks for approval.*“make it shorter”.*Before that, Editor asked: “ask first”/s);
  await w.slack.click(next, 'Approve', 'ULEAD');
  await w.told('ULEAD', /You have sent Arc a request or a reply.*\. Editor can approve/);
  expect(w.answers()).not.toContain(true);
  await w.slack.click(next, 'Approve');
  expect((await w.offering(thread, 'Undo')).text).toContain('Asked by Lead · approved by Editor');
  expect(w.text(thread)).toContain('@ULEAD · Editor approved');
});

test('whoever has taken a card over can withdraw it', async () => {
  const w = await approving({}, { google: { script: persistent } });
  const thread = w.ask('ask first');
  await reply(w, await w.copy(), 'ULEAD');
  await w.slack.click(await w.shown(thread, 'It follows from the words of Lead'), 'Withdraw', 'ULEAD');
  await w.shown(thread, 'Withdrawn by Lead');
});

test('a thread from format 2, which did not note who spoke last, bars everybody who has spoken', async () => {
  const w = await approving({}, { google: { script: persistent } });
  const thread = w.ask('ask first');
  await reply(w, await w.copy(), 'ULEAD');
  const card = await w.shown(thread, 'It follows from the words of Lead');
  await w.stop();
  loadSqlite(w.env.ARC_DATA_DIR, [
    `UPDATE records SET value = json_remove(value, '$.value.value.parts.approvals.speaker');`,
  ]);
  await w.start();
  await w.slack.click(card, 'Decline');
  await w.shown(thread, 'Nobody can approve this');
});

test('a member’s last words leave out every editor who has sent any, and the card says when that is all', async () => {
  const w = await approving();
  const thread = w.ask('think about it');
  await w.finished(thread);
  w.slack.say({ text: '@Arc think again', user: 'ULEAD', thread });
  w.slack.say({ text: '@Arc ask first', user: 'UMEMBER', thread });
  const card = await w.shown(thread, 'Nobody can approve this');
  for (const user of ['UEDITOR', 'ULEAD']) {
    await w.slack.click(card, 'Approve', user);
    await w.told(user, 'a second person must approve');
  }
  expect(w.answers()).toEqual([]);
});

test('an approval that waits behind its sender’s own reply is refused as it leaves', async () => {
  const held = gate();
  const w = await approving();
  w.google.script = (turn) => {
    if (turn.answer) return held.opened.then(() => turn.text('Noted'));
    turn.card({ tool: 'update_agent' });
    return turn.card({ tool: 'update_tool' });
  };
  const thread = w.ask('two cards', 'UMEMBER');
  const cards = () => w.slack.replies(thread).filter(({ text }) => text.includes('Arc wants to'));
  await expect.poll(cards).toHaveLength(2);
  const [first, second] = cards();
  await reply(w, first, 'ULEAD');
  await expect.poll(w.answers).toHaveLength(1);
  await w.slack.click(second, 'Approve', 'ULEAD');
  await w.shown(thread, '1 more request');
  held.open();
  await w.shown(thread, 'This approval was not sent');
  expect(w.answers()).not.toContain(true);
  expect(w.audit('refusal')).toMatchObject([{ user: 'ULEAD', outcome: 'not-second-person' }]);
});

test("somebody else's Retry does not let the author approve", async () => {
  const w = await approving();
  w.google.fault = (call) => (call.body?.message ? { error: 'PERMISSION_DENIED' } : undefined);
  const thread = w.ask('ask first');
  const failed = await w.offering(thread, 'Retry');
  w.google.fault = undefined;
  await w.slack.click(failed, 'Retry', 'UMEMBER');
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  await w.told('UEDITOR', 'a second person must approve');
  expect(w.answers()).toEqual([]);
});

test('a typed answer makes its author the asker, however many cards follow', async () => {
  const script = (turn: Turn) =>
    turn.message === 'begin'
      ? turn.questions({ question: 'Which?', options: [{ title: 'One' }] })
      : turn.card({ tool: 'update_agent' });
  const w = await approving({ editors: ['UEDITOR', 'ULEAD', 'UOTHER'] }, { google: { script } });
  const thread = w.ask('begin');
  await w.offering(thread, 'One');
  w.slack.say({ text: '@Arc the first', user: 'UOTHER', thread });
  expect((await w.copy()).text).toContain('“begin”');
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve', 'ULEAD');
  await w.shown(thread, /Approved by Lead.*Arc wants to/s);
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve', 'UOTHER');
  await w.told('UOTHER', 'a second person must approve. Editor or Lead can approve');
  expect(w.answers()).toEqual([true]);
});

test('an approval that may have arrived is never called unapproved', async () => {
  const w = await approving();
  const thread = w.ask('ask first', 'UMEMBER');
  const card = await w.offering(thread, 'Approve');
  w.google.fault = (call) => (call.body?.confirmationResponse ? { drop: true } : undefined);
  await w.slack.click(card, 'Approve');
  await w.shown(thread, 'did not confirm the answer of Editor');
  w.google.fault = undefined;
  await w.slack.click(card, 'Withdraw', 'UMEMBER');
  await w.heard(/Withdrawn by Member.*may have reached Arc/);
});

test('nor is one that was stopped before Arc confirmed it', async () => {
  const w = await approving();
  const thread = w.ask('ask first', 'UMEMBER');
  const card = await w.offering(thread, 'Approve');
  w.google.fault = (call) => (call.body?.confirmationResponse ? { delayMs: 300, drop: true } : undefined);
  await w.slack.click(card, 'Approve');
  await expect.poll(() => w.google.calls.some((call) => call.body?.confirmationResponse)).toBe(true);
  w.slack.say({ text: '@Arc stop', thread });
  await w.heard('The answer of Editor was sent, but the turn was stopped');
  expect(w.labels(thread)).not.toContain('Approve');
});

test("work that Arc goes on with after an approval is still the asker's", async () => {
  const script = (turn: Turn) => (turn.answer ? turn.text('Started') : changing(turn));
  const w = await approving({}, { google: { script } });
  const thread = w.ask('ask first', 'UMEMBER');
  const card = await w.offering(thread, 'Approve');
  const session = w.google.session(w.google.turns[0].session)!;
  // Arc is still at work whenever the session is read after the approved turn.
  w.google.fault = () => {
    if (w.google.turns[1]?.outcome) session.state = 'PROCESSING';
  };
  await w.slack.click(card, 'Approve');
  await w.shown(thread, /Started.*Working on it/s);
  w.slack.say({ text: '@Arc status', thread, user: 'UMEMBER' });
  await expect
    .poll(() => w.text(thread) + w.slack.ephemerals('UMEMBER').map(({ text }) => text))
    .toContain('asked by Member');
});
