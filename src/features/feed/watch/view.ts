import type { KnownBlock } from '@slack/types';
import { isDeployment } from '../../../studio/ledger/change.js';
import { creditIn, MRKDWN, personIn, type Ink } from '../../../studio/wording.js';
import { appLink, appTitle, type AppLabel } from '../../../ui/app-label.js';
import {
  actions,
  context,
  localTime,
  markup,
  notification,
  plain,
  plural,
  section,
  withTimes,
  type Message,
} from '../../../ui/blocks.js';
import type { Buttons } from '../../../ui/buttons.js';
import { explain } from '../../../ui/failure.js';
import { freezeNewsText } from '../../../ui/freeze-news.js';
import { BREAKS } from '../breaks.js';
import { byWeight, type Line, type NewsOf } from '../news.js';
import { accountNote, bullets, counted, countedBullets, isUnapproved, lineTitle } from '../wording.js';
import { releasesIn } from './going-back.js';
import type { ItemPanel, TroublePanel } from './panels.js';

// An item is always one message, because its thread hangs from it.

const MOST_GROUPS = 5;
const MOST_TITLES = 5;

const PLAIN: Ink = { text: (words) => words, link: (_, label) => label };

interface Body {
  /** For the notification. */
  summary: string;
  blocks: KnownBlock[];
  at: number;
}

function iconOf(lines: [Line, ...Line[]], { production }: AppLabel): string {
  const [{ credit }] = lines;
  if (isUnapproved(credit)) return '⚠️';
  if (credit.kind === 'write' && !credit.approvers) return '↩️';
  if (!lines.some(isDeployment)) return '✏️';
  return production && credit.kind !== 'write' ? '⚠️ 🚀' : '🚀';
}

function groupBlock(lines: [Line, ...Line[]], app: AppLabel): KnownBlock {
  const [{ credit, isGuess }] = lines;
  const doubt = isGuess ? ' · as far as the bot can tell yet' : '';
  const titles = counted(lines.map(lineTitle)).slice(0, MOST_TITLES);
  const heading = `${iconOf(lines, app)} *${creditIn(MRKDWN, credit)}*${doubt}`;
  return section(markup([heading, ...countedBullets(titles, lines.length)].join('\n')));
}

function changesBody({ lines, more }: NewsOf<'changes'>, app: AppLabel): Body {
  const groups = new Map<string, [Line, ...Line[]]>();
  for (const line of lines.toSorted(byWeight)) {
    const key = JSON.stringify([line.credit, !!line.isGuess]);
    if (!groups.get(key)?.push(line)) groups.set(key, [line]);
  }
  const shown = [...groups.values()].slice(0, MOST_GROUPS);
  const total = lines.length + more;
  const rest = total - shown.flat().length;
  const [first] = shown[0] ?? [];
  const what = first && total === 1 ? lineTitle(first) : plural(total, 'change');
  const who = first && groups.size === 1 ? `${creditIn(PLAIN, first.credit)}: ` : '';
  return {
    summary: `${who}${what} in ${appTitle(app)}`,
    blocks: [
      ...shown.map((each) => groupBlock(each, app)),
      ...(rest > 0 ? [section(plain(`And ${plural(rest, 'more change')}.`))] : []),
    ],
    at: Math.max(...lines.map(({ at }) => at)),
  };
}

function restoreBody({ by, at, isSure, discarded, total }: NewsOf<'restore'>, app: string): Body {
  const what = isSure ? 'Restored the draft to an earlier version' : 'Asked for a restore that was not confirmed';
  const titles = discarded.map((line) => `${MRKDWN.text(lineTitle(line))}, by ${creditIn(MRKDWN, line.credit)}`);
  const heading = `↩️ *Undo by ${personIn(MRKDWN, by)}*\n${what}${total > 0 ? '. That discarded:' : '.'}`;
  return {
    summary: `Undo by ${by.name} in ${app}`,
    blocks: [section(markup([heading, ...bullets(titles, total)].join('\n')))],
    at,
  };
}

function runBody(news: NewsOf<'run'>, app: string): Body {
  const { name, at, isScheduled, passed, total, failing, worse, unmatched } = news;
  const kind = isScheduled ? 'A scheduled evaluation run' : 'An evaluation run';
  const hasFallen = !!unmatched && passed * unmatched.total < unmatched.passed * total;
  const verb = worse > 0 || hasFallen ? 'got worse' : 'may have got worse';
  const listed = (names: string[], count: number): string[] =>
    bullets(
      names.map((each) => MRKDWN.text(each)),
      count,
    );
  const score = `${passed} of ${total} passed${name ? ` in “${MRKDWN.text(name)}”` : ''}.`;
  const lines = [`📉 *${kind} ${verb}*`, worse > 0 ? `${score} Newly failing:` : score, ...listed(failing, worse)];
  const doubts = unmatched && [
    `An earlier run had ${unmatched.passed} of ${unmatched.total}, under other ids that the bot cannot match by name. These fail, and may have passed there:`,
    ...listed(unmatched.failing, unmatched.count),
  ];
  return {
    summary: `${kind} of ${app} ${verb}: ${passed} of ${total} passed`,
    blocks: [lines, ...(doubts ? [doubts] : [])].map((each) => section(markup(each.join('\n')))),
    at,
  };
}

function bodyOf({ news, app }: ItemPanel): Body {
  switch (news.kind) {
    case 'changes':
      return changesBody(news, app);
    case 'restore':
      return restoreBody(news, appTitle(app));
    case 'run':
      return runBody(news, appTitle(app));
    case 'break': {
      const { title, text } = BREAKS[news.why];
      return {
        summary: `${appTitle(app)}: ${title}`,
        blocks: [section(markup(`⚠️ *${title}*\n${text}`))],
        at: news.at,
      };
    }
    case 'freeze': {
      const text = freezeNewsText(news.freeze, app);
      return { summary: text, blocks: [withTimes(text, [news.freeze.at])], at: news.freeze.at };
    }
  }
}

export function renderItem(panel: ItemPanel, button: Buttons<'why' | 'rollback'>): Message[] {
  const { app, account, askedBy, rolledBack = [] } = panel;
  const releases = releasesIn(panel);
  const waysBack = releases.flatMap(({ name, sequence }, index) =>
    rolledBack.some((each) => each.sequence === sequence)
      ? []
      : button('rollback', releases.length > 1 ? `Roll back ${name}` : 'Roll back', { index }),
  );
  const { summary, blocks, at } = bodyOf(panel);
  const notes = [
    ...accountNote(account),
    ...rolledBack.map(({ by }) => plain(`Rolled back by ${by}`)),
    ...(askedBy === undefined ? [] : [plain(`${askedBy} asked Arc why, in the thread`)]),
  ];
  const tail = [
    context(markup(`${appLink(app)} · ${localTime(at)}`), ...notes),
    ...actions(...(askedBy === undefined ? [button('why', 'Ask Arc why')] : []), ...waysBack),
  ];
  return [{ text: notification(summary), blocks: [...blocks, ...tail] }];
}

function troubleAdvice({ app, account, failure }: TroublePanel): string {
  const status = failure.source === 'google' ? failure.fault.status : failure.reason;
  if (status === 'APP_REMOVED') return 'It is no longer one of the bot’s apps. /arc unwatch ends the feed.';
  if (status === 'SIGN_IN')
    return `It reads under ${account}’s Google account, which is not signed in. They can use /arc login, or another editor /arc watch.`;
  if (status === 'IDENTITY_CHANGED')
    return 'The bot has changed whose Google account it works under. An editor can go on with /arc watch.';
  if (['UNAVAILABLE', 'UNREACHABLE', 'INTERNAL', 'UNKNOWN', 'DEADLINE_EXCEEDED'].includes(status))
    return 'Google does not answer.';
  return explain(failure, app.name);
}

export function renderTrouble(panel: TroublePanel): Message[] {
  const { app, account, source, endedAt, isMoot } = panel;
  const what = `the ${source === 'changes' ? 'changes' : 'evaluation runs'} of ${appTitle(app)}`;
  if (endedAt || isMoot) {
    const text = `For a while the feed could not read ${what}.${isMoot ? '' : ' It can again, and is catching up.'}`;
    return [{ text: notification(text), blocks: [context(plain(text))] }];
  }
  const text = `⚠️ The feed cannot read ${what}. ${troubleAdvice(panel)} It will catch up when it can.`;
  return [
    {
      text: notification(text),
      blocks: [section(plain(text)), context(markup(appLink(app)), ...accountNote(account))],
    },
  ];
}
