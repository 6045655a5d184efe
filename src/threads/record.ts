import type { Actor } from '../access/policy.js';
import type { SessionStatus } from '../slack/out/chat.js';
import type { Posting } from '../slack/out/posting.js';
import { FORMAT_VERSION } from '../store/store.js';
import type { Request } from '../turn/request.js';
import type { PendingWork } from '../turn/state.js';
import type { RestorePoint } from '../view/panel.js';

// Everything here is stored. A change of meaning needs a new FORMAT_VERSION and a migration.

export interface LaneRecord {
  format: number;
  /** The latest entries that took effect, in case a crash left them in the inbox. */
  handled: string[];
  postings: Record<string, Posting>;
}

/** Where the changelog stood before a request, and the way back to there. */
export interface Guard {
  mark?: number;
  point?: RestorePoint;
  noUndo?: string;
}

/** The request that the thread is working on. */
export interface Current {
  request: Request;
  replyId?: string;
  /** `sent` is stored before the request leaves, and no process ever sends a request that has reached it. */
  stage: 'preparing' | 'sent' | 'accepted' | 'concluded';
  /** How many messages the session held before. */
  baseline: number;
  /** The end of the text that was sent, to recognise it in the session. */
  sentTail?: string;
  guard?: Guard;
  /** The last message that went with it as background. */
  heardTs?: string;
  /** Of a restore. */
  operation?: string;
  resources?: string[];
}

export interface Watch {
  panelId: string;
  work: PendingWork;
  by: Actor;
  round: number;
  startedAt: number;
  /** For a receipt at its end, if it can change the app. */
  check?: ChangeCheck;
}

export interface Delivery {
  name: string;
  source: { text: string } | { uri: string };
  /** Where people can find it if the upload fails. */
  uri?: string;
  /** Set once Slack has the bytes. */
  fileId?: string;
}

/** A finished turn whose changes are still to be read. */
export interface ChangeCheck extends Guard {
  reference: string;
  asker: Actor;
  /** `alone`: the turn called no other tool that can change the app. */
  approval?: { by: Actor; tool?: string; targets?: string[]; alone?: boolean };
  touched: string[];
  mayHaveChanged: boolean;
  startedAt: number;
  endedAt: number;
  /** Later entries belong to the thread's next request. */
  until?: number;
  looked?: boolean;
  /** It covers long work that went on after its turn. */
  background?: boolean;
}

export interface ThreadRecord extends LaneRecord {
  /** Absent until the first request is accepted. */
  link?: { starter: string; app: string; session: string };
  generation: number;
  /** A request may have reached the session. */
  used: boolean;
  /** The session's messages that the thread has shown. */
  seen: number;
  /** A second person has spoken, so only mentions count. */
  crowded: boolean;
  crowdedTs?: string;
  /** Arc has had the discussion up to this message. */
  heardTs?: string;
  /** The latest messages that were meant for the bot. Whatever became of them, they are never background. */
  addressed: string[];
  title?: string;
  /** `arc`: the title is Arc's. `person`: somebody renamed the session in Slack. */
  titledBy?: 'arc' | 'person';
  /** The session's `requestor`, if the bot began it. */
  ownIdentity?: string;
  lastAskedAt?: number;
  queue: Request[];
  current?: Current;
  /** For Arc, with the next request. */
  notes: string[];
  watches: Watch[];
  followed: string[];
  deliveries: Delivery[];
  /** Ids and addresses of the artifacts that were delivered. */
  artifacts: string[];
  /** When the session said that each was written, by address. */
  revisions: Record<string, string>;
  checks: ChangeCheck[];
  /** Numbers of the changelog entries in this thread's latest receipts. */
  listed: number[];
  /** What was last published about the thread. `doubt`: a call of an earlier process may yet restart the spinner. */
  published: { status: SessionStatus; doubt?: boolean; title?: string; boards: Record<string, string> };
}

export function emptyLaneRecord(): LaneRecord {
  return { format: FORMAT_VERSION, handled: [], postings: {} };
}

export function emptyThreadRecord(): ThreadRecord {
  return {
    ...emptyLaneRecord(),
    generation: 0,
    used: false,
    seen: 0,
    crowded: false,
    addressed: [],
    queue: [],
    notes: [],
    watches: [],
    followed: [],
    deliveries: [],
    artifacts: [],
    revisions: {},
    checks: [],
    listed: [],
    published: { status: 'active', boards: {} },
  };
}
