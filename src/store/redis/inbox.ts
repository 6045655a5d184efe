import { Queue } from 'bullmq';
import { wholeDelay } from '../delay.js';
import type { Inbox, Stored } from '../store.js';
import type { Connection } from './connection.js';
import type { FormatStamp } from './format-stamp.js';
import { keys, PREFIX, QUEUE_NAME } from './keys.js';
import { ADD, laneKeys, LIST, SURVEY, WAKE, type LaneNeeds } from './lane-scripts.js';
import { parseStored, type StoredRow } from './lua.js';

/** How many lanes a sweep asks about at once. */
const SWEEP_BATCH = 100;

export interface LaneJob {
  lane: string;
}

/** A `drain` job holds the lane's lease. A `wake` job is delayed until an entry falls due, and holds nothing. */
export type JobName = 'drain' | 'wake';

/** Stores entries, and sees to it that each unfinished lane has a job and each delayed entry a timer. */
export class RedisInbox implements Inbox {
  readonly #queue: Queue<LaneJob, void, JobName>;

  constructor(
    private readonly connection: Connection,
    private readonly format: FormatStamp,
  ) {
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

  async add(lane: string, id: string, value: unknown, { delayMs = 0 }: { delayMs?: number } = {}): Promise<boolean> {
    const values = [lane, id, JSON.stringify(value ?? null), wholeDelay(delayMs)];
    const [added, needs] = await this.format.write<[0 | 1, LaneNeeds]>(ADD, laneKeys(lane), ...values);
    // Also for a duplicate, whose first sender may have died just here.
    this.schedule(lane, needs);
    return added === 1;
  }

  async list(lane: string): Promise<Stored[]> {
    // An `add` that was called just before waits here too, and so is listed.
    await this.format.upgrade();
    return parseStored(await this.connection.run<StoredRow[]>(LIST, laneKeys(lane), lane));
  }

  async isUnfinished(lane: string): Promise<boolean> {
    return (await this.connection.call((client) => client.sismember(keys.lanes, lane))) === 1;
  }

  /** Queues the jobs that a lane needs. Its entries are safe and `sweep` makes up for a fault, so nobody waits. */
  schedule(lane: string, needs: LaneNeeds): void {
    this.#queueJobs(lane, needs).catch((error: unknown) => this.connection.report(error, 'queueing a lane'));
  }

  /** BullMQ times a job by the replicas' clocks. If it is early by Redis's, this only sets the timer again. */
  async wake(lane: string): Promise<void> {
    await this.#queueJobs(lane, await this.connection.run<LaneNeeds>(WAKE, laneKeys(lane), lane));
  }

  /** Storing an entry and queueing its job are two steps. This makes up for a fault between them. */
  async sweep(isDraining: (lane: string) => boolean): Promise<void> {
    const [unfinished, overdue] = await this.connection.run<[string[], string[]]>(SURVEY, [keys.lanes, keys.timers]);
    const others = unfinished.filter((lane) => !isDraining(lane));
    for (let start = 0; start < others.length; start += SWEEP_BATCH) {
      await Promise.all(others.slice(start, start + SWEEP_BATCH).map((lane) => this.#queueIfStranded(lane)));
    }
    for (const lane of overdue) await this.wake(lane);
  }

  close(): Promise<void> {
    return this.#queue.close();
  }

  /** BullMQ knows a deduplication id for exactly as long as its job exists. */
  async #queueIfStranded(lane: string): Promise<void> {
    if (!(await this.connection.call(() => this.#queue.getDeduplicationJobId(lane))))
      await this.#add('drain', lane, lane);
  }

  async #queueJobs(lane: string, [unfinished, dueAt, dueInMs]: LaneNeeds): Promise<void> {
    if (unfinished) await this.#add('drain', lane, lane);
    if (dueAt !== null) await this.#add('wake', lane, `wake:${dueAt}:${lane}`, Math.max(0, dueInMs ?? 0));
  }

  async #add(name: JobName, lane: string, id: string, delay = 0): Promise<void> {
    const deduplication = { id, keepLastIfActive: true };
    await this.connection.call(() => this.#queue.add(name, { lane }, { deduplication, delay }));
  }
}
