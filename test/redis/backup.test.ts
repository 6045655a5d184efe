import { describe, expect, test } from 'vitest';
import { backUp } from '../../src/app/backup/backup.js';
import { restore } from '../../src/app/backup/restore.js';
import { botSuite } from '../backup/bots.js';
import { contents, directionSuite, engineSuite, fileBeside, filled } from '../backup/stores.js';
import { sqlite } from '../store/engine.js';
import { createSite } from '../store/site.js';
import { redis } from './engine.js';
import { createRedisSite } from './redis-site.js';

const createSqliteSite = async () => createSite();

describe.each([
  ['SQLite to Redis', createSqliteSite, createRedisSite, sqlite, redis],
  ['Redis to SQLite', createRedisSite, createSqliteSite, redis, sqlite],
  ['Redis to Redis', createRedisSite, createRedisSite, redis, redis],
])('%s', (_, from, to, fromEngine, toEngine) => {
  directionSuite(from, to);
  botSuite(fromEngine, toEngine);
});

engineSuite(createRedisSite);

test('a replica on another database of the server is not in the way', async () => {
  const site = await createRedisSite();
  await (await filled(site)).work(async () => {});
  await backUp(site, fileBeside(site));
  const redisUrl = Object.assign(new URL(site.redisUrl!), { pathname: '/1' }).href;
  expect(await restore({ ...site, redisUrl }, fileBeside(site))).toContain('Restored');
});

test('a second backup is refused while one runs, and one that has lost its hold fails', async () => {
  const site = await createRedisSite();
  await filled(site);
  await contents(site, () => expect(backUp(site, fileBeside(site))).rejects.toThrow('Another backup'));
  expect(await site.redis.exists('arc-slack:backup')).toBe(0);
  await expect(contents(site, () => site.redis.del('arc-slack:backup'))).rejects.toThrow('lost its hold');
});
