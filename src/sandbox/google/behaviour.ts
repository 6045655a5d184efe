export type Quota = 'reads' | 'mutations' | 'generative';

/** What the real service leaves open. Of several named choices, the first is the default. */
export interface Behaviour {
  /** False: a turn answers 404 until the session is created. */
  lazyCreation: boolean;
  /** A session that somebody else began: anybody may go on, only read it, get HTTP 403, or get 404 and not see it listed. */
  othersSessions: 'open' | 'readable' | 'denied' | 'hidden';
  /** False: UNIMPLEMENTED. */
  cancelImplemented: boolean;
  onboardingImplemented: boolean;
  /** False: PERMISSION_DENIED. */
  deleteAllowed: boolean;
  /** False: every attach ends in RESUME_UNAVAILABLE. */
  attachAvailable: boolean;
  /** An attach with no turn running: the last turn's snapshot, a lone turnCompleted numbered 1, or HTTP 400. */
  idleAttach: 'replay' | 'completed' | 'error';
  /** A request during a turn: HTTP 409, or the running turn is stopped as by a cancel. */
  overlap: 'refuse' | 'preempt';
  /** An answer to an unknown, expired or answered card: HTTP 400, a status event, or an empty turn. */
  unknownCard: 'http' | 'status' | 'empty';
  /** The stream after a cancel: COMPLETED, code 1 and then COMPLETED, ABANDONED, an early end, or nothing ever. */
  afterCancel: 'completed' | 'status' | 'abandoned' | 'close' | 'silence';
  /** How long a cancelled turn goes on (0). */
  cancelDelayMs: number;
  /** How long a turn lives with nobody attached (ten minutes). */
  orphanMs: number;
  turnIds: 'zero' | 'counted';
  /** What marks an operation's result as a repeat. */
  deduplicateBy: 'token' | 'name';
  pollOutput: 'cumulative' | 'incremental';
  /** How long runAssistant waits for a turn before it answers PROCESSING (250). */
  inlineMs: number;
  /** runAssistant's NEW_MESSAGE at PENDING_REVIEW. */
  messageDuringReview: 'accept' | 'refuse';
  /** How late a change is listed (0). `app.flushChangelog()` ends the wait. */
  changelogDelayMs: number;
  /** How a changelog entry spells its `resourceType`: `AppVersion` or `APP_VERSION`. */
  typeSpelling: 'CamelCase' | 'UPPER_SNAKE';
  /** The author of Arc's changes (whoever sent the request). */
  arcAuthor: string | undefined;
  /** Whose rights Arc's edits use. With the caller's, an edit fails if its permission is in `denied`. */
  arcRights: 'own' | 'caller';
  /** False: the demo's Arc edits the app's description with no card. */
  appCard: boolean;
  /** How long a restore takes (20), or `manual` to step `lastJob`. */
  restoreMs: number | 'manual';
  /** A restore replaces the draft, succeeds and does nothing, or does nothing if the draft equals the last version. */
  restoreEffect: 'replaces' | 'nothing' | 'nothingIfSaved';
  /** What a restore logs: an entry for each resource that it changed, one for the app, or none. */
  restoreLog: 'each' | 'app' | 'none';
  /** How many versions an app can hold (200). */
  maxVersions: number;
  /** Creating a version while the draft equals the last one: that last version, or a new one, as one app got. */
  unchangedCreate: 'returnsLast' | 'saves';
  /** Deleting a version that a deployment uses. */
  deleteUsedVersion: 'accept' | 'refuse';
  /** False: listed versions come without their snapshots. */
  listSnapshots: boolean;
  /** What a version's snapshot shows: all of the draft, all but its tools, or nothing. */
  snapshots: 'whole' | 'withoutTools' | 'none';
  /** A deployment's PATCH with a stale etag: HTTP 409, or it overwrites. */
  staleEtag: 'refuse' | 'accept';
  /** A PATCH of `appVersion` to the draft. */
  deployDraft: 'accept' | 'refuse';
  /** A PATCH that gives the draft a share of a split. */
  splitDraft: 'accept' | 'refuse';
  /** A deployment's PATCH takes effect, or answers with the deployment as it was. */
  deploymentPatch: 'applies' | 'nothing';
  /** False: a deployment has no `createTime` and no `updateTime`. */
  deploymentTimes: boolean;
  /** A change to a deployment of a locked app, by a PATCH or in the console. */
  lockedDeployments: 'refuse' | 'accept';
  /** An edit by Arc of a locked app. */
  lockedArc: 'refuse' | 'accept';
  /** A restore of a locked app: HTTP 400, an operation that fails, one that succeeds and does nothing, or it runs. */
  lockedRestore: 'refuse' | 'fails' | 'nothing' | 'accept';
  /** runEvaluation on a locked app. */
  lockedRuns: 'accept' | 'refuse';
  /** How late runEvaluation's run begins, and shows in its operation and in the list (0). A step by hand ends the wait. */
  runDelayMs: number;
  /** A PATCH of an app's lock takes effect, does nothing, or is itself refused once the app is locked. */
  lockPatch: 'applies' | 'nothing' | 'onlyLocks';
  /** A PATCH of a locked app's `metadata`: refused unless the same call unlocks it, always refused, or accepted. */
  lockedMetadata: 'withUnlock' | 'refuse' | 'accept';
  /** An app's `metadata`: a restore overwrites it though it never counts as a change, it counts too, or a restore keeps it. */
  versionMetadata: 'restored' | 'counted' | 'kept';
  /** What a change of the lock logs: an entry with the app before and after, one without them, or none. */
  lockLog: 'full' | 'bare' | 'none';
  /** False: a deployment's changelog entry holds neither the old resource nor the new one. */
  logDeploymentBodies: boolean;
  /** False: changelogs come oldest first whatever `orderBy` says. */
  changelogOrder: boolean;
  /** ` desc` in the `orderBy` of evaluation runs, which are newest first without it. */
  runsDescending: 'refuse' | 'accept';
  /** False: a run's results cannot be listed across evaluations, only read one by one. */
  listResults: boolean;
  /** A caller's message to a session that has ended or expired: a new session, HTTP 400, or no output. */
  spentCall: 'restarts' | 'error' | 'silent';
  /** If set, JSON answers spell the default app's project by this number. Streams keep its id. */
  projectNumber: string | undefined;
  /** False: answers hold every field, whatever `fields` asks for. */
  honourFields: boolean;
  /** How far Google's clock is ahead of this machine's (0). It shows in every answer's times and `Date` header. */
  clockOffsetMs: number;
  /** How late an edit reaches the draft's sessions (0). */
  draftDelayMs: number;
  /** The longest page of any list (100). */
  maxPageSize: number;
  /** Calls a minute for each project and location (no limit). */
  quotas: Partial<Record<Quota, number>>;
  /** False keeps `calls` empty, for long runs. */
  logCalls: boolean;
}

export const DEFAULTS: Omit<Behaviour, 'quotas'> = {
  lazyCreation: true,
  othersSessions: 'open',
  cancelImplemented: true,
  onboardingImplemented: true,
  deleteAllowed: true,
  attachAvailable: true,
  idleAttach: 'replay',
  overlap: 'refuse',
  unknownCard: 'http',
  afterCancel: 'completed',
  cancelDelayMs: 0,
  orphanMs: 600_000,
  turnIds: 'zero',
  deduplicateBy: 'token',
  pollOutput: 'cumulative',
  inlineMs: 250,
  messageDuringReview: 'accept',
  changelogDelayMs: 0,
  typeSpelling: 'CamelCase',
  arcAuthor: undefined,
  arcRights: 'own',
  appCard: true,
  restoreMs: 20,
  restoreEffect: 'replaces',
  restoreLog: 'each',
  maxVersions: 200,
  unchangedCreate: 'returnsLast',
  deleteUsedVersion: 'accept',
  listSnapshots: true,
  snapshots: 'whole',
  staleEtag: 'refuse',
  deployDraft: 'accept',
  splitDraft: 'accept',
  deploymentPatch: 'applies',
  deploymentTimes: true,
  lockedDeployments: 'refuse',
  lockedArc: 'refuse',
  lockedRestore: 'refuse',
  lockedRuns: 'accept',
  runDelayMs: 0,
  lockPatch: 'applies',
  lockedMetadata: 'withUnlock',
  versionMetadata: 'restored',
  lockLog: 'full',
  logDeploymentBodies: true,
  changelogOrder: true,
  runsDescending: 'refuse',
  listResults: true,
  spentCall: 'restarts',
  projectNumber: undefined,
  honourFields: true,
  clockOffsetMs: 0,
  draftDelayMs: 0,
  maxPageSize: 100,
  logCalls: true,
};
