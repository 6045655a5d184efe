import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { gate, world, type World } from '../world.js';
import { production, WRITES } from './writes.js';

// Slack is slow to say who somebody is, while a write is about to leave.

/** Long enough for a write to leave, if nothing holds it. */
const LEAVING_MS = 500;

/** Holds a person's `nth` look-up from now on. */
function slowLookUp(w: World, user: string, nth = 1) {
  const { open, opened } = gate();
  let count = 0;
  w.slack.onCall(({ method, args }) =>
    // An answer is cached for a tick, so each call outlasts that, or the next look-up might not be made.
    method === 'users.info' && args.user === user && ++count === nth ? opened.then(() => undefined) : { delayMs: 5 },
  );
  return { open, reached: () => expect.poll(() => count).toBeGreaterThanOrEqual(nth) };
}

/** The write is held in its last read, until `goOn`. */
async function aboutToLeave(w: Awaited<ReturnType<typeof production>>, name: keyof typeof WRITES) {
  const write = WRITES[name];
  const { thread, ask } = await write.prepare(w);
  const read = gate();
  let reads = 0;
  w.google.fault = (call) => (write.isBefore(call) && ++reads ? read.opened.then(() => undefined) : undefined);
  await ask();
  await expect.poll(() => reads).toBeGreaterThan(0);
  return { thread: thread!, goOn: read.open, sent: () => w.google.calls.filter(write.is) };
}

describe('a write waits for a Stop whose sender is being looked up', () => {
  test.each([
    ['a Roll back', 'stop', 'Stopped by Lead'],
    ['an Undo', 'stop, wrong app', 'Stopped by Lead'],
    ['a request', 'stop', 'Stopped by Lead'],
    ['a Roll back', 'Cancel', 'Cancelled by Lead'],
  ] as const)('%s, and “%s”', async (name, how, result) => {
    const w = await production();
    const { thread, goOn, sent } = await aboutToLeave(w, name);
    const slow = slowLookUp(w, 'ULEAD');
    if (how === 'Cancel') await w.slack.click(await w.offering(thread, how), how, 'ULEAD');
    else w.slack.say({ text: `@Arc ${how}`, thread, user: 'ULEAD' });
    await slow.reached();
    goOn();
    await sleep(LEAVING_MS);
    slow.open();
    await w.shown(thread, result);
    expect(sent()).toEqual([]);
  });

  test.each(['a Roll back', 'an approval'] as const)('%s leaves if that Stop does not count', async (name) => {
    const w = await production();
    const { thread, goOn, sent } = await aboutToLeave(w, name);
    const slow = slowLookUp(w, 'UOTHER');
    w.slack.say({ text: '@Arc stop', thread, user: 'UOTHER' });
    await slow.reached();
    goOn();
    await sleep(LEAVING_MS);
    expect(sent()).toEqual([]);
    slow.open();
    await expect.poll(sent).toHaveLength(1);
  });

  test.each([
    ['a right that was lost', /not on the list|could not be confirmed as/],
    ['lateness', /held up for over ten minutes/],
  ])('and is then judged afresh, for %s', async (what, reason) => {
    const w = await production();
    const staleMs = 1_500;
    if (what === 'lateness') await w.restart({}, { staleMs });
    const { thread, goOn, sent } = await aboutToLeave(w, 'an approval');
    const slow = slowLookUp(w, 'UOTHER');
    w.slack.say({ text: '@Arc stop', thread, user: 'UOTHER' });
    await slow.reached();
    goOn();
    await sleep(LEAVING_MS + (what === 'lateness' ? staleMs : 0));
    if (what !== 'lateness') w.slack.setUserGroup('SEDITORS', ['ULEAD']);
    slow.open();
    await w.shown(thread, reason);
    expect(sent()).toEqual([]);
  });
});

// The first look-up lets its sender in. The gate makes one while it is in the queue, and the next as it leaves.
describe.each([2, 3])('a test message that waits for look-up %i', (nth) => {
  async function waiting() {
    const w = await production();
    await w.slack.command('/arc try hello');
    await expect.poll(() => w.slack.history()).toHaveLength(1);
    const [thread] = w.slack.history();
    await w.offering(thread, 'Hand to Arc');
    const slow = slowLookUp(w, 'UEDITOR', nth);
    const said = w.slack.say({ text: '@Arc I lost my card', thread });
    await slow.reached();
    return { w, thread, said, slow, sent: () => w.google.calls.filter(WRITES['a test message'].is) };
  }

  test.each(['stopped', 'deleted', 'edited'])('is not sent once it is %s', async (how) => {
    const { w, thread, said, slow, sent } = await waiting();
    if (how === 'stopped') w.slack.say({ text: '@Arc stop', thread, user: 'ULEAD' });
    else await (how === 'edited' ? w.slack.edit(said, '@Arc good morning') : w.slack.delete(said));
    await sleep(LEAVING_MS);
    slow.open();
    w.slack.say({ text: '@Arc goodbye', thread });
    const calls = () => JSON.stringify(w.google.calls.map(({ body }) => body));
    await expect.poll(calls).toContain('goodbye');
    expect(sent()).toEqual([]);
    expect(calls().includes('good morning')).toBe(how === 'edited');
  });
});

test('a session is not deleted after a Stop that came while the gate was being asked', async () => {
  const w = await production();
  const thread = w.ask('hello');
  await w.finished(thread);
  w.slack.say({ text: '@Arc forget', thread });
  const prompt = await w.offering(thread, 'Forget');
  const slow = slowLookUp(w, 'UEDITOR', 2);
  await w.slack.click(prompt, 'Forget');
  await slow.reached();
  w.slack.say({ text: '@Arc stop', thread, user: 'ULEAD' });
  await w.shown(thread, 'Lead withdrew');
  slow.open();
  w.slack.say({ text: '@Arc hello again', thread });
  await expect.poll(w.sent).toHaveLength(2);
  expect(w.text(thread)).not.toContain('deleted this session');
});

describe('a Retry that waits behind a turn', () => {
  async function retried() {
    const w = await world();
    w.google.fault = (call) => (call.body?.message ? { error: 'PERMISSION_DENIED' } : undefined);
    const thread = w.ask('delete it', 'UMEMBER');
    const failed = await w.offering(thread, 'Retry');
    w.google.fault = undefined;
    const end = gate();
    w.google.script = (turn) => end.opened.then(() => turn.text('Done'));
    w.slack.say({ text: '@Arc slow', thread });
    await expect.poll(w.sent).toHaveLength(1);
    await w.slack.click(failed, 'Retry');
    await w.shown(thread, '1 more request');
    await w.shown(thread, 'Retried by Editor');
    return { w, thread, end };
  }

  test('is offered again after a Stop', async () => {
    const { w, thread, end } = await retried();
    w.slack.say({ text: '@Arc stop', thread });
    const again = await w.offering(thread, 'Retry');
    expect(again.text).not.toContain('Retried by');
    end.open();
    await w.slack.click(again, 'Retry');
    await expect.poll(() => w.sent().at(-1)).toContain('delete it');
  });

  test('is stopped by the author of its words, whoever pressed it', async () => {
    const { w, thread, end } = await retried();
    await w.slack.command('/arc stop', { user: 'UMEMBER' });
    await w.told('UMEMBER', 'Any open card');
    end.open();
    await w.shown(thread, /Member withdrew|Stopped by Member/);
    await w.offering(thread, 'Retry');
    expect(w.sent()).toHaveLength(1);
  });
});

test('an author’s /arc stop covers a press of their words that is still being looked up', async () => {
  const w = await production();
  w.google.fault = (call) => (call.body?.message ? { error: 'PERMISSION_DENIED' } : undefined);
  const thread = w.ask('delete it', 'UMEMBER');
  const failed = await w.offering(thread, 'Retry');
  w.google.fault = undefined;
  const slow = slowLookUp(w, 'ULEAD');
  await w.slack.click(failed, 'Retry', 'ULEAD');
  await slow.reached();
  await w.slack.command('/arc stop', { user: 'UMEMBER' });
  await w.told('UMEMBER', 'Any open card');
  slow.open();
  await w.shown(thread, 'Stopped by Member');
  expect(w.sent()).toEqual([]);
});

test('an Undo that was outdated gets its new preview, though the bot restarts in between', async () => {
  const w = await production();
  const { thread, ask } = await WRITES['an Undo'].prepare(w);
  w.google.change('guardrails/card-numbers', { description: 'x' }, 'ann@example.com');
  let gets = 0;
  w.google.fault = ({ method }) => (method === 'versions.get' && ++gets > 1 ? new Promise(() => {}) : undefined);
  await ask();
  await expect.poll(() => gets).toBeGreaterThan(1);
  await expect.poll(() => w.labels(thread!)).not.toContain('Cancel');
  await w.stop();
  w.google.fault = undefined;
  await w.start();
  await expect.poll(() => w.labels(thread!)).toContain('Restore');
});
