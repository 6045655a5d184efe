import { onlyApp } from '../../conversation/command-app.js';
import type { Call, Command } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import { isSlipForApp } from '../../conversation/slips.js';
import { parseApp } from '../../google/names.js';
import type { Answer, Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { say } from '../../ui/answers.js';
import { context, oneLine, plain } from '../../ui/blocks.js';
import { inQuotes, isQuestion, isQuote, normalise, typedWords, unwrapped } from '../../ui/normalise.js';
import { accessToRead, leadingApp } from '../apps/index.js';
import { ensureMay } from './ensure.js';
import { periodIn } from './period.js';
import { showCalls, UNREADABLE } from './show.js';
import { BAD_CALLS, type PeriodName } from './spec.js';
import { mayAskHere } from './why-access.js';

const MOST_SEARCH_CHARS = 200;
const PERIOD_ADVICE = 'A list covers the last hour, day or week. To search for those words, put them in quotes.';

interface Parts {
  app?: string;
  period?: PeriodName | 'other';
  /** With its quotes. */
  words: string;
}

/** The app that the first words name, if any, and the words after it. */
async function appIn(lane: LaneContext, visitor: Visitor, words: string[]): Promise<{ app?: string; rest: string[] }> {
  const { app, count } = await leadingApp(lane, visitor, words);
  const [first = '', ...others] = normalise(words.slice(0, count).join(' '));
  // As in "prod is down", a quote that stays open makes the name part of a search.
  const isInSearch = isQuote(first) && !others.some(isQuote);
  return isInSearch ? { rest: words } : { app, rest: words.slice(count) };
}

async function parse(lane: LaneContext, { typed, argument, visitor }: Call): Promise<Parts> {
  const named = await appIn(lane, visitor, argument ? typedWords(typed) : []);
  const { period, rest } = periodIn(named.rest);
  const { app, rest: words } = named.app || !period ? { ...named, rest } : await appIn(lane, visitor, rest);
  return { app, period, words: words.join(' ') };
}

/** The first word, if it is an app's address, nearly an app's name, or alone and neither quoted nor a call's id. */
function meantAsApp(words: string, shortNames: string[]): string | undefined {
  const [first = '', second] = words.split(' ');
  const isSlip = shortNames.some((name) => isSlipForApp(first, name));
  return parseApp(first) ?? ((!second && /^\p{L}[\p{L}_-]*\d?$/u.test(first)) || isSlip ? first : undefined);
}

async function run(desk: Desk, call: Call<Parts>): Promise<Answer> {
  const { policy } = desk.part(BAD_CALLS).services;
  const { visitor, text, typed } = call;
  const { app: named, period = 'day', words } = call.parts;
  const search = unwrapped(words) || undefined;
  const isUnnamed = !named && !!search;
  const mayBeQuestion = isUnnamed && (await mayAskHere(desk, visitor));
  const instead = mayBeQuestion ? `If you meant to ask Arc, write: /arc ask calls ${oneLine(typed, 200)}` : '';
  if (isUnnamed) await ensureMay(desk, visitor, 'listen', instead ? [context(plain(instead))] : []);
  if (period === 'other') return say(`${PERIOD_ADVICE} ${instead}`.trim());
  if (search && search.length > MOST_SEARCH_CHARS)
    return say(`A search takes ${MOST_SEARCH_CHARS} characters at most. ${instead}`.trim());
  const shortNames = policy.rules.apps.flatMap(({ shortName }) => shortName ?? []);
  const unknownApp = isUnnamed ? meantAsApp(words, shortNames) : undefined;
  const query = { kind: 'recent', period, search, unknownApp, asTyped: mayBeQuestion ? text : undefined } as const;
  return showCalls(desk, named ?? visitor.app.name, query, visitor);
}

export const callsCommand: Command<Parts> = {
  word: 'calls',
  usage: '[app] [words]',
  about: 'the calls that went wrong, or those in which the words were said',
  task: { label: 'Find bad calls', stage: 'check', takes: 'app' },
  may: 'survey',
  needsAccount: true,
  ifRefused: UNREADABLE,
  parse,
  takesAnyWords: true,
  fits: (_, { typed, parts: { app, words } }) => !!app || !words || !isQuestion(typed),
  isMeant: (_, { parts: { words } }) => !words || inQuotes(words) !== undefined,
  async access(desk, call) {
    const { app: named, words } = call.parts;
    const { may, app } = await accessToRead(desk, named ?? onlyApp(desk, call));
    return { may: may === 'edit' ? may : named && unwrapped(words) ? 'listen' : 'survey', app };
  },
  run,
};
