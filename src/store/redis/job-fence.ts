import { LeaseLost } from '../errors.js';
import type { RecordTable } from '../records.js';
import type { Argument, Connection } from './connection.js';
import { keys } from './keys.js';
import { wholeMs } from './lua.js';

// The lock and its token come last, so that a script numbers its own keys and arguments from 1.
const GUARD = `if redis.call('GET', KEYS[#KEYS]) ~= table.remove(ARGV) then return false end`;

const CHECK = `${GUARD} return 1`;

const SET = `${GUARD}
  redis.call('SET', KEYS[1], unpack(ARGV))
  return 1
`;

const DELETE = `${GUARD} return redis.call('DEL', KEYS[1])`;

const REMOVE = `${GUARD}
  redis.call('ZREM', KEYS[1], ARGV[1])
  return redis.call('HDEL', KEYS[2], ARGV[1])
`;

const RETIRE = `${GUARD}
  if redis.call('EXISTS', KEYS[1]) == 1 then return 0 end
  return redis.call('SREM', KEYS[2], ARGV[1])
`;

/** Writes that take effect only while BullMQ's lock on the lane's job still holds this worker's token. */
export class JobFence {
  readonly records: RecordTable = {
    get: async (key) => (await this.connection.call((client) => client.get(keys.record(key)))) ?? undefined,
    set: async (key, text, ttlMs) => {
      await this.#run(SET, [keys.record(key)], text, ...(ttlMs === undefined ? [] : ['PX', wholeMs(ttlMs)]));
    },
    delete: async (key) => (await this.#run(DELETE, [keys.record(key)])) > 0,
  };

  constructor(
    private readonly connection: Connection,
    private readonly lane: string,
    private readonly lock: { key: string; token: string },
  ) {}

  async check(): Promise<void> {
    await this.#run(CHECK, []);
  }

  async remove(id: string): Promise<void> {
    await this.#run(REMOVE, keys.inbox(this.lane), id);
  }

  /** Marks the lane as finished, unless it has entries. */
  async retire(): Promise<void> {
    await this.#run(RETIRE, [keys.inbox(this.lane)[0], keys.lanes], this.lane);
  }

  async #run(lua: string, ownKeys: string[], ...values: Argument[]): Promise<number> {
    const { key, token } = this.lock;
    const result = await this.connection.run<number | null>(lua, [...ownKeys, key], ...values, token);
    if (result === null) throw new LeaseLost(this.lane);
    return result;
  }
}
