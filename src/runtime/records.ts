import type Keyv from 'keyv';
import type { z } from 'zod';
import type { Store } from '../store/store.js';
import type { LaneAddress } from './mail.js';
import { gather } from './migrations/index.js';
import { seal, Unreadable, unseal } from './stored.js';

/** Every key of a record or a board is built here. Names are stored: never change one. */
function keyOf(name: string, id: string): string {
  return id ? `${name}:${id}` : name;
}

/**
 * What follows if a value of some kind is damaged. It stays in its place until its next write, because a reader has no
 * lease, and would race with that write. Until then every read gets the same stand-in.
 */
export interface IfDamaged<T> {
  /** The safe stand-in. Without one the value counts as missing. */
  reads?(id: string, foundAt: number): T;
  /** What the editors of the app in its key are told, if not a general sentence. False if nobody need hear. */
  news?: false | ((app: string) => string);
  /** What the person whose id it has is told. */
  personalNews?: string;
  /** The lane that can write it anew. */
  writer?(id: string): LaneAddress;
  /** No copy is kept. */
  isSecret?: boolean;
}

/** A stored value that could not be read. */
export interface Damage extends Pick<IfDamaged<never>, 'news' | 'personalNews' | 'isSecret'> {
  kind: string;
  key: string;
  id: string;
  stored: unknown;
  error: Unreadable;
  writer?: LaneAddress | string;
}

/** Resolves to when the damage was first found. */
type DamageListener = (damage: Damage) => Promise<number>;

const LISTENERS = new WeakMap<Keyv, DamageListener>();

/** Has `listener` hear of every damaged value that is read through `records`, or from the boards of their store. */
export function onDamage(records: Keyv, listener: DamageListener): void {
  LISTENERS.set(records, listener);
}

/** Where nobody listens, as in `doctor`, the store is left as it is. */
async function standIn<T>(records: Keyv, ifDamaged: IfDamaged<T>, damage: Damage): Promise<T | undefined> {
  const { news, personalNews, isSecret } = ifDamaged;
  const foundAt = await LISTENERS.get(records)?.({ news, personalNews, isSecret, ...damage });
  return ifDamaged.reads?.(damage.id, foundAt ?? Date.now());
}

/** One kind of stored value, such as a channel's app. `records` is the store's, or a lease's for fenced writes. */
export class RecordKind<T> {
  constructor(
    private readonly name: string,
    private readonly schema: z.ZodType<T>,
    /** What migrations call it, where several shapes share one name. */
    private readonly shape = name,
    private readonly ifDamaged: IfDamaged<T> = {},
  ) {}

  /** The same kind, with its own way on from damage. */
  whenDamaged(ifDamaged: IfDamaged<T>): RecordKind<T> {
    return new RecordKind(this.name, this.schema, this.shape, ifDamaged);
  }

  /** Also serves to claim the record. */
  key(id: string): string {
    return keyOf(this.name, id);
  }

  async get(records: Keyv, id: string): Promise<T | undefined> {
    const { shape: kind, ifDamaged } = this;
    const key = this.key(id);
    const stored: unknown = await records.get(key);
    if (stored === undefined) return undefined;
    try {
      return unseal(kind, this.schema, await gather(kind, stored, id, (other) => records.get(other)), id);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      // A lane tells of its own record, whoever reads it first.
      const news = this.name === 'lane' ? false : ifDamaged.news;
      return standIn(records, ifDamaged, { kind, key, id, stored, error, news, writer: ifDamaged.writer?.(id) });
    }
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

/** An item's id begins with its lane's name, unless it is of a person, a channel or a panel. */
const LANE_IN_ITEM_ID = /^[\w-]+:[^|]+/;

/** One kind of board: a small list on which each lane keeps one item, and that any lane can read. */
export class BoardKind<T> {
  constructor(
    private readonly name: string,
    private readonly schema: z.ZodType<T>,
    private readonly lifeMs: number,
    private readonly ifDamaged: Omit<IfDamaged<T>, 'writer'> = {},
  ) {}

  /** `owner` picks the board, as a person's id does for their threads. It is empty where there is only one. */
  listing(owner: string, item: T): Listing {
    return { board: keyOf(this.name, owner), item, lifeMs: this.lifeMs };
  }

  /** Newest first. The lane of a damaged item is asked to list it anew. */
  async read(store: Store, owner: string, limit: number): Promise<(T & { lane: string })[]> {
    const { name: kind, ifDamaged } = this;
    const board = keyOf(kind, owner);
    const items: (T & { lane: string })[] = [];
    for (const { id, value: stored } of await store.boards.list(board, limit)) {
      try {
        items.push({ ...unseal(kind, this.schema, stored), lane: id });
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
        const writer = LANE_IN_ITEM_ID.exec(id)?.[0];
        const item = await standIn(store.records, ifDamaged, {
          kind,
          key: keyOf(board, id),
          id,
          stored,
          error,
          writer,
        });
        if (item) items.push({ ...item, lane: id });
      }
    }
    return items;
  }
}
