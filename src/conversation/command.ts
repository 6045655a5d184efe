import type { Rule } from '../access/policy.js';
import type { Action, Answer, Visitor } from '../runtime/action.js';
import type { LaneContext } from '../runtime/context.js';
import type { Apps } from './command-app.js';
import type { Desk } from './desk.js';
import type { Task } from './task.js';
import type { Thread } from './thread.js';

export interface Call<Parts = unknown> {
  word: string;
  /** As they stand with the app that the command is about, if it names none. */
  visitor: Visitor;
  /** What it may mean if it names no app. `onlyApp` takes the one, or refuses. */
  apps: Apps;
  /** What follows the command's word, as `bareName` gives it. It is for comparing. */
  argument: string;
  /** The same as typed, and the whole line in Slack's encoding, for passing it on to Arc. */
  typed: string;
  text: string;
  /** What the command's `parse` made of it. */
  parts: Parts;
  /** For `run`: the app that `access` named, and that the router has therefore checked. */
  app?: string;
}

/** Who may run a command, and by which app's rules. */
export type Access = Omit<Action, 'run'>;

/** A subcommand of `/arc`. The router and `/arc help` both read this. */
export interface Command<Parts = unknown> {
  word: string;
  /** For the help: what follows the word, and what it does. */
  usage?: string;
  about: string;
  task?: Task;
  may: Rule;
  /** It works even where the channel's app is no longer one of the bot's. */
  anyApp?: boolean;
  /** If Google refuses a call, the router explains why. This sentence stands before that. */
  ifRefused?: string;
  /** It reads from Google under the person's own account, where everybody signs in. */
  needsAccount?: boolean;
  /** The help lists it only where everybody signs in. */
  isPersonal?: boolean;
  /** Reads what follows the word, once for all the functions below. */
  parse?(lane: LaneContext, call: Call): Promise<Parts>;
  /** A word is a command only if the rest fits it too: "help me design a greeting" is a question. By default nothing may follow. */
  fits?(lane: LaneContext, call: Call<Parts>): boolean | Promise<boolean>;
  /** Where `fits` gives the benefit of the doubt: whether a message with these words can be nothing but the command. */
  isMeant?(lane: LaneContext, call: Call<Parts>, isInSession: boolean): boolean | Promise<boolean>;
  /** It changes something with no preview, so a question or a caller's line that reads like it does not run it. */
  actsAtOnce?: boolean;
  /** A colon after its word begins a note, where after another's it makes a question. */
  takesNote?: boolean;
  /** Any sentence fits it, so a sentence after a word that only resembles it is still a question. */
  takesAnyWords?: boolean;
  /** Few sentences begin with its word, so after `/arc` any words that it has no use for get a hint. */
  isRareWord?: boolean;
  /** Stands in for `may` and `anyApp` where they depend on the argument, as when it names an app. */
  access?(desk: Desk, call: Call<Parts>): Access | undefined | Promise<Access | undefined>;
  run(desk: Desk, call: Call<Parts>): Answer | Promise<Answer>;
}

/** A command that is typed in a thread, as `@Arc export`, and is about that thread. */
export interface Word<T = Thread> {
  word: string;
  /** In a sentence, if that differs. */
  verb?: string;
  action(thread: T, visitor: Visitor): Action | Promise<Action>;
  /** For a message that begins with it and goes on. Undefined if that is a request for Arc. */
  withRest?(thread: T, visitor: Visitor, rest: string): Promise<Action | undefined>;
  /** What it does where there is no session, as at the top of a DM. */
  withoutSession?(thread: T, visitor: Visitor, isAtTop: boolean): Action | Promise<Action>;
}
