import { FORMAT_VERSION } from '../store.js';

export const PREFIX = 'arc-slack';

/** BullMQ keeps its own keys under `arc-slack:jobs:`. */
export const QUEUE_NAME = 'jobs';

/** Each format has its own channel, so its subscribers are the running replicas of that format. */
export function entryChannel(format: number): string {
  return format === 1 ? `${PREFIX}:entries` : `${PREFIX}:entries:${format}`;
}

/** The pub/sub channel on which the lane of each entry is announced, when the entry is due. */
export const ENTRY_CHANNEL = entryChannel(FORMAT_VERSION);

export const keys = {
  format: `${PREFIX}:format`,
  ping: `${PREFIX}:ping`,
  /** While a backup runs: each key that has been touched since its start, as it was then. */
  images: `${PREFIX}:backup`,
  /** Names the restore that is filling the store. */
  restorer: `${PREFIX}:restorer`,
  /** The set of lanes that have due entries or an unfinished drain. */
  lanes: `${PREFIX}:lanes`,
  /** The lanes that have delayed entries, sorted by when the first falls due. */
  timers: `${PREFIX}:timers`,
  record: (key: string): string => `${PREFIX}:record:${key}`,
  claim: (key: string): string => `${PREFIX}:claim:${key}`,
  /** Ids sorted by arrival, their values, and the delayed ones among them sorted by due time. */
  inbox: (lane: string): [string, string, string] => [
    `${PREFIX}:inbox:${lane}`,
    `${PREFIX}:inbox-values:${lane}`,
    `${PREFIX}:inbox-due:${lane}`,
  ],
  /** Ids sorted by when they may be used again. */
  seen: (lane: string): string => `${PREFIX}:seen:${lane}`,
  /** Ids sorted by expiry, and their values. */
  board: (board: string): [string, string] => [`${PREFIX}:board:${board}`, `${PREFIX}:board-values:${board}`],
  calls: (key: string): string => `${PREFIX}:calls:${key}`,
  holds: (key: string): string => `${PREFIX}:holds:${key}`,
  block: (key: string): string => `${PREFIX}:block:${key}`,
  pace: (key: string): string => `${PREFIX}:pace:${key}`,
};
