import type { Call, Command } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import { nearestWord, splitWord } from '../../conversation/near-miss.js';
import { parseApp } from '../../google/names.js';
import type { Answer, Visitor } from '../../runtime/action.js';
import { say } from '../../ui/answers.js';
import { context, oneLine, plain } from '../../ui/blocks.js';
import { accessToRead, leadingApp } from '../apps/index.js';
import { ensureMay } from './ensure.js';
import { periodIn } from './period.js';
import { showCalls, UNREADABLE } from './show.js';
import { BAD_CALLS, type PeriodName } from './spec.js';

const MOST_SEARCH_CHARS = 200;
const QUOTE = /[`"'“”‘’„«»]/;
const PERIOD_ADVICE = 'A list covers the last hour, day or week. To search for those words, put them in quotes.';

interface Parts {
  app?: string;
  period?: PeriodName | 'other';
  /** With its quotes. */
  words: string;
}

/** Quotes go only if they stand around the whole. */
function unquoted(text: string): string {
  return (/^[`"'“‘„«<]([^"“”]*)[`"'”’“»>]$/.exec(text)?.[1] ?? text).trim();
}

/** The app that the first words name, if any, and the words after it. */
async function appIn(desk: Desk, visitor: Visitor, text: string): Promise<Parts> {
  const words = text.split(' ').filter(Boolean);
  const { app, count = 0 } = (await leadingApp(desk, visitor, words)) ?? {};
  const name = words.slice(0, count).join(' ');
  // As in "prod is down", a quote that stays open makes the name part of a search.
  const isInSearch = QUOTE.test(name.charAt(0)) && !QUOTE.test(name.slice(1));
  return isInSearch ? { words: text } : { app, words: words.slice(count).join(' ') };
}

async function partsOf(desk: Desk, { typed, visitor }: Call): Promise<Parts> {
  const { app, words } = await appIn(desk, visitor, typed.replace(/[\s\p{Cc}]+/gu, ' ').trim());
  const { period, rest } = periodIn(words);
  return app || !period ? { app, period, words: rest } : { ...(await appIn(desk, visitor, rest)), period };
}

/** A question is for Arc, and so is a sentence after a word that only resembles this one, as in "call the tool twice". */
async function fits(desk: Desk, call: Call): Promise<boolean> {
  const { app, words } = await partsOf(desk, call);
  const [word, rest] = splitWord(call.text.trim());
  if (word !== 'calls' || rest.startsWith(':')) return !!app && !words;
  return !!app || !words || !/[?？؟]$/.test(call.typed.trim());
}

/** The first word, if it is an app's address, nearly an app's name, or alone and neither quoted nor a call's id. */
function meantAsApp(words: string, shortNames: string[]): string | undefined {
  const [first = '', second] = words.split(' ');
  const isName = (!second && /^\p{L}[\p{L}_-]*\d?$/u.test(first)) || nearestWord(first.toLowerCase(), shortNames);
  return parseApp(first) ?? (isName ? first : undefined);
}

async function run(desk: Desk, call: Call): Promise<Answer> {
  const { policy } = desk.part(BAD_CALLS).services;
  const { visitor, text, typed } = call;
  const { app: named, period = 'day', words } = await partsOf(desk, call);
  const search = unquoted(words) || undefined;
  const isUnnamed = !named && !!search;
  const mayBeQuestion = isUnnamed && !policy.refusal(visitor, 'ask');
  const instead = mayBeQuestion ? `If you meant to ask Arc, write: /arc ask calls ${oneLine(typed, 200)}` : '';
  if (isUnnamed) ensureMay(desk, visitor, 'listen', instead ? [context(plain(instead))] : []);
  if (period === 'other') return say(`${PERIOD_ADVICE} ${instead}`.trim());
  if (search && search.length > MOST_SEARCH_CHARS)
    return say(`A search takes ${MOST_SEARCH_CHARS} characters at most. ${instead}`.trim());
  const shortNames = policy.rules.apps.flatMap(({ shortName }) => shortName ?? []);
  const unknownApp = isUnnamed ? meantAsApp(words, shortNames) : undefined;
  const query = { kind: 'recent', period, search, unknownApp, asTyped: mayBeQuestion ? text : undefined } as const;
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
    const { app, words } = await partsOf(desk, call);
    if (!app) return undefined;
    const { may } = await accessToRead(desk, app);
    return { may: may === 'edit' ? may : unquoted(words) ? 'listen' : 'survey', app };
  },
  run,
};
