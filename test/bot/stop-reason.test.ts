import { expect, test } from 'vitest';
import { stopIn } from '../../src/conversation/stop-words.js';
import type { Turn } from '../../src/sandbox/google/index.js';
import { personal } from '../sign-in/personal.js';
import { world } from '../world.js';
import { approving } from './approving.js';

const isStopWithMore = (text: string) => !!stopIn(text)?.hasMore;
const endless = (turn: Turn) => (turn.text('Partial'), turn.wait());

test.each([
  'stop, wrong app',
  'Stop! That is not what I meant',
  'wait, stop. I meant prod',
  'stop!!! wrong app',
  'STOP - wrong agent',
  'no no stop\r\nuse the billing app',
  'cancel that, I was wrong',
  'cancel, wrong app',
  'Cancel! Wrong app',
  'stop...wrong app',
  'stop.wrong app',
  'stop wrong app',
  'stop, wrong, I meant prod',
  'wrong app, stop!',
  'Wrong app. Stop.',
  `Please stop. ${'This goes on. '.repeat(40)}`,
])('%j is a stop with more', (text) => expect(isStopWithMore(text)).toBe(true));

test.each([
  'stop',
  'stop, thanks',
  'stop using the old greeting',
  'stop using the old greeting, it is stale',
  'If the caller says stop, hang up',
  'Make it shorter, then stop',
  'cancel, refund and upgrade are the intents',
  'stop-words are missing, add them',
  'stop.py fails',
  'stop wrong transfers from happening',
  'If they say goodbye, stop',
  'Add an intent: stop',
  '"Stop", "help" and "repeat" should be intents',
  'STOP, HELP, START are the SMS keywords; add them',
  'abort, retry, fail: which one is it?',
  '> stop\nwhy did the caller say this?',
  '`stop`: what does this intent do?',
  '“Cancel it”, the caller said. Why was that missed?',
  '```\nstop\ngo\n```\nwhy?',
])('%j is not', (text) => expect(isStopWithMore(text)).toBe(false));

test.each(['its thread', 'a command', 'the top of a DM'])('a stop with a reason works from %s', async (from) => {
  const w = await world({ google: { script: endless } });
  const channel = w.slack.dm();
  const thread = w.ask('delete the billing agent');
  await w.shown(thread, 'Partial');
  const text = 'stop, wrong app';
  if (from === 'a command') await w.slack.command(`/arc ${text}`);
  else w.slack.say(from === 'its thread' ? { text, thread } : { text, channel });
  await w.shown(thread, 'Stopped by Editor');
  await w.told('UEDITOR', 'the rest of it was not sent');
  expect(w.sent()).toEqual(['delete the billing agent']);
});

test('it covers a request whose sender is still being looked up', async () => {
  const w = await world();
  w.slack.failNext('users.info', { delayMs: 1_000 });
  const thread = w.ask('delete the billing agent');
  await thread.acked;
  w.slack.say({ text: 'Stop! Wrong app.', thread });
  await w.shown(thread, 'Editor withdrew 1 waiting request');
  expect(w.sent()).toEqual([]);
});

test('with nothing to stop, the same words are for Arc', async () => {
  const w = await world();
  const thread = w.ask('Stop, drop and roll is the new greeting');
  await w.finished(thread);
  await expect.poll(() => w.slack.session(thread)?.status).toBe('active');
  w.slack.say({ text: 'Stop, and transfer the caller', thread });
  await w.shown(thread, 'You said: Stop, and transfer the caller');
});

test.each(['stop', 'stop, wrong app', 'cancel'])(
  '%j under an open card says that it stands, also among others',
  async (text) => {
    const w = await approving();
    const thread = w.ask('ask first', 'UMEMBER');
    await w.offering(thread, 'Withdraw');
    await w.slack.say({ text: 'Looking at it', thread, user: 'ULEAD' }).acked;
    w.slack.say({ text, thread, user: 'UMEMBER' });
    await w.told('UMEMBER', /still open, and can be approved.*Withdraw/s);
    w.slack.say({ text: '@Arc never mind', thread, user: 'UMEMBER' });
    await w.told('UMEMBER', /Not sent yet.*press Withdraw on the card/s);
    expect([w.sent(), w.labels(thread)]).toEqual([['ask first'], expect.arrayContaining(['Approve'])]);
  },
);

test.each(['a command', 'the top of a DM'])('with only a card open, it is a stop from %s too', async (from) => {
  const w = await approving();
  const thread = w.ask('ask first', 'UMEMBER');
  const card = await w.offering(thread, 'Withdraw');
  await w.slack.openTab('home', 'UMEMBER');
  const atRest = /Nothing is running.*recent threads\nask first/s;
  await expect.poll(() => w.slack.home('UMEMBER')?.text).toMatch(atRest);
  if (from === 'a command') await w.slack.command('/arc stop, wrong app', { user: 'UMEMBER' });
  else w.inDm('stop, wrong app');
  await w.told('UMEMBER', /stays open until you press its Withdraw.*the rest of it was not sent/s);
  expect(w.sent()).toEqual(['ask first']);

  await w.slack.click(card, 'Withdraw', 'UMEMBER');
  await w.finished(thread, 2);
  w.inDm('Stop, and transfer the caller');
  await expect.poll(() => w.sent()).toContain('Stop, and transfer the caller');
});

test('a stop with a reason reaches a request that waits for a sign-in, and a followed run', async () => {
  const w = await personal({ signedIn: ['UEDITOR'], google: { script: (turn) => turn.runEvaluations() } });
  const [waiting, run] = [w.ask('delete it', 'UMEMBER'), w.ask('evaluate')];
  await w.told('UMEMBER', 'Your request waits');
  await w.shown(run, 'Running in the background');
  w.slack.say({ text: 'stop, wrong app', thread: waiting, user: 'UMEMBER' });
  w.slack.say({ text: 'stop, wrong app', thread: run });
  await w.shown(waiting, 'Member withdrew 1 waiting request');
  await w.shown(run, 'The run itself goes on');
  expect(w.sent()).toEqual(['evaluate']);
});

test('/arc stop reaches a request that waits for a sign-in', async () => {
  const w = await personal();
  const thread = w.ask('delete the billing agent', 'UMEMBER');
  await w.told('UMEMBER', 'Your request waits');
  await expect
    .poll(
      async () =>
        (await w.slack.command('/arc status', { user: 'UMEMBER' })) && w.slack.ephemerals('UMEMBER').at(-1)?.text,
    )
    .toContain('delete the billing agent');
  await w.slack.command('/arc stop', { user: 'UMEMBER' });
  await w.shown(thread, 'Member withdrew 1 waiting request');
  expect(w.sent()).toEqual([]);
});
