import type { Visitor } from '../runtime/action.js';
import type { LaneContext } from '../runtime/context.js';
import { ensureSignedIn } from '../runtime/signed-in.js';
import { bareName, bareWords, isQuestion, normalise, unformatted } from '../ui/normalise.js';
import type { Apps } from './command-app.js';
import type { Call, Command } from './command.js';
import { namedText } from './typed-text.js';

/** A line that may be a command. */
export interface Line {
  /** Its first word, as `bareWords` gives it. */
  word: string;
  /** As typed. A colon after the word begins it. */
  rest: string;
  /** What sets the word off from the rest, as in "help, the agent hangs up". */
  mark?: ':' | ',';
}

const MOST_NAME_WORDS = 6;
const BLANK = /^[\p{White_Space}\p{Default_Ignorable_Code_Point}]+/u;
const FIRST = /^(\P{White_Space}*?)(?:([:：])(?<=：|:(?![\p{L}\p{N}/]))[*_~`]*|(?=\p{White_Space}|$))([^]*)$/u;

function firstOf(text: string): Line {
  const [, first = '', colon, after = ''] = FIRST.exec(text.replace(BLANK, '')) ?? [];
  const rest = after.trim();
  const word = bareWords(first.slice(0, 100)).replaceAll(' ', '');
  if (!rest) return { word, rest };
  if (colon) return { word, rest: `: ${rest}`, mark: ':' };
  return { word, rest, mark: /[,;]$/.test(normalise(first)) && !isIdle(rest) ? ',' : undefined };
}

/** Such as "!", an emoji or "please". */
function isIdle(rest: string): boolean {
  return rest.length < 100 && ['', 'please'].includes(bareWords(rest));
}

export function lineOf(text: string): Line {
  const line = firstOf(unformatted(text));
  // One command's name is commonly written as two words, which would hide what follows it and any slip in it.
  const second = /^rol+$/.test(line.word) ? firstOf(line.rest) : undefined;
  return second && /^b[ack]{2,3}$/.test(second.word) ? { ...second, word: line.word + second.word } : line;
}

/** Whether the line begins with this command's word, as that command takes it. */
export function begins({ word, mark }: Line, command: Pick<Command, 'word' | 'takesNote'>): boolean {
  return word === command.word && (!mark || (mark === ':' && !!command.takesNote));
}

/** Who typed what, and the apps that it may mean there. `text` is in Slack's encoding. */
export interface Typing {
  text: string;
  line: Line;
  visitor: Visitor;
  apps: Apps;
}

/** Reads the words after the command's, once. */
export async function callOf(
  lane: LaneContext,
  command: Pick<Command, 'word' | 'parse'>,
  { text, line, visitor, apps }: Typing,
): Promise<Call> {
  const typed = await namedText(lane, line.rest);
  const call = { word: command.word, visitor, apps, text, typed, argument: isIdle(typed) ? '' : bareName(typed) };
  return { ...call, parts: await command.parse?.(lane, { ...call, parts: undefined }) };
}

export async function fits(lane: LaneContext, command: Command, call: Call): Promise<boolean> {
  if (command.actsAtOnce && !command.takesAnyWords && isQuestion(call.text)) return false;
  return command.fits?.(lane, call) ?? !call.argument;
}

/** The stricter test, for a message and for a word that only resembles the command's. */
export async function isMeant(lane: LaneContext, command: Command, call: Call, isInSession = false): Promise<boolean> {
  return command.isMeant?.(lane, call, isInSession) ?? fits(lane, command, call);
}

/** Words that fit no command may be a name that only Google knows, so a person who is not signed in does that first. */
export async function ensureNamesKnown(lane: LaneContext, command: Command, call: Call): Promise<void> {
  const mayBeName = !isQuestion(call.typed) && call.argument.split(' ').length <= MOST_NAME_WORDS;
  if (command.needsAccount && mayBeName) await ensureSignedIn(lane, call.visitor.cause);
}
