import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import Libsql from 'libsql';

// A dump is what makes the store again: SQL statements, or Redis commands.

export function dumpSqlite(dataDir: string): string[] {
  const database = new Libsql(join(dataDir, 'arc-slack.db'));
  const all = (sql: string) => database.prepare(sql).all() as any[];
  const literal = (value: unknown) => (typeof value === 'string' ? `'${value.replaceAll("'", "''")}'` : String(value));
  const schema = all('SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL');
  const rows = schema
    .filter(({ type }) => type === 'table')
    .flatMap(({ name }) =>
      all(`SELECT * FROM ${name}`).map(
        (row) => `INSERT INTO ${name} VALUES (${Object.values(row).map(literal).join()});`,
      ),
    );
  const stamp = `PRAGMA user_version = ${all('PRAGMA user_version')[0].user_version};`;
  database.close();
  return [...schema.map(({ sql }) => `${sql};`), ...rows, stamp];
}

// Another process writes the file, so that this one holds no lock on it.
const WRITE = "new (require('libsql'))(process.argv[1]).exec(require('node:fs').readFileSync(0, 'utf8'))";

export function loadSqlite(dataDir: string, statements: string[]): void {
  execFileSync(process.execPath, ['-e', WRITE, join(dataDir, 'arc-slack.db')], { input: statements.join('\n') });
}

async function commandsFor(redis: Redis, key: string): Promise<string[][]> {
  const type = await redis.type(key);
  switch (type) {
    case 'none':
      return [];
    case 'string':
      return [['SET', key, (await redis.get(key)) ?? '']];
    case 'hash':
      return [['HSET', key, ...Object.entries(await redis.hgetall(key)).flat()]];
    case 'list':
      return [['RPUSH', key, ...(await redis.lrange(key, 0, -1))]];
    case 'set':
      return [['SADD', key, ...(await redis.smembers(key))]];
    case 'zset':
      return [['ZADD', key, ...(await redis.zrange(key, '0', '-1', 'WITHSCORES')).toReversed()]];
    case 'stream':
      return (await redis.xrange(key, '-', '+')).map(([id, fields]) => ['XADD', key, id, ...fields]);
    default:
      throw new Error(`Cannot dump ${key}, which is a ${type}`);
  }
}

/** Every key, BullMQ's too, with what is left of its lifetime. */
export async function dumpRedis(url: string): Promise<string[][]> {
  const redis = new Redis(url);
  const commands: string[][] = [];
  for (const key of (await redis.keys('*')).toSorted()) {
    const own = await commandsFor(redis, key);
    const leftMs = await redis.pttl(key);
    if (leftMs !== -2) commands.push(...own, ...(leftMs === -1 ? [] : [['PEXPIRE', key, String(leftMs)]]));
  }
  redis.disconnect();
  return commands;
}

/** Loads the keys as they stand `laterMs` after the dump. */
export async function loadRedis(url: string, commands: string[][], laterMs = 0): Promise<void> {
  const redis = new Redis(url);
  const transaction = redis.multi();
  for (const [command, key, ...rest] of commands) {
    transaction.call(command, key, ...(command === 'PEXPIRE' ? [Number(rest[0]) - laterMs] : rest));
  }
  const results = await transaction.exec().finally(() => redis.disconnect());
  for (const [error] of results ?? []) if (error) throw error;
}
