interface Use {
  /** When each call leaves the window, soonest first. */
  calls: number[];
  /** When each reservation lapses. */
  holds: Map<string, number>;
}

/** How much of each method's budget each person has in use, as far as this process knows. */
export class Shares {
  readonly #uses = new Map<string, Use>();
  #sweptAt = 0;

  constructor(private readonly windowMs: number) {}

  used(key: string): number {
    const use = this.#uses.get(key);
    if (!use) return 0;
    const now = performance.now();
    while ((use.calls[0] ?? Infinity) <= now) use.calls.shift();
    return use.calls.length + use.holds.size;
  }

  /** Counts a call, and returns the way to take that back. */
  call(key: string): () => void {
    const { calls } = this.#use(key);
    calls.push(performance.now() + this.windowMs);
    return () => void calls.pop();
  }

  hold(key: string, id: string, ttlMs: number): void {
    this.#use(key).holds.set(id, performance.now() + ttlMs);
  }

  release(key: string, id: string): void {
    this.#uses.get(key)?.holds.delete(id);
  }

  #use(key: string): Use {
    this.#sweep();
    let use = this.#uses.get(key);
    if (!use) this.#uses.set(key, (use = { calls: [], holds: new Map() }));
    return use;
  }

  #sweep(): void {
    const now = performance.now();
    if (now - this.#sweptAt < this.windowMs) return;
    this.#sweptAt = now;
    for (const [key, { holds }] of this.#uses) {
      for (const [id, lapsesAt] of holds) if (lapsesAt <= now) holds.delete(id);
      if (this.used(key) === 0) this.#uses.delete(key);
    }
  }
}
