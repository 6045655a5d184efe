import type { KnownBlock } from '@slack/types';
import { actions, clip, context, utcTime, withTimes } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { chartBlocks } from '../../ui/chart.js';
import { explain } from '../../ui/failure.js';
import { failuresIn, MOST_SHOWN, type Group, type Offer, type Report } from './spec.js';

const TITLES: Record<Group, string> = {
  newlyFailing: '🔴 Newly failing',
  unmatched: '🔴 Failing, and may have passed before',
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

/** With their reasons, this many fit one block. */
const LINES_PER_BLOCK = 3;

function groupBlocks({ group, total, items }: Report['groups'][number], report: Report): KnownBlock[] {
  const lines = items.slice(0, MOST_SHOWN).map(({ name, reason, judge, earlierAt }) => {
    const before = EARLIER[group] && earlierAt !== undefined ? ` (${EARLIER[group]} ${utcTime(earlierAt)})` : '';
    return `• ${clip(name, 80)}${before}${reason ? ` · ${reason}` : ''}${judge ? `\n   Judge: ${judge}` : ''}`;
  });
  const title = group === 'failing' && report.earlier === 'unreadable' ? '🔴 Failing' : TITLES[group];
  const more = total > lines.length ? [`and ${total - lines.length} more`] : [];
  const all = [title, ...lines, ...more];
  const starts = all.map((_, at) => at).filter((at) => at % LINES_PER_BLOCK === 0);
  const times = items.map(({ earlierAt }) => earlierAt);
  return starts.map((at) => withTimes(all.slice(at, at + LINES_PER_BLOCK).join('\n'), times));
}

function notesOf({ earlier, unmatched, groups, noNames, noReasons, app, pressed }: Report): string[] {
  const hasNews = groups.some(({ group }) => group !== 'stillFailing' && group !== 'errors');
  return [
    earlier === 'unreadable' && 'The earlier runs could not be read, so there is no comparison.',
    earlier === 'onlyTotals' && 'Google gave only the totals of this run, so there is no comparison.',
    earlier === 'none' && !unmatched && 'None of these evaluations has an earlier result to compare with.',
    earlier === 'compared' && !unmatched && !hasNews && 'Nothing newly fails or newly passes.',
    unmatched &&
      `The run of ${utcTime(unmatched.at)} had ${unmatched.passed} of ${unmatched.total}, under other ids that the bot cannot match by name. What has changed since is unknown.`,
    noNames && `The names could not be read. ${explain(noNames, app)}`,
    noReasons && `The reasons could not be read. ${explain(noReasons, app)}`,
    pressed.rerun && `${pressed.rerun.name} asked Arc to run the failures again.`,
    pressed.fix && `${pressed.fix.name} asked Arc to fix them.`,
  ].filter((note) => typeof note === 'string');
}

/** All that stands under a run's score. */
export function reportBlocks(report: Report, button: Buttons<Offer | 'release'>): KnownBlock[] {
  const { groups, chart, pressed, earlier } = report;
  const buttons = [
    !pressed.fix && failuresIn(report, false).length > 0 && button('fix', 'Have Arc fix them'),
    !pressed.rerun && failuresIn(report, true).length > 0 && button('rerun', 'Run the failures again'),
    !pressed.results && earlier !== 'onlyTotals' && button('results', 'All results (CSV)'),
    !!report.mayRelease && button('release', 'Release…'),
  ];
  return [
    ...groups.flatMap((group) => groupBlocks(group, report)),
    ...(chart ? chartBlocks(chart) : []),
    ...notesOf(report).map((note) => withTimes(note, [report.unmatched?.at], context)),
    ...actions(...buttons.filter((each) => each !== false)),
  ];
}
