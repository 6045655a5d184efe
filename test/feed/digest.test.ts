import { afterEach, describe, expect, test, vi } from 'vitest';
import { nextMonday } from '../../src/features/feed/digest/monday.js';
import { addLine, AGENT, GUARDRAIL } from '../bot/changing.js';
import { world, type World } from '../world.js';
import { item, items, looked, quick, watch } from './watching.js';

afterEach(() => vi.useRealTimers());

const hasChart = (message: { blocks: any[] }) => message.blocks.some(({ type }) => type === 'data_visualization');

async function busyWeek(w: World) {
  w.google.change(GUARDRAIL, { description: 'Last month' }, 'ancient@example.com').createTime = '2020-01-01T00:00:00Z';
  w.google.deploy('phone-line', w.google.saveVersion('Release 1'), 'early@example.com');
  await w.offering(w.ask('change', 'UMEMBER'), 'Undo');
  w.google.change(AGENT, addLine('Hi.'));
  w.google.addRun({ outcomes: { 'lock-lost-card': 'fail' } }).finish();
}

describe('/arc digest', () => {
  test('tells who changed what, what is deployed, what had no approval, and the pass rate', async () => {
    const w = await world(quick());
    await busyWeek(w);
    await w.slack.command('/arc digest', { user: 'UMEMBER' });
    const digest = await w.told('UMEMBER', 'The last seven days');
    for (const wanted of [
      '3 changes.',
      'Member: Updated agent “Front Desk”',
      'colleague@example.com, outside Slack: Updated agent',
      'early@example.com, before the bot kept a record: Created deployment',
      'What had no approval\n• Updated agent “Front Desk” · Member in a thread (no approval)',
      'serves “Release 1”',
      '4 of 5 passed',
    ])
      expect(digest.text).toContain(wanted);
    expect(digest.text).not.toContain('ancient');
    expect(hasChart(digest)).toBe(true);
  });

  test('marks the changes that were undone', async () => {
    const w = await world(quick());
    const thread = w.ask('change', 'UMEMBER');
    await w.slack.click(await w.offering(thread, 'Undo'), 'Undo');
    await w.slack.click(await w.offering(thread, 'Restore'), 'Restore');
    await w.shown(thread, 'Restored by');
    await w.offering(w.ask('change', 'UMEMBER'), 'Undo');
    await w.slack.command('/arc digest');
    const { text } = await w.told('UEDITOR', 'The last seven days');
    expect(text).toContain('2 changes, 1 undone.');
    expect(text).toContain('Member: Updated agent “Front Desk”; Updated agent “Front Desk” (undone)');
    expect(text).toMatch(/no approval\n• Updated agent “Front Desk” · .*\n• Updated agent “Front Desk” \(undone\) · /);
  });

  test('lists what waits, and of a card in a DM only who asked', async () => {
    const w = await world(quick());
    await w.offering(w.ask('ask first'), 'Approve');
    await w.offering(
      w.slack.say({ text: 'my plan\nask first', user: 'UMEMBER', channel: w.slack.dm('UMEMBER') }),
      'Withdraw',
    );
    // A card is listed a moment after it is shown.
    const waits = async () => {
      await w.slack.command('/arc digest');
      return /What waits for approval\n([^]*)\nEvaluations/.exec(w.slack.ephemerals('UEDITOR').at(-1)?.text ?? '')?.[1];
    };
    await expect
      .poll(waits)
      .toMatch(/update an agent.* asked by Editor.*\n• A card in a private conversation · asked by Member/);
    expect(JSON.stringify(w.slack.ephemerals('UEDITOR'))).not.toContain('my plan');
  });

  test('gives the figures in words where Slack refuses the chart, and names a part that it cannot read', async () => {
    const w = await world(quick({ slack: { charts: false } }));
    await busyWeek(w);
    w.google.denied.add('ces.deployments.list');
    await w.slack.command('/arc digest');
    const { text } = await w.told('UEDITOR', 'The last seven days');
    expect(text).toMatch(/Pass rate.*\n.*: 60% · .*: 80%/);
    expect(text).toMatch(/What is deployed\n.*could not be read.*ces\.deployments\.list/);
  });
});

describe('on Mondays', () => {
  test.each([
    ['Europe/Berlin', '2026-03-23T08:00:00Z', '2026-03-30T07:00:00Z'],
    ['America/Los_Angeles', '2026-10-31T00:00:00Z', '2026-11-02T17:00:00Z'],
    ['Asia/Kathmandu', '2026-06-01T03:14:59Z', '2026-06-01T03:15:00Z'],
    ['Pacific/Kiritimati', '2026-06-01T00:00:00Z', '2026-06-07T19:00:00Z'],
  ])('9:00 in %s after %s is %s', (zone, after, wanted) => {
    expect(nextMonday(Date.parse(after), zone)).toBe(Date.parse(wanted));
  });

  test('it comes once, at 9:00 in the zone of whoever set the watch', async () => {
    const w = await world(quick());
    await w.slack.changePerson('UEDITOR', { tz: 'Asia/Tokyo' });
    await watch(w);
    expect(w.slack.history('CFEED')[0]!.text).toContain('Mondays at 9:00 (Asia/Tokyo)');
    w.google.addRun({ outcomes: {} }).finish();
    const dueAt = nextMonday(Date.now(), 'Asia/Tokyo');
    async function restartAt(now: number) {
      await w.stop();
      vi.useFakeTimers({ toFake: ['Date'], now, shouldAdvanceTime: true });
      await w.start();
      await looked(w);
    }

    await restartAt(dueAt - 60_000);
    expect(items(w)).toEqual([]);
    await restartAt(dueAt);
    expect(hasChart(await item(w, 'The last seven days'))).toBe(true);
    await restartAt(dueAt + 3_600_000);
    expect(items(w)).toHaveLength(1);
    await restartAt(dueAt + 7 * 86_400_000);
    await expect.poll(() => items(w)).toHaveLength(2);
  });
});
