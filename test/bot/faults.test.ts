import { describe, expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import { gate, world } from '../world.js';

const PLACES = [
  ['a channel', 'CGENERAL'],
  ['a DM', 'DEDITOR'],
];

/** Says "One.", waits for the test, and ends with " Two.". */
function inTwoParts(between: (turn: Turn, mark: number) => unknown = () => undefined) {
  const { open, opened } = gate();
  const script = async (turn: Turn) => {
    if (turn.message !== 'go') return turn.text(`On ${turn.message}`);
    turn.text('One.');
    await turn.wait(opened);
    await between(turn, turn.mark());
    return turn.text(' Two.');
  };
  return { open, script };
}

describe.each(PLACES)('in %s', (_, channel) => {
  test.each([
    ['a handoff', {}, (turn: Turn) => turn.handoff()],
    ['a cut', {}, (turn: Turn) => turn.cut()],
    ['an early end', {}, (turn: Turn) => (turn.cut({ cleanly: true }), turn.attached())],
    ['silence', {}, (turn: Turn) => (turn.goSilent(), turn.attached())],
    [
      'an error that the turn outlives',
      {},
      (turn: Turn) => (turn.abort('UNAVAILABLE', 'x', { carryOn: true }), turn.attached()),
    ],
    [
      'a snapshot that goes back',
      {},
      async (turn: Turn, mark: number) => (turn.text(' Wrong.'), await turn.sleep(150), turn.rewind(mark)),
    ],
    ['a cut with no attaching', { attachAvailable: false }, (turn: Turn) => (turn.cut(), turn.sleep(80))],
    ['a cut at the end, where an idle attach is empty', { idleAttach: 'completed' }, (turn: Turn) => turn.cut()],
    ['a cut at the end, where an idle attach is refused', { idleAttach: 'error' }, (turn: Turn) => turn.cut()],
  ] as const)('after %s the reply equals the answer', async (_name, behaviour, trouble) => {
    const { open, script } = inTwoParts(trouble);
    const w = await world({ google: { script, ...behaviour }, timing: { silenceMs: 500 } });
    const thread = w.ask('go', 'UEDITOR', channel);
    await w.shown(thread, 'One.');
    open();
    expect(await w.finished(thread)).toMatchObject([{ markdown: 'One. Two.', buttons: [] }]);
    expect(w.sent()).toEqual(['go']);
    expect(await (await w.get('/metrics')).text()).toMatch(/arc_slack_reattaches_total\{cause="\w+"\} \d.*/);
  });

  test('a restart finishes the same message and then the waiting requests', async () => {
    const { open, script } = inTwoParts();
    const w = await world({ google: { script } });
    const thread = w.ask('go', 'UEDITOR', channel);
    const { ts } = await w.shown(thread, 'One.');
    for (const text of ['a', 'b']) await w.slack.say({ text, thread }).acked;
    await w.restart();
    open();
    expect(await w.finished(thread, 3)).toMatchObject([
      { ts, markdown: 'One. Two.' },
      { markdown: 'On a' },
      { markdown: 'On b' },
    ]);
    expect(w.sent()).toEqual(['go', 'a', 'b']);
    await expect.poll(() => w.slack.session(thread)?.status).toBe('active');
  });

  test.each([false, true])(
    "when Slack's answer to every kind of write is lost, nothing doubles (metadata dropped: %s)",
    async (dropMetadata) => {
      const { open, script } = inTwoParts((turn) => turn.artifact('a.md', 'x'));
      const w = await world({ google: { script }, slack: { dropMetadata } });
      for (const method of [
        'chat.postMessage',
        'chat.update',
        'chat.startStream',
        'chat.stopStream',
        'files.completeUploadExternal',
      ]) {
        w.slack.failNext(method, { dropReply: true });
      }
      const thread = w.ask('go', 'UEDITOR', channel);
      await w.shown(thread, 'One.');
      open();
      await w.finished(thread);
      w.slack.say({ text: 'next', thread });
      await w.finished(thread, 2);
      await expect.poll(() => w.slack.files(thread)).toHaveLength(1);
      expect(w.slack.replies(thread).flatMap((reply) => reply.markdown || [])).toEqual(['One. Two.', 'On next']);
      expect(w.slack.callsTo('files.getUploadURLExternal')).toHaveLength(1);
    },
  );

  test('a reply that somebody deletes comes back as the finished answer', async () => {
    const { open, script } = inTwoParts();
    const w = await world({ google: { script } });
    const thread = w.ask('go', 'UEDITOR', channel);
    await w.slack.delete(await w.shown(thread, 'One.'));
    open();
    expect(await w.finished(thread)).toMatchObject([{ markdown: 'One. Two.' }]);
  });
});

describe('native streams', () => {
  test('a DM streams, with tools as task cards, and ends as an edited reply would', async () => {
    const { open, script } = inTwoParts();
    const w = await world({ google: { script: (turn) => (turn.tool('list_agents'), script(turn)) } });
    const thread = w.ask('go', 'UEDITOR', 'DEDITOR');
    expect(await w.shown(thread, /list_agents.*One\./s)).toMatchObject({
      stream: 'open',
      buttons: [{ label: 'Stop' }],
    });
    open();
    const [streamed] = await w.finished(thread);
    const [edited] = await w.finished(w.ask('go'));
    expect(streamed.text.replace(/\d+ s/, '')).toBe(edited.text.replace(/\d+ s/, ''));
    expect(w.slack.callsTo('chat.startStream')).toHaveLength(1);
  });

  test('ARC_STREAMING=edit turns them off', async () => {
    const w = await world({ env: { ARC_STREAMING: 'Edit' } });
    await w.finished(w.ask('go', 'UEDITOR', 'DEDITOR'));
    expect(w.slack.callsTo('chat.startStream')).toEqual([]);
  });

  test('a silent stream rolls over on a timer, and the text stands once', async () => {
    const { open, script } = inTwoParts();
    const w = await world({ google: { script }, timing: { streamAgeMs: 150 } });
    const thread = w.ask('go', 'UEDITOR', 'DEDITOR');
    await expect.poll(() => w.slack.callsTo('chat.startStream').length).toBeGreaterThan(2);
    open();
    await expect.poll(() => w.slack.replies(thread)).toMatchObject([{ markdown: 'One. Two.', buttons: [] }]);
  });

  test.each([
    ['Slack has ended the stream', (w: any) => w.slack.advanceClock(360_000)],
    ["an append's answer is lost", (w: any) => w.slack.failNext('chat.appendStream', { dropReply: true })],
  ])('when %s, edits take over', async (_, trouble) => {
    const end = gate();
    const { open, script } = inTwoParts((turn) => (turn.text(' More.'), turn.wait(end.opened)));
    const w = await world({ google: { script } });
    const thread = w.ask('go', 'UEDITOR', 'DEDITOR');
    await w.shown(thread, 'One.');
    trouble(w);
    open();
    await w.shown(thread, /More\..*Writing/s);
    end.open();
    expect(await w.finished(thread)).toMatchObject([{ markdown: 'One. More. Two.' }]);
  });
});

test.each([{ drop: true }, { error: 'UNAVAILABLE' }] as const)(
  'a request whose answer is lost (%j) is found in the session, not sent again',
  async (fault) => {
    const w = await world();
    const thread = w.ask('first');
    await w.finished(thread);
    w.google.fault = (call) => (call.body?.message ? { ...fault, after: true } : undefined);
    w.slack.say({ text: 'second', thread });
    expect((await w.finished(thread, 2))[1]).toMatchObject({ markdown: 'You said: second', buttons: [] });
    expect(w.sent()).toEqual(['first', 'second']);
  },
);

test('a request that reaches Arc only after the next process has started is followed, with no Retry', async () => {
  const w = await world({ timing: { doubtMs: 30_000 } });
  const arrival = gate();
  w.google.fault = (call) => (call.body?.message ? arrival.opened.then(() => undefined) : undefined);
  const thread = w.ask('late');
  await expect.poll(() => w.callsTo('streamChatAiAssistant')).toHaveLength(1);
  await w.restart();
  await expect.poll(() => w.callsTo('sessions.get').length).toBeGreaterThan(4);
  arrival.open();
  expect(await w.finished(thread)).toMatchObject([{ markdown: 'You said: late', buttons: [] }]);
});

test('a request that never arrived is not answered with the turn before it', async () => {
  const w = await world();
  const thread = w.ask('first');
  await w.finished(thread);
  w.google.fault = (call) => (call.body?.message ? { drop: true } : undefined);
  w.slack.say({ text: 'second', thread });
  expect((await w.finished(thread, 2))[1]).toMatchObject({ markdown: '', buttons: [{ label: 'Retry' }] });
});

test('through a Slack outage Arc is still read, /readyz says so, and the reply appears afterwards', async () => {
  const { open, script } = inTwoParts();
  const w = await world({ google: { script } });
  const thread = w.ask('go');
  await w.shown(thread, 'One.');
  w.slack.setOutage(true);
  open();
  await expect.poll(() => w.audit('request')).toMatchObject([{ outcome: 'completed' }]);
  await expect.poll(async () => (await w.get('/readyz')).text()).toContain('socket');
  w.slack.setOutage(false);
  expect(await w.finished(thread)).toMatchObject([{ markdown: 'One. Two.' }]);
  await expect.poll(async () => (await w.get('/readyz')).status).toBe(200);
});

test.each([
  ['an archived channel', (w: any) => w.slack.archive('CGENERAL'), (w: any) => w.slack.archive('CGENERAL', false), 200],
  ['a revoked token', (w: any) => w.slack.revokeToken(), (w: any) => w.slack.restoreToken(), 503],
])('%s ends the turn cleanly, and the thread works again afterwards', async (_, breakIt, mend, ready) => {
  const { open, script } = inTwoParts();
  const w = await world({ google: { script } });
  const thread = w.ask('go');
  await w.shown(thread, 'One.');
  breakIt(w);
  open();
  await expect.poll(() => w.logs.some((line) => line.message === 'a write to Slack failed')).toBe(true);
  expect((await w.get('/readyz')).status).toBe(ready);
  mend(w);
  w.slack.say({ text: 'next', thread });
  await w.shown(thread, 'On next');
  expect((await w.get('/readyz')).status).toBe(200);
});

test('a session that expired is said to have, and the thread goes on', async () => {
  const w = await world();
  const thread = w.ask('first');
  await w.finished(thread);
  w.google.expireSession(w.google.turns[0].session);
  w.slack.say({ text: 'second', thread });
  expect((await w.shown(thread, 'had expired')).markdown).toBe('You said: second');
});

test.each([
  ['goes deaf', (w: any) => w.slack.deafenSockets()],
  ['is asked to refresh', (w: any) => w.slack.refreshSockets()],
])('a socket that %s is reopened', async (_, trouble) => {
  const w = await world({
    timing: { pongMs: 600 },
    slack: { ackTimeoutMs: 500, retryDelaysMs: [0, 1_000, 2_000, 3_000] },
  });
  trouble(w);
  await w.shown(w.ask('hello'), 'You said: hello');
  expect(w.slack.callsTo('apps.connections.open').length).toBeGreaterThan(1);
});

test('a second process is refused on the same folder, and warned about on the same token', async () => {
  const w = await world();
  await expect(w.start()).rejects.toThrow(/another|in use/i);
  await w.start({ ARC_DATA_DIR: `${w.env.ARC_DATA_DIR}/other` });
  expect(w.logs.filter((line) => line.connections === 2)).toHaveLength(1);
  await w.stop();
  await expect.poll(() => w.slack.connections).toBe(0);
});

test('/metrics counts turns, first text, waiting requests and Slack calls', async () => {
  const w = await world();
  w.slack.failNext('chat.postMessage', { retryAfterSeconds: 1 });
  await w.finished(w.ask('hello'));
  const metrics = await (await w.get('/metrics')).text();
  for (const line of [
    'arc_slack_turns_total{outcome="completed"} 1',
    'arc_slack_first_text_seconds_count 1',
    'arc_slack_waiting_requests 0',
    'arc_slack_slack_calls_total{method="chat.postMessage",outcome="ok"} 1',
    'arc_slack_slack_rate_limited_total{method="chat.postMessage"} 1',
  ]) {
    expect(metrics).toContain(line);
  }
});
