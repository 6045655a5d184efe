import { describe, expect, test } from 'vitest';
import { runDoctor } from '../../src/app/doctor/doctor.js';
import { ownLabels } from '../../src/google/own-versions.js';
import { DAY_MS, later } from '../clock.js';
import { item, items, looked, quick, watch } from '../feed/watching.js';
import { gate, world } from '../world.js';
import { accounts, addLine, AGENT, changing, previewed } from './changing.js';

const MINUTE_MS = 60_000;
const DOUBT = /Possibly|Perhaps|cannot tell|no known thread/;

describe.each([5_000, -5_000, 6 * MINUTE_MS, -6 * MINUTE_MS])('with Google’s clock %i ms ahead', (clockOffsetMs) => {
  const google = { script: changing, clockOffsetMs };

  test('a change, its Undo and a freeze are each their maker’s, across restarts', async () => {
    const w = await world({ google });
    const { thread, receipt, preview } = await previewed(w);
    expect(receipt.text).toMatch(/^Changed during Editor’s turn/);
    await w.restart();
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, '(discarded)');
    await w.restart();
    await w.slack.command('/arc freeze');
    await expect.poll(() => w.google.app.locked).toBe(true);
    await w.slack.command('/arc changes');
    const history = await w.told('UEDITOR', 'Locked app');
    expect(history.text).toMatch(/Editor, from Slack.*Undo by Editor.*Updated agent/s);
    expect(w.text(thread) + history.text).not.toMatch(DOUBT);
    expect(accounts(w).slice(0, 2)).toEqual(['unapproved changes UEDITOR', 'undo UEDITOR']);
  });

  test('a turn that began before any answer of Google’s gets its receipt, without what came before it', async () => {
    const w = await world({ google });
    w.google.change('agents/disputes', addLine('Earlier')).createTime = new Date(Date.now() - 4_000).toISOString();
    w.google.fault = (call) =>
      call.method === 'changelogs.list' && w.google.turns.length === 0 ? 'PERMISSION_DENIED' : undefined;
    const { text } = await w.shown(w.ask('change'), 'Changed during Editor’s turn');
    expect(text.match(/Updated agent “.*?”/g)).toEqual(['Updated agent “Front Desk”']);
    expect(w.audit('changes').flatMap(({ entries = [] }) => entries)).toHaveLength(1);
  });

  test('a watch reports the runs that began after it, and no earlier one', async () => {
    const w = await world(quick({ google }));
    const run = (id: string) => w.google.addRun({ outcomes: { [id]: 'fail' } });
    w.google.addRun({ outcomes: {} }).finish();
    run('lock-lost-card').finish();
    for (const each of w.google.app.runs.values())
      each.createTime = new Date(Date.parse(each.createTime) - 2_000).toISOString();
    await watch(w);
    await w.restart();
    const job = run('dispute-charge');
    w.google.app.runs.get(job.target!)!.createTime = new Date(Date.now() + 1_000).toISOString();
    job.finish();
    await item(w, 'Dispute a charge');
    await looked(w);
    expect(items(w)).toHaveLength(1);
  });

  test('a card expires by Google’s clock, even in a process that Google has not answered yet', async () => {
    const w = await world({ google });
    const expiring = (ms: number) => {
      const expireTime = new Date(Date.now() + clockOffsetMs + ms).toISOString();
      w.google.script = (turn) => (turn.answer ? turn.text('Done') : turn.card({ tool: 'update_app', expireTime }));
      return w.ask('change it');
    };
    await w.shown(expiring(-1_000), 'This card has expired');
    const thread = expiring(MINUTE_MS);
    const card = await w.offering(thread, 'Approve');
    await w.restart();
    await w.slack.click(card, 'Approve');
    await w.shown(thread, 'Done');
  });

  test('doctor says so, and fails past five minutes', async () => {
    const w = await world({ google, stopped: true });
    const lines: string[] = [];
    const isFar = Math.abs(clockOffsetMs) > 5 * MINUTE_MS;
    expect(await runDoctor(w.env, { verbose: true }, (line) => lines.push(line))).toBe(!isFar);
    const [amount, side] = [isFar ? '6 minutes' : '[4-6] seconds', clockOffsetMs > 0 ? 'behind' : 'ahead of'];
    expect(lines.join('\n')).toMatch(new RegExp(`clock is about ${amount} ${side} Google’s\n.*NTP`));
  });
});

describe.each([6 * MINUTE_MS, -6 * MINUTE_MS])('with Google’s clock %i ms ahead', (clockOffsetMs) => {
  const google = { script: changing, clockOffsetMs };
  const ago = (days: number, minutes: number) =>
    new Date(Date.now() - days * DAY_MS - minutes * MINUTE_MS).toISOString();

  test('a digest’s week ends by that clock', async () => {
    const w = await world({ google });
    w.google.change('agents/disputes', addLine('Old')).createTime = ago(7, 3);
    w.google.change(AGENT, addLine('New')).createTime = ago(7, -3);
    await w.slack.command('/arc digest');
    const { text } = await w.told('UEDITOR', 'Who changed what');
    expect(text.match(/Updated agent “.*?”/g)).toEqual(['Updated agent “Front Desk”']);
  });

  test('a restore point expires by that clock', async () => {
    const w = await world({ google });
    const [expired, young] = [3, -3].map((minutes) => {
      const version = w.google.app.saveVersion('sam@example.com', ownLabels('request', 'Sam', 'https://example.com'));
      version.createTime = ago(60, minutes);
      return version.name;
    });
    w.google.change(AGENT, addLine('New'));
    await w.offering(w.ask('change'), 'Undo');
    await expect.poll(() => w.audit('tidy')).toHaveLength(1);
    expect([expired, young].map((name) => w.google.app.versions.has(name))).toEqual([false, true]);
  });
});

test('a turn keeps its change when the machine’s clock is set back to the right time during a restart', async () => {
  const w = await world({ google: { clockOffsetMs: -6 * MINUTE_MS } });
  const end = gate();
  w.google.script = async (turn) => {
    turn.change(AGENT, addLine('Hi.'));
    turn.text('Half done');
    await turn.wait(end.opened);
  };
  const thread = w.ask('change');
  await w.shown(thread, 'Half done');
  await w.stop();
  // The sandbox keeps the machine's time, so its entries move with the step, to stay as Google first gave them.
  for (const each of [...w.google.app.changelogs, ...w.google.app.versions.values()])
    each.createTime = new Date(Date.parse(each.createTime) - 6 * MINUTE_MS).toISOString();
  w.google.behaviour.clockOffsetMs = 0;
  later(-6 * MINUTE_MS);
  await w.start();
  end.open();
  expect((await w.offering(thread, 'Undo')).text).toMatch(/^Changed during Editor’s turn/);
});
