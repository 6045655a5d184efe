import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { keys } from '../../src/store/redis/keys.js';
import { createRedisSite } from './redis-site.js';

const MINUTE_MS = 60_000;

// A test cannot set Redis's clock. Moving what is stored a minute ahead leaves the same state behind.
test("calls, blocks and a channel's pace last no longer for a clock that was set back", async () => {
  const site = await createRedisSite();
  const { ledger } = await site.open();
  const { redis } = site;
  const allowance = { key: 'edits', limit: 1, windowMs: 300 };
  await ledger.spend(allowance, { keepFree: 0 });
  const [call] = await redis.zrange(keys.calls('edits'), '0', '-1');
  await redis.zincrby(keys.calls('edits'), MINUTE_MS, call);
  await redis.pexpire(keys.calls('edits'), MINUTE_MS);
  await ledger.block('edits', 300);
  await redis.pexpire(keys.block('edits'), MINUTE_MS);
  await redis.set(keys.pace('channel'), `1000 ${Date.now() + MINUTE_MS}`);

  expect(await ledger.pace('channel', 1_000, 1)).toBe(1_000);
  expect((await ledger.spend(allowance, { keepFree: 0 })).granted).toBe(false);
  await sleep(350);
  expect((await ledger.spend(allowance, { keepFree: 0 })).granted).toBe(true);
});
