import { expect, test } from 'vitest';
import { gate, world } from '../world.js';

test('a mention starts a session that later replies continue, also after a restart', async () => {
  const w = await world();
  const thread = w.ask('hello');
  const [reply] = await w.finished(thread);
  expect(reply.markdown).toBe('You said: hello');
  expect(JSON.stringify(reply.blocks)).toContain(`<https://ces.cloud.google.com/${w.google.app.name}|Card Support>`);

  await w.restart();
  w.slack.say({ text: 'and again', thread });
  await w.finished(thread, 2);
  expect(w.sent()).toEqual(['hello', 'and again']);
  expect(w.google.turns[1].session).toBe(w.google.turns[0].session);
  expect(w.google.turns[0].session).toMatch(/assistantSessions\/slack-[0-9a-f]{20}-0$/);
  expect(w.callsTo('sessions.create')).toEqual([]);
});

test('the session is created only when Arc says that it is missing', async () => {
  const w = await world({ google: { lazyCreation: false } });
  await w.shown(w.ask('hello'), 'You said: hello');
  expect(w.callsTo('sessions.create')).toHaveLength(1);
  expect(w.sent()).toEqual(['hello']);
});

test('every DM is a request, and each top-level one is its own session', async () => {
  const w = await world();
  const first = w.slack.say({ text: 'one', channel: w.slack.dm() });
  await w.finished(first);
  w.slack.say({ text: 'two', thread: first });
  await w.finished(first, 2);
  await w.finished(w.slack.say({ text: 'three', channel: w.slack.dm() }));
  expect(w.sent()).toEqual(['one', 'two', 'three']);
  expect(new Set(w.google.turns.map((turn) => turn.session)).size).toBe(2);
});

test('/arc with a question starts a thread that its asker can continue', async () => {
  const w = await world();
  await w.slack.command('/arc is a < b & c?');
  await expect.poll(() => w.slack.history()).toHaveLength(1);
  const [root] = w.slack.history();
  expect(root.text).toBe('Editor asked: is a < b & c?');
  await w.finished(root);
  w.slack.say({ text: 'more', thread: root });
  await w.finished(root, 2);
  expect(w.sent()).toEqual(['is a < b & c?', 'more']);
});

test.each([false, true])(
  'a mention that arrives as two events and again is one turn (message first: %s)',
  async (messageFirst) => {
    const w = await world();
    const thread = w.slack.say({ text: '@Arc once', messageFirst });
    await w.finished(thread);
    await w.slack.redeliver(thread);
    w.slack.say({ text: 'last', thread });
    await w.finished(thread, 2);
    expect(w.sent()).toEqual(['once', 'last']);
  },
);

test('bots, edits, link previews and chatter start nothing, and the log says why', async () => {
  const w = await world();
  const thread = w.ask('first');
  const [reply] = await w.finished(thread);
  const base = { type: 'message', channel: 'CGENERAL', channel_type: 'channel' };
  await w.slack.edit(thread, '@Arc edited');
  await w.slack.emit({
    ...base,
    subtype: 'message_changed',
    ts: '9.1',
    message: { ts: reply.ts, bot_id: 'B1', text: 'x' },
  });
  await w.slack.emit({ ...base, ts: '9.2', thread_ts: thread.ts, user: 'UBOT2', bot_id: 'B2', text: '<@UARC> Noted.' });
  await w.slack.say({ text: 'lunch?', user: 'UMEMBER' }).acked;
  w.slack.say({ text: 'last', thread });
  await w.finished(thread, 2);
  expect(w.sent()).toEqual(['first', 'last']);
  expect(w.slack.ephemerals()).toEqual([]);
  expect(w.logs.map((line) => line.why)).toEqual(
    expect.arrayContaining(['not a new message', 'sent by an app', 'not addressed to the bot']),
  );
});

test('a reply that is also sent to the channel is one turn, answered in the thread', async () => {
  const w = await world();
  const thread = w.ask('first');
  await w.finished(thread);
  w.slack.say({ text: 'Run it again', thread, broadcast: true });
  await w.finished(thread, 2);
  expect(w.sent()).toEqual(['first', 'Run it again']);
});

test('after a bystander speaks only mentions count, the starter is told once, and Arc hears the rest as background', async () => {
  const w = await world();
  const thread = w.ask('check the greeting');
  await w.finished(thread);
  await w.slack.say({ text: 'It began on Monday', thread, user: 'UMEMBER' }).acked;
  await w.slack.say({ text: '@Member can you confirm?', thread }).acked;
  await w.slack.say({ text: 'Yes', thread, user: 'UMEMBER' }).acked;
  w.slack.say({ text: '@Arc go on', thread });
  await w.finished(thread, 2);
  await w.told('UEDITOR', 'only when you mention it');
  expect(w.slack.ephemerals()).toHaveLength(1);
  expect(w.sent()).toHaveLength(2);
  expect(w.sent()[1]).toMatch(
    /> Member: It began on Monday\n> Editor: @Member can you confirm\?\n> Member: Yes\n\ngo on$/,
  );
});

test('messages sent during a turn show that they wait, run in order, and are refused past twenty', async () => {
  const w = await world();
  const first = gate();
  w.google.script = async (turn) =>
    turn.text(turn.message === '0' ? await turn.wait(first.opened.then(() => 'go')) : 'ok');
  const thread = w.ask('0');
  await expect.poll(w.sent).toEqual(['0']);
  const later = [];
  for (let n = 1; n <= 21; n++) {
    later.push(w.slack.say({ text: String(n), thread }));
    await later.at(-1)!.acked;
  }
  await w.told('UEDITOR', '20 requests are already waiting');
  await w.shown(thread, '20 more requests waiting');
  await expect.poll(() => w.slack.message(later[19])?.reactions).toEqual(['hourglass_flowing_sand']);
  first.open();
  await w.finished(thread, 21);
  expect(w.sent()).toEqual(Array.from({ length: 21 }, (_, n) => String(n)));
  await expect.poll(() => later.flatMap((message) => w.slack.message(message)!.reactions)).toEqual([]);
});

test('Arc receives what was typed: decoded once, with code and indentation intact', async () => {
  const w = await world();
  const typed = 'ask @Member about https://a.example/?x=1&y=2 and &lt;\n```\nif a < b:\n    go("<x>")\n```';
  await w.finished(w.ask(typed));
  expect(w.sent()).toEqual([typed]);
});

test('HTTP mode answers signed events, refuses others, and is ready', async () => {
  const w = await world({ stopped: true });
  const { port } = await w.start({ SLACK_APP_TOKEN: undefined, SLACK_SIGNING_SECRET: w.slack.signingSecret });
  const url = `http://127.0.0.1:${port}/slack/events`;
  w.slack.configure({ requestUrls: [url] });
  w.google.script = (turn) => {
    turn.text('Hi');
    turn.suggest('More');
  };
  const thread = w.ask('hello');
  expect((await w.slack.click(await w.offering(thread, 'More'), 'More')).ok).toBe(true);
  await w.finished(thread, 2);
  expect((await fetch(url, { method: 'POST', body: '{}' })).status).toBe(401);
  expect([(await w.get('/healthz')).status, (await w.get('/readyz')).status, (await w.get('/x')).status]).toEqual([
    200, 200, 404,
  ]);
});

test('no token and no text reaches the log or the metadata, even on failure', async () => {
  const w = await world();
  w.slack.failNext('chat.update', { status: 500 });
  w.google.script = (turn) => {
    turn.text('zebra-answer');
    turn.error('INVALID_ARGUMENT', `bad: ${turn.message}`);
  };
  const replies = await w.finished(w.ask('zebra-question'));
  const kept = JSON.stringify([w.logs, replies.map((reply) => reply.metadata)]);
  for (const secret of ['zebra', w.slack.botToken, w.slack.appToken, w.google.token])
    expect(kept).not.toContain(secret);
});
