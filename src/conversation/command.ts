import type { Rule } from '../access/policy.js';
import type { Action, Answer, Visitor } from '../runtime/action.js';
import type { Desk } from './desk.js';
import type { Thread } from './thread.js';

export interface Call {
  visitor: Visitor;
  /** What follows the command's word, without the quotes that people put around it. */
  argument: string;
  /** The same with its quotes, and the whole line in Slack's encoding, for passing it on to Arc. */
  typed: string;
  text: string;
  /** For `run`: the app that `access` named, and that the router has therefore checked. */
  app?: string;
}

/** Who may run a command, and by which app's rules. */
export type Access = Omit<Action, 'run'>;

/** A subcommand of `/arc`. The router and `/arc help` both read this. */
export interface Command {
  word: string;
  /** For the help: what follows the word, and what it does. */
  usage?: string;
  about: string;
  may: Rule;
  /** It works even where the channel's app is no longer one of the bot's. */
  anyApp?: boolean;
  /** If Google refuses a call, the router explains why. This sentence stands before that. */
  ifRefused?: string;
  /** The help lists it only where everybody signs in. */
  isPersonal?: boolean;
  /** A word is a command only if the rest fits it too: "help me design a greeting" is a question. By default nothing may follow. */
  fits?(desk: Desk, call: Call): boolean | Promise<boolean>;
  /** A colon after its word begins a note, where after another's it makes a question. */
  takesNote?: boolean;
  /** Any sentence fits it, so a sentence after a word that only resembles it is still a question. */
  takesAnyWords?: boolean;
  /** Stands in for `may` and `anyApp` where they depend on the argument, as when it names an app. */
  access?(desk: Desk, call: Call): Access | undefined | Promise<Access | undefined>;
  run(desk: Desk, call: Call): Answer | Promise<Answer>;
}

/** A command that is typed in a thread, as `@Arc export`: slash commands do not work there. */
export interface Word<T = Thread> {
  word: string;
  /** In a sentence, if that differs. */
  verb?: string;
  action(thread: T, visitor: Visitor): Action | Promise<Action>;
  /** For a message that begins with it and goes on. Undefined if that is a request for Arc. */
  withRest?(thread: T, visitor: Visitor, rest: string): Promise<Action | undefined>;
  /** What it does where there is no session, as at the top of a DM. */
  withoutSession?(thread: T, visitor: Visitor, isAtTop: boolean): Action | undefined;
}
