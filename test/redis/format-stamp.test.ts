import { Redis } from 'ioredis';
import { describe, expect, it, onTestFinished } from 'vitest';
import { runDoctor } from '../../src/app/doctor/doctor.js';
import { LeaseLost } from '../../src/store/errors.js';
import { FORMAT_VERSION } from '../../src/store/store.js';
import { createSite, emptyInto, holdLane, holdLeases } from '../store/site.js';
import { world } from '../world.js';
import { createRedisSite } from './redis-site.js';

const STAMP = 'arc-slack:format';

/** All that Redis sees of an idle replica of format 1. */
async function oldReplica(url: string): Promise<Redis> {
  const client = new Redis(url).on('error', () => {});
  onTestFinished(() => client.disconnect());
  await client.set(STAMP, 1, 'NX');
  await client.subscribe('arc-slack:entries');
  return client;
}

describe('a store of an earlier format', () => {
  it('is restamped by a bot that works, and not by doctor or a start that fails', async () => {
    const { server, redis } = await createRedisSite();
    await redis.set(STAMP, 1);
    const w = await world({ stopped: true, env: { REDIS_URL: server.url } });
    const lines: string[] = [];
    await runDoctor(w.env, { verbose: true }, (line) => lines.push(line));
    expect(lines.join()).toContain('The store works');
    await expect(w.start({ SLACK_BOT_TOKEN: 'xoxb-wrong' })).rejects.toThrow('SLACK_BOT_TOKEN');
    expect(await redis.get(STAMP)).toBe('1');
    await w.start();
    expect(await redis.get(STAMP)).toBe(String(FORMAT_VERSION));
  });

  it('is refused with the fix while an old replica runs, also where CLIENT is forbidden', async () => {
    const { server, redis, ...site } = await createRedisSite();
    const old = await oldReplica(server.url);
    await redis.call('ACL', 'SETUSER', 'default', '-client');
    const w = await world({ stopped: true, env: { REDIS_URL: server.url } });
    await expect(w.start()).rejects.toThrow(/1 replica of an earlier arc-slack.*Stop every old replica/);
    expect(w.slack.callsTo('apps.connections.open')).toEqual([]);
    const store = await site.open();
    await expect(store.inbox.add('lane', 'a', 1)).rejects.toMatchObject({ reason: 'older-replica' });
    expect(await redis.get(STAMP)).toBe('1');

    await old.unsubscribe();
    await Promise.all([w.start(), w.start()]);
    await w.finished(w.ask('hello'));
    expect(await store.inbox.list('lane')).toEqual([]);
  });

  it('is not held up by an upgraded bot in another database of the server, nor a new store by an old bot', async () => {
    const { server, redis, ...site } = await createRedisSite();
    const old = await oldReplica(server.url);
    await holdLeases(await createSite(`${server.url}/1`).open());
    await expect.poll(() => redis.pubsub('CHANNELS')).toHaveLength(2);
    await old.unsubscribe();
    await holdLeases(await site.open());
    expect(await redis.get(STAMP)).toBe(String(FORMAT_VERSION));
  });
});

describe('once a later release has stamped the store', () => {
  it('a running replica can change nothing, and is not ready', async () => {
    const { redis, ...site } = await createRedisSite();
    const store = await site.open();
    const leases = await holdLane(store);
    await redis.set(STAMP, FORMAT_VERSION + 1);

    const newer = { reason: 'newer-format' };
    await expect(leases[0]!.records.set('record', 1)).rejects.toThrow(LeaseLost);
    await expect(store.inbox.add('lane', 'b', 1)).rejects.toMatchObject(newer);
    await expect(store.records.set('record', 1)).rejects.toMatchObject(newer);
    await expect(store.records.delete('record')).rejects.toMatchObject(newer);
    await expect(store.boards.put('board', 'a', 1, 60_000)).rejects.toMatchObject(newer);
    await expect(store.boards.remove('board', 'a')).rejects.toMatchObject(newer);
    await expect(store.ping()).rejects.toMatchObject(newer);
    expect(await redis.keys('arc-slack:[rb]*')).toEqual([]);
    await expect.poll(() => String(site.errors)).toContain('Upgrade arc-slack');
    expect(leases).toHaveLength(1);
  });

  it('a drain that writes nothing is ended too, and its lane is left to a successor', async () => {
    const { redis, ...site } = await createRedisSite();
    const store = await site.open();
    const leases = await holdLane(store);
    await redis.set(STAMP, FORMAT_VERSION + 1);
    await expect.poll(() => leases[0]!.signal.aborted).toBe(true);
    expect(String(site.errors)).toContain('Upgrade arc-slack');

    await redis.set(STAMP, FORMAT_VERSION);
    const successor = await site.open();
    const drained: string[] = [];
    await successor.work(emptyInto(successor, drained));
    await expect.poll(() => drained).toEqual(['a']);
    expect(leases).toHaveLength(1);
  });
});
