import type { Button, KnownBlock } from '@slack/types';
import { callCount, figure, gapsIn, howMany, readOf, troubleText } from '../../studio/calls/basis.js';
import { SIGN_WORDS, SIGNS, type Sign, type Tally } from '../../studio/calls/signs.js';
import { MRKDWN, versionTitle } from '../../studio/wording.js';
import { placesOf } from '../../ui/answers.js';
import { appLink, appTitle } from '../../ui/app-label.js';
import {
  actions,
  context,
  link,
  localTime,
  markup,
  notification,
  oneLine,
  plain,
  plural,
  section,
  type Message,
} from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { PERIODS, type Findings, type List, type Row } from './spec.js';

type Verb = 'why' | 'period' | 'refresh' | 'page' | 'ask';

/** A private answer is a single message, and a row can take 1,800 of its 12,900 characters. */
const ROWS_ON_A_PAGE = 6;
const MOST_TROUBLES_SHOWN = 3;

const MARKS: Record<Sign, string> = { handover: '🙋', tool: '🔧', guardrail: '🚧', slow: '🐢', code: '🔣' };
const NO_LOGGING =
  'This app logs no conversations, so its calls cannot be listed. Conversation logging is switched on in the app’s settings, in the console.';

export function callUrl(app: string, id: string): string {
  return `https://ces.cloud.google.com/${app}?panel=conversation_list&id=${encodeURIComponent(id)}&source=LIVE`;
}

function lengthText(ms: number | undefined): string {
  if (ms === undefined) return 'no end recorded';
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

function servedText(list: List, { deployment, version }: { deployment?: string; version?: string }): string {
  const where = deployment ? oneLine(new Map(list.deployments).get(deployment) ?? deployment, 40) : 'no deployment';
  return MRKDWN.text(`${where} · ${version ? versionTitle(version, new Map(list.versions)) : 'no version recorded'}`);
}

function rowBlock(list: List, { troubles, total, calls, threadUrl }: Row, why?: Button): KnownBlock {
  const titles = troubles
    .slice(0, MOST_TROUBLES_SHOWN)
    .map((trouble) => `${MARKS[trouble.sign]} *${MRKDWN.text(oneLine(troubleText(trouble), 150))}*`);
  const more = troubles.length - titles.length;
  const title = [
    titles.join('\n') || 'No sign of trouble',
    more > 0 && `and ${plural(more, 'more trouble')}`,
    total > 1 && `${callCount(total)}${total > calls.length ? ` (the latest ${calls.length} shown)` : ''}`,
    threadUrl && link(threadUrl, 'Arc was asked'),
  ];
  const lines = calls.map((call) =>
    [
      localTime(call.at),
      lengthText(call.lengthMs),
      servedText(list, call),
      link(callUrl(list.app.name, call.id), 'Open'),
    ].join(' · '),
  );
  const text = markup([title.filter(Boolean).join(' · '), ...lines].join('\n'));
  return threadUrl || !why ? section(text) : { type: 'section', text, accessory: why };
}

function heading(list: List): string {
  const { app, query } = list;
  if (query.kind === 'served')
    return `*Bad calls* of ${appLink(app)} · ${servedText(list, query)} · since ${localTime(query.from)}`;
  const what = query.search ? `*Calls with “${MRKDWN.text(query.search)}”* on` : '*Bad calls* of';
  return `${what} ${appLink(app)} in the last ${query.period}`;
}

function totals({ read, signs }: Tally): string[] {
  return SIGNS.map((sign) => {
    const { bad, of } = signs[sign];
    const count = of === read ? figure(bad) : `${figure(bad)} of the ${figure(of)} that could be judged`;
    return `${MARKS[sign]} ${SIGN_WORDS[sign]}: ${of > 0 ? count : 'unknown, Google kept too little'}`;
  });
}

function summary({ query, logsNothing, isReading }: List, { basis, tally, bad }: Findings): string[] {
  if (basis.listed === 0) {
    if (logsNothing) return [NO_LOGGING];
    if (!basis.isWhole) return ['No live call was among those that the bot could list.'];
    return [query.kind === 'recent' && query.search ? 'No call has these words.' : 'There were no live calls.'];
  }
  if (basis.read === 0) return isReading ? [] : [`No call was read, of ${howMany(basis)}.`];
  const signIn = (count: number, what: string): string =>
    count === 1
      ? `${bad > 0 ? 'A' : 'No'} sign of trouble in ${what}.`
      : `A sign of trouble in ${figure(bad)} of ${what}.`;
  const figures = isReading ? [] : totals(tally);
  if (query.kind === 'recent') return [signIn(basis.read, readOf(basis)), ...figures];
  const share =
    basis.read === 1
      ? `This version ${tally.read > 0 ? 'answered' : 'did not answer'} ${readOf(basis)}.`
      : `This version answered ${figure(tally.read)} of ${readOf(basis)}.`;
  return tally.read > 0 ? [`${share} ${signIn(tally.read, tally.read > 1 ? 'those' : 'it')}`, ...figures] : [share];
}

function whyNote({ app, whyBarred }: List): string | undefined {
  if (!whyBarred) return undefined;
  const { mayListen, places } = whyBarred;
  if (places.length > 0)
    return `To ask Arc why, use \`/arc calls\` for ${MRKDWN.text(app.label)} in ${placesOf(places)}.`;
  return mayListen
    ? 'Ask Arc why works where you may ask Arc.'
    : `Ask Arc why is for editors and listeners of ${MRKDWN.text(app.label)}.`;
}

function notes(list: List, { basis, recalled, rows, rowsLeftOut }: Findings): string[] {
  const { query, logsNothing } = list;
  const isSample = basis.read > 0 && !basis.covered && (!basis.isWhole || basis.read + basis.unread < basis.listed);
  const unknownApp = query.kind === 'recent' && basis.listed === 0 && query.unknownApp;
  return [
    ...gapsIn(basis),
    logsNothing && basis.listed > 0 && 'This app now logs no conversations, so later calls are missing.',
    isSample &&
      (basis.isWhole
        ? 'The calls read are spread over the period.'
        : 'The calls read are from short stretches all over the period, so a brief outage can be missed.'),
    recalled > 0 && `The rows also hold ${callCount(recalled)} found earlier, which no total counts.`,
    rowsLeftOut > 0 && `The list ends after ${rows.length} rows, of ${rows.length + rowsLeftOut}.`,
    unknownApp && `If you meant an app, none is named “${MRKDWN.text(unknownApp)}”: \`/arc apps\` lists them.`,
    rows.length > 0 && whyNote(list),
  ].filter((note) => typeof note === 'string');
}

function controls({ query, page, findings, isReading, above }: List, button: Buttons<Verb>): Button[] {
  const periods = PERIODS.flatMap(({ name }, index) =>
    query.kind === 'recent' && name !== query.period ? [button('period', `Last ${name}`, { index })] : [],
  );
  // A page of an unfinished list could take the place of the whole one.
  const hasMore = !isReading && !above && (findings?.rows.length ?? 0) > (page + 1) * ROWS_ON_A_PAGE;
  return [
    ...(above ? [button('page', 'Whole list', { index: 0 })] : []),
    ...(page > 0 ? [button('page', 'Back', { index: page - 1 })] : []),
    ...(hasMore ? [button('page', 'More', { index: page + 1 })] : []),
    ...periods,
    button('refresh', 'Refresh'),
    ...(query.kind === 'recent' && query.asTyped ? [button('ask', 'Ask Arc instead')] : []),
  ];
}

/** What a row is about, which stays the same while more calls are read. */
function subjectsOf({ troubles, calls }: Row): string[] {
  return troubles.length > 0 ? troubles.map(troubleText) : calls.map(({ id }) => id);
}

/** The whole list, as it follows a message with its `first` rows that cannot be replaced. */
export function following(first: List, whole: List): List {
  const shown = new Set(first.findings?.rows.slice(0, ROWS_ON_A_PAGE).flatMap(subjectsOf));
  const above = (whole.findings?.rows ?? []).flatMap((row, index) =>
    subjectsOf(row).every((subject) => shown.has(subject)) ? [index] : [],
  );
  return above.length > 0 ? { ...whole, above } : whole;
}

export function renderList(list: List, button: Buttons<Verb>): Message[] {
  const { app, findings, page, isReading, whyBarred, above } = list;
  const first = page * ROWS_ON_A_PAGE;
  const rows = (findings?.rows ?? [])
    .slice(first, first + ROWS_ON_A_PAGE)
    .map((row, at) => rowBlock(list, row, whyBarred ? undefined : button('why', 'Ask Arc why', { index: first + at })))
    .filter((_, at) => !above?.includes(first + at));
  const remarks = findings && !isReading ? notes(list, findings) : [];
  const blocks = [
    section(markup([heading(list), ...(findings ? summary(list, findings) : [])].join('\n'))),
    ...(isReading ? [context(plain('⏳ Still reading. The rest follows.'))] : []),
    ...(above && rows.length > 0 ? [context(plain('Besides the rows above:'))] : []),
    ...rows,
    ...(remarks.length > 0 ? [context(markup(remarks.join(' ')))] : []),
    ...actions(...controls(list, button)),
  ];
  return [{ text: notification(`Calls of ${appTitle(app)}`), blocks }];
}
