import { needsSignIn } from '../google/error.js';
import type { Log } from '../process/log.js';
import { Bell } from '../process/wait.js';
import type { Chore } from './context.js';

/** All that runs on behalf of one lane. The lane is held until every task has ended. */
export class LaneTasks {
  /** Rings when a task ends, and whenever else the lane should look at its chores again. */
  readonly stirred = new Bell();
  readonly #running = new Set<Promise<void>>();
  readonly #busyChores = new Set<string>();
  /** Chores that wait for somebody's sign-in: see parking.ts. */
  readonly #parked = new Set<string>();
  #unparkings = 0;
  readonly #failures = new Map<string, number>();

  constructor(
    private readonly lane: {
      signal: AbortSignal;
      log: Log;
      save(): Promise<void>;
      pause(attempt: number): Promise<void>;
      park(user: string): Promise<boolean>;
    },
  ) {}

  get isIdle(): boolean {
    return this.#running.size === 0;
  }

  spawn(name: string, task: () => Promise<void>): void {
    // A task begins only after its caller has finished changing the record.
    const running: Promise<void> = Promise.resolve()
      .then(task)
      .catch((error: unknown) => {
        if (!this.lane.signal.aborted) this.lane.log.error({ err: error, task: name }, 'a task failed');
      })
      .finally(() => {
        this.#running.delete(running);
        this.stirred.ring();
      });
    this.#running.add(running);
  }

  /** Starts the chores that are due. Returns when the next one is; Infinity if there is none. */
  start(chores: Chore[]): number {
    let nextAt = Infinity;
    for (const chore of chores) {
      const { key, dueAt = 0 } = chore;
      if (this.#busyChores.has(key) || this.#parked.has(key)) continue;
      if (dueAt > Date.now()) {
        nextAt = Math.min(nextAt, dueAt);
      } else {
        this.#busyChores.add(key);
        this.spawn(key, () => this.#do(chore).finally(() => this.#busyChores.delete(key)));
      }
    }
    return nextAt;
  }

  /** After any entry: it may be the sign-in, or may have given a chore to somebody else. */
  unpark(): void {
    this.#parked.clear();
    this.#unparkings++;
  }

  async settled(): Promise<void> {
    await Promise.all(this.#running);
  }

  async #do(chore: Chore): Promise<void> {
    const { lane } = this;
    const unparkings = this.#unparkings;
    try {
      await chore.run();
      this.#failures.delete(chore.key);
      await lane.save();
    } catch (error) {
      lane.signal.throwIfAborted();
      // An entry that came while it ran may have given it to somebody else, so it runs once more before it is parked.
      if (needsSignIn(error)) return unparkings === this.#unparkings ? this.#park(chore.key, error.user) : undefined;
      lane.log.error({ err: error, task: chore.key }, 'a task failed and will be tried again');
      const failures = this.#failures.get(chore.key) ?? 0;
      this.#failures.set(chore.key, failures + 1);
      await lane.pause(failures);
    }
  }

  async #park(key: string, user: string): Promise<void> {
    this.#parked.add(key);
    await this.lane.save();
    if (await this.lane.park(user)) return;
    await this.lane.pause(0);
    this.#parked.delete(key);
  }
}
