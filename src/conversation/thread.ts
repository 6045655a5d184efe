import type { Action, Cause, Visitor } from '../runtime/action.js';
import type { LaneContext } from '../runtime/context.js';
import type { ButtonRef, Use } from '../runtime/panels.js';
import type { Declared, Part, Spec } from '../runtime/spec.js';
import type { KeptPanels } from './kept-panels.js';
import type { Reply } from './reply/panel.js';
import type { Request } from './request.js';
import type { Turn } from './turn.js';

/** A thread's tie to Arc. */
export interface Link {
  starter: string;
  app: string;
  session: string;
  isAppNamed?: boolean;
}

/** A feature's own part of a thread: that of any lane, and its requests in the queue. */
export interface ThreadPart<S extends Spec> extends Part<S> {
  readonly enqueue: (body: Declared<S, 'request'>, cause: Cause) => void;
  /** The request's body, if it is of one of this feature's kinds. */
  readonly own: (request: Request) => Declared<S, 'request'> | undefined;
}

/** A Slack thread, as features see it. It is one session with Arc, and runs its requests one at a time. */
export interface Thread extends LaneContext {
  /** The `ts` of its first message. */
  readonly root: string;
  /** Throws until the first request is accepted. Hooks and buttons come only after that. */
  readonly link: Readonly<Link>;
  readonly title: string | undefined;
  /** The Google identity that began the session, if the bot did. */
  readonly requestor: string | undefined;
  /** The turn that runs now. */
  readonly turn: Turn | undefined;
  /** A request is being worked on, so a new one would wait. */
  readonly isBusy: boolean;
  readonly queue: readonly Request[];
  /** The requests that have stepped aside. */
  readonly aside: readonly Request[];
  /** A request may have reached the session. */
  readonly isUsed: boolean;
  readonly kept: KeptPanels;
  part<S extends Spec>(spec: S): ThreadPart<S>;
  /** Refuses a person's action if the queue is full. Call it before changing anything on their behalf. */
  ensureRoom(user?: string): void;
  /** Names a request by its first words and its sender. */
  describe(request: Request): string;
  /** The `ts` of the person's own message, if the request is one. */
  typedAt(request: Request): string | undefined;
  /** Has a request that is not in the queue wait for its author, and returns its id. Stop, edits and deletion still reach it. */
  stepAside(request: Request): string;
  /** Returns it to the queue. With `cause`, as if it had been asked anew. */
  bringBack(request: Request, cause?: Cause): void;
  /** Takes requests out of the queue, or from its side, without a word. */
  withdraw(isWithdrawn: (request: Request) => boolean): void;
  /** A request that was withdrawn will never run, so whatever button it came from is given back. */
  dropped(request: Request): void;
  /** The action of a Stop button, which ends only the work that its panel stands for. */
  stopping(visitor: Visitor, panelId: string): Action;
  /** Goes to Arc with the next request, in place of any earlier note unless it is to stand beside them. */
  tellArc(note: string, how?: 'beside'): void;
  /** Resolves once every finished panel has its messages, so that a file comes after them. */
  posted(): Promise<void>;
  /** Nothing can be written here for now, as when the bot was removed from the channel. */
  readonly isShutOut: boolean;
  /** What is going on here, a sentence each. */
  statusLines(): string[];
  /** Gives a thread that has no app yet its app and its title, as a first request would. `forTalk`: replies are for Arc only if they mention it. */
  open(starter: string, app: string, title: string, how?: 'forTalk'): void;
  /** It has an app. */
  readonly isOpened: boolean;
  /** Queues the words of a button for Arc. Its panel's `used` is called once they are sent. Refuses a second press meanwhile. */
  ask(text: string, cause: Cause, button: ButtonRef, may?: 'edit'): void;
  /** The words of one of this panel's buttons are on their way to Arc, and wait for nobody. */
  isAsking(panelId: string): boolean;
  /** What a button led to has been sent, so its panel may use the button up. */
  use(button: ButtonRef, use: Omit<Use, 'verb' | 'index'>): Promise<void>;
  /** Shows the buttons of one of the thread's panels under a reply, in place of any that it was lent before. */
  lend(replyId: string, lent: NonNullable<Reply['lent']>): Promise<void>;
  /** Makes this the thread of an existing session, of whose messages it need not show the first `seen`. */
  adopt(link: Link, known: { title?: string; seen: number }): void;
  /** Shows the session's latest turn, running or finished, without sending anything. */
  join(cause: Cause): void;
  /** Drops the session, and has every feature forget it. The next message starts afresh. */
  forget(): void;
}
