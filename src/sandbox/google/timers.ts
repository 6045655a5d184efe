/** Timers that all end with the sandbox. */
export class Timers {
  readonly #pending = new Set<NodeJS.Timeout>();

  /** Returns a function that calls the timer off. */
  after(ms: number, action: () => void): () => void {
    const timer = setTimeout(() => {
      this.#pending.delete(timer);
      action();
    }, ms).unref();
    this.#pending.add(timer);
    return () => {
      clearTimeout(timer);
      this.#pending.delete(timer);
    };
  }

  clear(): void {
    for (const timer of this.#pending) clearTimeout(timer);
    this.#pending.clear();
  }
}
