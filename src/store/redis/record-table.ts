import type { RecordTable } from '../records.js';
import type { Argument, Connection } from './connection.js';
import { keys } from './keys.js';
import { wholeMs } from './lua.js';

const SET = `redis.call('SET', KEYS[1], unpack(ARGV)) return 1`;
const DELETE = `return redis.call('DEL', KEYS[1])`;

/** Runs a script behind a guard, and rejects if the guard stops it. */
type GuardedWrite = (lua: string, keys: string[], ...values: Argument[]) => Promise<number>;

export function redisRecords(connection: Connection, write: GuardedWrite): RecordTable {
  return {
    get: async (key) => (await connection.call((client) => client.get(keys.record(key)))) ?? undefined,
    async set(key, text, ttlMs) {
      await write(SET, [keys.record(key)], text, ...(ttlMs === undefined ? [] : ['PX', wholeMs(ttlMs)]));
    },
    delete: async (key) => (await write(DELETE, [keys.record(key)])) > 0,
  };
}
