import type Keyv from 'keyv';
import { setMaxListeners } from 'node:events';
import { LeaseLost, type ErrorListener } from './errors.js';
import { createRecords, type RecordTable } from './records.js';
import type { Lease } from './store.js';
import { waitAtMost } from './wait-at-most.js';

export type Drain = (lease: Lease) => Promise<void>;

/** The pause before a drain that failed runs again. */
export const RETRY_PAUSE_MS = 1000;

const CLOSE_GRACE_MS = 2000;

/** An engine's operations on behalf of one lease. Each rejects with `LeaseLost` if the lane has another owner. */
interface Fence {
  records: RecordTable;
  check(): Promise<void>;
  remove(id: string): Promise<void>;
}

/** The life of one drain, which is the same on both engines. */
export class LaneLease implements Lease {
  readonly records: Keyv;
  /** Resolves when the lease is lost, whether or not its drain takes notice. */
  readonly whenLost: Promise<void>;
  readonly #controller = new AbortController();
  readonly #listeners: (() => void)[] = [];
  readonly #fence: Fence;
  readonly #onError: ErrorListener;
  #lost = false;
  #announceLoss = (): void => {};

  constructor(
    readonly lane: string,
    fence: Fence,
    onError: ErrorListener,
  ) {
    this.#fence = fence;
    this.#onError = onError;
    this.whenLost = new Promise((resolve) => (this.#announceLoss = resolve));
    // Every call and sleep of a drain listens to this one signal.
    setMaxListeners(0, this.signal);
    this.records = createRecords({
      get: (key) => fence.records.get(key),
      set: (key, text, ttlMs) => this.#fenced(() => fence.records.set(key, text, ttlMs)),
      delete: (key) => this.#fenced(() => fence.records.delete(key)),
    });
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  async check(): Promise<void> {
    this.signal.throwIfAborted();
    await this.#fenced(() => this.#fence.check());
    this.signal.throwIfAborted();
  }

  remove(id: string): Promise<void> {
    return this.#fenced(() => this.#fence.remove(id));
  }

  onEntry(listener: () => void): void {
    this.#listeners.push(listener);
  }

  notify(): void {
    for (const listener of this.#listeners) {
      try {
        listener();
      } catch (error) {
        this.#onError(error, 'announcing an entry');
      }
    }
  }

  /** Resolves to whether the drain finished its work. A lease does not outlive its drain. */
  async run(drain: Drain): Promise<boolean> {
    try {
      this.signal.throwIfAborted();
      await drain(this);
      return !this.signal.aborted;
    } catch (error) {
      if (!this.signal.aborted) this.#onError(error, `draining ${this.lane}`);
      return false;
    } finally {
      this.#lost = true;
    }
  }

  /** Asks the drain to end. It may still write, so that the next owner learns how far it got. */
  abort(): void {
    this.#controller.abort(new LeaseLost(this.lane));
  }

  lose(): void {
    this.#lost = true;
    this.abort();
    this.#announceLoss();
  }

  async #fenced<Result>(operation: () => Promise<Result>): Promise<Result> {
    try {
      if (this.#lost) throw new LeaseLost(this.lane);
      return await operation();
    } catch (error) {
      if (error instanceof LeaseLost) this.lose();
      throw error;
    }
  }
}

export interface RunningDrain {
  lease: LaneLease;
  ended: Promise<unknown>;
}

/** Aborts the drains, gives them a moment to end, and then fences off any that did not. */
export async function windDown(drains: RunningDrain[]): Promise<void> {
  for (const { lease } of drains) lease.abort();
  await waitAtMost(CLOSE_GRACE_MS, Promise.allSettled(drains.map(({ ended }) => ended)));
  for (const { lease } of drains) lease.lose();
}
