import { expect, test } from 'vitest';
import { unlist } from '../../src/sandbox/google/version-routes.js';
import { personal } from '../sign-in/personal.js';
import { world, type World } from '../world.js';
import { addLine, AGENT, changing, previewed } from './changing.js';
import { held, seedPoints } from './versions.js';

/** Reads of the list that go past its newest end. */
const longReads = (w: World) => w.callsTo('versions.list').filter(({ query }) => Number(query.pageSize) > 3);

test.each([true, false])(
  '196 versions are listed once and tidied to 150 over a run of edits (fields honoured: %s)',
  async (honourFields) => {
    const w = await world({ google: { script: changing, honourFields } });
    const points = seedPoints(w, 196);
    await w.shown(w.ask('change'), 'There is no Undo: the app holds 196');
    await expect.poll(() => w.google.app.versions.size).toBe(150);
    for (let edits = 1; edits <= 3; edits++) {
      await w.offering(w.ask('change'), 'Undo');
      await expect.poll(() => held(w, points)).toEqual(points.slice(46 + edits));
    }
    expect(w.google.app.versions.size).toBe(150);
    expect(longReads(w)).toHaveLength(2);
  },
);

test.each([
  [{ error: 'UNAVAILABLE' }, 'Google did not list the app’s versions'],
  [{ error: 'PERMISSION_DENIED', message: 'No.' }, 'Google denied the bot ces.appVersions.list'],
] as const)('an unknown count saves nothing, though an earlier one is known: %j', async (fault, why) => {
  const w = await world({ google: { script: changing } });
  await w.offering(w.ask('change'), 'Undo');
  w.google.fault = (call) => (call.method === 'versions.list' ? fault : undefined);
  await w.shown(w.ask('change'), `There is no Undo: ${why}`);
  expect(w.callsTo('versions.create')).toHaveLength(1);
});

test('a person who may not list versions is told that their own account lacks it', async () => {
  const w = await personal({ signedIn: ['UEDITOR'], google: { script: changing } });
  w.google.fault = (call) =>
    call.method === 'versions.list' ? { error: 'PERMISSION_DENIED', message: 'No.' } : undefined;
  await w.shown(w.ask('change'), 'There is no Undo: the asker’s Google account lacks ces.appVersions.list');
  expect(w.callsTo('versions.create')).toEqual([]);
});

test("an unknown count saves nothing for Undo's check either", async () => {
  const w = await world({ google: { script: changing } });
  const { thread, preview } = await previewed(w);
  w.google.denied.add('ces.appVersions.list');
  await w.slack.click(preview, 'Restore');
  await w.shown(thread, 'ces.appVersions.list');
  expect(w.callsTo('versions.create')).toHaveLength(1);
});

test('versions that the changelog does not show are counted', async () => {
  const w = await world({ google: { script: changing } });
  for (let n = 0; n < 169; n++) w.google.saveVersion(`Release ${n}`);
  w.google.change(AGENT, addLine('Since then'));
  await w.offering(w.ask('change'), 'Undo');
  const last = [...w.google.app.versions.values()].at(-1)!;
  for (let n = 0; n < 20; n++) {
    const name = `${w.google.app.name}/versions/import-${n}`;
    w.google.app.versions.set(name, { ...last, name, displayName: 'Import', createTime: new Date().toISOString() });
  }
  await w.shown(w.ask('change'), 'There is no Undo: the app holds 190');
});

test('room that somebody makes in the console counts at once', async () => {
  const w = await world({ google: { script: changing } });
  const releases = Array.from({ length: 190 }, (_, n) =>
    w.google.app.saveVersion('sam@example.com', { displayName: `R${n}` }),
  );
  await w.shown(w.ask('change'), 'There is no Undo: the app holds 190');
  for (const release of releases.slice(0, 2)) w.google.app.deleteVersion(release, 'sam@example.com');
  await w.offering(w.ask('change'), 'Undo');
  // Their entries leave the changelog's first page.
  for (let n = 0; n < 25; n++) w.google.change(AGENT, addLine(`${n}`));
  await w.offering(w.ask('change'), 'Undo');
  expect(longReads(w)).toHaveLength(2);
});

test('a listing goes on from its page after a restart', async () => {
  const w = await world({ google: { script: changing, maxPageSize: 40 } });
  seedPoints(w, 160);
  w.google.fault = (call) =>
    call.method === 'versions.list' && longReads(w).length > 2 ? new Promise(() => {}) : undefined;
  const thread = w.ask('change');
  await expect.poll(() => longReads(w)).toHaveLength(3);
  await w.stop();
  w.google.fault = undefined;
  await w.start();
  await w.offering(thread, 'Undo');
  await expect.poll(() => w.google.app.versions.size).toBe(150);
  expect(longReads(w).filter(({ query }) => !query.pageToken)).toHaveLength(1);
});

test('one that was renamed since it was listed is not deleted for room', async () => {
  const w = await world({ google: { script: changing } });
  const [renamed, next] = seedPoints(w, 149);
  await w.offering(w.ask('change'), 'Undo');
  w.google.app.versions.get(renamed!)!.displayName = 'Keep';
  await w.offering(w.ask('change'), 'Undo');
  await expect.poll(() => held(w, [renamed!, next!])).toEqual([renamed]);
});

test('a save asks for no snapshot', async () => {
  const w = await world();
  await w.finished(w.ask('hi'));
  expect(w.callsTo('versions.create')[0]?.answerBytes).toBeLessThan(600);
});

test('a version that the list omits serves for Undo, and is named when it is deployed', async () => {
  const w = await world({ google: { script: changing, unchangedCreate: 'returnsLast' } });
  const before = w.google.app.get(AGENT);
  const hidden = unlist(w.google.app.saveVersion('system@google.com', { displayName: 'Evaluated' }));
  w.google.deploy('phone-line', hidden.name);
  const { thread, preview } = await previewed(w);
  await w.slack.click(preview, 'Restore');
  await w.shown(thread, 'Restored by');
  expect(w.callsTo('versions.restore')).toMatchObject([{ name: hidden.name }]);
  expect(w.google.app.get(AGENT)).toEqual(before);
  expect((await w.offering(w.ask('deploy'), 'Roll back')).text).toContain('“Evaluated”');
});
