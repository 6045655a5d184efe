import { setImmediate } from 'node:timers/promises';
import type { Log } from '../log.js';
import type { Audience } from '../slack/out/chat.js';
import type { Display } from '../slack/out/display.js';
import type { Place } from '../slack/out/history.js';
import type { Lease } from '../store/store.js';
import type { Message } from '../view/blocks.js';
import { backoffMs, Bell, sleep } from '../wait.js';
import { recordKey } from './entry.js';
import type { LaneRecord } from './record.js';
import type { Services } from './services.js';

/** One process's hold on a lane: its record, which nobody else writes, and the tasks that work on it. */
export abstract class Lane<R extends LaneRecord = LaneRecord> {
  readonly display: Display;
  readonly signal: AbortSignal;
  readonly log: Log;
  /** Rings when a task ends. */
  readonly quieter = new Bell();
  readonly tasks = new Set<Promise<void>>();
  readonly #single = new Set<unknown>();
  #saving: Promise<unknown> = Promise.resolve();
  #nextSave?: Promise<void>;

  constructor(
    readonly services: Services,
    readonly lease: Lease,
    readonly place: Place,
    readonly record: R,
  ) {
    this.signal = lease.signal;
    this.log = services.log.child({ lane: lease.lane });
    const host = {
      postings: record.postings,
      archive: lease.records,
      spawn: (name: string, task: () => Promise<void>) => this.spawn(name, task),
      unreachable: (code: string) => this.log.warn({ code }, 'cannot write here'),
    };
    this.display = services.chat.display(place, lease, host, () => this.save());
  }

  /** How long the record is kept; 0 if there is nothing worth keeping. */
  protected abstract get lifeMs(): number;

  /** Runs just before the record is written. */
  protected changed(): void {}

  /** The lane is held until every task has ended. */
  spawn(name: string, task: () => Promise<void>): void {
    // A task begins only after its caller has finished changing the record.
    const running: Promise<void> = Promise.resolve()
      .then(task)
      .catch((error: unknown) => {
        if (!this.signal.aborted) this.log.error({ err: error, task: name }, 'a task failed');
      })
      .finally(() => {
        this.tasks.delete(running);
        this.quieter.ring();
      });
    this.tasks.add(running);
  }

  /** Repeats `step` while `needed`, unless the loop of this key is already running. */
  loop(key: string, needed: () => boolean, step: () => Promise<void>): void {
    if (this.#single.has(key) || !needed()) return;
    this.#single.add(key);
    this.spawn(key, async () => {
      for (let failures = 0; needed() && !this.signal.aborted;) {
        try {
          await step();
          failures = 0;
        } catch (error) {
          this.signal.throwIfAborted();
          this.log.error({ err: error, task: key }, 'a task failed and will be tried again');
          await this.pause(failures++);
        }
      }
      this.#single.delete(key);
    });
  }

  /** Stores the record as it is after the current tick. Saves that overlap become one. */
  save(): Promise<void> {
    this.#nextSave ??= this.#saving.then(async () => {
      await setImmediate();
      this.changed();
      this.#nextSave = undefined;
      if (this.lifeMs > 0)
        await this.persist(() => this.lease.records.set(recordKey(this.lease.lane), this.record, this.lifeMs));
    });
    this.#saving = this.#nextSave.catch(() => undefined);
    return this.#nextSave;
  }

  /** Repeats a call to the store through an outage, until the lane is lost. */
  async persist<T>(call: () => Promise<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await call();
      } catch (error) {
        this.signal.throwIfAborted();
        this.log.warn({ err: error }, 'the store failed; trying again');
        await this.pause(attempt);
      }
    }
  }

  pause(attempt: number, signal = this.signal): Promise<void> {
    const { retryMs } = this.services.timing;
    return sleep(backoffMs(attempt, retryMs, retryMs * 20), signal);
  }

  whisper(audience: Audience, message: Message): Promise<void> {
    return this.services.chat.whisper(audience, message, this.signal);
  }
}
