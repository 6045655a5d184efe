import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { DAY_MS, later } from '../clock.js';
import { personal } from '../sign-in/personal.js';
import { createSite } from '../store/site.js';
import { gate, world, type World } from '../world.js';
import { keptAtTheCap } from './keeping.js';
import { ago, answer, busyDay, HOUR_MS, isRead, linked, lists, press, reads } from './listing.js';

const hoursRead = (w: World) =>
  new Set(reads(w).map((id) => Math.floor(w.google.callers.logOf(w.google.app).get(id)!.startMs / HOUR_MS))).size;

describe('a busy day', () => {
  test.each(['newest', 'oldest', 'shuffled'] as const)(
    'is sampled in every hour of a list that is %s first',
    async (order) => {
      const w = await world();
      w.google.callers.listOrder = order;
      busyDay(w, 12_000);
      expect((await answer(w)).text).toMatch(/in \d+ of the 200 read, of about 1[123],000\./);
      expect(new Set(reads(w)).size).toBe(200);
      expect(hoursRead(w)).toBeGreaterThanOrEqual(23);
      expect(lists(w).length).toBeLessThanOrEqual(order === 'shuffled' ? 78 : 55);
      expect(lists(w).every(({ query }) => query.sources === 'LIVE')).toBe(true);
    },
  );

  test.each(['works', 'refused', 'ignored'] as const)(
    'is counted exactly if it fits, where the upper bound %s',
    async (bound) => {
      const w = await world();
      Object.assign(w.google.callers, { upperBound: bound, listsTurns: true, listsVersion: true });
      busyDay(w, 700);
      const { text } = await answer(w);
      expect(text).toContain('of the 200 read, of 700.');
      expect(text).not.toContain('covers only');
      expect(hoursRead(w)).toBeGreaterThanOrEqual(23);
    },
  );

  test.each([
    ['refused', 'newest'],
    ['refused', 'oldest'],
    ['ignored', 'newest'],
    ['ignored', 'oldest'],
    ['ignored', 'shuffled'],
  ] as const)('says which hours it covers where the upper bound is %s, %s first', async (upperBound, listOrder) => {
    const w = await world();
    Object.assign(w.google.callers, { upperBound, listOrder });
    busyDay(w, 12_000);
    const list = await answer(w);
    expect(list.text).toContain('of the 200 read, of at least 1,200.');
    const [, from, to] = /covers only <!date\^(\d+).*? to <!date\^(\d+)/.exec(JSON.stringify(list.blocks))!;
    expect(Math.round((Number(to) - Number(from)) / 3_600)).toBe(listOrder === 'shuffled' ? 24 : 2);
    expect(lists(w).length).toBeLessThanOrEqual(upperBound === 'ignored' && listOrder === 'oldest' ? 65 : 14);
  });
});

describe('no call is read twice', () => {
  test('by two people at once, for another period, or after a restart', async () => {
    const w = await world();
    busyDay(w, 90);
    w.google.fault = (call) => (isRead(call) ? { delayMs: 20 } : undefined);
    const [list, other] = await Promise.all([answer(w), answer(w, '/arc calls', 'UMEMBER')]);
    expect(other.text).toBe(list.text);
    await press(w, list, 'Last week');
    await w.restart();
    expect((await answer(w)).text).toBe(list.text);
    expect(reads(w)).toHaveLength(90);
  });

  test('a minute later the sample is mostly the same', async () => {
    const w = await world();
    busyDay(w, 2_000);
    await answer(w);
    later(60_000);
    w.google.callers.traffic(w.google.app, { count: 2 });
    await answer(w);
    expect(reads(w).length).toBeLessThan(215);
  });

  test('but one that was still running is, once it has ended', async () => {
    const w = await world();
    const id = w.google.callers.record(w.google.app, { at: ago(1), signs: ['handover'], isRunning: true });
    const early = await answer(w);
    expect(early.text).toMatch(/No sign of trouble in the only call\.[^]*1 call may still be running/);
    expect((await answer(w, '/arc digest')).text).toContain('1 call may still be running');
    w.google.callers.hangUp(w.google.app, id);
    const late = await answer(w);
    expect(linked(late)).toEqual([id]);
    expect(late.text).not.toContain('running');
    await answer(w);
    expect(reads(w)).toEqual([id, id]);
  });

  test('and one that never gets an end is, until it is an hour old', async () => {
    const w = await world();
    w.google.callers.record(w.google.app, { at: ago(1), isRunning: true });
    const counts = [];
    for (const ms of [0, 0, HOUR_MS, HOUR_MS]) {
      later(ms);
      const { text } = await answer(w);
      counts.push(`${reads(w).length} ${text.includes('may still be running') ? 'running' : 'over'}`);
    }
    expect(counts).toEqual(['1 running', '1 running', '2 over', '2 over']);
  });

  test('until an app has had 25,000 in a day, after which they are read without being kept', async () => {
    expect(await keptAtTheCap(await createSite().open())).toEqual({ last: true, tooMany: false, elsewhere: true });
  });

  test('with personal sign-in, what is remembered is shown only to somebody whom Google lets list it', async () => {
    const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'] });
    const id = w.google.callers.record(w.google.app, { at: ago(20), signs: ['tool'] });
    expect(linked(await answer(w))).toEqual([id]);
    w.google.signIn.accounts.of('member@example.com').denied.add('ces.conversations.list');
    expect((await answer(w, '/arc calls', 'UMEMBER')).text).toMatch(/^The calls could not be read.*roles\/ces.viewer/);
    expect((await answer(w, '/arc calls', 'UOTHER')).text).toContain('you are not signed in');
    expect(w.callers('conversations.list', 'conversations.get')).toEqual(['editor@example.com', 'member@example.com']);
  });
});

describe('when Google is slow or fails', () => {
  test('the first rows come ahead, their buttons work, and the whole list follows', async () => {
    const w = await world({ timing: { firstRowsMs: 1_500 } });
    for (const id of ['quick', 'held']) w.google.callers.record(w.google.app, { id, at: ago(20), signs: ['tool'] });
    const held = gate();
    w.google.fault = ({ name }) => (name.endsWith('/held') ? held.opened.then(() => undefined) : undefined);
    const first = await answer(w);
    expect(first.text).toMatch(/in the only call read, of 2\.[^]*Still reading/);
    await w.slack.click(first, 'Ask Arc why');
    await expect.poll(() => w.sent().join()).toContain('id=quick');
    held.open();
    expect((await w.told('UEDITOR', '2 of the 2 calls')).text).not.toContain('Still reading');
  });

  /** A list of a quick call whose tool failed, and two that are read only once `held` opens. */
  async function slowList(timing = {}) {
    const w = await world({ timing: { firstRowsMs: 1_500, ...timing } });
    const held = gate();
    const record = (id: string, sign: 'tool' | 'code') =>
      w.google.callers.record(w.google.app, { id, at: ago(20), signs: [sign] });
    record('quick', 'tool');
    record('held-1', 'tool');
    record('held-2', 'code');
    w.google.fault = ({ name }) => (name.includes('/held') ? held.opened.then(() => undefined) : undefined);
    const first = await answer(w);
    const rows = () => w.slack.ephemerals('UEDITOR').map(({ text }) => text.match(/^(🔧|🔣)(?!.*: \d+$)/gmu));
    return { w, held, first, rows };
  }

  test('what follows the answer to a command repeats no row, and the whole list is a press away', async () => {
    const { w, held, first, rows } = await slowList();
    expect(first.text).not.toMatch(/A tool failed: \d/);
    held.open();
    const rest = await w.told('UEDITOR', '3 of the 3 calls');
    expect(rest.text).toContain('A tool failed: 2');
    expect(rows()).toEqual([['🔧'], ['🔣']]);
    await w.slack.click(rest, 'Ask Arc why');
    await expect.poll(() => w.sent().join()).toContain('id=held-2');
    await press(w, await w.told('UEDITOR', 'Arc was asked'), 'Whole list');
    expect(rows()).toEqual([['🔧'], ['🔧', '🔣']]);
  });

  test('a list that comes too late for a private message is whole in the DM', async () => {
    const { w, held } = await slowList({ presentMs: 4_000 });
    await sleep(2_600);
    held.open();
    await expect
      .poll(() => w.slack.history(w.slack.dm()).at(-1)?.text)
      .toMatch(/3 of the 3 calls[^]*2 calls\n.* · Open/);
  });

  test('after a press a slow list fills in where it stands', async () => {
    const { w, held, first, rows } = await slowList();
    expect((await press(w, first, 'Last hour')).text).toContain('Still reading');
    held.open();
    await w.told('UEDITOR', '3 of the 3 calls');
    expect(rows()).toEqual([['🔧', '🔣']]);
  });

  test('a list that was left for another period does not come back', async () => {
    const w = await world({ timing: { firstRowsMs: 1_500 } });
    w.google.callers.record(w.google.app, { at: ago(200), signs: ['tool'] });
    const held = gate();
    w.google.fault = (call) => (isRead(call) ? held.opened.then(() => undefined) : undefined);
    expect((await press(w, await answer(w), 'Last hour')).text).toContain('There were no live calls.');
    held.open();
    await answer(w, '/arc calls', 'UMEMBER');
    expect(w.slack.ephemerals('UEDITOR')).toHaveLength(1);
  });

  test('a call that could not be read is counted apart, and tried again next time', async () => {
    const w = await world();
    for (const id of ['good', 'broken']) w.google.callers.record(w.google.app, { id, at: ago(20), signs: ['code'] });
    w.google.fault = ({ name }) => (name.endsWith('/broken') ? { error: 'INTERNAL' } : undefined);
    const list = await answer(w);
    expect(list.text).toMatch(/in the only call read, of 2\.[^]*1 call could not be read/);
    w.google.fault = undefined;
    expect((await press(w, list, 'Refresh')).text).toContain('2 of the 2 calls');
  });

  test('an outage ends the reading early, and no total is given', async () => {
    const w = await world();
    busyDay(w, 300);
    w.google.fault = (call) => (isRead(call) ? { error: 'UNAVAILABLE' } : undefined);
    const { text } = await answer(w);
    expect(text).toMatch(/No call was read, of 300\.\n200 calls could not be read/);
    expect(new Set(reads(w)).size).toBeLessThan(40);
  });

  test('lists leave room in the budget for a turn', async () => {
    const w = await world({ env: { ARC_READS_PER_MINUTE: '120' }, timing: { firstRowsMs: 1_000 } });
    busyDay(w, 1_000);
    await Promise.all(['UEDITOR', 'UMEMBER', 'UOTHER'].map((user) => answer(w, '/arc calls', user)));
    await w.finished(w.ask('hello'));
    expect(lists(w).length + reads(w).length).toBeLessThanOrEqual(100);
  });
});

describe('the digest', () => {
  const calls = async (w: World) => /\nCalls\n([^]*)\nWhat waits/.exec((await answer(w, '/arc digest')).text)![1];

  test('sets each sign against the week before, and names the three commonest troubles', async () => {
    const w = await world();
    const record = (count: number, days: number, call: object) => {
      for (let index = 0; index < count; index++)
        w.google.callers.record(w.google.app, { at: Date.now() - days * DAY_MS, ...call });
    };
    record(4, 1, { signs: ['slow'] });
    record(3, 2, { signs: ['tool'], tool: 'pay' });
    record(2, 3, { signs: ['handover'] });
    record(1, 6, { signs: ['code'] });
    record(1, 8, { signs: ['handover'] });
    record(19, 13, {});
    record(5, 15, { signs: ['handover'] });
    expect(await calls(w)).toBe(
      [
        'These seven days: 10 calls. The week before: 20 calls.',
        '• Handed to a person: 20% (2 of 10), before 5% (1 of 20)',
        '• A tool failed: 30% (3 of 10), before 0% (0 of 20)',
        '• A guardrail fired: 0% (0 of 10), before 0% (0 of 20)',
        '• Waited over 3 s: 40% (4 of 10), before 0% (0 of 20)',
        '• Code was spoken: 10% (1 of 10), before 0% (0 of 20)',
        'The commonest troubles:',
        '• Waited over 3 s in Lost Cards (4)',
        '• A tool failed: pay in Lost Cards (3)',
        '• Handed to a person in Lost Cards (2)',
        'This rests on the 10 calls, and before on the 20 calls.',
      ].join('\n'),
    );
  });

  test('tells two busy weeks apart by their numbers of calls', async () => {
    const w = await world();
    const week = (count: number, from: number) =>
      w.google.callers.traffic(w.google.app, { count, from, to: from + 7 * DAY_MS, says: () => ['Hello'] });
    week(10_000, Date.now() - 14 * DAY_MS);
    week(20_000, Date.now() - 7 * DAY_MS);
    expect(await calls(w)).toMatch(/seven days: about (19|20),000 calls. The week before: about 10,000 calls/);
  });

  test('does not take a week that it could not reach for one without calls', async () => {
    const w = await world();
    w.google.callers.upperBound = 'refused';
    w.google.callers.traffic(w.google.app, { count: 5_000, from: Date.now() - 14 * DAY_MS });
    const text = await calls(w);
    expect(text).toContain('at least 1,200 calls. The week before: an unknown number of calls.');
    expect(text).not.toContain(', before');
  });

  test('keeps its other parts where calls are denied, or not logged', async () => {
    const w = await world();
    w.google.denied.add('ces.conversations.list');
    expect(await calls(w)).toMatch(/could not be read.*arcSlack/);
    w.google.denied.clear();
    w.google.callers.setLogging(w.google.app, false);
    expect(await calls(w)).toBe('This app logs no conversations.');
  });

  test('does not keep a person waiting for a call that hangs', async () => {
    const w = await world({ timing: { optionalReadMs: 800 } });
    for (const id of ['quick', 'held']) w.google.callers.record(w.google.app, { id, at: ago(20) });
    const held = gate();
    w.google.fault = ({ name }) => (name.endsWith('/held') ? held.opened.then(() => undefined) : undefined);
    expect(await calls(w)).toContain('This rests on the only call read, of 2.');
    held.open();
  });
});
