import { z } from 'zod';
import { needsSignIn } from '../google/error.js';
import type { LaneContext } from '../runtime/context.js';
import { contentSchema } from '../slack/events/content.js';
import { actions, oneLine, plain, section, type Message } from '../ui/blocks.js';
import type { Buttons } from '../ui/buttons.js';
import { bareWords, isQuestion } from '../ui/normalise.js';
import { pack } from '../ui/pack.js';
import { appsMeant } from './command-app.js';
import { callOf, fits, isMeant, type Typing } from './command-line.js';
import type { Command } from './command.js';
import { isSlipFor } from './slips.js';

/** What people type for a command that has another name. */
const OTHER_NAMES = new Map(Object.entries({ revert: 'undo', app: 'apps' }));

/** Shown privately for what looks like a command and is none. It keeps the words, so that they can still go to Arc. */
export const hintSchema = z.object({
  type: z.literal('hint'),
  id: z.string(),
  /** The command that was probably meant, and where that works. A yes or no is meant for a button. */
  word: z.string(),
  usage: z.string().optional(),
  unknownApp: z.string().optional(),
  works: z.enum(['asCommand', 'inThread', 'asButton']),
  content: contentSchema,
  ts: z.string().optional(),
});
export type Hint = z.output<typeof hintSchema>;

type Miss = Pick<Hint, 'word' | 'usage' | 'works' | 'unknownApp'>;

/** `words` work in a thread. */
interface Known {
  commands: Command[];
  words: string[];
}

/**
 * The command that a line was probably meant as, given that it is none. After `/arc` a command is likely. In a message
 * it is less so, and in a session any real word may be an answer to Arc.
 */
export async function nearMiss(
  lane: LaneContext,
  { commands, words }: Known,
  typing: Omit<Typing, 'apps'>,
  where: 'slash' | 'message' | 'session',
): Promise<Miss | undefined> {
  const { word: typed, rest, mark } = typing.line;
  const names = [...commands.map((each) => each.word), ...words];
  const isSlash = where === 'slash';
  // Both words may be the name, as in "log in".
  const joined = isSlash && rest.length < 20 ? typed + bareWords(rest) : undefined;
  const whole = names.find(
    (name) => name === joined || (!rest && where !== 'session' && name === OTHER_NAMES.get(typed)),
  );
  const word =
    whole ??
    names.find((name) => name === typed) ??
    names.find((name) => isSlipFor(typed, name) || name === `${typed}s`);
  if (!word) return undefined;
  const command = commands.find((each) => each.word === word);
  const miss = { word, works: command || ['stop', 'help'].includes(word) ? 'asCommand' : 'inThread' } as const;
  if (whole || (!rest && isSlipFor(typed, word))) return miss;
  const isExact = typed === word;
  if (mark === ':' && !command?.takesNote) return undefined;
  if (!rest || isQuestion(rest) || (isExact && !isSlash)) return undefined;

  const call = await callOf(lane, command ?? { word }, { ...typing, apps: await appsMeant(lane) });
  const test = isSlash && !mark && !command?.takesAnyWords ? fits : isMeant;
  // A request that only resembles a command does not wait for a sign-in to be told from one.
  const unlessSignedOut = (error: unknown): false | Promise<never> => !needsSignIn(error) && Promise.reject(error);
  if (command && call.argument && (await test(lane, command, call).catch(unlessSignedOut)))
    return { ...miss, usage: oneLine(call.typed, 80) };
  if (!isExact || mark) return undefined;
  const isOneWord = !/\s/.test(call.argument);
  const unknownApp = isOneWord && command?.usage?.includes('[app]') ? oneLine(call.argument, 80) : undefined;
  return isOneWord || command?.isRareWord ? { ...miss, usage: command?.usage, unknownApp } : undefined;
}

function hintSentence({ word, usage, works, unknownApp, ts }: Hint): string {
  if (works === 'asButton')
    return 'Words decide nothing here, so nothing was sent to Arc. Press a button on the request.';
  const isAway = works === 'inThread' && !ts;
  const line = [ts || isAway ? '@Arc' : '/arc', word, usage].filter(Boolean).join(' ');
  return [
    `That looks like a command, so nothing was sent to Arc. Did you mean “${line}”?`,
    ...(isAway ? ['Write that in the thread that it is about.'] : []),
    ...(unknownApp ? [`The bot has no app “${unknownApp}”: /arc apps lists them.`] : []),
  ].join(' ');
}

export function renderHint(hint: Hint, button: Buttons<'ask'>): Message[] {
  const text = hintSentence(hint);
  return pack(text, [], [section(plain(text)), ...actions(button('ask', 'Ask Arc anyway'))]);
}
