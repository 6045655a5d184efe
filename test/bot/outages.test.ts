import { describe, expect, test } from 'vitest';
import { gate, world } from '../world.js';

const isSend = (call: any) => call.method === 'streamChatAiAssistant' && !call.body.attachOnly;

describe('Google is unwell', () => {
  test('a 429 pauses the queue and says so, and then every request runs, in order', async () => {
    const w = await world();
    w.google.fault = (call) => (isSend(call) ? { error: 'RESOURCE_EXHAUSTED', retryAfterSeconds: 2 } : undefined);
    const thread = w.ask('0');
    await w.shown(thread, "Paused: Google's quota");
    w.google.fault = undefined;
    const texts = Array.from({ length: 10 }, (_, n) => String(n));
    for (const text of texts.slice(1)) await w.slack.say({ text, thread }).acked;
    await w.finished(thread, 10);
    expect(w.sent()).toEqual(texts);
    expect(w.google.calls.filter(isSend)).toHaveLength(11);
    expect(w.text(thread)).not.toMatch(/Paused|⚠️/);
  });

  test('a quota that stays used up ends in Retry', async () => {
    const w = await world({ timing: { retryMs: 1 } });
    w.google.fault = (call) => (isSend(call) ? { error: 'RESOURCE_EXHAUSTED' } : undefined);
    expect((await w.offering(w.ask('go'), 'Retry')).text).toContain('quota is used up');
  });

  test.each([
    ['Retry', ['create it', 'unrelated', 'create it', 'rename it', 'deploy it']],
    ['Send only the rest', ['create it', 'unrelated', 'rename it', 'deploy it']],
  ])('what waited behind a failed request is set aside, and follows %s', async (label, sent) => {
    const fail = gate();
    const w = await world();
    w.google.script = (turn) => turn.wait(fail.opened).then(() => turn.error('INTERNAL', 'Oops'));
    const thread = w.ask('create it');
    await expect.poll(w.sent).toHaveLength(1);
    for (const text of ['rename it', 'deploy it']) w.slack.say({ text, thread });
    await w.shown(thread, '2 more requests');
    fail.open();
    const reply = await w.shown(thread, /Set aside and not sent.*“rename it” from Editor; “deploy it” from Editor/);
    w.google.script = (turn) => turn.text('ok');
    w.slack.say({ text: 'unrelated', thread });
    await w.finished(thread, 2);
    await w.restart();
    await w.slack.click(reply, label);
    await w.finished(thread, sent.length);
    expect(w.sent()).toEqual(sent);
  });

  test.each([
    ['stream', 'UNAVAILABLE'],
    ['stream', 'UNAUTHENTICATED'],
    ['poll', 'UNAVAILABLE'],
    ['poll', 'UNAUTHENTICATED'],
  ] as const)('an answer that Arc finishes during an outage arrives afterwards (%s, %s)', async (transport, error) => {
    const down = gate();
    const w = await world({ env: { ARC_TRANSPORT: transport } });
    w.google.script = async (turn) => {
      turn.text('Begun.');
      await turn.wait(down.opened);
      if (transport === 'stream') turn.cut();
      turn.text(' Changed.');
    };
    const thread = w.ask('go');
    await w.shown(thread, 'Begun.');
    let refused = 0;
    w.google.fault = () => (refused++, { error });
    down.open();
    await w.shown(thread, 'Google is not answering');
    await expect.poll(() => refused).toBeGreaterThan(25);
    w.google.fault = undefined;
    expect(await w.finished(thread)).toMatchObject([
      {
        markdown: 'Begun. Changed.',
        buttons: expect.not.arrayContaining([expect.objectContaining({ label: 'Retry' })]),
      },
    ]);
    expect(w.sent()).toEqual(['go']);
  });
});

describe('Slack is unwell', () => {
  test('a request that an outage held up for too long is not run, and offers Retry', async () => {
    const w = await world({ timing: { staleMs: 500 } });
    const recover = w.slack.failAll({ html: true, status: 503 });
    const thread = w.ask('delete the billing agent');
    await thread.acked;
    await new Promise((resolve) => setTimeout(resolve, 600));
    recover();
    expect((await w.offering(thread, 'Retry')).text).toContain('held up for over ten minutes');
    expect(w.sent()).toEqual([]);
    await w.restart({}, { staleMs: 60_000 });
    await w.slack.click(await w.offering(thread, 'Retry'), 'Retry');
    await w.shown(thread, 'You said: delete the billing agent');
  });

  test.each([false, true])(
    'put out of the channel in mid-turn, the bot cancels, tells the asker, and mends the thread on return (event withheld: %s)',
    async (withhold) => {
      const more = gate();
      const w = await world();
      w.google.script = async (turn) => {
        turn.text('Begun.');
        await turn.wait(more.opened);
        turn.text(' More.');
        await turn.wait();
      };
      const thread = w.ask('go', 'UMEMBER');
      await w.shown(thread, 'Begun.');
      await w.slack.removeBot('CGENERAL', { withhold });
      if (withhold) more.open();
      await expect.poll(() => w.google.turns[0].outcome).toBe('CANCELLED');
      const letters = () => w.slack.history(w.slack.dm('UMEMBER')).map((message) => message.text);
      await expect.poll(letters).toEqual([expect.stringContaining('So it stopped your request')]);
      await expect.poll(() => w.audit('request')).toHaveLength(1);
      await w.slack.invite('CGENERAL');
      await w.shown(thread, 'could no longer write here');
      await expect.poll(() => [w.labels(thread), w.slack.session(thread)?.status]).toEqual([[], 'active']);
      expect(letters()).toHaveLength(1);
    },
  );
});

test("one person's requests are refused past a hundred, and other people's are not", async () => {
  const w = await world({
    env: { ARC_STREAMING: 'edit' },
    google: { script: (turn) => (turn.message === 'mine' ? turn.text('ok') : turn.wait()) },
  });
  const channel = w.slack.dm();
  const threads = Array.from({ length: 5 }, () => w.slack.say({ text: 'first', channel }));
  for (const thread of threads) for (let n = 0; n < 19; n++) await w.slack.say({ text: `more ${n}`, thread }).acked;
  for (const thread of threads) await w.shown(thread, '19 more requests');
  w.slack.say({ text: 'one too many', channel });
  await w.told('UEDITOR', 'you already have 100 requests');
  await w.finished(w.ask('mine', 'UMEMBER'));
});

test('a file that was on its way when the bot was removed comes when it is back', async () => {
  const w = await world({ google: { script: (turn) => turn.artifact('plan.md', 'The plan', { via: 'storage' }) } });
  w.google.fault = async ({ method }) => {
    if (!method.startsWith('storage.')) return;
    w.google.fault = undefined;
    await w.finished(thread);
    await w.slack.removeBot('CGENERAL', { withhold: true });
  };
  const thread = w.ask('write it down');
  await expect.poll(() => w.logs.some(({ message }) => message === 'cannot write here')).toBe(true);
  await w.slack.invite('CGENERAL');
  await expect.poll(() => w.slack.files(thread).map(({ name }) => name)).toEqual(['plan.md']);
  expect(w.text(thread)).toContain('plan.md comes late');
});
