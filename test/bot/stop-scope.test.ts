import { expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import { world } from '../world.js';

const endless = (turn: Turn) => (turn.text('Partial'), turn.wait());

test.each(['stop', '@Arc stop'])('%j covers a request whose sender is still being looked up', async (text) => {
  const w = await world();
  w.slack.failNext('users.info', { delayMs: 1_000 });
  const thread = w.ask('delete the billing agent');
  await thread.acked;
  w.slack.say({ text, thread });
  await w.shown(thread, 'Editor withdrew 1 waiting request, not sent to Arc: “delete the billing agent”');
  await w.restart();
  w.slack.say({ text: '@Arc hello', thread });
  await w.finished(thread);
  expect(w.sent()).toEqual(['hello']);
});

test.each(['a command', 'the top of a DM'])('so does a stop from %s', async (from) => {
  const w = await world();
  const channel = w.slack.dm();
  w.slack.failNext('users.info', { delayMs: 1_000 });
  const thread = w.slack.say({ text: 'delete the billing agent', channel });
  await thread.acked;
  await (from === 'a command' ? w.slack.command('/arc stop') : w.slack.say({ text: 'stop', channel }).acked);
  await w.shown(thread, 'Stopped by Editor');
  await w.finished(w.slack.say({ text: 'hello', channel }));
  expect(w.sent()).toEqual(['hello']);
});

test('a message that Slack delivers after the stop that followed it is not sent', async () => {
  const w = await world();
  const thread = w.ask('hello');
  await w.finished(thread);
  const stop = w.slack.say({ text: 'stop', thread });
  await w.told('UEDITOR', 'Nothing is running');
  const ts = (Number(stop.ts) - 0.00001).toFixed(6);
  await w.slack.emit({
    type: 'message',
    channel: thread.channel,
    user: 'UEDITOR',
    text: 'delete it',
    ts,
    thread_ts: thread.ts,
  });
  await w.shown(thread, 'said stop after “delete it”');
  expect(w.sent()).toEqual(['hello']);
});

test('the asker stops their turn while Slack will not look anybody up', async () => {
  const w = await world({ google: { script: endless }, timing: { lookupCacheMs: 1 } });
  const thread = w.ask('go', 'UMEMBER');
  const reply = await w.shown(thread, 'Partial');
  w.slack.failNext('users.info', { retryAfterSeconds: 30 }, 9);
  await w.slack.click(reply, 'Stop', 'UMEMBER');
  await expect.poll(() => w.google.turns[0].outcome).toBe('CANCELLED');
  await w.shown(thread, 'Stopped by Member');
});

test.each(['ok stop', 'stop writing', 'stop, thanks', 'Hold on, stop!', 'can you stop?'])(
  "the asker's plain %j stops their turn, even among others",
  async (text) => {
    const w = await world({ google: { script: endless } });
    const thread = w.ask('go', 'UMEMBER');
    await w.shown(thread, 'Partial');
    await w.slack.say({ text: 'stop', thread, user: 'UEDITOR' }).acked;
    w.slack.say({ text, thread, user: 'UMEMBER' });
    await w.shown(thread, 'Stopped by Member');
    expect(w.sent()).toEqual(['go']);
  },
);

test('a sentence about stopping something waits its turn as a request', async () => {
  const w = await world({ google: { script: endless } });
  const thread = w.ask('go');
  await w.shown(thread, 'Partial');
  w.slack.say({ text: 'stop using the old greeting', thread });
  await w.shown(thread, '1 more request waiting');
});

test("stopping only one's own waiting request says what was withdrawn and what goes on", async () => {
  const w = await world({ google: { script: endless } });
  const thread = w.ask('go');
  await w.shown(thread, 'Partial');
  w.slack.say({ text: '@Arc and Spanish', thread, user: 'UMEMBER' });
  await w.shown(thread, '1 more request waiting');
  w.slack.say({ text: '@Arc stop', thread, user: 'UMEMBER' });
  await w.shown(thread, /Member withdrew 1 waiting request.*“and Spanish”.*The answer to Editor goes on/);
  expect([w.text(thread).includes('Stopped by'), w.google.turns[0].outcome]).toEqual([false, undefined]);
});
