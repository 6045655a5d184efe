import { describe, expect, test } from 'vitest';
import type { Call } from '../../src/sandbox/google/index.js';
import { DAY_MS, later } from '../clock.js';
import { gate } from '../world.js';
import { production, WRITES, type Prepared, type Production, type Scene } from './writes.js';

// Every write is held up after its person has asked for it. Something happens, and the write is let go.

type Name = keyof typeof WRITES;

/** Holds back the calls that fit, until `open`. With `after`, they take effect and only their answers wait. */
function hold(w: Production, fits: (call: Call) => boolean, after = false) {
  const { open, opened } = gate();
  let isOpen = false;
  let count = 0;
  w.google.fault = (call) => {
    if (isOpen || !fits(call)) return undefined;
    count++;
    return after ? { after, delayMs: 5_000 } : opened.then(() => undefined);
  };
  return {
    reached: () => expect.poll(() => count).toBeGreaterThan(0),
    open() {
      isOpen = true;
      open();
    },
  };
}

/** All that people can read. */
function seen(w: Production, { thread }: Pick<Prepared, 'thread'>) {
  const messages = [...w.slack.history(), ...(thread ? w.slack.replies(thread) : []), ...w.slack.ephemerals()];
  return messages.map(({ text }) => text).join('\n');
}

const SENT = 'sent';

interface Event {
  happen: (w: Production, prepared: Prepared) => Promise<unknown>;
  /** What people read where the write is not sent, and the writes that differ. */
  reason: RegExp;
  but?: Partial<Record<Name, RegExp | typeof SENT | undefined>>;
}

const stopEverywhere = async (w: Production) => {
  await w.slack.command('/arc stop');
  await w.told('UEDITOR', 'Any open card stays open');
};

const EVENTS: Record<string, Event> = {
  'a freeze whose lock is denied': {
    async happen(w) {
      const before = w.audit('freeze').length;
      w.google.denied.add('ces.apps.update');
      await w.slack.command('/arc freeze', { user: 'ULEAD' });
      await expect.poll(() => w.audit('freeze')).toHaveLength(before + 1);
      w.google.denied.clear();
    },
    reason: /Lead has frozen this app|Lead froze the app/,
    // The lock meets a later command below.
    but: { 'a test message': SENT, 'Try it': SENT, 'the lock': undefined, 'the lock’s lifting': undefined },
  },
  '“stop” in its thread': {
    async happen(w, { thread }) {
      w.slack.say({ text: '@Arc stop', thread });
      await expect.poll(() => w.audit('stop')).toHaveLength(1);
      await expect.poll(() => seen(w, { thread })).toMatch(/Stopped by Editor|withdrew|stopped before it was sent/);
    },
    reason: /Stopped by Editor|Editor withdrew|stopped before it was sent/,
    but: { 'the lock': undefined, 'the lock’s lifting': undefined },
  },
  '/arc stop': {
    happen: stopEverywhere,
    reason: /Stopped by Editor|Editor withdrew|stopped before it was sent/,
    but: { 'the lock': SENT },
  },
  'three days in which the bot is down': {
    async happen(w) {
      await w.stop();
      later(3 * DAY_MS);
      await w.start();
    },
    reason: /held up for over ten minutes/,
    but: { 'the lock': SENT },
  },
  'the loss of its person’s right': {
    happen: (w) => Promise.resolve(w.slack.setUserGroup('SEDITORS', ['ULEAD'])),
    reason: /could not be confirmed as|not on the list|Only editors|Only its editors/,
  },
  'a crash before it leaves': {
    happen: (w) => w.restart(),
    reason: /never/,
    but: Object.fromEntries(Object.keys(WRITES).map((name) => [name, SENT])),
  },
};

describe.each(Object.entries(WRITES) as [Name, Scene][])('%s', (name, write) => {
  async function asked(fits: (call: Call) => boolean, after?: boolean) {
    const w = await production();
    const prepared = await write.prepare(w);
    const held = hold(w, fits, after);
    await prepared.ask();
    await held.reached();
    return { w, prepared, held, times: () => w.google.calls.filter(write.is).length };
  }

  const cases = Object.entries(EVENTS).flatMap(([title, { happen, reason, but = {} }]) => {
    const expected = name in but ? but[name] : reason;
    return expected ? [{ title, happen, expected, verb: expected === SENT ? 'is sent once' : 'is not sent' }] : [];
  });

  test.each(cases)('$verb after $title', async ({ happen, expected }) => {
    const { w, prepared, held, times } = await asked(write.isBefore);
    await happen(w, prepared);
    held.open();
    await expect.poll(() => seen(w, prepared)).toMatch(expected === SENT ? write.done : expected);
    // A restart takes up whatever could still leave.
    await w.restart();
    await w.finished(w.ask('hello', 'UMEMBER'));
    expect(times()).toBe(expected === SENT ? 1 : 0);
  });

  test('is not sent again after a crash that comes once it has taken effect', async () => {
    const { w, prepared, held, times } = await asked(write.is, true);
    await w.stop();
    held.open();
    await w.start();
    const isLost = name === 'a test message' || name === 'Try it';
    await expect.poll(() => seen(w, prepared)).toMatch(isLost ? /not sent again/ : write.done);
    expect(times()).toBe(1);
  });

  // To set or lift a lock twice does no harm, so there the bot reads the lock and goes on.
  test('is not sent again after a crash that comes as it leaves, unless it is a lock', async () => {
    const { w, prepared, times } = await asked(write.is);
    await w.stop();
    w.google.fault = undefined;
    await w.start();
    const isLock = name.includes('lock');
    await expect.poll(() => seen(w, prepared)).toMatch(isLock ? write.done : /not sent again/);
    expect(times()).toBe(isLock ? 2 : 1);
  });
});

test.each([
  ['the lock', '/arc unfreeze', 'Lead ended the freeze'],
  ['the lock’s lifting', '/arc freeze', 'Lead froze'],
] as const)('%s is not sent after a later %s', async (name, command, news) => {
  const write: Scene = WRITES[name];
  const w = await production();
  const prepared = await write.prepare(w);
  const held = hold(w, write.isBefore);
  await prepared.ask();
  await held.reached();
  await w.slack.command(command, { user: 'ULEAD' });
  await expect.poll(() => seen(w, prepared)).toMatch(/Editor (froze|ended the freeze)/);
  held.open();
  await expect.poll(() => w.slack.history().at(-1)?.text).toContain(news);
  expect(w.google.calls.filter(write.is)).toEqual([]);
});

test('a Roll back that a freeze overtakes on its way names that freeze', async () => {
  const write: Scene = WRITES['a Roll back'];
  const w = await production();
  const prepared = await write.prepare(w);
  const { open, opened } = gate();
  w.google.fault = (call) => (write.is(call) ? opened.then(() => ({ error: 'FAILED_PRECONDITION' })) : undefined);
  await prepared.ask();
  await expect.poll(() => w.google.calls.filter(write.is)).toHaveLength(1);
  await w.slack.command('/arc freeze', { user: 'ULEAD' });
  await expect.poll(() => seen(w, prepared)).toContain('Lead froze');
  open();
  await expect.poll(() => seen(w, prepared)).toMatch(/Nothing was rolled back.*Lead has frozen this app/);
});
