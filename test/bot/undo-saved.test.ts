import { describe, expect, test } from 'vitest';
import type { Call } from '../../src/sandbox/google/index.js';
import { unlist } from '../../src/sandbox/google/version-routes.js';
import { personal } from '../sign-in/personal.js';
import { gate, world, type World, type WorldOptions } from '../world.js';
import { AGENT, changing, previewed } from './changing.js';

const SAM = 'sam@example.com';
const DESCRIPTION = 'Answers the card line';

const isMarking = (call: Call) => call.method === 'apps.patch' && String(call.body?.description).includes('restoring');
const marks = (w: World) => w.google.calls.filter(isMarking);
const description = (w: World) => w.google.app.get('app')?.description;
const isUndone = (w: World) => !String(w.google.app.get(AGENT)?.instruction).includes('warmly');

async function open(google: WorldOptions['google'] = {}) {
  const w = await world({ google: { script: changing, restoreEffect: 'nothingIfSaved', ...google } });
  w.google.change('app', { description: DESCRIPTION });
  return w;
}

/** A question after the change saves a restore point, which the draft then equals. */
async function saved(w: World) {
  const shown = await previewed(w);
  await w.finished(w.ask('explain'));
  expect(w.google.app.savedDraft).toBeDefined();
  return shown;
}

/** Holds the mark's call, which lands once the gate is opened. */
async function heldAtMark(w: World, preview: Awaited<ReturnType<typeof saved>>['preview']) {
  const held = gate();
  w.google.fault = (call) => (isMarking(call) ? held.opened.then(() => undefined) : undefined);
  await w.slack.click(preview, 'Restore');
  await expect.poll(() => marks(w)).toHaveLength(1);
  return held;
}

describe('where Google skips the restore of a draft that equals its last version', () => {
  test.each(['each', 'app', 'none'] as const)(
    'Undo works, and its mark is nobody’s edit (log: %s)',
    async (restoreLog) => {
      const w = await open({ restoreLog });
      const { thread, preview } = await saved(w);
      await w.slack.click(preview, 'Restore');
      await w.shown(thread, 'Restored by Editor');
      expect([isUndone(w), description(w)]).toEqual([true, DESCRIPTION]);
      expect(w.callsTo('apps.patch')).toMatchObject([
        { query: { updateMask: 'description' }, body: { etag: expect.any(String) } },
      ]);
      expect(w.callsTo('versions.restore')).toHaveLength(1);

      const next = await w.offering(w.ask('tighten'), 'Undo');
      expect(next.text).not.toMatch(/Updated app|restoring/);
      await w.slack.command('/arc changes', { user: 'UEDITOR', channel: 'CGENERAL' });
      const list = await w.told('UEDITOR', 'Recent changes');
      // The one that is listed gave the app its description.
      expect(list.text.match(/Updated app/g)).toHaveLength(1);
      const entry = w.google.app.changelogs.find(({ newResource }) =>
        String(newResource?.description).includes('restoring'),
      );
      expect(w.audit('changes').flatMap(({ entries }) => entries)).not.toContain(Number(entry?.sequenceNumber));
    },
  );

  test('Undo works where that version is one that the list omits', async () => {
    const w = await open();
    const { thread, preview } = await previewed(w);
    unlist(w.google.app.saveVersion('system@google.com', {}));
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, 'Restored by Editor');
    expect([isUndone(w), description(w)]).toEqual([true, DESCRIPTION]);
  });

  test('a restart between the mark and the restore makes no second mark', async () => {
    const w = await open();
    const { thread, preview } = await saved(w);
    const held = await heldAtMark(w, preview);
    await w.stop();
    held.open();
    await expect.poll(() => description(w)).toContain('restoring');
    await w.start();
    await w.shown(thread, 'Restored by Editor');
    expect([marks(w).length, description(w)]).toEqual([1, DESCRIPTION]);
    expect(w.text(thread)).not.toContain('may still end with');
  });

  test.each([
    [{ drop: true, after: true }, /Restored by Editor(?![^]*may still end)/],
    [{ drop: true }, /the bot’s edit failed. Press Undo again[^]*may still end with/],
    [
      { error: 'PERMISSION_DENIED' },
      /does not match.*the role arcSlack from docs\/setup.md, which holds ces.apps.update/,
    ],
  ] as const)('a mark that meets %j is not sent again', async (fault, outcome) => {
    const w = await open();
    const { thread, preview } = await saved(w);
    w.google.fault = (call) => (isMarking(call) ? fault : undefined);
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, outcome);
    expect([marks(w).length, description(w)]).toEqual([1, DESCRIPTION]);
  });

  test('a colleague’s edit of the app just before the mark is kept, and previewed', async () => {
    const w = await open();
    const { thread, preview } = await saved(w);
    const held = await heldAtMark(w, preview);
    w.google.change('app', { description: 'Sam’s words' }, SAM);
    held.open();
    await w.shown(thread, 'The app changed after this preview');
    expect([description(w), w.callsTo('versions.restore')]).toEqual(['Sam’s words', []]);
  });

  test('Cancel after the mark sends no restore, and takes the mark away', async () => {
    const w = await open();
    const { thread, preview } = await saved(w);
    const held = await heldAtMark(w, preview);
    await w.slack.click(await w.shown(thread, 'Checking the app'), 'Cancel');
    held.open();
    await w.shown(thread, 'Cancelled by Editor');
    expect([description(w), w.callsTo('versions.restore')]).toEqual([DESCRIPTION, []]);
  });

  test('a refused restore leaves no mark, and Retry works', async () => {
    const w = await open();
    const { thread, preview } = await saved(w);
    w.google.fault = ({ method }) => (method === 'versions.restore' ? { error: 'RESOURCE_EXHAUSTED' } : undefined);
    await w.slack.click(preview, 'Restore');
    const failed = await w.offering(thread, 'Retry');
    expect(description(w)).toBe(DESCRIPTION);
    w.google.fault = undefined;
    await w.slack.click(failed, 'Retry');
    await w.shown(thread, 'Restored by Editor');
  });

  test('a restore that does nothing even so leaves no mark, in the draft or in the next restore point', async () => {
    const w = await open({ restoreEffect: 'nothing' });
    const { thread, preview } = await saved(w);
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, /These differ: “Front Desk”. Check/);
    expect([description(w), marks(w).length]).toEqual([DESCRIPTION, 1]);
    expect(w.google.app.savedDraft).toBeDefined();
  });

  test('a freeze that overtakes the check keeps the mark from leaving', async () => {
    const w = await open();
    const { thread, preview } = await saved(w);
    const held = gate();
    const reads = w.callsTo('versions.get').length;
    w.google.fault = ({ method }) => (method === 'versions.get' ? held.opened.then(() => undefined) : undefined);
    await w.slack.click(preview, 'Restore');
    await expect.poll(() => w.callsTo('versions.get').length).toBeGreaterThan(reads);
    await w.slack.command('/arc freeze', { user: 'UEDITOR', channel: 'CGENERAL' });
    await expect.poll(() => w.google.app.locked).toBe(true);
    held.open();
    await w.shown(thread, /Nothing was restored.*Editor has frozen this app/);
    expect(marks(w)).toEqual([]);
  });

  test('a mark that a lock keeps in place is told of', async () => {
    const w = await open();
    const { thread, preview } = await saved(w);
    w.google.fault = ({ method }) => {
      if (method === 'versions.restore') w.google.app.setLock(true, SAM);
      return undefined;
    };
    await w.slack.click(preview, 'Restore');
    await w.shown(
      thread,
      /Nothing was restored[^]*description may still end with “\[arc-slack is restoring a version\]”/,
    );
  });

  test('where everybody signs in, the mark is the editor’s call', async () => {
    const w = await personal({ signedIn: ['UEDITOR'], google: { script: changing, restoreEffect: 'nothingIfSaved' } });
    const { thread, preview } = await saved(w);
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, 'Restored by Editor');
    expect([marks(w).map(({ caller }) => caller), description(w)]).toEqual([['editor@example.com'], undefined]);
  });
});

describe('the app’s metadata', () => {
  const OLD = { 'cxas.lock': '{"by":"kim"}', 'cxas.last_push': '{"seq":1}', team: 'cards' };
  const NEW = { 'cxas.last_push': '{"seq":2}', team: 'cards', owner: 'sam' };

  async function changedSince(google: WorldOptions['google'] = {}) {
    const w = await open(google);
    w.google.app.update({ metadata: OLD }, SAM);
    const shown = await saved(w);
    w.google.app.update({ metadata: NEW }, SAM);
    return { w, ...shown };
  }

  test.each(['restored', 'counted', 'kept'] as const)('stays as it was (in versions: %s)', async (versionMetadata) => {
    const { w, thread, preview } = await changedSince({ versionMetadata });
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, 'Restored by Editor');
    expect([isUndone(w), w.google.app.metadata]).toEqual([true, NEW]);
  });

  test('keeps a key that somebody writes while it is put right', async () => {
    const { w, thread, preview } = await changedSince();
    const lock = { 'cxas.lock': '{"by":"lee"}' };
    w.google.fault = ({ body }) => {
      if (body?.metadata) w.google.app.update({ metadata: { ...w.google.app.metadata, ...lock } }, SAM);
      return undefined;
    };
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, 'Restored by Editor');
    expect(w.google.app.metadata).toEqual({ ...NEW, ...lock });
  });

  test('that cannot be put right is told of', async () => {
    const { w, thread, preview } = await changedSince({ restoreEffect: 'replaces' });
    w.google.denied.add('ces.apps.update');
    await w.slack.click(preview, 'Restore');
    await w.shown(thread, /Restored by Editor[^]*metadata may have gone back/);
  });
});
