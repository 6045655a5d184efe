import type { Answer } from './action.js';
import type { AnyEntry } from './entries.js';

/** An entry that a lane has taken from its inbox, and whose action has not begun. */
export interface Arrival {
  readonly entry: AnyEntry;
  /** Aborts when it is discarded. */
  readonly signal: AbortSignal;
  /** It will not run. Its sender is given this answer. */
  discard(answer: Answer): void;
}

/** Why a discarded arrival's signal aborts. */
export class Discarded extends Error {
  constructor(readonly answer: Answer) {
    super('discarded');
  }
}

/**
 * The entries on their way into a lane. A look-up can hold one up for a long time, and a Stop that came after it must
 * still cover it. So while an urgent entry is being handled no other takes effect, and the urgent one may discard them.
 */
export class Arrivals {
  readonly #waiting: Arrival[] = [];
  /** Takes in all that the inbox holds now. Word of a new entry can come late, as when Redis has just restarted. */
  catchUp = (): Promise<void> => Promise.resolve();
  readonly #urgent = new Map<Arrival, Promise<unknown>>();

  add(arrival: Arrival): void {
    this.#waiting.push(arrival);
  }

  remove(arrival: Arrival): void {
    if (this.#waiting.includes(arrival)) this.#waiting.splice(this.#waiting.indexOf(arrival), 1);
  }

  /** `handled` must never reject. */
  markUrgent(arrival: Arrival, handled: Promise<unknown>): void {
    this.#urgent.set(
      arrival,
      handled.then(() => this.#urgent.delete(arrival)),
    );
  }

  isUrgent(arrival: Arrival): boolean {
    return this.#urgent.has(arrival);
  }

  has(isMeant: (entry: AnyEntry) => boolean): boolean {
    return this.#waiting.some(({ entry }) => isMeant(entry));
  }

  /** The ordinary entries that came before an urgent one. */
  beforeUrgent(): Arrival[] {
    const last = this.#waiting.findLastIndex((each) => this.isUrgent(each));
    return this.#waiting.slice(0, Math.max(0, last)).filter((each) => !this.isUrgent(each));
  }

  get isCalm(): boolean {
    return this.#urgent.size === 0;
  }

  /** Resolves when no urgent entry is being handled. */
  async calm(): Promise<void> {
    while (!this.isCalm) await Promise.all(this.#urgent.values());
  }
}
