import type { Metrics } from '../process/metrics.js';

interface Waiter {
  person: string;
  admit(): void;
}

/** This share of the places is kept from anybody who already has more than as many, so that nobody can take them all. */
const KEPT_FREE = 0.1;

/** Limits how many turns this process runs at once. A free place goes to whoever has the fewest running. */
export class Admission {
  #running = new Map<string, number>();
  #total = 0;
  #waiters = new Set<Waiter>();

  constructor(
    private readonly most: number,
    private readonly metrics: Metrics,
  ) {}

  get isFull(): boolean {
    return this.#total >= this.most;
  }

  mustWait(person: string): boolean {
    const hasTheirPart = (this.#running.get(person) ?? 0) > this.most * KEPT_FREE;
    return this.isFull || (hasTheirPart && this.#total >= this.most - Math.floor(this.most * KEPT_FREE));
  }

  /** Resolves to the function that gives the place back. */
  enter(person: string, signal: AbortSignal): Promise<() => void> {
    signal.throwIfAborted();
    if (!this.mustWait(person)) return Promise.resolve(this.force(person));
    return new Promise((resolve, reject) => {
      const settle = (): void => {
        this.#waiters.delete(waiter);
        this.metrics.waiting.dec();
        signal.removeEventListener('abort', settle);
        if (signal.aborted) reject(signal.reason);
        else resolve(this.force(person));
      };
      const waiter = { person, admit: settle };
      this.#waiters.add(waiter);
      this.metrics.waiting.inc();
      signal.addEventListener('abort', settle);
    });
  }

  /** For a turn that Arc is already running. */
  force(person: string): () => void {
    this.#count(person, 1);
    return () => {
      this.#count(person, -1);
      for (let next = this.#fairest(); next && !this.mustWait(next.person); next = this.#fairest()) next.admit();
    };
  }

  #fairest(): Waiter | undefined {
    const load = (waiter: Waiter): number => this.#running.get(waiter.person) ?? 0;
    let best: Waiter | undefined;
    for (const waiter of this.#waiters) if (!best || load(waiter) < load(best)) best = waiter;
    return best;
  }

  #count(person: string, change: number): void {
    const count = (this.#running.get(person) ?? 0) + change;
    if (count > 0) this.#running.set(person, count);
    else this.#running.delete(person);
    this.#total += change;
    this.metrics.running.set(this.#total);
  }
}
