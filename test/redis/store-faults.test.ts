import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { LeaseLost } from '../../src/store/errors.js';
import { FORMAT_VERSION } from '../../src/store/store.js';
import { createSite, emptyInto, holdLane, holdLeases } from '../store/site.js';
import { createRedisSite } from './redis-site.js';
import { startRedis } from './server.js';

describe('an outage of Redis', () => {
  it('rejects operations without calling it a lost lease, and does not send them later', async () => {
    const site = await createRedisSite();
    const store = await site.open();
    const leases = await holdLane(store);
    await leases[0]!.records.set('record', 'before');

    await site.server.restart(async () => {
      const results = await Promise.allSettled([
        leases[0]!.records.set('record', 'during'),
        leases[0]!.check(),
        store.records.get('record'),
        store.inbox.add('lane', 'b', 1),
        store.ping(),
      ]);
      expect(results.filter((result) => result.status === 'fulfilled' || result.reason instanceof LeaseLost)).toEqual(
        [],
      );
    });
    await expect.poll(() => store.records.get('record')).toBe('before');
    expect(await store.inbox.add('lane', 'b', 1)).toBe(true);
    await expect(leases[0]!.check()).resolves.toBeUndefined();
  });

  it('that outlasts the locks aborts the leases, and the work resumes afterwards', async () => {
    const site = await createRedisSite();
    const store = await site.open();
    const leases = await holdLane(store);

    await site.server.restart(() => expect.poll(() => leases[0]!.signal.aborted).toBe(true));
    await expect.poll(() => leases).toHaveLength(2);
    await expect(leases[1]!.check()).resolves.toBeUndefined();
    expect(await store.inbox.list('lane')).toEqual([{ id: 'a', value: 1 }]);
    await store.inbox.add('other', 'a', 1);
    await expect.poll(() => leases).toHaveLength(3);
  });

  it('does not keep the store from closing for good', async () => {
    const site = await createRedisSite();
    const store = await site.open();
    await holdLane(store);
    await site.server.restart(() => store.close());
    // Longer than the pause between attempts to reconnect.
    await sleep(1000);
    expect(await site.redis.info('clients')).toMatch(/^connected_clients:1\s/m);
    const successors = await holdLeases(await site.open());
    await expect.poll(() => successors, { timeout: 20_000 }).toHaveLength(1);
  });
});

describe('the keys', () => {
  it('let a sweep find an entry whose job was never queued', async () => {
    const site = await createRedisSite();
    const store = await site.open();
    await store.inbox.add('lane', 'a', 1);
    await expect.poll(() => site.redis.llen('arc-slack:jobs:wait')).toBe(1);
    await site.redis.del(await site.redis.keys('arc-slack:jobs:*'));
    const drained: string[] = [];
    await store.work(emptyInto(store, drained));
    await expect.poll(() => drained).toEqual(['a']);
  });

  it('share one prefix, and all expire but a fixed few', async () => {
    const { redis, ...site } = await createRedisSite();
    const store = await site.open();
    const allowance = { key: 'method', limit: 5, windowMs: 60_000 };
    await store.work(emptyInto(store, []));
    await store.inbox.add('lane', 'a', 1);
    await store.records.set('record', 1, 60_000);
    await store.claim('claim', 'owner', 60_000);
    await store.boards.put('board', 'a', 1, 60_000);
    await store.ledger.spend(allowance, { keepFree: 0 });
    await store.ledger.hold(allowance, 'a', { keepFree: 0, ttlMs: 60_000 });
    await store.ledger.block('method', 60_000);
    await store.ledger.pace('channel', 60_000, 1);

    async function lastingKeys(): Promise<string[]> {
      const all = await redis.keys('*');
      const lifetimes = await Promise.all(all.map((key) => redis.pttl(key)));
      return all.filter((key, index) => lifetimes[index] === -1 || !key.startsWith('arc-slack:')).sort();
    }
    await expect
      .poll(lastingKeys)
      .toEqual(['format', 'jobs:events', 'jobs:id', 'jobs:meta'].map((key) => `arc-slack:${key}`));
  });
});

describe('opening', () => {
  it('refuses data of a later format', async () => {
    const site = await createRedisSite();
    await site.redis.set('arc-slack:format', FORMAT_VERSION + 1);
    await expect(site.open()).rejects.toMatchObject({ reason: 'newer-format' });
  });

  it('warns of a server that evicts keys', async () => {
    const site = await createRedisSite();
    await site.redis.config('SET', 'maxmemory-policy', 'volatile-lru');
    await site.open();
    expect(String(site.errors)).toContain('noeviction');
  });

  it('names the cause and never the password', async () => {
    const server = await startRedis(['--requirepass', 'right-secret']);
    onTestFinished(() => server.stop());
    const urlWith = (password: string): string => server.url.replace('//', `//:${password}@`);
    async function expectRefusal(url: string, cause: string): Promise<void> {
      const error = await createSite(url)
        .open()
        .catch((reason: unknown) => reason);
      expect(error).toMatchObject({ reason: 'unusable', message: expect.stringContaining(cause) });
      expect(inspect(error, { depth: null })).not.toContain('secret');
    }

    await createSite(urlWith('right-secret')).open();
    await expectRefusal(server.url, 'password in REDIS_URL');
    await expectRefusal(urlWith('wrong-secret'), 'password in REDIS_URL');
    await expectRefusal(urlWith('100%secret'), 'percent-encode');
    await expectRefusal(urlWith('a/secret'), 'percent-encode');
    await expectRefusal(`${urlWith('right-secret')}/99`, 'DB index');
    await server.restart(() => expectRefusal(urlWith('right-secret'), 'ECONNREFUSED'));
  });
});
