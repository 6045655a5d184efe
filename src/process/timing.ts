/** The waits that shape the bot's behaviour. Tests and the demo shorten them. */
export const TIMING = {
  /** The first pause after a passing fault; later ones double. */
  retryMs: 500,
  /** How long a request whose answer was lost may take to show in its session. */
  doubtMs: 4_000,
  /** How long a write to Slack is tried again: over a day. */
  outageMs: 25 * 60 * 60_000,
  /** How long a call is tried again that Slack answers with a code which the bot does not know. */
  unlistedMs: 5 * 60_000,
  /** A write that an outage has held up for this long is not sent: its sender is offered Retry. */
  staleMs: 10 * 60_000,
  /** How long after an act its person is taken to be still looking. A later answer goes to their DM. */
  presentMs: 30_000,
  /** After a card has been sent to its approvers, when they are reminded of it. */
  reminderMs: 60 * 60_000,
  /** Silence on Arc's stream that counts as a lost connection, as in the console. */
  silenceMs: 180_000,
  /** Between looks at an operation, and at most between looks at a busy session. */
  pollMs: 5_000,
  /** How long the last write waits for suggestions, which would otherwise cost one more edit. */
  suggestionsMs: 300,
  /** The least time between two edits of a growing reply. */
  editGapMs: 1_000,
  /** How long an access check may take before a status line shows that the message has arrived. */
  firstSignMs: 400,
  /** How long a form may take to be ready before a blank one opens in its place. Slack allows three seconds in all. */
  formWaitMs: 700,
  /** Where edits are scarce, how long a reply waits for text before it posts a placeholder. */
  placeholderMs: 5_000,
  /** Slack ends a native stream at about five minutes. */
  streamAgeMs: 240_000,
  /** After a write in doubt, when to look whether it landed late. */
  recheckMs: 5_000,
  /** After a turn, when to look again for late changelog entries. */
  lateLookMs: 15_000,
  /** After a turn, when to look for the last time. */
  lastLookMs: 300_000,
  /** How long an Undo waits for running turns, and a turn for an Undo. */
  undoWaitMs: 120_000,
  /** Between a feed's looks. Each costs two reads, so anything over 30 s keeps an idle app to four a minute. */
  feedMs: 32_000,
  /** A call that began less than this long ago may still run, whatever Google lists. */
  callSettleMs: 5 * 60_000,
  /** How long a list of calls may take before it is shown as far as it has come. */
  firstRowsMs: 2_200,
  /** Between a rollout's looks at its calls, in the first hour of each step. Later they are ten times as far apart. */
  rolloutLookMs: 60_000,
  /** Changes that are no further apart than this are one burst in a feed. */
  burstMs: 60_000,
  /** How long a freeze waits for each of its calls to Google. */
  lockCallMs: 10_000,
  /** The least time between two reads of an app's newest changes. */
  changelogGapMs: 400,
  /** How long a read is waited for where the work can go on without it. */
  optionalReadMs: 4_000,
  /** How long a turn waits for its restore point. */
  saveWaitMs: 60_000,
  /** How long that wait may last before the reply says what it is for. */
  saveNoticeMs: 2_000,
  /** How long after an edit the draft's sessions may still get the agent as it was. */
  draftLagMs: 180_000,
  /** The window in which Google counts a project's reads. */
  quotaWindowMs: 60_000,
  /** Between checks that Google takes the bot's own credentials. While it does not, they come ten times as often. */
  credentialsMs: 5 * 60_000,
  /** How long facts about people, groups and channels are trusted. */
  lookupCacheMs: 60_000,
  /** A lane whose next chore is due this soon is held until then, which costs less than waking it. */
  lingerMs: 1_000,
  /** How long a link to sign in with Google works. */
  signInLinkMs: 10 * 60_000,
  /** How long a request waits for its author to sign in. */
  signInWaitMs: 60 * 60_000,
  /** A socket that answers no ping for this long is reopened. */
  pongMs: 5_000,
  /** How long a socket stays open beside its replacement: as long as Slack waits for an acknowledgement. */
  socketOverlapMs: 3_000,
};

export type Timing = typeof TIMING;

export const HOUR_MS = 60 * 60_000;
export const DAY_MS = 24 * HOUR_MS;

/** Google deletes a session 60 days after its last activity; our records go with it. */
export const SESSION_LIFE_MS = 60 * 24 * HOUR_MS;
