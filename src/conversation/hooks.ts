import type { Actor } from '../access/policy.js';
import type { Principal } from '../google/accounts.js';
import type { Outline } from '../google/session.js';
import type { Visitor } from '../runtime/action.js';
import type { Chore } from '../runtime/context.js';
import type { Listing } from '../runtime/records.js';
import type { Content, SlackFile } from '../slack/events/content.js';
import type { PastMessage } from '../slack/history.js';
import type { Panel } from '../slack/writers/view.js';
import type { Failure } from '../ui/failure.js';
import type { ThreadCard } from './boards.js';
import type { Heard } from './entries.js';
import type { TurnState } from './fold/state.js';
import type { Request } from './request.js';
import type { Thread } from './thread.js';
import type { Turn, TurnEnd } from './turn.js';

/** Something that goes on beside the turns, and that Stop can end. */
export interface Stoppable {
  /** The panel that carries its Stop button. */
  panelId: string;
  owner: Actor;
  stop(by: Actor): void;
}

/** What a feature has going on in a thread. Stop, `@Arc status`, the spinner and the boards are all worked out from this. */
export interface Ongoing {
  /** A sentence for `@Arc status`. */
  status?: string;
  work?: Stoppable[];
  /** What Stop leaves standing although it can still change the app. The sentence says so, and how to end it. */
  outlastsStop?: { owners: string[]; sentence: string; isRunning?: boolean };
  /** Arc cannot go on until somebody answers. */
  awaitsPerson?: boolean;
  /** The boards that the thread should be on for it. */
  listings?(card: ThreadCard): Listing[];
}

/** A feature that takes the thread's messages in Arc's place. */
export interface Listener {
  /** Also gets a word such as `stop` that is typed with no mention. */
  hear(message: { content: Content; ts: string }, visitor: Visitor): Heard;
  /** For the starter, once others speak here too. */
  crowdHint: string;
}

export interface Revision {
  ts: string;
  /** As it reads now; undefined if it has been deleted. */
  content: Content | undefined;
  /** Those that `noteQuote` has tied to it, finished ones included. */
  panels: Panel[];
}

/** What a feature makes of a restore. */
export interface Salvage {
  /** Panels that go on whatever has happened since, because they read Google before they act. */
  panels: Panel[];
  /** What people must know if the thread's other buttons die. */
  warning?: string;
}

/**
 * How a feature hears of what happens in a thread, and is asked about it. Features are called in the order of their
 * list. None of these may wait, so one write stores a change together with all that follows from it.
 */
export interface Hooks {
  turnStarted?(thread: Thread, turn: Turn): void;
  /** Arc has said more. */
  turnProgressed?(thread: Thread, turn: Turn): void;
  turnEnded?(thread: Thread, turn: Turn, end: TurnEnd): void;
  /** The thread has all of something that Arc made: an answer, just before `turnEnded`, or the session as read after it. */
  outputSeen?(thread: Thread, output: { said: TurnState } | { session: Outline }, principal: Principal): void;
  /** A turn has failed. A feature that sees to its request gives the reason to show; there is then no Retry, and the queue goes on. */
  takesOver?(thread: Thread, turn: Turn, failure: Failure): Failure | undefined;
  /** A message has been edited or deleted. Whatever the feature has kept of it must follow. */
  messageRevised?(thread: Thread, revision: Revision): void;
  /** The session is being forgotten. */
  forgotten?(thread: Thread): void;
  /** The thread goes on in an earlier session, without what its features had stored of that. */
  relinked?(thread: Thread): void;
  /** The thread's record is from a backup. `posts` are the bot's messages as Slack shows them now. */
  restored?(thread: Thread, posts: PastMessage[]): Salvage;

  chores?(thread: Thread): Chore[];
  ongoing?(thread: Thread): Ongoing[];
  listener?(thread: Thread): Listener | undefined;
}

/** All that Arc is about to read. */
export interface Outgoing {
  /** The person's words, and what they quote. */
  said: string;
  /** The background. */
  earlier: string;
  files: SlackFile[];
}

/** What a feature has fetched for a message. The text goes to Arc ahead of it, and is never stored. */
export interface Enclosed {
  text?: string;
  uris?: string[];
  /** What could not be passed on, each with its reason. */
  skipped?: string[];
}

/** The few points at which the thread waits for a feature. A restart may run a step again. */
export interface Steps {
  /**
   * A request has reached the head of the queue. After any look-up, the function that this gives says whether the
   * feature keeps it from being sent, and then says why. Features are asked last to first, until one does.
   */
  screen?(thread: Thread, request: Request): (() => boolean) | Promise<() => boolean>;
  enclose?(thread: Thread, turn: Turn, message: Outgoing): Promise<Enclosed | undefined>;
  /** Google denied the turn the thread's session, or shows none. True: try again. It may throw a truer reason. */
  sessionRefused?(thread: Thread, turn: Turn): Promise<boolean>;
  /** Fetches what `turnEnded` will need, as that cannot wait. */
  beforeEnd?(thread: Thread, turn: Turn): Promise<void>;
  /** The thread's items have changed on the boards of these owners. It holds up no turn. */
  relisted?(thread: Thread, owners: string[]): Promise<void>;
}
