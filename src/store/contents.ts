import type Keyv from 'keyv';

/**
 * One thing that a store holds, in the same form for both engines. Values are the stored text, so a damaged one and one
 * of an older format pass unchanged. Times are in milliseconds since 1970. A lane's entries come in their order.
 */
export type Row =
  | [kind: 'record', key: string, text: string, expiresAt: number | null]
  | [kind: 'claim', key: string, owner: string, expiresAt: number]
  | [kind: 'item', board: string, id: string, text: string, expiresAt: number]
  | [kind: 'entry', lane: string, id: string, text: string, dueAt: number | null]
  | [kind: 'seen', lane: string, id: string, expiresAt: number]
  | [kind: 'unfinished', lane: string];

/** All that a store held at one moment, but for its count of calls to Slack and Google. */
export interface Contents {
  format: number;
  /** In batches, so that no store has to fit into memory. */
  rows: AsyncIterable<Row[]>;
}

/** A store that is open only for reading, whether or not a bot is working on it. */
export interface StoreReader {
  /** Names it in a message. */
  readonly place: string;
  readonly records: Keyv;
  /** Whether a bot is working on it. On SQLite, one that crashed counts too. */
  isInUse(): Promise<boolean>;
  /** Hands `use` the contents as they are now. What is written meanwhile is not among them. */
  snapshot<Result>(use: (contents: Contents) => Promise<Result>): Promise<Result>;
  close(): void;
}
