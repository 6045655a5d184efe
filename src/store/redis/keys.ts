export const PREFIX = 'arc-slack';

/** BullMQ keeps its own keys under `arc-slack:jobs:`. */
export const QUEUE_NAME = 'jobs';

/** The pub/sub channel on which each new entry's lane is announced. */
export const ENTRY_CHANNEL = `${PREFIX}:entries`;

export const keys = {
  format: `${PREFIX}:format`,
  ping: `${PREFIX}:ping`,
  /** The set of lanes that have entries or an unfinished drain. */
  lanes: `${PREFIX}:lanes`,
  record: (key: string): string => `${PREFIX}:record:${key}`,
  claim: (key: string): string => `${PREFIX}:claim:${key}`,
  /** Ids sorted by arrival, and their values. */
  inbox: (lane: string): [string, string] => [`${PREFIX}:inbox:${lane}`, `${PREFIX}:inbox-values:${lane}`],
  /** Ids sorted by when they may be used again. */
  seen: (lane: string): string => `${PREFIX}:seen:${lane}`,
  /** Ids sorted by expiry, and their values. */
  board: (board: string): [string, string] => [`${PREFIX}:board:${board}`, `${PREFIX}:board-values:${board}`],
  calls: (key: string): string => `${PREFIX}:calls:${key}`,
  holds: (key: string): string => `${PREFIX}:holds:${key}`,
  block: (key: string): string => `${PREFIX}:block:${key}`,
  pace: (key: string): string => `${PREFIX}:pace:${key}`,
};
