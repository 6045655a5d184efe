import type { z } from 'zod';
import type { Query, Sized } from './client.js';
import { hasStatus, isTooLarge, GoogleError } from './error.js';
import { list, maybeText } from './json.js';
import { Reader } from './reader.js';
import { message } from './survey.js';

/** A page of several items is given up past this, since parsing it would hold up every thread. */
const MOST_PAGE_BYTES = 8 * 2 ** 20;
const AIMED_PAGE_BYTES = 5 * 2 ** 20;
/** By how much a page shrinks after it was too large, and grows at most. */
const STEP = 4;

/** One of Google's lists. */
export interface Listing<T> {
  path: string;
  /** The answer's field that holds the items. */
  key: string;
  /** One that cannot be read fails the page, since a list without it would tell of less than there is. */
  item: z.ZodType<T>;
  /** The fields of an item to ask for. Google may send all, as it does if none is named. */
  fields: readonly string[];
  /** How many items a page holds at most. */
  size: number;
  query?: Query;
}

export interface Page<T> {
  items: T[];
  /** Where the list goes on. It may be stored, and given as `from` after a restart. */
  next?: string;
}

export interface Paging {
  /** A page's `next`. If Google no longer takes it, the list begins again at its first page. */
  from?: string;
  signal?: AbortSignal;
}

type Read = (path: string, details: { query: Query; signal?: AbortSignal; mostBytes?: number }) => Promise<Sized>;

/** The fields that a schema reads. */
export function fieldsOf({ shape }: { shape: object }): string[] {
  return Object.keys(shape);
}

const envelope = message({ nextPageToken: maybeText });

function endless(): GoogleError {
  return new GoogleError('unknown', { status: 'UNKNOWN', reason: 'endless_list' });
}

/** The one way through Google's lists. A page can be megabytes, so it is sized by what the list's last one weighed. */
export class Pager {
  /** Only lists whose pages had to shrink are here. */
  readonly #sizes = new Map<string, number>();

  constructor(
    private readonly read: Read,
    private readonly reader = new Reader(),
  ) {}

  async *pages<T>(listing: Listing<T>, { from, signal }: Paging = {}): AsyncGenerator<Page<T>, void> {
    const passed = new Set<string>();
    let page = await this.#page(listing, from, signal).catch((error: unknown) => {
      if (!from || !hasStatus(error, 'INVALID_ARGUMENT')) throw error;
      return this.#page(listing, undefined, signal);
    });
    yield page;
    while (page.next) {
      if (passed.has(page.next)) throw endless();
      passed.add(page.next);
      yield (page = await this.#page(listing, page.next, signal));
    }
  }

  async *items<T>(listing: Listing<T>, paging?: Paging): AsyncGenerator<T, void> {
    for await (const page of this.pages(listing, paging)) yield* page.items;
  }

  /** The list's first `most` items. */
  async all<T>(listing: Listing<T>, paging?: Paging, most = Infinity): Promise<T[]> {
    const items: T[] = [];
    for await (const item of this.items(listing, paging)) if (items.push(item) >= most) break;
    return items;
  }

  async #page<T>(listing: Listing<T>, pageToken: string | undefined, signal?: AbortSignal): Promise<Page<T>> {
    const { path, key, item } = listing;
    const fields = `${key}${listing.fields.length > 0 ? `(${listing.fields.join(',')})` : ''},nextPageToken`;
    const name = `${path} ${fields}`;
    for (;;) {
      const pageSize = Math.min(listing.size, this.#sizes.get(name) ?? Infinity);
      const query = { ...listing.query, fields, pageSize, pageToken };
      try {
        const { body, bytes } = await this.read(path, {
          query,
          signal,
          mostBytes: pageSize > 1 ? MOST_PAGE_BYTES : undefined,
        });
        const { [key]: listed, ...rest } = body;
        const next = this.reader.read(key, envelope, rest).nextPageToken;
        const items = this.reader.read(key, list(item), listed);
        if (next && next === pageToken) throw endless();
        const fitting = Math.max(1, Math.floor((AIMED_PAGE_BYTES * Math.max(1, items.length)) / bytes));
        const size = Math.min(fitting, pageSize * STEP);
        if (size < listing.size) this.#sizes.set(name, size);
        else if (pageSize < listing.size) this.#sizes.delete(name);
        return { items, next };
      } catch (error) {
        if (!isTooLarge(error) || pageSize === 1) throw error;
        this.#sizes.set(name, Math.ceil(pageSize / STEP));
      }
    }
  }
}
