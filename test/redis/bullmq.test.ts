import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { PREFIX, QUEUE_NAME } from '../../src/store/redis/keys.js';
import { emptyInto } from '../store/site.js';
import { gate } from '../world.js';
import { createRedisSite } from './redis-site.js';

const DAY_MS = 24 * 60 * 60_000;

async function siteWithQueue() {
  const site = await createRedisSite();
  const connection = new Redis(site.server.url, { maxRetriesPerRequest: null }).on('error', () => {});
  const queue = new Queue(QUEUE_NAME, { connection, prefix: PREFIX });
  onTestFinished(() => queue.close().then(() => connection.disconnect()));
  return { ...site, connection, queue };
}

// Run these before raising BullMQ's version.
describe('what the store relies on in BullMQ', () => {
  it('is pinned to one version', () => {
    const { dependencies } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
    expect(dependencies.bullmq).toMatch(/^\d+\.\d+\.\d+$/);
  });

  it("keeps the worker's token in <job key>:lock, and the deduplication id, for exactly as long as the job runs", async () => {
    const { redis, connection, queue } = await siteWithQueue();
    const end = gate();
    let token: string | undefined;
    const worker = new Worker(QUEUE_NAME, (_job, given) => ((token = given), end.opened), {
      connection,
      prefix: PREFIX,
    });
    onTestFinished(() => worker.close(true));
    const { id = '' } = await queue.add('drain', {}, { deduplication: { id: 'lane', keepLastIfActive: true } });
    const lock = `${worker.toKey(id)}:lock`;

    await expect.poll(() => token).toBeDefined();
    expect(await redis.get(lock)).toBe(token);
    expect(await redis.pttl(lock)).toBeGreaterThan(0);
    expect(await queue.getDeduplicationJobId('lane')).toBe(id);
    end.open();
    await expect.poll(() => redis.get(lock)).toBeNull();
    expect(await queue.getDeduplicationJobId('lane')).toBeNull();
  });
});

describe('a backlog', () => {
  it('has its first drains started before the rest is fetched', async () => {
    const { queue, ...site } = await siteWithQueue();
    const store = await site.open();
    await Promise.all(Array.from({ length: 400 }, (_, lane) => store.inbox.add(`${lane}`, 'a', 1)));
    await expect.poll(() => queue.getWaitingCount()).toBe(400);
    let waiting: Promise<number> | undefined;
    await store.work(async (lease) => {
      waiting ??= queue.getWaitingCount();
      await lease.remove('a');
    });
    await expect.poll(() => waiting).toBeGreaterThan(0);
  });
});

describe('a delayed entry', () => {
  it('is one delayed job and no lock, and its keys outlast the delay', async () => {
    const { redis, queue, ...site } = await siteWithQueue();
    const store = await site.open();
    const drained: string[] = [];
    await store.work(emptyInto(store, drained));
    await store.inbox.add('lane', 'far', 1, { delayMs: 60 * DAY_MS });
    await store.inbox.add('lane', 'further', 1, { delayMs: 61 * DAY_MS });
    await store.inbox.add('lane', 'now', 1);
    await expect.poll(() => drained).toEqual(['now']);

    await expect.poll(() => queue.getJobCounts()).toMatchObject({ delayed: 1, active: 0, waiting: 0 });
    expect(await redis.exists('arc-slack:lanes')).toBe(0);
    const lasting = ['inbox:lane', 'inbox-values:lane', 'inbox-due:lane', 'timers'];
    for (const key of lasting) expect(await redis.pttl(`arc-slack:${key}`)).toBeGreaterThan(61 * DAY_MS);
  });

  it('does not make an idle worker look cut off', async () => {
    const site = await createRedisSite();
    const store = await site.open();
    await store.work(emptyInto(store, []));
    await store.inbox.add('lane', 'a', 1, { delayMs: DAY_MS });
    // Longer than the silence after which a connection counts as dead.
    await sleep(6500);
    expect(site.errors).toEqual([]);
  });

  it('is woken by its job, with no help from the sweep', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    onTestFinished(() => void vi.useRealTimers());
    const store = await (await createRedisSite()).open();
    const both = gate();
    const drained: string[] = [];
    await store.work(async (lease) => {
      await emptyInto(store, drained)(lease);
      if (drained.length === 2) both.open();
    });
    await store.inbox.add('lane', 'first', 1, { delayMs: 300 });
    await store.inbox.add('lane', 'second', 1, { delayMs: 600 });
    await both.opened;
    expect(drained).toEqual(['first', 'second']);
  });

  it('is found by the sweep if its job is lost', async () => {
    const { queue, ...site } = await siteWithQueue();
    const store = await site.open();
    await store.inbox.add('lane', 'a', 1, { delayMs: 300 });
    await expect.poll(() => queue.getDelayedCount()).toBe(1);
    await queue.drain(true);
    const drained: string[] = [];
    await store.work(emptyInto(store, drained));
    await expect.poll(() => drained).toEqual(['a']);
  });

  it("stays hidden when a replica's clock fires its job early, and gets a new job", async () => {
    const { queue, ...site } = await siteWithQueue();
    const store = await site.open();
    const drained: string[] = [];
    await store.work(emptyInto(store, drained));
    await store.inbox.add('lane', 'a', 1, { delayMs: DAY_MS });
    await expect.poll(() => queue.getDelayedCount()).toBe(1);
    await queue.promoteJobs();
    await expect.poll(() => queue.getDelayedCount()).toBe(1);
    await sleep(200);
    expect(await queue.getJobCounts()).toMatchObject({ delayed: 1, active: 0, waiting: 0 });
    expect(drained).toEqual([]);
  });
});
