import type { KnownBlock } from '@slack/types';
import { actions, context, plain, section, utcTime } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { chartBlocks } from '../../ui/chart.js';
import { explain } from '../../ui/failure.js';
import { failuresIn, type Group, type Offer, type Report } from './spec.js';

const TITLES: Record<Group, string> = {
  newlyFailing: '🔴 Newly failing',
  failing: '🔴 Failing, with no earlier result',
  stillFailing: '🟠 Still failing',
  errors: '⚠️ Could not run',
  newlyPassing: '🟢 Newly passing',
};
const EARLIER: Partial<Record<Group, string>> = {
  newlyFailing: 'passed',
  stillFailing: 'also failed',
  newlyPassing: 'failed',
};

function groupBlock({ group, total, items }: Report['groups'][number], report: Report): KnownBlock {
  const lines = items.map(({ name, reason, earlierAt }) => {
    const before = EARLIER[group] && earlierAt !== undefined ? ` (${EARLIER[group]} ${utcTime(earlierAt)})` : '';
    return `• ${name}${before}${reason ? ` · ${reason}` : ''}`;
  });
  const title = group === 'failing' && report.earlier === 'unreadable' ? '🔴 Failing' : TITLES[group];
  const more = total > items.length ? [`and ${total - items.length} more`] : [];
  return section(plain([title, ...lines, ...more].join('\n')));
}

function notesOf({ earlier, groups, noReasons, app, pressed }: Report): string[] {
  const hasNews = groups.some(({ group }) => group !== 'stillFailing' && group !== 'errors');
  return [
    earlier === 'unreadable' && 'The earlier runs could not be read, so there is no comparison.',
    earlier === 'onlyTotals' && 'Google gave only the totals of this run, so there is no comparison.',
    earlier === 'none' && 'None of these evaluations has an earlier result to compare with.',
    earlier === 'compared' && !hasNews && 'Nothing newly fails or newly passes.',
    noReasons && `The reasons could not be read. ${explain(noReasons, app)}`,
    pressed.rerun && `${pressed.rerun.name} asked Arc to run the failures again.`,
    pressed.fix && `${pressed.fix.name} asked Arc to fix them.`,
  ].filter((note) => typeof note === 'string');
}

/** All that stands under a run's score. */
export function reportBlocks(report: Report, button: Buttons<Offer>): KnownBlock[] {
  const { groups, chart, pressed, earlier } = report;
  const buttons = [
    !pressed.fix && failuresIn(report, false).length > 0 && button('fix', 'Have Arc fix them'),
    !pressed.rerun && failuresIn(report, true).length > 0 && button('rerun', 'Run the failures again'),
    !pressed.results && earlier !== 'onlyTotals' && button('results', 'All results (CSV)'),
  ];
  return [
    ...groups.map((group) => groupBlock(group, report)),
    ...(chart ? chartBlocks(chart) : []),
    ...notesOf(report).map((note) => context(plain(note))),
    ...actions(...buttons.filter((each) => each !== false)),
  ];
}
