import type { Apart } from '../../studio/compare/stages.js';
import { diffFile, isWhole, summaryMarkdown } from '../../studio/compare/summary.js';
import { appLink, appTitle } from '../../ui/app-label.js';
import { actions, escape, literal, markup, oneLine, plain, plural, section, type Message } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import type { Pager } from '../../ui/markdown/pager.js';
import { pack } from '../../ui/pack.js';
import { obstacleTo, type Drafts } from './drafts.js';
import type { Comparison, Labels, Obstacle } from './spec.js';
import { nameOf, OBSTACLES, settingOf, titleIn, toSetNote } from './wording.js';

const MOST_VALUE_CHARS = 70;
const AMBIGUOUS = 'Ambiguous, so not compared. Several resources in one app have each of these names';
const APART = 'Stage settings, never carried over';

function barredNote(obstacle: Obstacle): string {
  return `Cannot be carried over: ${OBSTACLES[obstacle]}.`;
}

function apartLine({ from, to }: Labels, setting: Apart, mostChars: number): string {
  const value = (shown: string | undefined): string => (shown === undefined ? 'not set' : oneLine(shown, mostChars));
  return `${settingOf(setting)} · ${from.label}: ${value(setting.from)} · ${to.label}: ${value(setting.to)}`;
}

function listed(title: string, lines: string[], total: number): string[] {
  const rest = total > lines.length ? [`And ${total - lines.length} more, in the file.`] : [];
  return total > 0 ? [[`${title}:`, ...lines.map((line) => `• ${line}`), ...rest].join('\n')] : [];
}

function headOf({ from, to, changes, totals }: Comparison): string {
  const drafts = `*The drafts* of ${appLink(from)} and ${appLink(to)}`;
  const extra = totals.deletions > 0 ? `, ${totals.deletions} of them only in ${escape(to.label)}` : '';
  if (changes.total > 0)
    return `${drafts} differ in ${plural(changes.total, 'resource')}${extra}. \`+\` is ${escape(from.label)}, \`-\` is ${escape(to.label)}.`;
  return `${drafts} are the same${totals.apart + totals.ambiguous > 0 ? ', apart from what follows' : ''}.`;
}

export function renderComparison(panel: Comparison, button: Buttons<'carry' | 'file'>, pager: Pager): Message[] {
  const { from, to, changes, offered, barred, apart, ambiguous, totals } = panel;
  const noteOn = ({ path }: { path: string }): string => {
    const obstacle = barred.find((each) => each.path === path)?.obstacle;
    return literal(
      obstacle
        ? barredNote(obstacle)
        : toSetNote(
            panel,
            offered.find((each) => each.path === path),
            2,
          ),
    );
  };
  const unseen = barred.filter(({ path }) => !changes.items.some((each) => each.path === path));
  const lists = [
    ...listed('Cannot be carried over', unseen.map(nameOf), unseen.length + totals.barred - barred.length),
    ...listed(AMBIGUOUS, ambiguous.map(nameOf), totals.ambiguous),
    ...listed(
      APART,
      apart.map((each) => apartLine(panel, each, MOST_VALUE_CHARS)),
      totals.apart,
    ),
  ];
  const isCut = apart.some((each) => [each.from, each.to].some((value = '') => value.length > MOST_VALUE_CHARS));
  const hasMore = !isWhole(changes) || isCut || totals.apart > apart.length || totals.ambiguous > ambiguous.length;
  const buttons = [
    ...(offered.length > 0 ? [button('carry', 'Carry over', { style: 'primary' })] : []),
    ...(hasMore ? [button('file', 'Send me the file')] : []),
  ];
  const pages = changes.total > 0 ? pager.pages(summaryMarkdown(changes, noteOn, titleIn(panel))).slice(0, 1) : [];
  // A private answer is one message, so the buttons come before what might not fit.
  const tail = [...actions(...buttons), ...lists.map((text) => section(plain(text)))];
  return pack(`The drafts of ${appTitle(from)} and ${appTitle(to)}`, pages, tail, [section(markup(headOf(panel)))]);
}

export function comparisonFile(labels: Labels, { differences, apart, ambiguous }: Drafts): string {
  const noteOn = (difference: Drafts['differences'][number]): string => {
    const obstacle = obstacleTo(difference);
    return obstacle ? barredNote(obstacle) : toSetNote(labels, difference, Infinity);
  };
  return [
    diffFile(differences, noteOn, titleIn(labels)),
    ...listed(`# ${AMBIGUOUS}`, ambiguous.map(nameOf), ambiguous.length),
    ...listed(
      `# ${APART}`,
      apart.map((each) => apartLine(labels, each, 2_000)),
      apart.length,
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}
