import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import type { Fault } from '../../src/sandbox/slack/index.js';
import { gate, world, type World } from '../world.js';

const BLIPS: Fault[] = [
  { html: true },
  { html: true, status: 403 },
  { html: true, apply: true },
  { error: 'team_added_to_org' },
  { error: 'org_login_required' },
  { error: 'a_code_from_next_year' },
];

/** A turn that has shown "One." and ends with " Two." when the test says so. */
async function halfway(channel = 'CGENERAL') {
  const { open, opened } = gate();
  const script = async (turn: Turn) => {
    turn.text('One.');
    await turn.wait(opened);
    turn.text(' Two.');
  };
  const w = await world({ google: { script } });
  const thread = w.ask('go', 'UEDITOR', channel);
  await w.shown(thread, 'One.');
  return { w, thread, open };
}

/** Spoils every call, and resolves to the end of that once the bot has failed again and again. */
async function blip(w: World, fault: Fault, begin: () => unknown) {
  const before = w.slack.calls.length;
  const end = w.slack.failAll(fault);
  begin();
  await expect.poll(() => w.slack.calls.length - before).toBeGreaterThan(12);
  return end;
}

describe.each(['CGENERAL', 'DEDITOR'])('in %s', (channel) => {
  test.each(BLIPS)("an answer arrives once, after %j around the turn's end", async (fault) => {
    const { w, thread, open } = await halfway(channel);
    (await blip(w, fault, open))();
    await expect.poll(() => w.slack.replies(thread)).toMatchObject([{ markdown: 'One. Two.', buttons: [] }]);
    await expect.poll(() => w.slack.session(thread)?.status).toBe('active');
    expect(JSON.stringify(w.logs)).not.toMatch(/<html|DOCTYPE/i);
  });

  test('an answer arrives although edits alone keep failing with an unknown code', async () => {
    const { w, thread, open } = await halfway(channel);
    for (const method of ['chat.update', 'chat.stopStream']) w.slack.failNext(method, { error: 'new_rule' }, Infinity);
    open();
    expect((await w.finished(thread)).at(-1)).toMatchObject({ markdown: 'One. Two.', buttons: [] });
  });
});

test('an outage with an unknown code leaves a finished answer in its place, above the next one', async () => {
  const { w, thread, open } = await halfway();
  const [first] = w.slack.replies(thread);
  w.slack.say({ text: 'and then?', thread });
  await w.shown(thread, '1 more request');
  (await blip(w, { error: 'a_code_from_next_year' }, open))();
  expect((await w.finished(thread, 2))[0]).toMatchObject({ ts: first.ts, markdown: 'One. Two.' });
  expect(w.slack.callsTo('chat.delete')).toEqual([]);
});

test('an answer that Slack would not take is written by the next process', async () => {
  const { w, thread, open } = await halfway();
  const end = await blip(w, { html: true }, open);
  await w.stop();
  end();
  await w.start();
  expect(await w.finished(thread)).toMatchObject([{ markdown: 'One. Two.', buttons: [] }]);
});

test.each(BLIPS.filter(({ apply }) => !apply))('a question that meets %j is answered afterwards', async (fault) => {
  const w = await world();
  let thread: any;
  (await blip(w, fault, () => (thread = w.ask('hello'))))();
  expect(await w.finished(thread)).toMatchObject([{ markdown: 'You said: hello' }]);
});

test('a private answer outlasts an outage', async () => {
  const w = await world({ timing: { retryMs: 1 } });
  w.slack.failNext('chat.postEphemeral', { html: true, status: 403 }, 40);
  w.ask('hello', 'UGUEST');
  await w.told('UGUEST', 'not open to guests');
});

test("a command's answer comes as a DM when a page stands in for its way back, and the bot is not there", async () => {
  const w = await world();
  w.slack.failNext('response_url', { html: true });
  await w.slack.command('/arc help', { channel: 'CNOBOT' });
  await expect
    .poll(() => w.slack.history('DEDITOR').map(({ text }) => text))
    .toEqual([expect.stringContaining('/arc')]);
});

test('a channel that refuses agent sessions does not turn them off elsewhere', async () => {
  const w = await world({ google: { script: (turn) => (turn.text('One.'), turn.wait()) } });
  w.slack.refuseSessions(w.slack.addChannel('CODD').id);
  w.ask('here', 'UEDITOR', 'CODD');
  await expect.poll(() => w.slack.callsTo('agents.sessions.setStatus')[0]?.outcome).toBe('not_authorized');
  const thread = w.ask('there');
  await expect.poll(() => w.slack.session(thread)?.status).toBe('processing');
});

test('a spinner whose end the channel refused is ended later, also after a restart', async () => {
  const w = await world({ google: { script: (turn) => (turn.text('One.'), turn.wait()) } });
  const thread = w.ask('go');
  const reply = await w.shown(thread, 'One.');
  await expect.poll(() => w.slack.session(thread)?.status).toBe('processing');
  w.slack.refuseSessions('CGENERAL');
  await w.slack.click(reply, 'Stop');
  const refusals = () =>
    w.slack.callsTo('agents.sessions.setStatus').filter(({ outcome }) => outcome === 'not_authorized');
  await expect.poll(() => refusals().length).toBeGreaterThan(1);
  await w.restart();
  w.slack.refuseSessions('CGENERAL', false);
  await expect.poll(() => w.slack.session(thread)?.status).toBe('active');
});

test('text without blocks is cut by bytes, which is what an edit counts', async () => {
  const words = Array.from({ length: 900 }, (_, index) => `語${index}😀語`);
  const w = await world();
  w.google.script = async (turn) => (await turn.sleep(200), turn.text(words.join(' ')));
  w.slack.onCall(({ args }) => (String(args.blocks).includes('type') ? { error: 'invalid_blocks' } : undefined));
  const thread = w.ask('go');
  await w.finished(thread);
  expect(w.text(thread).replace(/\s/g, '')).toContain(words.join(''));
  expect(w.slack.calls.filter(({ outcome }) => outcome === 'msg_too_long')).toEqual([]);
});

test.each(['CGENERAL', 'DEDITOR'])('a clock that is set back does not freeze a reply in %s', async (channel) => {
  const { open, opened } = gate();
  const script = async (turn: Turn) => (turn.text('One.'), await turn.wait(opened), turn.text(' Two.'), turn.wait());
  const w = await world({ google: { script } });
  const thread = w.ask('go', 'UEDITOR', channel);
  await w.shown(thread, 'One.');
  const now = Date.now;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() - 60_000);
  onTestFinished(() => clock.mockRestore());
  open();
  await w.shown(thread, 'One. Two.');
});

test('once the bot is removed from a channel, a reply that goes on growing costs no more calls', async () => {
  const { open, opened } = gate();
  const w = await world();
  w.google.script = async (turn) => {
    turn.text('One.');
    await turn.wait(opened);
    await turn.stream('More. '.repeat(30), { size: 6, pauseMs: 20 });
  };
  await w.shown(w.ask('go'), 'One.');
  await w.slack.removeBot('CGENERAL', { withhold: true });
  open();
  await expect.poll(() => w.audit('request')).toHaveLength(1);
  await sleep(100);
  expect(w.slack.callsTo('chat.update').filter(({ outcome }) => outcome !== 'ok')).toHaveLength(1);
});

test.each([
  ['is answered', {}],
  ['is lost', { dropReply: true }],
])('a reply to a deleted question is not left in the channel, when the post %s', async (_, fault) => {
  const w = await world();
  let thread: any;
  const stop = w.slack.onCall(async ({ method }) => {
    if (method !== 'chat.postMessage') return undefined;
    stop();
    await w.slack.delete(thread);
    return fault;
  });
  thread = w.ask('hello');
  await expect.poll(() => w.slack.callsTo('chat.delete').map(({ outcome }) => outcome)).toEqual(['ok']);
  await expect.poll(() => w.audit('request')).toHaveLength(1);
  expect(w.slack.history()).toEqual([]);
  expect(w.slack.callsTo('chat.postMessage').filter(({ args }) => args.channel === 'CGENERAL')).toHaveLength(1);
});
