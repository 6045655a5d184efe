import type { Actor, Rule } from '../access/policy.js';
import type { ArcRequest } from '../google/arc.js';
import type { Content } from '../slack/events/content.js';
import type { Effect } from '../studio/gate/decide.js';
import type { Failure } from '../ui/failure.js';
import type { Body, Request } from './request.js';
import type { Thread } from './thread.js';
import type { Approval, Turn } from './turn.js';

interface Common<B, T> {
  /** Checked again when the request's time comes. */
  may(thread: T, body: B): Rule;
  /** Names it in a list of what was dropped. */
  describe(thread: T, body: B, by: Actor): string;
  /** It has left the queue and will not run, so its buttons can be given back. `why` is set if the gate refused it. */
  dropped?(thread: T, body: B, why?: Failure): void;
  /** For one that a person typed in the thread. While it waits, it follows that message's edits and deletion. */
  typed?: {
    ts(body: B): string | undefined;
    /** Undefined if the message, as it is now, cannot be sent. */
    edited(thread: T, body: B, content: Content): B | undefined;
  };
}

/** A request that goes to Arc and gets a reply. */
export interface TurnKind<B, T = Thread> extends Common<B, T> {
  runs: 'turn';
  /** What Arc is sent; undefined if that is nothing. */
  compose(thread: T, body: B, turn: Turn): ArcRequest | undefined | Promise<ArcRequest | undefined>;
  /** Whether the bot's notes for Arc can go with it. */
  carriesNotes: boolean;
  /** Whether its failure offers Retry. */
  mayRetry(thread: T, body: B): boolean;
  /** Whose work the turn is, if not its sender's. */
  asker?(body: B): Actor | undefined;
  /** Its reply stands under `heading`, and notifies the asker, or else those `alerted`, with `alert`. */
  announce?(body: B, thread: T): { heading: string; alert: string; alerted?: string[] } | undefined;
  approval?(body: B): Omit<Approval, 'by'> | undefined;
  /** What it can do, if not what any request or approval can. */
  effect?(body: B): Effect | undefined;
  /** For an approval: those who cannot be its second person. The gate asks as it leaves. */
  barred?(thread: T, body: B): string[];
  /** May give a truer reason for a failure, or a sentence to show in place of Arc's text. */
  review?(thread: T, body: B, turn: Turn, failure?: Failure): { failure?: Failure; instead?: string } | undefined;
}

/** A request that takes its place among the turns, but that the bot carries out itself. */
export interface JobKind<B, T = Thread> extends Common<B, T> {
  runs: 'job';
  /** After a restart it runs again, from whatever the record says. */
  run(thread: T, body: B, request: Request): Promise<void>;
  /** It has had an effect, so it must be seen to its end even if it would no longer be allowed. */
  hasBegun?(thread: T, body: B): boolean;
}

export type RequestKind<B = Body, T = Thread> = TurnKind<B, T> | JobKind<B, T>;

export type RequestKinds<B extends Body, T = Thread> = {
  [Kind in B['kind']]: RequestKind<Extract<B, { kind: Kind }>, T>;
};
