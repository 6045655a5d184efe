import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { LeaseLost } from '../../src/store/errors.js';
import type { Lease } from '../../src/store/store.js';
import { holdLane, holdLeases, spawnOwner } from '../store/site.js';
import { createRedisSite } from './redis-site.js';

const TAKEOVER = { timeout: 25_000 };

describe('replicas', { timeout: 60_000 }, () => {
  it('share the lanes, and each lane has one owner', async () => {
    const site = await createRedisSite();
    const [first, second] = [await site.open(), await site.open()];
    const [mine, theirs] = [await holdLeases(first), await holdLeases(second)];
    for (let lane = 0; lane < 200; lane++) {
      await Promise.all([first.inbox.add(`${lane}`, 'a', 1), second.inbox.add(`${lane}`, 'b', 1)]);
    }
    await expect.poll(() => mine.length + theirs.length).toBe(200);
    expect(new Set([...mine, ...theirs].map(({ lane }) => lane)).size).toBe(200);
    expect(Math.min(mine.length, theirs.length)).toBeGreaterThan(20);

    await first.close();
    await expect.poll(() => theirs.length).toBe(200);
    // They were handed over, not found stalled.
    const jobs = await site.redis.lrange('arc-slack:jobs:active', 0, -1);
    const stalls = await Promise.all(jobs.map((id) => site.redis.hget(`arc-slack:jobs:${id}`, 'stc')));
    expect(stalls).toEqual(Array(200).fill(null));
    expect(site.errors).toEqual([]);
  });

  it('report no error for a lock that is renewed just as its lane is handed over', async () => {
    const site = await createRedisSite();
    const store = await site.open();
    await holdLane(store);
    // The hand-over waits in Redis for longer than locks wait for their renewal, which so queues up behind it.
    await site.redis.call('CLIENT', 'PAUSE', 1500, 'WRITE');
    await store.close();
    expect(site.errors).toEqual([]);
  });

  it('report a lock that was lost while its lane ran, and end the drain', async () => {
    const site = await createRedisSite();
    const store = await site.open();
    const leases = await holdLane(store);
    const [lock] = await site.redis.keys('arc-slack:jobs:*:lock');
    await site.redis.set(lock!, 'another token');
    await expect.poll(() => leases[0]!.signal.aborted, { timeout: 4000 }).toBe(true);
    expect(site.errors).toMatchObject([{ message: 'This process no longer holds the lease on lane' }]);
  });

  it('tell the owner of an entry that another adds, and of a gap in which it could not hear', async () => {
    const site = await createRedisSite();
    const [owner, other] = [await site.open(), await site.open()];
    const leases = await holdLeases(owner);
    await other.inbox.add('lane', 'a', 1);
    await expect.poll(() => leases).toHaveLength(1);
    await expect.poll(() => site.redis.pubsub('CHANNELS')).toHaveLength(1);
    const listener = vi.fn<() => void>();
    leases[0]!.onEntry(listener);

    for (const cause of [
      () => other.inbox.add('lane', 'b', 1),
      () => site.redis.call('CLIENT', 'KILL', 'TYPE', 'pubsub'),
      () => other.inbox.add('lane', 'c', 1),
    ]) {
      listener.mockClear();
      await cause();
      await expect.poll(() => listener).toHaveBeenCalled();
    }
  });

  it('keep a lease for longer than one lock lasts', async () => {
    const site = await createRedisSite();
    const store = await site.open();
    const leases = await holdLane(store);
    const rivals = await holdLeases(await site.open());
    await sleep(8000);
    await expect(leases[0]!.check()).resolves.toBeUndefined();
    expect(rivals).toEqual([]);
  });

  it('take over from one dead owner after another', async () => {
    const site = await createRedisSite();
    for (let death = 0; death < 2; death++) await (await spawnOwner(site, 'lane')).kill();
    const leases = await holdLeases(await site.open());
    await expect.poll(() => leases, TAKEOVER).toHaveLength(1);
  });

  it('take over from a paused owner, which wakes to an aborted lease and cannot write', async () => {
    const site = await createRedisSite();
    const paused = await spawnOwner(site, 'lane');
    const store = await site.open();
    const leases = await holdLeases(store);
    paused.signal('SIGSTOP');
    await expect.poll(() => leases, TAKEOVER).toHaveLength(1);
    await leases[0]!.records.set('owner', 'successor');

    paused.signal('SIGCONT');
    await expect.poll(() => paused.reports).toEqual(['holding', 'aborted', 'LeaseLost']);
    expect(await store.records.get('owner')).toBe('successor');
    await expect(leases[0]!.check()).resolves.toBeUndefined();
  });

  it.each<[string, (lease: Lease) => Promise<unknown>]>([
    ['set', (lease) => lease.records.set('record', 'stale')],
    ['delete', (lease) => lease.records.delete('record')],
    ['remove', (lease) => lease.remove('a')],
    ['check', (lease) => lease.check()],
  ])('are refused a %s by Redis itself once the lock is another’s', async (_name, operation) => {
    const site = await createRedisSite();
    const store = await site.open();
    const leases = await holdLeases(store);
    await store.records.set('record', 'kept');
    await store.inbox.add('lane', 'a', 1);
    await expect.poll(() => leases).toHaveLength(1);
    const [lock] = await site.redis.keys('arc-slack:jobs:*:lock');
    await site.redis.set(lock!, 'another token');

    await expect(operation(leases[0]!)).rejects.toThrow(LeaseLost);
    expect(leases[0]!.signal.aborted).toBe(true);
    expect(await store.records.get('record')).toBe('kept');
    expect(await store.inbox.list('lane')).toHaveLength(1);
  });
});
