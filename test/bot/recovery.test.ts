import { expect, test } from 'vitest';
import { gate, world } from '../world.js';

function inTwoParts() {
  const { open, opened } = gate();
  const script = async (turn: any) => {
    if (turn.message !== 'go') return turn.text(`On ${turn.message}`);
    turn.text('One.');
    await turn.wait(opened);
    return turn.text(' Two.');
  };
  return { open, script };
}

test.each([1, 99])('an edit that is refused %i times for an unknown reason loses nothing', async (times) => {
  const { open, script } = inTwoParts();
  const w = await world({ google: { script } });
  const thread = w.ask('go');
  await w.shown(thread, 'One.');
  w.slack.say({ text: 'next', thread });
  await w.shown(thread, '1 more request');
  w.slack.failNext('chat.update', { error: 'ekm_access_denied' }, times);
  open();
  await w.finished(thread, 2);
  await expect.poll(() => w.slack.replies(thread).map((reply) => reply.markdown)).toEqual(['One. Two.', 'On next']);
});

test('where the bot may not post, Arc is not asked and the person is told', async () => {
  const w = await world();
  w.slack.failNext('chat.postMessage', { error: 'restricted_action_thread_locked' }, 99);
  w.ask('change it');
  await w.told('UEDITOR', 'was not sent to Arc');
  expect(w.sent()).toEqual([]);
});

test('a reply that a revoked token cut short is finished with the next token', async () => {
  const { open, script } = inTwoParts();
  const w = await world({ google: { script } });
  const thread = w.ask('go');
  await w.shown(thread, 'One.');
  w.slack.revokeToken();
  open();
  await expect.poll(() => w.audit('request').length).toBe(1);
  await expect.poll(() => w.logs.some((line) => line.message === 'a write to Slack failed')).toBe(true);
  await w.stop();
  w.slack.restoreToken();
  await w.start();
  expect(await w.finished(thread)).toMatchObject([{ markdown: 'One. Two.', buttons: [] }]);
});

test('a turn that somebody ran in the console meanwhile is not taken for ours', async () => {
  const { open, script } = inTwoParts();
  const w = await world({ google: { script } });
  const thread = w.ask('go');
  await w.shown(thread, 'One.');
  await w.stop();
  open();
  await expect.poll(() => w.google.turns[0].outcome).toBe('COMPLETED');
  const response = await fetch(`${w.google.url}/v1beta/${w.google.turns[0].session}:streamChatAiAssistant?alt=sse`, {
    method: 'POST',
    headers: { authorization: `Bearer ${w.google.token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ message: 'console' }),
  });
  await response.text();
  await w.start();
  expect(await w.finished(thread)).toMatchObject([{ markdown: 'One. Two.' }]);
});

test('an answer whose end the bot never saw does not pass as whole', async () => {
  const script = (turn: any) => (turn.text('Step one is'), turn.wait());
  const w = await world({ google: { idleAttach: 'completed', orphanMs: 100, script } });
  const thread = w.ask('go');
  await w.shown(thread, 'Step one');
  await w.stop();
  await expect.poll(() => w.google.turns[0].outcome).toBe('ABANDONED');
  await w.start();
  expect((await w.finished(thread))[0].text).toMatch(/ask (it|Arc) to continue/i);
});

test('a document that was streamed whole survives a gap after it', async () => {
  const { open, opened } = gate();
  const w = await world({
    google: {
      attachAvailable: false,
      script: async (turn) => {
        turn.artifact('tdd.md', 'whole', { via: 'deltas' });
        turn.text('One.');
        await turn.wait(opened);
        turn.cut();
        turn.text(' Two.');
      },
    },
  });
  const thread = w.ask('go');
  await w.shown(thread, 'One.');
  open();
  await expect.poll(() => w.slack.files(thread).map((file) => String(file.bytes))).toEqual(['whole']);
});

test.each(['storage', 'both'] as const)('a document that is written anew comes again, once (%s)', async (via) => {
  const script = (turn: any) => {
    if (turn.message.startsWith('v')) turn.artifact('contract.yaml', turn.message, { via, id: 'contract' });
    turn.text('ok');
  };
  const w = await world({ google: { script } });
  const thread = w.ask('v1');
  const files = () => w.slack.files(thread).map((file) => String(file.bytes));
  await expect.poll(files).toEqual(['v1']);
  w.slack.say({ text: 'v2', thread });
  w.slack.say({ text: 'thanks', thread });
  await w.finished(thread, 3);
  await expect.poll(files).toEqual(['v1', 'v2']);
});

test('a 429 from the upload host only delays the file', async () => {
  const w = await world({ google: { script: (turn) => void turn.artifact('tdd.md', 'whole') } });
  w.slack.failNext('upload', { retryAfterSeconds: 1 });
  const thread = w.ask('go');
  await expect.poll(() => w.slack.files(thread).length).toBe(1);
  expect(w.slack.calls.filter((call) => call.method === 'files.getUploadURLExternal')).toHaveLength(2);
});

test('a token that Slack refuses once holds up no later request', async () => {
  const { open, script } = inTwoParts();
  const w = await world({ google: { script } });
  const thread = w.ask('go');
  await w.shown(thread, 'One.');
  w.slack.say({ text: 'next', thread });
  await w.shown(thread, '1 more request');
  w.slack.failNext('chat.update', { error: 'invalid_auth' });
  open();
  await w.finished(thread, 2);
  expect(w.sent()).toEqual(['go', 'next']);
});

test('a polled turn that fails midway does not pass as finished', async () => {
  const { open, opened } = gate();
  const script = async (turn: any) => {
    turn.text('One.');
    await turn.wait(opened);
    turn.error('RESOURCE_EXHAUSTED', 'Quota exceeded.');
  };
  const w = await world({ env: { ARC_TRANSPORT: 'poll' }, google: { inlineMs: 10, script } });
  const thread = w.ask('go');
  await w.shown(thread, 'One.');
  open();
  expect((await w.finished(thread))[0].text).toMatch(/One\.[^]*quota is used up/);
});

function startStrayStream(w: any, thread: any) {
  return fetch(`${w.slack.apiUrl}chat.startStream`, {
    method: 'POST',
    headers: { authorization: `Bearer ${w.slack.botToken}` },
    body: new URLSearchParams({ channel: thread.channel, thread_ts: thread.ts }),
  });
}

test('a stream whose start lands after a restart is deleted, and its spinner ended', async () => {
  const w = await world({ timing: { recheckMs: 3_000 } });
  const thread = w.slack.say({ text: 'hello', channel: 'DEDITOR' });
  await w.finished(thread);
  w.slack.failNext('chat.startStream', { dropReply: true });
  const refusing = w.slack.onCall(({ method }) => (method === 'conversations.replies' ? { status: 503 } : undefined));
  w.slack.say({ text: 'again', thread });
  await expect.poll(() => w.slack.callsTo('conversations.replies').length).toBeGreaterThan(0);
  await w.stop();
  refusing();
  await w.start();
  await w.finished(thread, 2);
  const shown = () => [w.slack.replies(thread).length, w.slack.session(thread)?.status];
  // The stream whose answer was lost is deleted only after the reply has been posted.
  await expect.poll(shown).toEqual([2, 'active']);
  // What the first process might have had on its way.
  await startStrayStream(w, thread);
  expect(shown()).toEqual([3, 'processing']);
  await expect.poll(shown).toEqual([2, 'active']);
});

test.each([{ status: 503 }, { dropReply: true }])(
  'a reply whose stream may not have started (%o) does not take the place of an older, stray one',
  async (fault) => {
    const { open, script } = inTwoParts();
    const w = await world({ google: { script } });
    const thread = w.slack.say({ text: 'first', channel: 'DEDITOR' });
    await w.finished(thread);
    await startStrayStream(w, thread);
    w.slack.say({ text: 'second', thread });
    await w.finished(thread, 2);

    w.slack.failNext('chat.startStream', fault);
    w.slack.say({ text: 'go', thread });
    await w.shown(thread, 'One.');
    const answers = () => w.slack.replies(thread).map(({ markdown }) => markdown);
    await expect.poll(answers).toEqual(['On first', 'On second', 'One.']);
    expect(w.slack.session(thread)?.status).toBe('processing');
    open();
    await expect.poll(answers).toEqual(['On first', 'On second', 'One. Two.']);
    await expect.poll(() => w.slack.session(thread)?.status).toBe('active');
  },
);

test('work that began in a part of the turn that was missed is followed, though the first attach fails', async () => {
  const { open, opened } = gate();
  const w = await world({
    google: {
      script: async (turn) => {
        turn.text('One.');
        if (turn.message !== 'go') return;
        await turn.wait(opened);
        turn.cut();
        await turn.runEvaluations({ stepMs: 5 });
      },
    },
  });
  const thread = w.ask('go');
  await w.shown(thread, 'One.');
  let attaches = 0;
  w.google.fault = (call) => (call.body?.attachOnly && attaches++ === 0 ? { drop: true, delayMs: 100 } : undefined);
  open();
  await w.shown(thread, 'Evaluation run finished');
  expect(w.text(thread)).toContain('passed');
});
