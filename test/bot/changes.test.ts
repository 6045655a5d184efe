import { describe, expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import { gate, world, type World } from '../world.js';

const AGENT = 'agents/front-desk';
const addLine = (line: string) => (agent: any) => ({ instruction: `${agent.instruction}\n${line}` });

function changing(turn: Turn) {
  if (turn.message === 'ask first') return turn.card({ tool: 'update_agent' });
  if (turn.answer?.confirmed || turn.message === 'change') turn.change(AGENT, addLine('Say hello warmly.'));
  return turn.text('Done');
}

async function previewed(w: World) {
  const thread = w.ask('change');
  await w.slack.click(await w.offering(thread, 'Undo'), 'Undo');
  return { thread, preview: await w.offering(thread, 'Restore') };
}

describe('receipts', () => {
  test('an approved change shows the resource, the people and the diff, once', async () => {
    const w = await world({ google: { script: changing } });
    const thread = w.ask('ask first', 'UMEMBER');
    await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
    const receipt = await w.offering(thread, 'Undo');
    expect(receipt.text).toMatch(
      /Changed during this turn.*Updated agent.*arc-slack@.*Asked by Member · approved by Editor/s,
    );
    expect(receipt.markdown).toMatch(/```diff\n.*\n\+ ?Say hello warmly\./s);
    expect(receipt.text).not.toContain('no approval');
    w.slack.say({ text: '@Arc thanks', thread });
    await w.finished(thread, 3);
    expect(w.text(thread).match(/Changed during/g)).toHaveLength(1);
    expect(w.audit('changes')).toMatchObject([
      { user: 'UMEMBER', approvedBy: 'UEDITOR', resources: [`${w.google.app.name}/${AGENT}`] },
    ]);
    expect(w.slack.pings).toEqual([]);
  });

  test('a change with no approval is flagged, and so is one that the approval did not cover', async () => {
    const w = await world({ google: { script: changing } });
    await w.shown(w.ask('change'), 'came with no approval');
    const thread = w.ask('ask first');
    const card = await w.offering(thread, 'Approve');
    w.google.script = (turn) => [changing(turn), turn.change('tools/lock-card', { description: 'New' })];
    await w.slack.click(card, 'Approve');
    expect((await w.shown(thread, 'came with no approval')).text.split('came with no approval')).toEqual([
      expect.stringMatching(/Updated agent.*Updated tool/s),
      expect.any(String),
    ]);
  });

  test.each([
    ['stopped', (turn: Turn) => turn.wait()],
    ['failed', (turn: Turn) => turn.abort('INTERNAL', 'Oops')],
  ])('a %s turn gets its receipt', async (kind, end) => {
    const w = await world({ google: { script: (turn) => Promise.resolve(changing(turn)).then(() => end(turn)) } });
    const thread = w.ask('change');
    const reply = await w.shown(thread, 'Done');
    if (kind === 'stopped') await w.slack.click(reply, 'Stop');
    expect((await w.offering(thread, 'Undo')).text).toContain('Updated agent');
  });

  test('earlier changes, equal updates and saved versions are not listed; late entries and further pages are', async () => {
    const w = await world({ google: { maxPageSize: 3 }, timing: { lateLookMs: 1_000 } });
    w.google.change('agents/disputes', addLine('Earlier'));
    w.google.script = (turn) => {
      turn.change(AGENT, {});
      for (let n = 0; n < 7; n++) turn.change(`tools/t${n}`, { displayName: `t${n}` });
      w.google.behaviour.changelogDelayMs = 60_000;
      turn.change('tools/late', { displayName: 'late', apiKey: 'hunter2hunter2' });
    };
    const thread = w.ask('change');
    expect((await w.shown(thread, 'Changed during')).text.match(/(Created|Updated) \w+/g)).toEqual(
      Array(7).fill('Created tool'),
    );
    w.google.app.flushChangelog();
    expect((await w.shown(thread, 'recorded late')).text).toMatch(/Created tool “late”.*apiKey/s);
    expect(w.text(thread)).not.toContain('hunter2');
  });

  test('a long diff comes as a file', async () => {
    const w = await world({ google: { script: (turn) => turn.change(AGENT, addLine('A ``` rule\n'.repeat(500))) } });
    const thread = w.ask('change');
    await w.shown(thread, 'diffs are in the file');
    await expect.poll(() => String(w.slack.files(thread)[0]?.bytes).match(/A ``` rule/g)?.length).toBe(500);
  });

  test("a colleague's and another thread's changes are set apart, and a card warns without naming a private thread", async () => {
    const w = await world();
    const [begun, end] = [gate(), gate()];
    w.google.script = async (turn) => {
      if (turn.message === 'other')
        return turn
          .wait(begun.opened)
          .then(() => turn.change('tools/lock-card', { description: 'New' }))
          .then(() => turn.wait());
      begun.open();
      await turn.wait(end.opened);
      turn.change(AGENT, addLine('Ours'));
      w.google.change('agents/disputes', addLine('Theirs'));
      return turn.card({ tool: 'update_app' });
    };
    const other = w.ask('other', 'UMEMBER', 'DMEMBER');
    await expect.poll(w.sent).toHaveLength(1);
    const thread = w.ask('ours');
    await w.shown(other, 'update_tool');
    end.open();
    expect((await w.shown(thread, 'Changed during')).text).toMatch(
      /Ours.*Under another name.*colleague@example.com.*Theirs.*another thread.*Updated tool/s,
    );
    const card = await w.shown(thread, 'Another thread is changing this app too');
    expect(JSON.stringify(card.blocks)).not.toContain('DMEMBER');
  });

  test('an unreadable changelog is said to be so', async () => {
    const w = await world({ google: { script: changing } });
    w.google.denied.add('ces.changelogs.list');
    const thread = w.ask('change');
    await w.shown(thread, /Done.*changelog could not be read.*ces.changelogs.list/s);
    expect(w.callsTo('versions.create')).toEqual([]);
  });

  test('the answer does not wait for the receipt', async () => {
    const w = await world({ google: { script: changing } });
    const read = gate();
    w.google.fault = (call) =>
      call.method === 'changelogs.list' && w.google.turns.length > 0 ? read.opened : undefined;
    const thread = w.ask('change');
    await w.finished(thread);
    read.open();
    await w.offering(thread, 'Undo');
  });

  test('/arc changes lists the recent ones', async () => {
    const w = await world();
    w.google.change(AGENT, addLine('x'));
    await w.slack.command('/arc changes');
    expect((await w.told('UEDITOR', 'Recent changes')).text).toMatch(/Updated agent.*colleague@example.com/);
  });
});

describe('restore points', () => {
  test('threads share one version and their reads, until something changes', async () => {
    const w = await world({ google: { script: changing }, timing: { changelogGapMs: 300, lateLookMs: 60_000 } });
    await Promise.all(Array.from({ length: 20 }, () => w.finished(w.ask('hi'))));
    expect(w.callsTo('versions.create')).toHaveLength(1);
    expect(w.callsTo('changelogs.list').length).toBeLessThan(20);
    w.google.change(AGENT, addLine('x'));
    await w.finished(w.ask('hi'));
    expect(w.callsTo('versions.create')).toHaveLength(2);
  });

  test.each([
    ['slow', {}, { delayMs: 1_500 }, 'could be saved in time'],
    ['denied', {}, { error: 'PERMISSION_DENIED' }, 'ces.appVersions.create'],
    ['off', { ARC_RESTORE_POINTS: 'No' }, undefined, 'ARC_RESTORE_POINTS is off'],
  ] as const)(
    'when saving is %s the turn goes ahead, and the receipt says why there is no Undo',
    async (_, env, fault, why) => {
      const w = await world({ env, google: { script: changing }, timing: { restorePointMs: 700 } });
      w.google.fault = (call) => (call.method === 'versions.create' ? fault : undefined);
      expect((await w.shown(w.ask('change'), why)).buttons).toEqual([]);
    },
  );
});

describe('undo', () => {
  test('it previews everything, restores once, and tells Arc', async () => {
    const w = await world({ google: { script: changing } });
    const before = [AGENT, 'agents/disputes'].map((path) => w.google.app.get(path)?.instruction);
    const thread = w.ask('change');
    const receipt = await w.offering(thread, 'Undo');
    w.google.change('agents/disputes', addLine('Later work'));
    w.google.change('deployments/prod', { displayName: 'Production' });
    await w.slack.click(receipt, 'Undo');
    const preview = await w.offering(thread, 'Restore');
    expect(preview.text).toMatch(/discards.*arc-slack@.*colleague@example.com.*cannot take back.*Production/s);
    await Promise.all([w.slack.click(preview, 'Restore'), w.slack.click(preview, 'Restore')]);
    await w.shown(thread, 'Restored by Editor');
    await w.shown(thread, 'Undone by Editor');
    expect([AGENT, 'agents/disputes'].map((path) => w.google.app.get(path)?.instruction)).toEqual(before);
    await w.slack.click(receipt, 'Undo');
    await w.told('UEDITOR', 'Undone by Editor');
    expect(w.callsTo('versions.restore')).toHaveLength(1);
    for (const text of ['next', 'last']) w.slack.say({ text, thread });
    await w.finished(thread, 3);
    expect(w.sent().slice(1)).toEqual([expect.stringMatching(/app was restored.*\n\nnext$/), 'last']);
    expect(w.audit('undo')).toMatchObject([{ user: 'UEDITOR', outcome: 'restored', resources: { length: 2 } }]);
  });

  test('a change after the preview stops it and brings a new preview', async () => {
    const w = await world({ google: { script: changing } });
    const { thread, preview } = await previewed(w);
    w.google.change('agents/disputes', addLine('Sneaked in'));
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, 'changed after this preview');
    expect((await w.offering(thread, 'Restore')).text).toContain('colleague@example.com');
    expect(w.callsTo('versions.restore')).toEqual([]);
  });

  test('it waits for the running turn, and its operation is followed across a restart', async () => {
    const w = await world({ google: { script: changing, restoreMs: 'manual' } });
    const { thread, preview } = await previewed(w);
    const end = gate();
    w.google.script = (turn) => turn.wait(end.opened);
    w.slack.say({ text: 'slow', thread });
    await w.offering(thread, 'Stop');
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, 'when the requests before it are done');
    expect(w.callsTo('versions.restore')).toEqual([]);
    end.open();
    await expect.poll(() => w.callsTo('operations.get').length).toBeGreaterThan(0);
    await w.restart();
    w.google.lastJob.finish();
    await w.shown(thread, 'Restored by Editor');
    expect(w.callsTo('versions.restore')).toHaveLength(1);
  });

  test.each([
    [{ drop: true, after: true }, 'not known whether the restore took place'],
    [{ error: 'FAILED_PRECONDITION' }, 'Nothing was restored. Arc could not do this now: the app may be locked'],
  ] as const)('a restore that meets %j is reported and not repeated', async (fault, outcome) => {
    const w = await world({ google: { script: changing } });
    const { thread, preview } = await previewed(w);
    w.google.fault = (call) => (call.method === 'versions.restore' ? fault : undefined);
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, outcome);
    expect(w.callsTo('versions.restore')).toHaveLength(1);
  });
});
