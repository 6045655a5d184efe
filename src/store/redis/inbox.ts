import { Queue } from 'bullmq';
import { DEDUPLICATION_MS, type Inbox, type Stored } from '../store.js';
import type { Connection } from './connection.js';
import { ENTRY_CHANNEL, keys, PREFIX, QUEUE_NAME } from './keys.js';
import { CLOCK, parseStored, RETURN_STORED, type StoredRow } from './lua.js';

/** Only a deployment that was switched off for good leaves an entry this long. */
const ABANDONED_MS = 30 * 24 * 60 * 60_000;

const ADD = `${CLOCK}
  local order, values, seen, lanes = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
  local lane, id = ARGV[1], ARGV[2]
  local seenUntil = redis.call('ZSCORE', seen, id)
  if (seenUntil and tonumber(seenUntil) > now) or redis.call('ZSCORE', order, id) then
    return { 0, redis.call('SISMEMBER', lanes, lane) }
  end
  local last = redis.call('ZRANGE', order, -1, -1, 'WITHSCORES')[2] or 0
  redis.call('ZADD', order, last + 1, id)
  redis.call('HSET', values, id, ARGV[3])
  redis.call('SADD', lanes, lane)
  for _, key in ipairs({ order, values, lanes }) do redis.call('PEXPIRE', key, ${ABANDONED_MS}) end
  redis.call('ZREMRANGEBYSCORE', seen, '-inf', now)
  redis.call('ZADD', seen, now + ${DEDUPLICATION_MS}, id)
  redis.call('PEXPIRE', seen, ${DEDUPLICATION_MS})
  redis.call('PUBLISH', '${ENTRY_CHANNEL}', lane)
  return { 1, 1 }
`;

const LIST = `
  local ids = redis.call('ZRANGE', KEYS[1], 0, -1)
  ${RETURN_STORED}
`;

// BullMQ keeps a lane's deduplication key for exactly as long as the lane has a job.
const STRANDED = `
  local stranded = {}
  for _, lane in ipairs(redis.call('SMEMBERS', KEYS[1])) do
    if redis.call('EXISTS', ARGV[1] .. lane) == 0 then table.insert(stranded, lane) end
  end
  return stranded
`;

export interface LaneJob {
  lane: string;
}

/** Stores entries, and sees to it that each unfinished lane has a job. */
export class RedisInbox implements Inbox {
  readonly #queue: Queue<LaneJob>;

  constructor(private readonly connection: Connection) {
    this.#queue = new Queue(QUEUE_NAME, {
      connection: connection.client,
      prefix: PREFIX,
      // The check prints to the console, and a fault during it disables the queue for good.
      skipVersionCheck: true,
      streams: { events: { maxLen: 100 } },
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
    });
    this.#queue.on('error', (error) => connection.report(error, 'connecting to Redis'));
  }

  async add(lane: string, id: string, value: unknown): Promise<boolean> {
    const [added, unfinished] = await this.connection.run<[number, number]>(
      ADD,
      [...keys.inbox(lane), keys.seen(lane), keys.lanes],
      lane,
      id,
      JSON.stringify(value ?? null),
    );
    // Also for a duplicate, whose first sender may have died just here. The entry is safe, so the caller need not wait.
    if (unfinished) this.#enqueue(lane).catch((error: unknown) => this.connection.report(error, 'queueing a lane'));
    return added === 1;
  }

  async list(lane: string): Promise<Stored[]> {
    return parseStored(await this.connection.run<StoredRow[]>(LIST, keys.inbox(lane)));
  }

  async isUnfinished(lane: string): Promise<boolean> {
    return (await this.connection.call((client) => client.sismember(keys.lanes, lane))) === 1;
  }

  /** Storing an entry and queueing its job are two steps. This makes up for a fault between them. */
  async queueStranded(): Promise<void> {
    const lanes = await this.connection.run<string[]>(STRANDED, [keys.lanes], `${this.#queue.toKey('de')}:`);
    for (const lane of lanes) await this.#enqueue(lane);
  }

  close(): Promise<void> {
    return this.#queue.close();
  }

  async #enqueue(lane: string): Promise<void> {
    const deduplication = { id: lane, keepLastIfActive: true };
    await this.connection.call(() => this.#queue.add('drain', { lane }, { deduplication }));
  }
}
