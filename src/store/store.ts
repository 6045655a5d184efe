import type Keyv from 'keyv';

/** Everything durable or shared, behind one interface: SQLite for one process, Redis for replicas. */
export interface Store {
  /** An outage rejects; it never reads as a missing key. */
  readonly records: Keyv;
  readonly inbox: Inbox;
  readonly boards: Boards;
  readonly ledger: Ledger;
  /** Atomic set-if-absent. Resolves to the holder: `owner` itself (whose claim is then renewed) or an earlier one. */
  claim(key: string, owner: string, ttlMs: number): Promise<string>;
  /** Gives a claim up, if `owner` holds it. */
  unclaim(key: string, owner: string): Promise<void>;
  /**
   * Runs `drain` for each lane that has due entries or whose last drain did not resolve, one drain per lane at a time
   * across all processes. A drain that rejects runs again after a pause. One that resolves and leaves only entries
   * that are not yet due is finished.
   *
   * This brings an older store to `FORMAT_VERSION`, as does any earlier use of the inbox or write of a record or board.
   * Opening and `ping` leave its format alone.
   * Rejects with `StoreSetupError` while a replica of an older format is running.
   */
  work(drain: (lease: Lease) => Promise<void>): Promise<void>;
  /** Rejects if the store cannot be used now. */
  ping(): Promise<void>;
  /** Aborts every lease, waits briefly for the drains to end, leaves unfinished lanes to the next owner, and closes. */
  close(): Promise<void>;
}

export interface Stored {
  id: string;
  /** `Garbled` if its bytes are not JSON, as is a record's. */
  value: unknown;
}

/** Durable, ordered entries per lane. A lane is a thread, or one command that has no thread yet. */
export interface Inbox {
  /**
   * Stores the entry and has the lane drained. Resolves to false if the lane was given this id in the last
   * `DEDUPLICATION_MS`, even if that entry is long removed. Rejects within 2.5 s if it cannot store.
   *
   * With `delayMs`, the entry is due that much later by the store's clock. Until then it is not listed and costs the
   * lane nothing: no drain runs for it, and it holds up no other entry.
   */
  add(lane: string, id: string, value: unknown, options?: { delayMs?: number }): Promise<boolean>;
  /** The entries that are due, in the order in which they were added. */
  list(lane: string): Promise<Stored[]>;
}

/** The sole right to work on a lane. Once it is lost, every method and every write to `records` rejects. */
export interface Lease {
  readonly lane: string;
  /** Aborts when the lease is lost or the store closes. */
  readonly signal: AbortSignal;
  /** The store's records, with writes fenced by this lease. */
  readonly records: Keyv;
  /** Asks the store whether the lease still holds. If not, aborts `signal` and rejects. */
  check(): Promise<void>;
  /** Takes an entry out of the inbox. */
  remove(id: string): Promise<void>;
  /** Calls `listener` when an entry of this lane is added or falls due, or when one may have been missed. */
  onEntry(listener: () => void): void;
}

/** Small named collections that many lanes write and any may list. Items expire one by one. */
export interface Boards {
  put(board: string, id: string, value: unknown, ttlMs: number): Promise<void>;
  remove(board: string, id: string): Promise<void>;
  /** Latest expiry first. */
  list(board: string, limit: number): Promise<Stored[]>;
}

/** At most `limit` calls in any `windowMs`. */
export interface Allowance {
  key: string;
  limit: number;
  windowMs: number;
}

export interface Balance {
  granted: boolean;
  /** The limit, less the calls in the window and the holds, after this operation. 0 while blocked. */
  free: number;
  /** Holds outstanding after this operation. */
  held: number;
  /** When refused: until the block ends or the oldest call leaves the window; `windowMs` if there is neither. */
  retryInMs: number;
}

/** Rate accounting. Each operation is atomic across processes; none needs to outlive a restart. */
export interface Ledger {
  /**
   * Counts a call, if not blocked and more than `keepFree` are free. A call that names a live hold uses that hold
   * up instead, and needs only that the key is not blocked and the window is under its limit.
   */
  spend(allowance: Allowance, options: { keepFree: number; hold?: string }): Promise<Balance>;
  /** Sets a call aside under `id`, if not blocked and more than `keepFree` are free. A live hold is always renewed. */
  hold(allowance: Allowance, id: string, options: { keepFree: number; ttlMs: number }): Promise<Balance>;
  release(key: string, id: string): Promise<void>;
  /** Refuses the key for a time. Never shortens a block. */
  block(key: string, forMs: number): Promise<void>;
  /** Books the next place in a token bucket and resolves to the wait. Past `longestWaitMs` nothing is booked. */
  pace(key: string, intervalMs: number, burst: number, longestWaitMs?: number): Promise<number>;
}

/** Slack's Delayed Events setting redelivers for a day. */
export const DEDUPLICATION_MS = 26 * 60 * 60_000;

/** The layout of keys, tables and records. A store written by a later format is refused. */
export const FORMAT_VERSION = 3;
