import type { Actor } from '../access/policy.js';
import type { Principal } from '../google/accounts.js';
import type { Session } from '../google/session.js';
import type { Action, Visitor } from '../runtime/action.js';
import type { Chore } from '../runtime/context.js';
import type { Listing } from '../runtime/records.js';
import type { Content } from '../slack/events/content.js';
import type { Failure } from '../ui/failure.js';
import type { ThreadCard } from './boards.js';
import type { TurnState } from './fold/state.js';
import type { Request } from './request.js';
import type { Thread } from './thread.js';
import type { Turn, TurnEnd } from './turn/turn.js';

/** Something that goes on beside the turns, and that Stop can end. */
export interface Work {
  /** The panel that carries its Stop button. */
  panelId: string;
  owner: Actor;
  stop(by: Actor): void;
}

/**
 * How a feature hears of what happens in a thread, and is asked about it. Features are called in the order of their
 * list. None of these may wait, so one write stores a change together with all that follows from it.
 */
export interface Hooks {
  turnStarted?(thread: Thread, turn: Turn): void;
  /** Arc has said more. */
  turnProgressed?(thread: Thread, turn: Turn, before: TurnState): void;
  /** An answer is shown in full: a turn's, just before `turnEnded`, or one that was found in the session. */
  answerShown?(thread: Thread, said: TurnState, principal: Principal): void;
  turnEnded?(thread: Thread, turn: Turn, end: TurnEnd): void;
  /** The session was read after a turn. */
  sessionRead?(thread: Thread, session: Session, principal: Principal): void;
  /** Its author has deleted a message, or edited one that was for the bot. */
  messageRevised?(thread: Thread, ts: string, how: 'deleted' | 'edited'): void;
  /** The session is being forgotten. */
  forgotten?(thread: Thread): void;

  /** Takes a person's message that would otherwise go to Arc, or be a word such as `stop` typed with no mention. */
  diverts?(thread: Thread, message: { content: Content; ts: string }, visitor: Visitor): Action | undefined;
  /** Requests to offer under an answer, beside Arc's own suggestions. */
  offers?(thread: Thread, turn: Turn): string[];
  /** A request has reached the head of the queue. True keeps it from being sent: the feature then says why. */
  holdsBack?(thread: Thread, request: Request): boolean;
  /** A turn has failed. A feature that sees to its request gives the reason to show; there is then no Retry, and the queue goes on. */
  takesOver?(thread: Thread, turn: Turn, failure: Failure): Failure | undefined;
  chores?(thread: Thread): Chore[];
  work?(thread: Thread): Work[];
  /** What Stop leaves standing although it can still change the app. The sentence says how to end it. */
  outlastsStop?(thread: Thread): { owners: string[]; sentence: string } | undefined;
  /** For the starter, once others speak here too, where a mention does not reach Arc. */
  crowdHint?(thread: Thread): string | undefined;
  /** The boards that the thread should be on. */
  listings?(thread: Thread, card: ThreadCard): Listing[];
  /** Arc cannot go on until somebody answers. */
  awaitsPerson?(thread: Thread): boolean;
  /** A sentence for `@Arc status`. */
  status?(thread: Thread): string | undefined;
}

/** What a feature adds to a message on its way to Arc. */
export interface Attached {
  uris: string[];
  /** What could not be passed on, each with its reason. */
  skipped: string[];
}

/** What a feature has fetched for a message. The text goes to Arc ahead of it, and is never stored. */
export interface Enclosed {
  text: string;
  uris: string[];
}

/** The few points at which the thread waits for a feature. A restart may run a step again. */
export interface Steps {
  /** Like `holdsBack`, for a feature that must look something up first. What it resolves to then takes the request. */
  screen?(thread: Thread, request: Request): Promise<(() => void) | undefined>;
  /** Google denied the turn the thread's session, or shows none. True: try again. It may throw a truer reason. */
  sessionRefused?(thread: Thread, turn: Turn): Promise<boolean>;
  attach?(thread: Thread, turn: Turn, content: Content): Promise<Attached>;
  /** `said` is all that Arc is about to read: the person's words, what they quote, and the background. */
  enclose?(thread: Thread, turn: Turn, said: string): Promise<Enclosed | undefined>;
  /** Just before the request leaves. With `isJoined` none will: the turn began elsewhere, and is running. */
  prepare?(thread: Thread, turn: Turn, isJoined: boolean): Promise<void>;
  /** The thread's items have changed on the boards of these owners. It holds up no turn. */
  relisted?(thread: Thread, owners: string[]): Promise<void>;
  /** Fetches what `turnEnded` will need, as that cannot wait. */
  beforeEnd?(thread: Thread, turn: Turn): Promise<void>;
}
