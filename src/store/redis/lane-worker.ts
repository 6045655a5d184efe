import { WaitingError, Worker, type Job } from 'bullmq';
import { LeaseLost, StoreSetupError, type ErrorListener } from '../errors.js';
import { LaneLease, RETRY_PAUSE_MS, windDown, type Drain, type RunningDrain } from '../lane-lease.js';
import { waitAtMost } from '../wait-at-most.js';
import type { Connection } from './connection.js';
import { listenForEntries } from './entry-signals.js';
import type { FormatStamp } from './format-stamp.js';
import type { JobName, LaneJob, RedisInbox } from './inbox.js';
import { JobFence } from './job-fence.js';
import { PREFIX, QUEUE_NAME } from './keys.js';

/** Sets both how long a dead replica keeps its lanes and how long a pause or an outage a live one survives. */
const LOCK_MS = 6000;
/** Short of the lock's life, so that a replica that is cut off stops before another starts. */
const TRUST_MS = LOCK_MS - 500;
const SWEEP_INTERVAL_MS = 5000;
const HAND_OVER_MS = 2000;
/**
 * BullMQ fetches jobs until its concurrency is used up, and only then starts them and renews their locks. Without a
 * bound, the first locks of a long backlog would lapse before any drain began, again and again.
 */
const FETCH_AHEAD = 50;

/** How long one fetch of a job blocks. Closing waits for it, and five silent seconds count as a dead connection. */
const FETCH_SECONDS = 1;

/** BullMQ's option for the fetch does not apply while a job is delayed; it then blocks for ten seconds. */
class BrieflyBlockingWorker extends Worker<LaneJob, void, JobName> {
  override get maximumBlockTimeout(): number {
    return FETCH_SECONDS;
  }
}

interface Tenure extends RunningDrain {
  /** Loses the lease, unless a renewal of the lock puts it off. */
  expiry: NodeJS.Timeout;
}

/** Runs this replica's share of the drains, each as a BullMQ job whose lock is the lease. */
export class LaneWorker {
  readonly #worker: BrieflyBlockingWorker;
  readonly #byLane = new Map<string, Tenure>();
  readonly #byJob = new Map<string, Tenure>();
  #running = 0;
  #loop: Promise<void> = Promise.resolve();
  #stopListening: (() => void) | undefined;
  #sweeper: NodeJS.Timeout | undefined;
  #closing: Promise<void> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly inbox: RedisInbox,
    private readonly format: FormatStamp,
    private readonly drain: Drain,
    private readonly onError: ErrorListener,
  ) {
    this.#worker = new BrieflyBlockingWorker(QUEUE_NAME, (job, token) => this.#admit(job, token ?? ''), {
      connection: connection.patientClient(),
      prefix: PREFIX,
      autorun: false,
      skipVersionCheck: true,
      concurrency: FETCH_AHEAD,
      lockDuration: LOCK_MS,
      lockRenewTime: 1000,
      stalledInterval: 1000,
      maxStalledCount: Number.MAX_SAFE_INTEGER,
      runRetryDelay: 500,
      drainDelay: FETCH_SECONDS,
    });
    this.#worker.on('error', (error) => {
      // BullMQ also tries to renew a job that is just ending, and takes that for a fault. A real loss is told below.
      if (!error.message.startsWith('could not renew lock')) connection.report(error, 'scheduling lanes');
    });
    this.#worker.on('locksRenewed', ({ jobIds }) => {
      for (const id of jobIds) this.#byJob.get(id)?.expiry.refresh();
    });
    this.#worker.on('lockRenewalFailed', (jobIds) => {
      for (const { lease } of jobIds.flatMap((id) => this.#byJob.get(id) ?? [])) {
        lease.lose();
        connection.report(new LeaseLost(lease.lane), 'renewing a lease');
      }
    });
  }

  start(): void {
    this.#stopListening = listenForEntries(this.connection, {
      onEntry: (lane) => this.#byLane.get(lane)?.lease.notify(),
      onGap: () => this.#byLane.forEach(({ lease }) => lease.notify()),
    });
    const sweep = (): void => {
      this.#sweep().catch((error: unknown) => this.connection.report(error, 'queueing a lane'));
    };
    sweep();
    this.#sweeper = setInterval(sweep, SWEEP_INTERVAL_MS);
    this.#loop = this.#worker.run().catch((error: unknown) => this.connection.report(error, 'running the worker'));
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #sweep(): Promise<void> {
    await this.#checkFormat();
    await this.inbox.sweep((lane) => this.#byLane.get(lane)?.lease.signal.aborted === false);
  }

  /** Once a later release has stamped the store, this replica leaves all lanes to it. */
  async #checkFormat(): Promise<void> {
    try {
      await this.format.check();
    } catch (error) {
      if (error instanceof StoreSetupError && !this.#closing) {
        this.onError(error, 'stopping work');
        this.close().catch((cause: unknown) => this.connection.report(cause, 'stopping work'));
      }
      throw error;
    }
  }

  async #close(): Promise<void> {
    clearInterval(this.#sweeper);
    await this.#worker.pause(true);
    await windDown([...this.#byLane.values()]);
    // The loop ends once every job is handed back. In an outage it never does, and the locks lapse instead.
    await waitAtMost(HAND_OVER_MS, this.#loop);
    this.#stopListening?.();
    await this.#worker.close(true);
  }

  /** Running jobs use up no concurrency. The bot limits its turns itself, and a lane that waited here could not say so. */
  async #admit(job: Job<LaneJob, void, JobName>, token: string): Promise<void> {
    this.#worker.concurrency = ++this.#running + FETCH_AHEAD;
    try {
      await this.#process(job, token);
    } finally {
      this.#worker.concurrency = --this.#running + FETCH_AHEAD;
    }
  }

  async #process(job: Job<LaneJob, void, JobName>, token: string): Promise<void> {
    const { lane } = job.data;
    const jobId = job.id ?? '';
    if (this.#worker.isPaused()) return this.#handBack(job, token, 0);
    if (job.name === 'wake') {
      return this.inbox.wake(lane).catch((error: unknown) => this.connection.report(error, 'waking a lane'));
    }

    const fence = new JobFence(this.connection, this.inbox, lane, { key: `${this.#worker.toKey(jobId)}:lock`, token });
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
      const [isUnfinished] = await Promise.all([this.inbox.isUnfinished(lease.lane), this.#checkFormat()]);
      if (!isUnfinished) return true;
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
