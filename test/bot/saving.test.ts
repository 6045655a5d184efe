import { expect, test } from 'vitest';
import type { MessageRef } from '../../src/sandbox/slack/index.js';
import { gate, world, type World } from '../world.js';
import { changing } from './changing.js';

const WAITING = 'Saving a restore point first';
const timing = { saveNoticeMs: 20, optionalReadMs: 10 };

function holdSaves(w: World) {
  const slow = gate();
  w.google.fault = (call) => (call.method === 'versions.create' ? slow.opened : undefined);
  return slow;
}

const askIn = (w: World, where: string) =>
  where === 'DM' ? w.slack.say({ text: 'change', channel: w.slack.dm('UEDITOR') }) : w.ask('change');

/** What the thread showed at the moment when its request reached Google. */
async function shownAsArcBegan(w: World, where = 'channel') {
  let shown: string | undefined;
  const thread: MessageRef = askIn(w, where);
  w.google.script = (turn) => {
    shown = w.text(thread);
    return changing(turn);
  };
  await w.finished(thread);
  return { thread, shown };
}

test.each(['channel', 'DM'])('a turn in a %s waits for a slow save, shows why, and has its Undo', async (where) => {
  const w = await world({ google: { script: changing }, timing });
  const slow = holdSaves(w);
  const thread = askIn(w, where);
  await w.shown(thread, WAITING);
  expect(w.sent()).toEqual([]);
  slow.open();
  await w.offering(thread, 'Undo');
  await w.finished(thread);
  expect(w.text(thread)).not.toContain(WAITING);
});

test('Stop ends the wait, and the same save serves the threads that still wait', async () => {
  const w = await world({ google: { script: changing }, timing });
  const slow = holdSaves(w);
  const first = w.ask('change');
  const waiting = await w.shown(first, WAITING);
  const second = w.ask('change', 'UMEMBER');
  await w.shown(second, WAITING);
  await w.slack.click(waiting, 'Stop');
  await w.shown(first, 'Stopped by');
  w.slack.say({ text: '@Arc hi', thread: first });
  await w.shown(first, WAITING);
  slow.open();
  await w.offering(second, 'Undo');
  await w.finished(first, 2);
  expect(w.sent().toSorted()).toMatchObject([expect.stringMatching(/change$/), expect.stringMatching(/hi$/)]);
  expect(w.callsTo('versions.create')).toHaveLength(1);
});

test.each([
  ['channel', { error: 'INTERNAL' }, 'Google did not save'],
  ['DM', { error: 'PERMISSION_DENIED' }, 'Google denied the bot ces.appVersions.create'],
  ['channel', { delayMs: 5_000 }, 'no version of the app could be saved in time'],
] as const)('in a %s, a save that meets %j is told of before Arc works', async (where, fault, why) => {
  const w = await world({ timing: { saveWaitMs: 1_000 } });
  w.slack.onCall(({ method }) => (/update|appendStream/.test(method) ? { delayMs: 100 } : undefined));
  w.google.fault = (call) => (call.method === 'versions.create' ? fault : undefined);
  const { thread, shown } = await shownAsArcBegan(w, where);
  expect(shown).toContain(`No Undo for this request: ${why}`);
  await w.shown(thread, `There is no Undo: ${why}`);
  await expect.poll(() => w.text(thread).match(/no Undo/gi)).toHaveLength(1);
});

test('a save whose answer is lost is made again, and adds no second version', async () => {
  const w = await world({ google: { script: changing, unchangedCreate: 'returnsLast' } });
  w.google.fault = (call) =>
    call.method === 'versions.create' && w.google.app.versions.size === 0 ? { drop: true, after: true } : undefined;
  await w.offering(w.ask('change'), 'Undo');
  expect(w.google.app.versions.size).toBe(1);
});

test('no save begins once the turn has gone ahead', async () => {
  const w = await world({ google: { script: changing }, timing: { saveWaitMs: 300 } });
  const slow = gate();
  w.google.fault = (call) => (call.method === 'versions.list' ? slow.opened : undefined);
  await w.shown(w.ask('change'), 'There is no Undo: no version of the app could be saved in time');
  slow.open();
  await expect
    .poll(() => w.callsTo('apps.get').at(-1)?.atMs)
    .toBeGreaterThan(w.callsTo('versions.list')[0]!.atMs + 300);
  expect(w.callsTo('versions.create')).toEqual([]);
});

test('nothing is said where restore points are off', async () => {
  const w = await world({ env: { ARC_RESTORE_POINTS: 'off' } });
  expect((await shownAsArcBegan(w)).shown).not.toMatch(/Undo/);
});

test('nothing is said of a locked app, unless it is changed after all', async () => {
  const w = await world();
  w.google.app.setLock(true, 'sam@example.com');
  let shown: string | undefined;
  w.google.script = (turn) => {
    shown = w.text(thread);
    w.google.app.setLock(false, 'sam@example.com');
    return changing(turn);
  };
  const thread = w.ask('change');
  await w.shown(thread, 'There is no Undo: the app was locked');
  expect(shown).not.toMatch(/Undo/);
});
