import { RESERVATION_MS, type Budget, type Method, type Priority } from '../budget.js';

/** One call set aside for a running reply, so that its last write never waits. */
export class Reservation {
  /** How many replies held one when we last looked: those that compete for the rest of the budget. */
  rivals = 1;
  #renewedAt?: number;

  constructor(
    private readonly budget: Budget,
    private readonly method: Method,
    private readonly id: string,
  ) {}

  /** What to name when spending it, if it is held. */
  get hold(): string | undefined {
    return this.#renewedAt === undefined ? undefined : this.id;
  }

  async obtain(priority: Priority): Promise<boolean> {
    if (performance.now() - (this.#renewedAt ?? -Infinity) < RESERVATION_MS / 4) return true;
    const { granted, held } = await this.budget.reserve(this.method, this.id, priority);
    this.#renewedAt = granted ? performance.now() : undefined;
    this.rivals = Math.max(1, held);
    return granted;
  }

  /** Asks the ledger afresh. */
  async countRivals(): Promise<number> {
    if (this.hold) this.rivals = Math.max(1, (await this.budget.reserve(this.method, this.id, 'urgent')).held);
    return this.rivals;
  }

  /** Waits for the call: the reserved one, or else the next that is free. */
  async spend(priority: Priority, signal: AbortSignal): Promise<void> {
    await this.budget.acquire(this.method, priority, signal, this.hold);
    this.spent();
  }

  /** For a caller that has named the hold to the budget itself. */
  spent(): void {
    this.#renewedAt = undefined;
  }

  async release(): Promise<void> {
    if (this.hold) await this.budget.release(this.method, this.id);
    this.#renewedAt = undefined;
  }
}
