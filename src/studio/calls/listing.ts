import type { CallFilter, ListedCall } from '../../google/conversations.js';
import type { Page } from '../../google/pages.js';
import type { App } from '../app.js';
import { readerFor } from './reader.js';

export class BoundIgnored extends Error {}

/** One of Google's lists of calls, as far as it has been followed. */
export class Listing {
  /** In Google's order. */
  readonly calls: ListedCall[] = [];
  isWhole = false;
  /** The most calls that a page held. */
  perPage = 0;
  #pages?: AsyncGenerator<Page<ListedCall>, void>;

  constructor(
    private readonly app: App,
    private readonly filter: CallFilter,
    private readonly signal: AbortSignal,
  ) {}

  /** Reads up to so many more pages. */
  async follow(pages: number): Promise<this> {
    const { app, filter, signal } = this;
    const { from, to = Infinity } = filter;
    this.#pages ??= (await readerFor(app, true)).pages(app.name, filter, signal);
    for (let left = pages; left > 0 && !this.isWhole; left--) {
      const { items = [], next } = (await this.#pages.next()).value ?? {};
      if (next && items.some(({ at }) => at > to)) throw new BoundIgnored();
      this.calls.push(...items.filter(({ at }) => at > from && at <= to));
      this.perPage = Math.max(this.perPage, items.length);
      this.isWhole = !next;
    }
    return this;
  }
}
