import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';
import type { Engine } from '../store/engine.js';
import { startRedis } from './server.js';

const PREFIXES = { records: 'record', boards: 'board-values', entries: 'inbox-values' };

/** A Redis that keeps nothing on disk, so that it restarts empty. */
export async function redis(): Promise<Engine> {
  const server = await startRedis(['--appendonly', 'no']);
  onTestFinished(() => server.stop());
  return {
    env: { REDIS_URL: server.url },
    wipe: () => server.restart(),
    async spoil(_, table, start, bytes) {
      const client = new Redis(server.url);
      const keys = await client.keys(`arc-slack:${PREFIXES[table]}:${start}*`);
      for (const key of keys) {
        if (table === 'records') await client.set(key, bytes, 'KEEPTTL');
        else for (const id of await client.hkeys(key)) await client.hset(key, id, bytes);
      }
      client.disconnect();
      return keys.length;
    },
  };
}
