import { expect, test } from 'vitest';
import { gate, world } from '../world.js';

/** Arc writes once, waits for the test, and finishes. Slack and the bot both have `factor` of the real limits. */
async function crowd(factor: number, env = {}) {
  const { open, opened } = gate();
  const w = await world({
    slack: { rateLimits: factor },
    env: { SLACK_RATE_FACTOR: String(factor), ...env },
    google: {
      script: async (turn) => {
        turn.text(`On ${turn.message}.`);
        await turn.wait(opened);
        turn.text(' Done.');
      },
    },
  });
  const ask = (count: number) =>
    Array.from({ length: count }, (_, index) => w.ask(`q${index}`, 'UEDITOR', w.slack.addChannel(`C${index}`).id));
  const limited = () => w.slack.calls.filter(({ outcome }) => outcome === 'ratelimited');
  return { w, open, ask, limited };
}

test('under pressure replies degrade in steps, every answer arrives whole, and Slack never says 429', async () => {
  // Five edits and thirty posts a minute.
  const { w, open, ask, limited } = await crowd(0.1);
  const threads = ask(20);
  await expect.poll(() => w.google.turns.length).toBe(20);
  const sign = (thread: any) => (w.labels(thread).includes('Stop') ? 'button' : w.slack.session(thread)?.statusText);
  await expect.poll(() => threads.every(sign)).toBe(true);
  expect(new Set(threads.map(sign))).toEqual(new Set(['button', 'is working… (“@Arc stop” stops it)']));

  const bare = threads.find((thread) => sign(thread) !== 'button')!;
  w.slack.say({ text: '@Arc stop', thread: bare });
  await w.shown(bare, 'Stopped by');
  open();
  for (const [index, thread] of threads.entries()) if (thread !== bare) await w.shown(thread, `On q${index}. Done.`);
  expect(limited()).toEqual([]);
});

test('a placeholder that could not be edited is replaced and deleted', async () => {
  const { w, open, ask, limited } = await crowd(0.4);
  const threads = ask(23);
  for (const thread of threads) await w.offering(thread, 'Stop');
  open();
  for (const [index, thread] of threads.entries())
    await expect.poll(() => w.slack.replies(thread)).toMatchObject([{ markdown: `On q${index}. Done.`, buttons: [] }]);
  expect(w.slack.callsTo('chat.delete').length).toBeGreaterThan(0);
  expect(limited()).toEqual([]);
});

test('DMs past the budget for streams get edits', async () => {
  // Four stream starts a minute.
  const { w, open, limited } = await crowd(0.2);
  const threads = ['UA', 'UB', 'UC', 'UD', 'UE', 'UF'].map((user) => {
    w.slack.addPerson({ id: user, name: user });
    return w.slack.say({ text: 'hello', user, channel: w.slack.dm(user) });
  });
  for (const thread of threads) await w.offering(thread, 'Stop');
  open();
  for (const thread of threads)
    expect(await w.finished(thread)).toMatchObject([{ markdown: expect.stringContaining('Done.') }]);
  expect(w.slack.callsTo('chat.startStream')).toHaveLength(4);
  expect(limited()).toEqual([]);
});

test('after a 429 no thread calls that method until its time is up, and other methods go on', async () => {
  const w = await world();
  w.slack.failNext('chat.update', { retryAfterSeconds: 30 });
  w.ask('first');
  await expect.poll(() => w.slack.callsTo('chat.update').length).toBe(1);
  await expect
    .poll(async () => (await w.get('/metrics')).text())
    .toContain('rate_limited_total{method="chat.update"} 1');
  await w.finished(w.ask('second'));
  expect(w.slack.callsTo('chat.update')).toHaveLength(1);
});

test('past ARC_MAX_TURNS requests wait visibly, and whoever has the fewest running goes first', async () => {
  const first = gate();
  const w = await world({
    env: { ARC_MAX_TURNS: '2' },
    google: { script: (turn) => (turn.text('Busy'), turn.wait(turn.message === 'a1' ? first.opened : undefined)) },
  });
  for (const text of ['a1', 'a2']) await w.shown(w.ask(text), 'Busy');
  const third = w.ask('a3');
  const waiting = await w.shown(third, 'Waiting for a free place');
  const other = w.ask('b1', 'UMEMBER');
  await w.shown(other, 'Waiting for a free place');
  first.open();
  await w.shown(other, 'Busy');
  await w.slack.click(waiting, 'Stop');
  await w.shown(third, 'Stopped by');
  expect(w.sent()).toEqual(['a1', 'a2', 'b1']);
});

test.each([
  ['while more turns run than there are edits', 55, 60_000],
  ['in place of a placeholder', 30, 0],
])('the first text comes as a post %s', async (_, count, placeholderMs) => {
  const { open, opened } = gate();
  const w = await world({
    slack: { rateLimits: 1 },
    env: { SLACK_RATE_FACTOR: '1' },
    timing: { placeholderMs },
    google: { script: async (turn) => (await turn.wait(opened), turn.text(`On ${turn.message}.`), turn.wait()) },
  });
  const threads = Array.from({ length: count }, (_each, at) =>
    w.ask(`q${at}`, 'UEDITOR', w.slack.addChannel(`C${at}`).id),
  );
  await expect.poll(() => w.google.turns.length).toBe(count);
  open();
  for (const [index, thread] of threads.entries())
    await expect.poll(() => w.slack.replies(thread)).toMatchObject([{ markdown: `On q${index}.` }]);
  expect(w.slack.callsTo('chat.delete').length > 0).toBe(placeholderMs === 0);
  expect(w.slack.calls.filter(({ outcome }) => outcome === 'ratelimited')).toEqual([]);
});

test('in one busy channel, whoever must wait for a post sees a status meanwhile', async () => {
  const { w } = await crowd(1);
  const threads = Array.from({ length: 40 }, (_, index) => w.ask(`q${index}`));
  await expect
    .poll(() => threads.every((each) => w.text(each) || w.slack.session(each)?.status === 'processing'))
    .toBe(true);
  expect(w.slack.callsTo('chat.postMessage').length).toBeLessThan(20);
});

test("one person's flood leaves budget for another's answer", async () => {
  const w = await world({ slack: { rateLimits: 0.1 }, env: { SLACK_RATE_FACTOR: '0.1' } });
  for (let index = 0; index < 18; index++)
    for (const channel of [`CA${index}`, `CB${index}`]) w.ask('flood', 'UEDITOR', w.slack.addChannel(channel).id);
  await expect.poll(() => w.slack.callsTo('chat.postMessage').length).toBeGreaterThan(12);
  await w.finished(w.ask('mine', 'UMEMBER'));
  expect(w.slack.calls.filter(({ outcome }) => outcome === 'ratelimited')).toEqual([]);
});

test('one person cannot take the last places', async () => {
  const w = await world({
    env: { ARC_MAX_TURNS: '10' },
    google: { script: (turn) => (turn.text('Busy'), turn.wait()) },
  });
  for (let count = 0; count < 9; count++) await w.shown(w.ask('mine'), 'Busy');
  await w.shown(w.ask('one more'), 'Waiting for a free place');
  await w.shown(w.ask('theirs', 'UMEMBER'), 'Busy');
});

test.each([
  ['the answer', 'UMEMBER', 'You said: hello'],
  ['a refusal', 'UGUEST', 'not open to guests'],
])('a message that waits for its access check gets a sign, which %s clears', async (_, user, words) => {
  const w = await world({ timing: { firstSignMs: 20 } });
  const { open, opened } = gate();
  w.slack.onCall(({ method }) => (method === 'users.info' ? opened.then(() => undefined) : undefined));
  const thread = w.ask('hello', user);
  await expect.poll(() => w.slack.session(thread)?.statusText).toBe('has your message…');
  open();
  await (user === 'UGUEST' ? w.told(user, words) : w.shown(thread, words));
  await expect.poll(() => w.slack.session(thread)?.status).toBe('active');
  expect(w.slack.session(thread)?.statusText).toBeFalsy();
});

test('a burst of posts that is slow to arrive does not make the next one earn a 429', async () => {
  const { w, limited } = await crowd(1);
  w.slack.failNext('chat.postMessage', { delayMs: 900 }, 5);
  for (const thread of Array.from({ length: 6 }, (_, index) => w.ask(`q${index}`))) await w.offering(thread, 'Stop');
  expect(limited()).toEqual([]);
});
