import { setTimeout } from 'node:timers/promises';

export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return setTimeout(ms, undefined, { signal });
}

/** Doubles with each attempt, with jitter so that threads which failed together do not return together. */
export function backoffMs(attempt: number, firstMs: number, longestMs: number): number {
  return Math.min(longestMs, firstMs * 2 ** attempt) * (0.75 + Math.random() / 4);
}

/** Stops waiting when `signal` aborts; the work itself goes on. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort))
      .catch(reject);
  });
}

/** The result, or undefined if it takes longer than `ms`; the work itself goes on. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout;
  const late = new Promise<undefined>((resolve) => (timer = globalThis.setTimeout(() => resolve(undefined), ms)));
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** Wakes whoever waits for a change. */
export class Bell {
  #waiters = new Set<() => void>();

  ring(): void {
    for (const wake of this.#waiters) wake();
  }

  /** Until the next ring, or for `longestMs`. */
  wait(signal: AbortSignal, longestMs?: number): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const wake = (): void => {
        clearTimeout(timer);
        this.#waiters.delete(wake);
        signal.removeEventListener('abort', wake);
        if (signal.aborted) reject(signal.reason);
        else resolve();
      };
      const timer = longestMs === undefined ? undefined : globalThis.setTimeout(wake, longestMs);
      this.#waiters.add(wake);
      signal.addEventListener('abort', wake);
    });
  }

  async until(condition: () => boolean, signal: AbortSignal): Promise<void> {
    while (!condition()) await this.wait(signal);
  }
}

/** Runs pieces of work one after another, in the order in which they were given. */
export class Serial {
  #last: Promise<unknown> = Promise.resolve();
  #unfinished = 0;

  get isIdle(): boolean {
    return this.#unfinished === 0;
  }

  run<T>(work: () => Promise<T>): Promise<T> {
    this.#unfinished++;
    const result = this.#last.then(work).finally(() => this.#unfinished--);
    this.#last = result.catch(() => undefined);
    return result;
  }
}

/** When something is due. A time that is further off than it could have been set means that the clock went back. */
export function dueBy(dueAt: number, longestMs: number): number {
  return dueAt - Date.now() > longestMs ? 0 : dueAt;
}
