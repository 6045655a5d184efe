import type { Actor } from '../access/policy.js';
import type { Principal } from '../google/accounts.js';
import type { AppLabel } from '../ui/app-label.js';
import type { TurnState } from './fold/state.js';
import type { Request } from './request.js';
import type { Delivery, Ending, Status } from './reply/machine.js';

/** What an approval covers, as far as its card said. */
export interface Approval {
  by: Actor;
  tool?: string;
  targets?: string[];
}

/** One request to Arc and its answer, as features see it. */
export interface Turn {
  readonly request: Request;
  /** Whose work it is. An approval carries on the work of the person who asked for the change. */
  readonly asker: Actor;
  /** Set if the request approves an action. */
  readonly approval: Approval | undefined;
  readonly principal: Principal;
  readonly app: AppLabel;
  /** Finds its log lines and audit records. People see it when it fails. */
  readonly reference: string;
  readonly replyId: string;
  readonly startedAt: number;
  /** How many messages the session held before it. */
  readonly baseline: number;
  /** The end of the text that was sent, by which the session shows that it arrived. */
  readonly sentTail: string | undefined;
  /** Aborts on Stop, and when the thread is lost. */
  readonly signal: AbortSignal;
  /** All that Arc has said so far. */
  readonly said: TurnState;
  readonly status: Status;
  /** Whether the request has reached Arc. */
  readonly delivery: Delivery;
  /** Before the request leaves: the turn goes on under this credential, also after a restart. */
  actAs(principal: Principal): void;
  /** If the ended reply has nothing to say but its foot, it is not shown, and the caller's panel ends the turn. */
  handOver(): { worked?: string; namesApp: boolean } | undefined;
  /** Adds a line under the reply. */
  note(text: string, time?: number): void;
  /** Offers a request under the answer, beside Arc's own suggestions. Call it from `turnEnded`. */
  offer(text: string): void;
  /**
   * Offers Retry under the answer to a message that lacked something. `earlier` stands in for its background then.
   * Call it from `turnEnded`.
   */
  offerAgain(earlier: string[]): void;
  /** Has the reply say what it waits for, or with nothing that it no longer does. */
  waitFor(line: string | undefined): void;
}

/** How a turn ended. */
export interface TurnEnd {
  ending: Ending;
  /** Arc certainly took the request. */
  arrived: boolean;
  mayHaveArrived: boolean;
}
