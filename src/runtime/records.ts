import type Keyv from 'keyv';
import type { z } from 'zod';
import type { Store } from '../store/store.js';
import { gather } from './migrations/index.js';
import { seal, Unreadable, unseal } from './stored.js';

/** Every key of a record or a board is built here. Names are stored: never change one. */
function keyOf(name: string, id: string): string {
  return id ? `${name}:${id}` : name;
}

/** One kind of stored value, such as a channel's app. `records` is the store's, or a lease's for fenced writes. */
export class RecordKind<T> {
  constructor(
    private readonly name: string,
    private readonly schema: z.ZodType<T>,
    /** What migrations call it, where several shapes share one name. */
    private readonly shape = name,
  ) {}

  /** Also serves to claim the record. */
  key(id: string): string {
    return keyOf(this.name, id);
  }

  async get(records: Keyv, id: string): Promise<T | undefined> {
    const stored: unknown = await records.get(this.key(id));
    if (stored === undefined) return undefined;
    return unseal(this.shape, this.schema, await gather(this.shape, stored, id, (key) => records.get(key)), id);
  }

  async has(records: Keyv, id: string): Promise<boolean> {
    return (await records.get(this.key(id))) !== undefined;
  }

  /** Without `lifeMs` it is kept for good. */
  async set(records: Keyv, id: string, value: T, lifeMs?: number): Promise<void> {
    await records.set(this.key(id), seal(value), lifeMs);
  }

  async delete(records: Keyv, id: string): Promise<void> {
    await records.delete(this.key(id));
  }
}

/** A lane's item on a board. */
export interface Listing {
  board: string;
  item: unknown;
  lifeMs: number;
}

/** The owner in a board's name; empty if there is only one board of its kind. */
export function ownerOf(board: string): string {
  return board.split(':').slice(1).join(':');
}

export function putListing(store: Store, lane: string, { board, item, lifeMs }: Listing): Promise<void> {
  return store.boards.put(board, lane, seal(item), lifeMs);
}

/** One kind of board: a small list on which each lane keeps one item, and that any lane can read. */
export class BoardKind<T> {
  constructor(
    private readonly name: string,
    private readonly schema: z.ZodType<T>,
    private readonly lifeMs: number,
  ) {}

  /** `owner` picks the board, as a person's id does for their threads. It is empty where there is only one. */
  listing(owner: string, item: T): Listing {
    return { board: keyOf(this.name, owner), item, lifeMs: this.lifeMs };
  }

  /** Newest first. A damaged item is passed over. */
  async read(store: Store, owner: string, limit: number): Promise<(T & { lane: string })[]> {
    return (await store.boards.list(keyOf(this.name, owner), limit)).flatMap(({ id, value }) => {
      try {
        return [{ ...unseal(this.name, this.schema, value), lane: id }];
      } catch (error) {
        if (error instanceof Unreadable) return [];
        throw error;
      }
    });
  }
}
