import { expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import { gate, world } from '../world.js';

async function endless(turn: Turn) {
  if (!turn.message.endsWith('slow')) return turn.text(`Answer to ${turn.message}`);
  turn.text('Partial\n```js\nlet a');
  return turn.wait();
}

test.each(['completed', 'status', 'abandoned', 'close', 'silence'] as const)(
  'Stop cancels, keeps the text, says who, and names what it dropped (the stream then: %s)',
  async (afterCancel) => {
    const w = await world({ google: { script: endless, afterCancel } });
    const thread = w.ask('slow');
    const reply = await w.shown(thread, 'Partial');
    await w.slack.say({ text: 'Spanish only', thread }).acked;
    await w.slack.click(reply, 'Stop');
    const stopped = await w.shown(thread, 'Stopped by Editor. Dropped 1 waiting request: “Spanish only” from Editor.');
    expect(stopped).toMatchObject({ markdown: 'Partial\n```js\nlet a\n```', buttons: [] });
    w.slack.say({ text: 'next', thread });
    await w.shown(thread, 'Answer to next');
    expect(w.google.turns.map((turn) => turn.outcome)).toEqual(['CANCELLED', 'COMPLETED']);
    expect(w.audit('stop')).toMatchObject([{ user: 'UEDITOR', outcome: 'turn' }]);
  },
);

test.each(['@Arc stop', '@Arc  STOP!', 'Stop.', '@Arc `stop`'])('%j in the thread stops too', async (text) => {
  const w = await world({ google: { script: endless } });
  const thread = w.ask('slow');
  await w.shown(thread, 'Partial');
  w.slack.say({ text, thread });
  await w.shown(thread, 'Stopped by Editor');
  await expect.poll(() => w.google.turns.map((turn) => turn.outcome)).toEqual(['CANCELLED']);
});

test('an old Stop button never cancels a later turn', async () => {
  const w = await world({ google: { script: endless } });
  const thread = w.ask('slow');
  const old = await w.shown(thread, 'Partial');
  await w.slack.click(old, 'Stop');
  await w.finished(thread);
  w.slack.say({ text: 'again slow', thread });
  await expect.poll(w.sent).toHaveLength(2);
  await w.slack.click(old, 'Stop');
  await w.told('UEDITOR', 'already ended');
  expect(w.google.turns[1].outcome).toBeUndefined();
});

test('where cancel is not enabled it says so, and holds the next turn until Arc has finished', async () => {
  const w = await world({ google: { cancelImplemented: false } });
  const end = gate();
  w.google.script = async (turn) => {
    turn.text(`On ${turn.message}.`);
    await turn.wait(end.opened);
    turn.text(' Late.');
  };
  const thread = w.ask('one');
  await w.slack.click(await w.shown(thread, 'On one.'), 'Stop');
  await w.shown(thread, 'may still finish');
  const next = w.slack.say({ text: 'two', thread });
  await expect.poll(() => w.slack.message(next)?.reactions).toHaveLength(1);
  expect(w.sent()).toEqual(['one']);
  end.open();
  expect((await w.finished(thread, 2)).map((reply) => reply.markdown)).toEqual(['On one.', 'On two. Late.']);
});

test('a Stop that overtakes the request still cancels its turn', async () => {
  const w = await world({ google: { script: endless } });
  const arrive = gate();
  w.google.fault = (call) => (call.method === 'streamChatAiAssistant' ? arrive.opened : undefined);
  const thread = w.ask('slow');
  await expect.poll(() => w.callsTo('streamChatAiAssistant')).toHaveLength(1);
  await w.slack.click(await w.offering(thread, 'Stop'), 'Stop');
  await w.shown(thread, 'Stopped by');
  arrive.open();
  await expect.poll(() => w.google.turns[0]?.outcome).toBe('CANCELLED');
});

test("Slack's own Stop cancels and ends the spinner, also when nothing runs", async () => {
  const w = await world({ google: { script: endless } });
  const thread = w.slack.say({ text: 'slow', channel: w.slack.dm() });
  await w.shown(thread, 'Partial');
  await w.slack.nativeStop(thread);
  await w.shown(thread, 'Stopped by Editor');
  await expect.poll(() => w.slack.session(thread)?.status).toBe('active');
  expect(w.slack.replies(thread)).toHaveLength(1);
  const idle = w.slack.say({ text: 'not for the bot' });
  await w.slack.emit({ type: 'agent_session_stopped', channel: idle.channel, thread_ts: idle.ts, user: 'UEDITOR' });
  await expect
    .poll(() => w.slack.callsTo('agents.sessions.setStatus').filter(({ args }) => args.thread_ts === idle.ts))
    .toMatchObject([{ args: { status: 'active' } }]);
});

test("/arc stop stops the person's own turns and nobody else's", async () => {
  const w = await world({ google: { script: endless } });
  const [own, other] = [w.ask('my slow'), w.ask('their slow', 'UMEMBER')];
  await Promise.all([w.shown(own, 'Partial'), w.shown(other, 'Partial')]);
  await w.slack.command('/arc Stop');
  await w.shown(own, 'Stopped by Editor');
  expect(w.labels(other)).toEqual(['Stop']);
});

test('Stop works while edits are rate limited', async () => {
  const w = await world({ google: { script: endless } });
  w.slack.failNext('chat.update', { retryAfterSeconds: 30 });
  const start = gate();
  w.google.script = (turn) => turn.wait(start.opened).then(() => endless(turn));
  const thread = w.ask('slow');
  const reply = await w.offering(thread, 'Stop');
  start.open();
  await expect.poll(() => w.slack.callsTo('chat.update')[0]?.outcome).toBe('ratelimited');
  await w.slack.click(reply, 'Stop');
  await expect.poll(() => w.google.turns[0].outcome).toBe('CANCELLED');
});

test.each(['please stop', 'Stop it!', 'stop stop', 'Cancel', 'stop :octagonal_sign:', 'no, stop 🛑'])(
  '“%s” stops',
  async (words) => {
    const w = await world({ google: { script: (turn) => (turn.text('One.'), turn.wait()) } });
    const thread = w.ask('go');
    await w.shown(thread, 'One.');
    w.slack.say({ text: `@Arc ${words}`, thread });
    await w.shown(thread, 'Stopped by');
    expect(w.sent()).toEqual(['go']);
  },
);

test('with nothing to stop, “cancel” and a sentence about stopping are for Arc', async () => {
  const w = await world();
  const thread = w.ask('stop the greeting from repeating');
  await w.finished(thread);
  await expect.poll(() => w.audit('request').length).toBe(1);
  w.slack.say({ text: 'cancel', thread });
  await w.finished(thread, 2);
  await w.slack.command('/arc cancel 48213');
  await expect.poll(w.sent).toEqual(['stop the greeting from repeating', 'cancel', 'cancel 48213']);
});

test('Stop says that a run which had begun goes on', async () => {
  const script = async (turn: any) => {
    await turn.runEvaluations();
    turn.text('Started');
    await turn.wait();
  };
  const w = await world({ google: { script } });
  const thread = w.ask('go');
  await w.shown(thread, 'Started');
  await w.slack.command('/arc stop all');
  expect((await w.shown(thread, 'already started a run')).text).toContain('Stopped by');
});
