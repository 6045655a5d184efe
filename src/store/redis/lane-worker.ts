import { WaitingError, Worker, type Job } from 'bullmq';
import type { ErrorListener } from '../errors.js';
import { LaneLease, RETRY_PAUSE_MS, windDown, type Drain, type RunningDrain } from '../lane-lease.js';
import { waitAtMost } from '../wait-at-most.js';
import type { Connection } from './connection.js';
import { listenForEntries } from './entry-signals.js';
import type { LaneJob, RedisInbox } from './inbox.js';
import { JobFence } from './job-fence.js';
import { PREFIX, QUEUE_NAME } from './keys.js';

/** Sets both how long a dead replica keeps its lanes and how long a pause or an outage a live one survives. */
const LOCK_MS = 6000;
/** Short of the lock's life, so that a replica that is cut off stops before another starts. */
const TRUST_MS = LOCK_MS - 500;
const SWEEP_INTERVAL_MS = 5000;
const HAND_OVER_MS = 2000;

interface Tenure extends RunningDrain {
  /** Loses the lease, unless a renewal of the lock puts it off. */
  expiry: NodeJS.Timeout;
}

/** Runs this replica's share of the drains, each as a BullMQ job whose lock is the lease. */
export class LaneWorker {
  readonly #worker: Worker<LaneJob>;
  readonly #byLane = new Map<string, Tenure>();
  readonly #byJob = new Map<string, Tenure>();
  #loop: Promise<void> = Promise.resolve();
  #stopListening: (() => void) | undefined;
  #sweeper: NodeJS.Timeout | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly inbox: RedisInbox,
    private readonly drain: Drain,
    private readonly onError: ErrorListener,
  ) {
    this.#worker = new Worker(QUEUE_NAME, (job, token) => this.#process(job, token ?? ''), {
      connection: connection.patientClient(),
      prefix: PREFIX,
      autorun: false,
      skipVersionCheck: true,
      // The bot limits its turns itself; a lane that waited here could not even say that it is waiting.
      concurrency: Number.MAX_SAFE_INTEGER,
      lockDuration: LOCK_MS,
      lockRenewTime: 1000,
      stalledInterval: 1000,
      maxStalledCount: Number.MAX_SAFE_INTEGER,
      runRetryDelay: 500,
      // In seconds. Closing waits for the current fetch, which blocks for this long.
      drainDelay: 1,
    });
    this.#worker.on('error', (error) => connection.report(error, 'scheduling lanes'));
    this.#worker.on('locksRenewed', ({ jobIds }) => {
      for (const id of jobIds) this.#byJob.get(id)?.expiry.refresh();
    });
    this.#worker.on('lockRenewalFailed', (jobIds) => {
      for (const id of jobIds) this.#byJob.get(id)?.lease.lose();
    });
  }

  start(): void {
    this.#stopListening = listenForEntries(this.connection, {
      onEntry: (lane) => this.#byLane.get(lane)?.lease.notify(),
      onGap: () => this.#byLane.forEach(({ lease }) => lease.notify()),
    });
    const sweep = (): void => {
      this.inbox.queueStranded().catch((error: unknown) => this.connection.report(error, 'queueing a lane'));
    };
    sweep();
    this.#sweeper = setInterval(sweep, SWEEP_INTERVAL_MS);
    this.#loop = this.#worker.run().catch((error: unknown) => this.connection.report(error, 'running the worker'));
  }

  async close(): Promise<void> {
    clearInterval(this.#sweeper);
    await this.#worker.pause(true);
    await windDown([...this.#byLane.values()]);
    // The loop ends once every job is handed back. In an outage it never does, and the locks lapse instead.
    await waitAtMost(HAND_OVER_MS, this.#loop);
    this.#stopListening?.();
    await this.#worker.close(true);
  }

  async #process(job: Job<LaneJob>, token: string): Promise<void> {
    const { lane } = job.data;
    const jobId = job.id ?? '';
    if (this.#worker.isPaused()) return this.#handBack(job, token, 0);

    const fence = new JobFence(this.connection, lane, { key: `${this.#worker.toKey(jobId)}:lock`, token });
    const lease = new LaneLease(lane, fence, this.onError);
    const ended = this.#attempt(lease, fence, this.#byLane.get(lane));
    const tenure: Tenure = { lease, ended, expiry: setTimeout(() => lease.lose(), TRUST_MS) };
    this.#byLane.set(lane, tenure);
    this.#byJob.set(jobId, tenure);
    void ended.then(() => this.#byLane.get(lane) === tenure && this.#byLane.delete(lane));

    const finished = await Promise.race([ended, lease.whenLost]);
    clearTimeout(tenure.expiry);
    if (this.#byJob.get(jobId) === tenure) this.#byJob.delete(jobId);
    if (!finished) await this.#handBack(job, token, lease.signal.aborted ? 0 : RETRY_PAUSE_MS);
  }

  /** Resolves to whether the job is done. Entries that came too late for the drain have queued the next job. */
  async #attempt(lease: LaneLease, fence: JobFence, previous: Tenure | undefined): Promise<boolean> {
    try {
      if (previous) {
        // A lane that this replica lost can come back to it while the old drain is still ending.
        previous.lease.lose();
        await windDown([previous]);
      }
      // An entry added during a drain queues a further job, though that drain has usually dealt with it.
      if (!(await this.inbox.isUnfinished(lease.lane))) return true;
      if (!(await lease.run(this.drain))) return false;
      await fence.retire();
      return true;
    } catch (error) {
      this.connection.report(error, 'starting or finishing a drain');
      return false;
    }
  }

  async #handBack(job: Job<LaneJob>, token: string, pauseMs: number): Promise<never> {
    try {
      await (pauseMs > 0 ? job.moveToDelayed(Date.now() + pauseMs, token) : job.moveToWait(token));
    } catch {
      // The lock is gone or soon will be, and BullMQ requeues such a job as stalled.
    }
    // Tells BullMQ that the job has been moved and is neither complete nor failed.
    throw new WaitingError();
  }
}
