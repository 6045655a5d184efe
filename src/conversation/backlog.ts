/** How many requests each person has running or waiting, over all the threads that this process holds. */
export class Backlog {
  readonly #totals = new Map<string, number>();
  readonly #byThread = new Map<string, string[]>();

  of(user: string): number {
    return this.#totals.get(user) ?? 0;
  }

  /** `senders` has one item for each request that the thread holds now. */
  set(thread: string, senders: string[]): void {
    for (const user of this.#byThread.get(thread) ?? []) this.#add(user, -1);
    for (const user of senders) this.#add(user, 1);
    if (senders.length > 0) this.#byThread.set(thread, senders);
    else this.#byThread.delete(thread);
  }

  #add(user: string, change: number): void {
    const total = this.of(user) + change;
    if (total > 0) this.#totals.set(user, total);
    else this.#totals.delete(user);
  }
}
