/** The waits that shape the bot's behaviour. Tests and the demo shorten them. */
export const TIMING = {
  /** The first pause after a passing fault; later ones double. */
  retryMs: 500,
  /** Silence on Arc's stream that counts as a lost connection, as in the console. */
  silenceMs: 180_000,
  /** Between looks at an operation, and at most between looks at a busy session. */
  pollMs: 5_000,
  /** How long the last write waits for suggestions, which would otherwise cost one more edit. */
  suggestionsMs: 300,
  /** The least time between two edits of a growing reply. */
  editGapMs: 1_000,
  /** Slack ends a native stream at about five minutes. */
  streamAgeMs: 240_000,
  /** After a write in doubt, when to look whether it landed late. */
  recheckMs: 5_000,
  /** After a turn, when to look again for late changelog entries. */
  lateLookMs: 15_000,
  /** The least time between two reads of an app's newest changes. */
  changelogGapMs: 400,
  /** How long a turn waits for its restore point. */
  restorePointMs: 4_000,
  /** How long facts about people, groups and channels are trusted. */
  lookupCacheMs: 60_000,
  /** A socket that answers no ping for this long is reopened. */
  pongMs: 5_000,
};

export type Timing = typeof TIMING;

export const HOUR_MS = 60 * 60_000;

/** Google deletes a session 60 days after its last activity; our records go with it. */
export const SESSION_LIFE_MS = 60 * 24 * HOUR_MS;
