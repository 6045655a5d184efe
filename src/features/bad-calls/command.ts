import type { Call, Command } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import { splitWord } from '../../conversation/near-miss.js';
import { parseApp } from '../../google/names.js';
import { Refused, type Answer } from '../../runtime/action.js';
import { say } from '../../ui/answers.js';
import { context, oneLine, plain } from '../../ui/blocks.js';
import { accessToRead, matchingApps } from '../apps/index.js';
import { ensureMay } from './ensure.js';
import { showCalls, UNREADABLE } from './show.js';

const MOST_SEARCH_CHARS = 200;
const MOST_WORDS_IN_A_NAME = 6;

/** Quotes go only if they stand around the whole. */
function unquoted(text: string): string {
  return (/^[`"'“‘„«<]([^"“”]*)[`"'”’“»>]$/.exec(text)?.[1] ?? text).trim();
}

/** The app that the first words name, if any, and the words after it. */
async function partsOf(desk: Desk, { typed, visitor }: Call): Promise<{ app?: string; search: string }> {
  const words = typed.split(/[\s\p{Cc}]+/u).filter(Boolean);
  const longest = parseApp(words[0] ?? '') ? 1 : Math.min(words.length, MOST_WORDS_IN_A_NAME);
  for (let length = longest; length > 0; length--) {
    const argument = unquoted(
      words
        .slice(0, length)
        .join(' ')
        .replace(/[:,.?]$/, ''),
    );
    // An address among later words is part of the search.
    if (length > 1 && parseApp(argument)) continue;
    const [app, another] = await matchingApps(desk, { argument, visitor });
    if (another) throw new Refused(say('Several apps have that name. Use one of those that /arc apps lists.'));
    if (app) return { app: app.name, search: unquoted(words.slice(length).join(' ')) };
  }
  return { search: unquoted(words.join(' ')) };
}

/** A question is for Arc, and so is a sentence after a word that only resembles this one, as in "call the tool twice". */
async function fits(desk: Desk, call: Call): Promise<boolean> {
  const { app, search } = await partsOf(desk, call);
  const [word, rest] = splitWord(call.text.trim());
  if (word !== 'calls' || rest.startsWith(':')) return !!app && !search;
  return !!app || !/[?？؟]$/.test(search);
}

async function run(desk: Desk, call: Call): Promise<Answer> {
  const { visitor, text, typed } = call;
  const { app: named, search } = await partsOf(desk, call);
  const mayBeQuestion = !named && !!search;
  const instead = `If you meant to ask Arc, write: /arc ask calls ${oneLine(typed, 200)}`;
  if (mayBeQuestion) ensureMay(desk, visitor, 'listen', [context(plain(instead))]);
  if (search.length > MOST_SEARCH_CHARS)
    return say(`A search takes ${MOST_SEARCH_CHARS} characters at most. ${mayBeQuestion ? instead : ''}`);
  const query = {
    kind: 'recent',
    period: 'day',
    search: search || undefined,
    asTyped: mayBeQuestion ? text : undefined,
  } as const;
  return showCalls(desk, named ?? visitor.app.name, query, visitor);
}

export const callsCommand: Command = {
  word: 'calls',
  usage: '[app] [words]',
  about: 'the calls that went wrong, or those in which the words were said',
  may: 'survey',
  ifRefused: UNREADABLE,
  fits,
  async access(desk, call) {
    const { app, search } = await partsOf(desk, call);
    if (!app) return undefined;
    const { may } = await accessToRead(desk, app);
    return { may: may === 'edit' ? may : search ? 'listen' : 'survey', app };
  },
  run,
};
