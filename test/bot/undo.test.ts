import { describe, expect, test } from 'vitest';
import { gate, world } from '../world.js';
import { accounts, addLine, AGENT, changing, GUARDRAIL, previewed } from './changing.js';

test('it previews everything, restores once, and tells Arc', async () => {
  const w = await world({ google: { script: changing } });
  const instructions = () => [AGENT, 'agents/disputes'].map((path) => w.google.app.get(path)?.instruction);
  const before = instructions();
  const thread = w.ask('change');
  const receipt = await w.offering(thread, 'Undo');
  w.google.change('agents/disputes', addLine('Later work'));
  w.google.change('deployments/prod', { displayName: 'Production' });
  await w.slack.click(receipt, 'Undo');
  const preview = await w.offering(thread, 'Restore');
  expect(preview.text).toMatch(/discards.*Editor in this thread.*colleague@example.com.*cannot take back.*Production/s);
  await Promise.all([w.slack.click(preview, 'Restore'), w.slack.click(preview, 'Restore')]);
  await w.shown(thread, 'Restored by Editor');
  await w.shown(thread, 'Undone by Editor');
  expect(instructions()).toEqual(before);
  await w.slack.click(receipt, 'Undo');
  await w.told('UEDITOR', 'Undone by Editor');
  expect(w.callsTo('versions.restore')).toHaveLength(1);
  for (const text of ['next', 'last']) w.slack.say({ text, thread });
  await w.finished(thread, 3);
  expect(w.sent().slice(1)).toEqual([expect.stringMatching(/app was restored.*\n\nnext$/), 'last']);
  expect(w.audit('undo')).toMatchObject([{ user: 'UEDITOR', outcome: 'restored', resources: { length: 2 } }]);
  await expect
    .poll(() => accounts(w))
    .toEqual(['unapproved changes UEDITOR', 'elsewhere', 'elsewhere', 'undo UEDITOR', 'undo UEDITOR']);
});

test("across threads: the preview names the other's author, who is told, and whose receipt loses its Undo", async () => {
  const w = await world({ google: { script: changing } });
  const first = w.ask('change');
  const receipt = await w.offering(first, 'Undo');
  const second = w.ask('tighten', 'UMEMBER');
  const stale = await w.offering(second, 'Undo');
  await w.slack.click(receipt, 'Undo');
  const preview = await w.offering(first, 'Restore');
  expect(preview.text).toMatch(/Member in a thread.*Updated guardrail/);
  await w.slack.click(preview, 'Restore');
  await w.shown(second, /Editor’s Undo in another thread restored.*discarded this thread’s work: updated guardrail/);
  await w.shown(second, /\(discarded\).*Discarded by Editor’s Undo/s);
  expect(w.labels(second)).not.toContain('Undo');
  expect(JSON.stringify(w.slack.pings)).toContain('UMEMBER');
  await w.slack.click(stale, 'Undo');
  await w.told('UEDITOR', 'already discarded');
  w.slack.say({ text: 'next', thread: second, user: 'UMEMBER' });
  await w.finished(second, 2);
  expect(w.sent().at(-1)).toMatch(/app was restored[^]*next$/);
  expect(w.text(second).match(/Ask again if/g)).toHaveLength(1);
});

test('the later of two changes can be undone, and then the earlier', async () => {
  const w = await world({ google: { script: changing } });
  const original = [w.google.app.get(AGENT), w.google.app.get(GUARDRAIL)];
  const first = w.ask('change');
  await w.offering(first, 'Undo');
  for (const [thread, title] of [
    [w.ask('tighten'), 'Updated guardrail'],
    [first, 'Updated agent'],
  ] as const) {
    await w.slack.click(await w.offering(thread, 'Undo'), 'Undo');
    const preview = await w.offering(thread, 'Restore');
    expect(preview.text.match(/Updated \w+/g)).toEqual([title]);
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, 'Restored by');
  }
  expect([w.google.app.get(AGENT), w.google.app.get(GUARDRAIL)]).toEqual(original);
});

test('an open preview cannot bring back what another Undo has discarded', async () => {
  const w = await world({ google: { script: changing } });
  const first = w.ask('change');
  const receipt = await w.offering(first, 'Undo');
  const later = await previewed(w);
  await w.slack.click(receipt, 'Undo');
  await w.slack.click(await w.offering(first, 'Restore'), 'Restore');
  await w.shown(first, 'Restored by');
  await w.slack.click(later.preview, 'Restore');
  await w.shown(later.thread, /Nothing was restored.*would bring back/);
  expect(w.callsTo('versions.restore')).toHaveLength(1);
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

describe('beside turns', () => {
  test('a turn waits for a restore, which is followed across a restart, and its change then stands', async () => {
    const w = await world({ google: { script: changing, restoreMs: 'manual' } });
    const { thread, preview } = await previewed(w);
    await w.slack.click(preview, 'Restore');
    await expect.poll(() => w.callsTo('operations.get').length).toBeGreaterThan(0);
    const other = w.ask('tighten', 'UMEMBER');
    await w.shown(other, 'Waiting for Editor’s Undo');
    await w.restart();
    expect(w.sent()).toHaveLength(1);
    w.google.lastJob.finish();
    await w.shown(thread, 'Restored by Editor');
    expect((await w.offering(other, 'Undo')).text.match(/Updated \w+|discarded/g)).toEqual(['Updated guardrail']);
    expect(w.google.app.get(GUARDRAIL)?.description).toContain('!');
    expect(w.callsTo('versions.restore')).toHaveLength(1);
    expect(accounts(w)).toEqual(['unapproved changes UEDITOR', 'undo UEDITOR', 'unapproved changes UMEMBER']);
  });

  test('a turn that has waited too long says so, and offers Retry', async () => {
    const w = await world({ google: { script: changing, restoreMs: 'manual' }, timing: { undoWaitMs: 200 } });
    const { thread, preview } = await previewed(w);
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, 'Restoring');
    const other = w.ask('tighten');
    const failed = await w.offering(other, 'Retry');
    expect(failed.text).toMatch(/not sent to Arc: an Undo/);
    w.google.lastJob.finish();
    await w.shown(thread, 'Restored by');
    await w.slack.click(failed, 'Retry');
    await w.offering(other, 'Undo');
  });

  test('a restore waits for a running turn, gives up with its name, and can be retried', async () => {
    const w = await world({ google: { script: changing }, timing: { undoWaitMs: 300 } });
    const { thread, preview } = await previewed(w);
    const end = gate();
    w.google.script = (turn) => turn.wait(end.opened);
    const other = w.ask('slow', 'UMEMBER', 'DMEMBER');
    await expect.poll(w.sent).toHaveLength(2);
    await w.slack.click(preview, 'Restore');
    const blocked = await w.offering(thread, 'Retry');
    expect(blocked.text).toMatch(
      /Nothing was restored, because Arc is still working on this app for Member in a private/,
    );
    expect(w.callsTo('versions.restore')).toEqual([]);
    end.open();
    await w.finished(other);
    await w.slack.click(blocked, 'Retry');
    await w.shown(thread, 'Restored by');
  });

  test.each(['Cancel', 'stop'])('a waiting restore is called off by %s, and turns go on', async (how) => {
    const w = await world({ google: { script: changing } });
    const { thread, preview } = await previewed(w);
    w.google.script = (turn) => (turn.message === 'slow' ? turn.wait() : turn.text('ok'));
    w.ask('slow', 'UMEMBER');
    await expect.poll(w.sent).toHaveLength(2);
    await w.slack.click(preview, 'Restore');
    const waiting = await w.shown(thread, 'It waits');
    if (how === 'stop') w.slack.say({ text: '@Arc stop', thread });
    else await w.slack.click(waiting, 'Cancel');
    await w.shown(thread, `${how === 'stop' ? 'Stopped' : 'Cancelled'} by Editor. Nothing was restored`);
    await w.finished(w.ask('hi'));
    expect(w.callsTo('versions.restore')).toEqual([]);
  });

  test('a restore does not wait for an open card or a followed job', async () => {
    const w = await world({ google: { script: changing } });
    const { thread, preview } = await previewed(w);
    await w.offering(w.ask('ask first'), 'Approve');
    w.google.script = (turn) => turn.detachedJob();
    await w.shown(w.ask('job'), 'Running in the background');
    await w.slack.click(preview, 'Restore');
    expect((await w.shown(thread, 'Restored by')).buttons).toEqual([]);
  });

  test('an editor who is none by the time it would run restores nothing', async () => {
    const w = await world({ google: { script: changing } });
    const { thread, preview } = await previewed(w);
    const end = gate();
    w.google.script = (turn) => turn.wait(end.opened);
    w.ask('slow', 'UMEMBER');
    await expect.poll(w.sent).toHaveLength(2);
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, 'It waits');
    await w.restart({ ARC_EDITORS: 'UMEMBER' });
    end.open();
    await w.shown(thread, 'could not be confirmed as an editor');
    expect(w.callsTo('versions.restore')).toEqual([]);
  });
});

describe('with a late changelog', () => {
  test.each(['each', 'none'] as const)(
    'the result lists all that was discarded (the restore logs %s)',
    async (restoreLog) => {
      const w = await world({ google: { script: changing, restoreLog } });
      const { thread, preview } = await previewed(w);
      w.google.behaviour.changelogDelayMs = 600_000;
      w.google.change('agents/disputes', addLine('Unseen'), 'sam@example.com');
      const other = w.ask('tighten', 'UMEMBER');
      await w.finished(other);
      await w.slack.click(preview, 'Restore');
      expect((await w.shown(thread, 'Restored by')).text).not.toContain('sam@');
      const after = w.ask('tighten');
      await w.finished(after);
      w.google.app.flushChangelog();
      const result = await w.shown(thread, /It discarded.*sam@example.com.*Member in a thread/s);
      expect(result.text.match(/Updated \w+/g)).toEqual(['Updated agent', 'Updated agent', 'Updated guardrail']);
      await w.shown(other, /\(discarded\).*Editor’s Undo in another thread restored/s);
      expect(w.labels(other)).not.toContain('Undo');
      expect((await w.offering(after, 'Undo')).text).not.toContain('discarded');
    },
  );

  test("a turn's Undo does not take the change of the turn before with it", async () => {
    const w = await world({ google: { script: changing, changelogDelayMs: 600_000 } });
    const thread = w.ask('change');
    await w.finished(thread);
    const later = w.ask('tighten');
    await w.finished(later);
    w.google.app.flushChangelog();
    await w.slack.click(await w.offering(later, 'Undo'), 'Undo');
    expect((await w.offering(later, 'Restore')).text.match(/Updated \w+/g)).toEqual(['Updated guardrail']);
  });
});

describe('what it reports', () => {
  test.each(['saves', 'returnsLast'] as const)(
    'a restore that did nothing is not called one (an unchanged create %s)',
    async (unchangedCreate) => {
      const w = await world({ google: { script: changing, restoreEffect: 'nothing', unchangedCreate } });
      const { thread, preview } = await previewed(w);
      w.google.saveVersion('By hand');
      await w.slack.click(preview, 'Restore');
      await w.shown(thread, /does not match the version. These differ: “Front Desk”/);
      expect(w.text(thread)).not.toMatch(/Restored by|Undone|\(discarded\)/);
      expect([w.labels(thread), w.audit('undo')]).toMatchObject([['Try it', 'Undo'], [{ outcome: 'differs' }]]);
    },
  );

  test('a restore that cannot be checked is not called one', async () => {
    const w = await world({ google: { script: changing } });
    const { thread, preview } = await previewed(w);
    w.google.denied.add('ces.appVersions.get');
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, /could not confirm it: Google denied the bot ces.appVersions.get/);
    expect(w.text(thread)).not.toContain('Restored by');
  });

  test.each([
    [{ drop: true, after: true }, 'Restored by Editor'],
    [{ drop: true }, 'not known whether the restore took place'],
    [{ error: 'FAILED_PRECONDITION' }, 'Nothing was restored. Arc could not do this now: the app may be locked'],
  ] as const)('a restore that meets %j is reported as found, and not repeated', async (fault, outcome) => {
    const w = await world({ google: { script: changing, restoreMs: 1 } });
    const { thread, preview } = await previewed(w);
    w.google.fault = (call) => (call.method === 'versions.restore' ? fault : undefined);
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, outcome);
    expect(w.callsTo('versions.restore')).toHaveLength(1);
    await w.finished(w.ask('hi'));
  });
});
