import { LeaseLost } from '../errors.js';
import type { RecordTable } from '../records.js';
import type { Argument, Connection } from './connection.js';
import { unlessOutdated } from './format-stamp.js';
import type { RedisInbox } from './inbox.js';
import { keys } from './keys.js';
import { laneKeys, REMOVE, RETIRE, type LaneNeeds } from './lane-scripts.js';
import { oncePerScript } from './lua.js';
import { redisRecords } from './record-table.js';

// The lock, the stamp and the token come last, so that a script numbers its own keys and arguments from 1.
const GUARD = `if redis.call('GET', KEYS[#KEYS - 1]) ~= table.remove(ARGV) then return false end`;
const fenced = oncePerScript((lua) => unlessOutdated(`${GUARD} ${lua}`));

/** Writes that take effect only while BullMQ's lock on the lane's job still holds this worker's token. */
export class JobFence {
  readonly records: RecordTable;

  constructor(
    private readonly connection: Connection,
    private readonly inbox: RedisInbox,
    private readonly lane: string,
    private readonly lock: { key: string; token: string },
  ) {
    this.records = redisRecords(connection, (...script) => this.#run(...script));
  }

  async check(): Promise<void> {
    await this.#run('return 1', []);
  }

  async remove(id: string): Promise<void> {
    const { lane } = this;
    this.inbox.schedule(lane, await this.#run<LaneNeeds>(REMOVE, laneKeys(lane), lane, id));
  }

  /** Marks the lane as finished, unless it has due entries. */
  async retire(): Promise<void> {
    await this.#run(RETIRE, laneKeys(this.lane), this.lane);
  }

  async #run<Result>(lua: string, ownKeys: string[], ...values: Argument[]): Promise<Result> {
    const { key, token } = this.lock;
    const result = await this.connection.run<Result | null>(
      fenced(lua),
      [...ownKeys, key, keys.format],
      ...values,
      token,
    );
    if (result === null) throw new LeaseLost(this.lane);
    return result;
  }
}
