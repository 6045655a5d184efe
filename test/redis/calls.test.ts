import { expect, onTestFinished, test } from 'vitest';
import { keptAtTheCap } from '../bad-calls/keeping.js';
import { answer, busyDay, isRead, reads } from '../bad-calls/listing.js';
import { world } from '../world.js';
import { createRedisSite } from './redis-site.js';
import { startRedis } from './server.js';

test('replicas read each call once between them, and remember it after both have gone', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const w = await world({ env: { REDIS_URL: redis.url }, stopped: true });
  const bots = [await w.start(), await w.start()];
  busyDay(w, 60);
  w.google.fault = (call) => (isRead(call) ? { delayMs: 20 } : undefined);
  const lists = await Promise.all(['UEDITOR', 'UMEMBER', 'UOTHER'].map((user) => answer(w, '/arc calls', user)));
  await Promise.all(bots.map((bot) => bot.stop()));
  await w.start();
  const { text } = await answer(w);
  expect(text).toMatch(/A sign of trouble in [1-9]\d* of the 60 calls/);
  expect(lists.map((list) => list.text)).toEqual([text, text, text]);
  expect(reads(w)).toHaveLength(60);
});

test('an app’s calls past the day’s 25,000 are read without being kept', async () => {
  expect(await keptAtTheCap(await (await createRedisSite()).open())).toEqual({
    last: true,
    tooMany: false,
    elsewhere: true,
  });
});
