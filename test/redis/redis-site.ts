import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';
import { createSite, type Site } from '../store/site.js';
import { startRedis, type RedisServer } from './server.js';

/** A server of the test's own, and a client for looking behind the store. */
export async function createRedisSite(): Promise<Site & { server: RedisServer; redis: Redis }> {
  const server = await startRedis();
  const redis = new Redis(server.url, { lazyConnect: true }).on('error', () => {});
  onTestFinished(() => {
    redis.disconnect();
    return server.stop();
  });
  return { ...createSite(server.url), server, redis };
}
