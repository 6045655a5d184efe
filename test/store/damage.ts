import { expect, test } from 'vitest';
import { seal } from '../../src/runtime/stored.js';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import type { MessageRef } from '../../src/sandbox/slack/index.js';
import { site, type Engine } from './engine.js';

export const DAMAGED = { holdsDamage: true };
export const TORN = '{"value":{"format":3,"val';
export const OWNER = `app:T1::${DEFAULT_APP}`;

export const laneOf = ({ channel, ts }: MessageRef) => `thread:T1:${channel}:${ts}`;

const HARMS: [string, string | Buffer][] = [
  ['cut short', TORN],
  ['not UTF-8', Buffer.from([0x7b, 0xff, 0xfe, 0x00])],
  ['empty', ''],
  ['null', 'null'],
  ['without its envelope', '{"value":{"what":1}}'],
  ['of the wrong shape', JSON.stringify({ value: seal({ handled: [], queue: 5 }) })],
];

/** What holds on either engine. */
export function damageSuite(engine: () => Promise<Engine>) {
  test.each(HARMS)('a thread whose record is %s says so once, and goes on in its session', async (_, bytes) => {
    const w = await site(await engine(), undefined, DAMAGED);
    const thread = w.ask('first');
    await w.finished(thread);
    await w.spoil('records', `lane:${laneOf(thread)}`, bytes);
    await w.start();
    w.slack.say({ text: 'second', thread });
    await w.finished(thread, 2);
    expect(await w.metrics()).toContain('arc_slack_damaged_values_total{kind="thread"} 1\n');
    await w.restart();
    w.slack.say({ text: 'third', thread });
    await w.finished(thread, 3);
    expect(w.text(thread).match(/record of this thread was damaged/g)).toHaveLength(1);
    expect(w.sent()).toEqual(['first', 'second', 'third']);
    expect(new Set(w.google.turns.map(({ session }) => session)).size).toBe(1);
    expect(w.dms()).toEqual([]);
    await w.stop();
    expect(await w.inStore(({ records }) => records.get(`damaged:lane:${laneOf(thread)}`))).toBeDefined();
  });

  test('a damaged freeze counts as frozen, and can be lifted', async () => {
    const w = await site(await engine(), undefined, DAMAGED);
    const channel = () =>
      w.slack
        .history()
        .map(({ text }) => text)
        .join('\n');
    await w.answer('/arc freeze');
    await expect.poll(channel).toContain('Google has locked it');
    await w.spoil('records', 'freeze:', TORN);
    await w.start();
    await w.shown(w.ask('change'), /has frozen this app.*damaged/);
    await w.dmed(/freeze of .* is damaged.*still counts as frozen/);
    expect(w.sent()).toEqual([]);
    await w.answer('/arc unfreeze');
    await expect.poll(channel).toMatch(/ended the freeze.*can be changed again/);
    await w.offering(w.ask('change'), 'Undo');
    expect(await w.metrics()).toContain('arc_slack_damaged_values_total{kind="freeze"} 1\n');
    expect(w.dms()).toHaveLength(1);
  });

  test('an entry that is not JSON holds up no other, and its thread is told', async () => {
    const w = await site(await engine(), undefined, DAMAGED);
    const thread = w.ask('first');
    await w.finished(thread);
    await w.stop();
    await w.inStore(({ inbox }) => inbox.add(laneOf(thread), 'id', {}));
    await w.spoil('entries', laneOf(thread), Buffer.from([0xff]));
    await w.start();
    await w.shown(thread, 'was damaged in the bot’s store');
    w.slack.say({ text: 'second', thread });
    await w.finished(thread, 2);
    expect(await w.metrics()).toMatch(/arc_slack_damaged_values_total{kind="entry"} [1-9]/);
  });

  test('an item that is not JSON is listed anew by its lane', async () => {
    const w = await site(await engine(), undefined, DAMAGED);
    await w.finished(w.ask('my first question'));
    await expect.poll(() => w.answer('/arc sessions')).toContain('my first question');
    await w.spoil('boards', 'threads:UEDITOR', Buffer.from([0xff]));
    await w.start();
    await expect.poll(() => w.answer('/arc sessions')).toContain('my first question');
    expect(await w.metrics()).toContain('arc_slack_damaged_values_total{kind="threads"} 1\n');
  });
}
