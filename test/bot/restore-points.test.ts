import { describe, expect, test } from 'vitest';
import { world } from '../world.js';
import { accounts, addLine, AGENT, changing, previewed } from './changing.js';
import { DAY_MS, FIRST_RELEASE, held, seedPoints } from './versions.js';

describe('saving', () => {
  test('threads share one version and their reads, until something changes', async () => {
    const w = await world({ google: { script: changing }, timing: { changelogGapMs: 300, lateLookMs: 60_000 } });
    await Promise.all(Array.from({ length: 20 }, () => w.finished(w.ask('hi'))));
    expect(w.callsTo('versions.create')).toHaveLength(1);
    expect(w.callsTo('changelogs.list').length).toBeLessThan(20);
    w.google.change(AGENT, addLine('x'));
    await w.finished(w.ask('hi'));
    expect(w.callsTo('versions.create')).toHaveLength(2);
  });

  test('a version names the asker and links the thread', async () => {
    const w = await world();
    const thread = w.ask('a secret question', 'UMEMBER');
    await w.finished(thread);
    const [version] = w.google.app.versions.values();
    expect(version?.description).toMatch(
      new RegExp(`undone\\. Asked by Member: http.*/CGENERAL/p${thread.ts.replace('.', '')}$`),
    );
  });

  test.each([
    ['slow', {}, { delayMs: 1_500 }, 'could be saved in time'],
    ['denied', {}, { error: 'PERMISSION_DENIED' }, 'ces.appVersions.create'],
    ['off', { ARC_RESTORE_POINTS: 'No' }, undefined, 'ARC_RESTORE_POINTS is off'],
  ] as const)(
    'when it is %s the turn goes ahead, and the receipt says why there is no Undo',
    async (_, env, fault, why) => {
      const w = await world({ env, google: { script: changing }, timing: { saveWaitMs: 700 } });
      w.google.fault = (call) => (call.method === 'versions.create' ? fault : undefined);
      expect((await w.shown(w.ask('change'), new RegExp(`There is no Undo: .*${why}`))).buttons).toMatchObject([
        { label: 'Try it' },
      ]);
    },
  );

  test("for an unchanged draft a colleague's version serves, and their edits stay theirs", async () => {
    const w = await world({ google: { unchangedCreate: 'returnsLast' } });
    const before = w.google.app.get(AGENT);
    w.google.saveVersion('Release 1');
    w.google.script = (turn) => {
      turn.tool('run_kestrel_python');
      w.google.change('agents/disputes', addLine('By hand'));
      turn.changeUnseen(AGENT, addLine('By Arc'));
    };
    const { thread, receipt, preview } = await previewed(w);
    expect(receipt.text.match(/By \w+/g)).toEqual(['By Arc']);
    expect(accounts(w)).toEqual(['elsewhere', 'unapproved changes UEDITOR']);
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, 'Restored by');
    expect(w.google.app.get(AGENT)).toEqual(before);
  });

  test('a refusal does not make an outdated version the restore point', async () => {
    const w = await world({ google: { script: changing } });
    w.google.saveVersion('Release 1');
    w.google.change('agents/disputes', addLine('Later')).createTime = new Date(Date.now() + 5).toISOString();
    w.google.fault = (call) => (call.method === 'versions.create' ? { error: 'FAILED_PRECONDITION' } : undefined);
    expect((await w.shown(w.ask('change'), 'no Undo: Google did not save')).buttons).toMatchObject([
      { label: 'Try it' },
    ]);
  });

  test('none is saved while the app holds 190, and the receipt says why', async () => {
    const w = await world({ google: { script: changing } });
    await w.finished(w.ask('hi'));
    for (let n = 0; n < 190; n++) w.google.saveVersion(`Release ${n}`);
    w.google.change(AGENT, addLine('x'));
    await w.shown(w.ask('change'), /no Undo: the app holds 191 of the 200 versions/);
    expect(w.callsTo('versions.create')).toHaveLength(1);
  });
});

describe('tidying', () => {
  test('an app that the first release filled gets room, and Undo again', async () => {
    const w = await world({ google: { script: changing } });
    const releases = Array.from({ length: 10 }, (_, n) => w.google.saveVersion(`Release ${n}`));
    const points = seedPoints(w, 190);
    await w.shown(w.ask('change'), 'the app holds 200');
    await expect.poll(() => w.google.app.versions.size).toBe(150);
    expect(held(w, [...releases, ...points])).toEqual([...releases, ...points.slice(50)]);
    await w.offering(w.ask('change'), 'Undo');
    await expect.poll(() => held(w, points)).toEqual(points.slice(51));
    expect(w.audit('tidy')[0]).toMatchObject({ outcome: 'deleted', resources: [points[0]] });
  });

  test("after 60 days only the bot's own go, and none that is deployed, in a split or needed for Roll back", async () => {
    const w = await world({ google: { script: changing, projectNumber: '42' } });
    const [deployed, inSplit, rolledFrom, ...free] = seedPoints(w, 5, 61);
    const kept = [
      ...seedPoints(w, 1, 61, { displayName: 'The good one' }),
      ...seedPoints(w, 1, 61, { description: `${FIRST_RELEASE} Keep!` }),
      ...seedPoints(w, 1, 59),
    ];
    w.google.deploy('a', deployed!);
    w.google.deploy('b', { [inSplit!]: 50, draft: 50 });
    w.google.deploy('phone-line', rolledFrom!);
    w.google.denied.add('ces.appVersions.delete');
    await w.offering(w.ask('deploy'), 'Roll back');
    w.google.denied.clear();
    w.google.change(AGENT, addLine('x'));
    await w.finished(w.ask('hi'));
    await expect.poll(() => held(w, free)).toEqual([]);
    await w.stop();
    expect(held(w, [deployed!, inSplit!, rolledFrom!, ...kept])).toHaveLength(6);
  });

  test('one that expires while nobody asks is deleted then', async () => {
    const w = await world();
    const points = seedPoints(w, 1, 60 - 1_500 / DAY_MS);
    await w.finished(w.ask('hi'));
    await expect.poll(() => held(w, points)).toEqual([]);
  });

  test('an old one that Google hands back lasts from the change that it serves', async () => {
    const w = await world({ google: { script: changing, unchangedCreate: 'returnsLast' } });
    const [unused] = seedPoints(w, 1, 61);
    const createTime = new Date(Date.now() - 60.5 * DAY_MS).toISOString();
    const labels = { displayName: `arc-slack ${createTime}`, description: FIRST_RELEASE };
    const { name } = Object.assign(w.google.app.saveVersion('old-bot@example.com', labels), { createTime });
    w.google.denied.add('ces.appVersions.delete');
    const thread = w.ask('change');
    await w.offering(thread, 'Undo');
    await expect.poll(() => w.callsTo('versions.delete')).not.toEqual([]);
    w.google.denied.clear();
    await w.finished(w.ask('hi'));
    await expect.poll(() => held(w, [unused!])).toEqual([]);
    await w.slack.click(await w.offering(thread, 'Undo'), 'Undo');
    await w.slack.click(await w.offering(thread, 'Restore'), 'Restore');
    await w.shown(thread, 'Restored by');
    expect(w.callsTo('versions.restore')).toMatchObject([{ name }]);
  });

  test('none is deleted while the deployments cannot be read', async () => {
    const w = await world();
    const points = seedPoints(w, 3, 61);
    w.google.fault = (call) => (call.method === 'deployments.list' ? { error: 'UNAVAILABLE' } : undefined);
    await w.finished(w.ask('hi'));
    await expect
      .poll(() => w.logs.some((line) => line.message === 'old restore points could not be deleted'))
      .toBe(true);
    expect(w.callsTo('versions.delete')).toEqual([]);
    w.google.fault = undefined;
    await expect.poll(() => held(w, points)).toEqual([]);
  });

  test('one that is renamed at the last moment stays', async () => {
    const w = await world();
    const [renamed, other] = seedPoints(w, 2, 61);
    w.google.fault = (call) => {
      if (call.method === 'deployments.list') w.google.app.versions.get(renamed!)!.displayName = 'Keep';
      return undefined;
    };
    await w.finished(w.ask('hi'));
    await expect.poll(() => held(w, [renamed!, other!])).toEqual([renamed]);
  });

  test('a receipt whose version was deleted to make room says so', async () => {
    const w = await world({ google: { script: changing } });
    for (let n = 0; n < 150; n++) w.google.saveVersion(`Release ${n}`);
    w.google.change(AGENT, addLine('Since then'));
    const first = w.ask('change');
    await w.offering(first, 'Undo');
    const second = w.ask('change');
    await w.shown(first, 'no Undo: its version of the app has been deleted');
    expect(w.labels(first)).toEqual(['Try it']);
    await w.slack.click(await w.offering(second, 'Undo'), 'Undo');
    await w.offering(second, 'Restore');
  });

  test('a receipt whose version has vanished unlogged says so when Undo is pressed', async () => {
    const w = await world({ google: { script: changing } });
    const thread = w.ask('change');
    const receipt = await w.offering(thread, 'Undo');
    w.google.app.versions.clear();
    await w.slack.click(receipt, 'Undo');
    await w.told('UEDITOR', 'has been deleted');
    expect((await w.shown(thread, 'has been deleted')).buttons).toMatchObject([{ label: 'Try it' }]);
  });
});
