import { z } from 'zod';
import { contentSchema } from '../slack/events/content.js';
import { actions, plain, section, type Message } from '../ui/blocks.js';
import type { Buttons } from '../ui/buttons.js';
import { bareWords } from '../ui/normalise.js';
import { pack } from '../ui/pack.js';

/** What people type for a command that has another name. */
const OTHER_NAMES: Record<string, string> = { revert: 'undo', app: 'apps' };

/** A letter away from a command, and likelier to be meant as they stand. */
const ORDINARY =
  /^(change|changed|expert|forgot|top|shop|step|stats|hell|held|match|patch|catch|free|logic|callback|fallback)$/;

/** Shown privately for what looks like a command and is none. It keeps the words, so that they can still go to Arc. */
export const hintSchema = z.object({
  type: z.literal('hint'),
  id: z.string(),
  /** The command that was probably meant, and where that works. */
  word: z.string(),
  usage: z.string().optional(),
  works: z.enum(['asCommand', 'inThread']),
  content: contentSchema,
  ts: z.string().optional(),
});
export type Hint = z.output<typeof hintSchema>;

/** Whether at most `edits` letters were added, left out, changed or swapped. */
function isWithin(a: string, b: string, edits: number): boolean {
  if (a === b || edits === 0 || Math.abs(a.length - b.length) > edits) return a === b;
  if (a[0] === b[0]) return isWithin(a.slice(1), b.slice(1), edits);
  const isSwap = a[0] === b[1] && a[1] === b[0];
  const rests = [
    [a.slice(1), b],
    [a, b.slice(1)],
    [a.slice(1), b.slice(1)],
    ...(isSwap ? [[a.slice(2), b.slice(2)]] : []),
  ];
  return rests.some(([x = '', y = '']) => isWithin(x, y, edits - 1));
}

/** One command's name is commonly written as two words, which would hide what follows it and any slip in it. */
function joinName(typed: string): string {
  return typed.replace(/^(rol+)[ -](?=b[ack]{2,3}\b)/i, '$1');
}

/** The first word, as `bareWords` gives it, and the rest. A colon after the word begins the rest. */
export function splitWord(text: string): [word: string, rest: string] {
  const [, first = '', rest = ''] = /^(\S*?)(?:\s+|(?=:\s)|$)([^]*)$/.exec(joinName(text)) ?? [];
  return [bareWords(first), rest];
}

/** The command that a word is, or nearly is. Short names are too close to ordinary words to guess at. */
export function nearestWord(said: string, words: string[]): string | undefined {
  const typed = joinName(said);
  const names = [...words, ...Object.keys(OTHER_NAMES)];
  const letters = typed.replace(/[\s-]/g, '');
  const isNear = (name: string): boolean =>
    name.length >= 4 &&
    (isWithin(letters, name, name.length >= 7 ? 2 : 1) || (letters.length >= 4 && name.startsWith(letters)));
  const name = names.includes(letters) ? letters : letters === typed && !ORDINARY.test(typed) && names.find(isNear);
  return name ? words.find((word) => word === name || word === OTHER_NAMES[name]) : undefined;
}

export function renderHint({ word, usage, works, ts }: Hint, button: Buttons<'ask'>): Message[] {
  const apps = usage?.includes('[app]')
    ? ' If you named an app, the bot has none by that name: /arc apps lists them.'
    : '';
  const meant =
    works === 'inThread'
      ? `Did you mean “@Arc ${word}”? Write that in the thread that it is about.`
      : `Did you mean “/arc ${word}${usage ? ` ${usage}` : ''}”?${ts ? ' Type that outside a thread.' : ''}${apps}`;
  const text = `That looks like a command, so nothing was sent to Arc. ${meant} /arc help lists them all.`;
  return pack(text, [], [section(plain(text)), ...actions(button('ask', 'Ask Arc anyway'))]);
}
