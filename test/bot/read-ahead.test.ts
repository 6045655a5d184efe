import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { personal } from '../sign-in/personal.js';
import { gate, world, type World } from '../world.js';
import { addLine, AGENT, changing } from './changing.js';

function holdLookUps(w: World) {
  const slow = gate();
  w.slack.onCall(({ method }) => (method === 'users.info' ? slow.opened : undefined));
  return slow;
}

const READS = ['changelogs.list', 'versions.list'];
const calls = (w: World, from: number) => w.google.calls.slice(from).map(({ method }) => method);

test('a first turn reads while its author is looked up, and saves only once they are let in', async () => {
  const w = await world({ google: { script: changing } });
  const [slow, from] = [holdLookUps(w), w.google.calls.length];
  const thread = w.ask('change');
  await expect.poll(() => calls(w, from).toSorted(), { interval: 5 }).toEqual(READS);
  slow.open();
  await w.offering(thread, 'Undo');
  expect(calls(w, from)[2]).toBe('versions.create');
});

test('somebody who is refused causes those two reads once, and nothing else', async () => {
  const w = await world();
  const from = w.google.calls.length;
  for (let asked = 1; asked <= 3; asked++) {
    w.ask('change', 'UGUEST');
    await expect.poll(() => w.audit('refusal')).toHaveLength(asked);
  }
  await expect.poll(() => calls(w, from).toSorted()).toEqual(READS);
  await w.stop();
  expect(calls(w, from)).toHaveLength(2);
});

test('after a slow look-up the turn counts again', async () => {
  const w = await world({ google: { script: changing } });
  const slow = holdLookUps(w);
  const thread = w.ask('change');
  await expect.poll(() => w.callsTo('versions.list')[0]?.httpStatus).toBe(200);
  for (let n = 0; n < 190; n++) w.google.saveVersion(`Release ${n}`);
  await sleep(1_100);
  slow.open();
  await w.shown(thread, 'There is no Undo: the app holds 190');
});

test('a stored restore point is checked after the look-up, so an edit during that is not lost to Undo', async () => {
  const w = await world();
  await w.finished(w.ask('hi'));
  const slow = holdLookUps(w);
  const thread = w.ask('hi', 'UMEMBER');
  await sleep(200);
  w.google.change(AGENT, addLine('By hand'));
  slow.open();
  await w.finished(thread);
  expect(w.callsTo('versions.create')).toHaveLength(2);
});

test("nothing is read ahead with a person's own account", async () => {
  const w = await personal({ signedIn: ['UEDITOR'], timing: { lookupCacheMs: 0 } });
  const [slow, from] = [holdLookUps(w), w.google.calls.length];
  const thread = w.ask('hi');
  await sleep(200);
  expect(calls(w, from)).toEqual([]);
  slow.open();
  await w.finished(thread);
});
