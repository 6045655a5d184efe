import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { changing } from '../bot/changing.js';
import { gate, world } from '../world.js';
import { startRedis } from './server.js';

test('threads on two replicas wait for one save that outlasts its first claim', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  // A claim lasts a quarter of the wait.
  const timing = { saveNoticeMs: 20, saveWaitMs: 8_000 };
  const w = await world({ env: { REDIS_URL: redis.url }, google: { script: changing }, timing });
  await w.start();
  const slow = gate();
  w.google.fault = (call) => (call.method === 'versions.create' ? slow.opened : undefined);
  const threads = Array.from({ length: 6 }, () => w.ask('change'));
  await Promise.all(threads.map((thread) => w.shown(thread, 'Saving a restore point')));
  await sleep(2_700);
  expect(w.sent()).toEqual([]);
  expect(w.callsTo('versions.create')).toHaveLength(1);
  slow.open();
  await Promise.all(threads.map((thread) => w.finished(thread)));
  await Promise.all(threads.map((thread) => w.offering(thread, 'Undo')));
});
