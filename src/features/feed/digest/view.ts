import type { KnownBlock } from '@slack/types';
import { creditIn, listOf, listShares, MRKDWN } from '../../../studio/wording.js';
import { appLink, appTitle } from '../../../ui/app-label.js';
import {
  context,
  escape,
  link,
  localTime,
  markup,
  notification,
  plural,
  section,
  type Message,
} from '../../../ui/blocks.js';
import { chartBlocks } from '../../../ui/chart.js';
import { explain } from '../../../ui/failure.js';
import { accountNote, bullets, lineTitle } from '../wording.js';
import { callLines } from './calls.js';
import type { Digest, DigestChanges, DigestDeployments, DigestRuns, Maker } from './panel.js';

const VIA: Record<Maker['via'], string> = {
  slack: '',
  elsewhere: ', outside Slack',
  uncertain: ' (the bot cannot tell)',
  unrecorded: ', before the bot kept a record',
};

const text = (words: string): string => MRKDWN.text(words);

function makerLine({ name, via, total, titles }: Maker): string {
  const shown = titles.map(({ title, count, isUndone }) => {
    const notes = [...(count > 1 ? [`${count} times`] : []), ...(isUndone ? ['undone'] : [])];
    return text(title) + (notes.length > 0 ? ` (${notes.join(', ')})` : '');
  });
  const rest = total - titles.reduce((sum, { count }) => sum + count, 0);
  return `*${text(name || 'An unknown author')}*${VIA[via]}: ${shown.join('; ')}${rest > 0 ? `; and ${rest} more` : ''}`;
}

function changeLines({ total, undone, isCut, makers, makerCount, undos }: DigestChanges): string[] {
  const undoers = listOf([...new Set(undos)].map((name) => text(name)));
  return [
    total === 0
      ? 'Nothing changed.'
      : `${isCut ? 'At least ' : ''}${plural(total, 'change')}${undone ? `, ${undone} undone` : ''}.`,
    ...bullets(makers.map(makerLine), makerCount),
    ...(undos.length > 0 ? [`↩️ ${plural(undos.length, 'Undo')}, by ${undoers}.`] : []),
  ];
}

function unapprovedLines({ unapproved, unapprovedCount, makers }: DigestChanges): string[] {
  const titles = unapproved.map(
    (line) => `${text(lineTitle(line))}${line.isUndone ? ' (undone)' : ''} · ${creditIn(MRKDWN, line.credit)}`,
  );
  const isPartly = makers.some(({ via }) => via === 'unrecorded');
  const none = `None of the changes made from Slack${isPartly ? ' since the bot has kept a record' : ''}.`;
  return unapprovedCount > 0 ? bullets(titles, unapprovedCount) : [none];
}

function deploymentLines({ shown, total }: DigestDeployments): string[] {
  const lines = shown.map(({ name, serves }) => `“${text(name)}” serves ${text(listShares(serves))}`);
  return total > 0 ? bullets(lines, total) : ['The app has no deployment.'];
}

function waitingLines({ shown, total }: Digest['waiting']): string[] {
  const lines = shown.map(({ asker, at, title, url }) => {
    const what = title && url ? link(url, title) : 'A card in a private conversation';
    return `${what} · asked by ${text(asker)} · ${localTime(at)}`;
  });
  return total > 0 ? bullets(lines, total) : ['Nothing.'];
}

function runLines({ latest }: DigestRuns): string[] {
  if (!latest) return ['No evaluation run has finished.'];
  return [`${latest.passed} of ${latest.total} passed in the latest full run, ${localTime(latest.at)}.`];
}

export function renderDigest(digest: Digest): Message[] {
  const { app, since, account, frozenBy, changes, deployments, runs, calls, waiting } = digest;
  const part = (heading: string, lines: string[]): KnownBlock => section(markup([`*${heading}*`, ...lines].join('\n')));
  const unread = ({ unread: failure }: Extract<Digest['runs'], { unread: object }>): string[] => [
    `⚠️ This could not be read. ${text(explain(failure, app.name))}`,
  ];
  const frozen = frozenBy === undefined ? '' : `\n🧊 It is frozen by ${text(frozenBy)}.`;
  const blocks = [
    section(markup(`📰 *The last seven days* of ${appLink(app)}${frozen}`)),
    part('Who changed what', 'unread' in changes ? unread(changes) : changeLines(changes)),
    ...('unread' in changes ? [] : [part('What had no approval', unapprovedLines(changes))]),
    part('What is deployed', 'unread' in deployments ? unread(deployments) : deploymentLines(deployments)),
    ...(calls ? [part('Calls', 'unread' in calls ? unread(calls) : callLines(calls))] : []),
    part('What waits for approval', waitingLines(waiting)),
    part('Evaluations', 'unread' in runs ? unread(runs) : runLines(runs)),
    ...('unread' in runs || !runs.chart ? [] : chartBlocks(runs.chart)),
    context(
      markup(`Since ${localTime(since)} · \`/arc changes ${escape(app.label)}\` has the diffs`),
      ...accountNote(account),
    ),
  ];
  return [{ text: notification(`The last seven days of ${appTitle(app)}`), blocks }];
}
