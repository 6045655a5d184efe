import type { KnownBlock } from '@slack/types';
import { clip, context, utcTime, withTimes } from '../../ui/blocks.js';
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

function isUnchanged({ earlier, unmatched, groups }: Report): boolean {
  const hasNews = groups.some(({ group }) => group !== 'stillFailing' && group !== 'errors');
  return earlier === 'compared' && !unmatched && !hasNews;
}

function notesOf(report: Report): string[] {
  const { earlier, unmatched, groups, noNames, noReasons, app, pressed } = report;
  // Where all passed and none newly, the score says it all.
  const hasList = groups.length > 0;
  return [
    earlier === 'unreadable' && 'The earlier runs could not be read, so there is no comparison.',
    earlier === 'onlyTotals' && 'Google gave only the totals of this run, so there is no comparison.',
    earlier === 'none' && !unmatched && hasList && 'None of these evaluations has an earlier result to compare with.',
    isUnchanged(report) && hasList && 'Nothing newly fails or newly passes.',
    unmatched &&
      `The run of ${utcTime(unmatched.at)} had ${unmatched.passed} of ${unmatched.total}, under other ids that the bot cannot match by name. What has changed since is unknown.`,
    noNames && `The names could not be read. ${explain(noNames, app)}`,
    noReasons && `The reasons could not be read. ${explain(noReasons, app)}`,
    pressed.rerun && `${pressed.rerun.name} asked Arc to run the failures again.`,
    pressed.fix && `${pressed.fix.name} asked Arc to fix them.`,
  ].filter((note) => typeof note === 'string');
}

export function offersOf(report: Report): { verb: Offer | 'release'; label: string }[] {
  const { pressed, earlier, mayRelease } = report;
  const offers = [
    !pressed.fix && failuresIn(report, false).length > 0 && ({ verb: 'fix', label: 'Have Arc fix them' } as const),
    !pressed.rerun &&
      failuresIn(report, true).length > 0 &&
      ({ verb: 'rerun', label: 'Run the failures again' } as const),
    !pressed.results && earlier !== 'onlyTotals' && ({ verb: 'results', label: 'All results (CSV)' } as const),
    !!mayRelease && ({ verb: 'release', label: 'Release…' } as const),
  ];
  return offers.filter((each) => each !== false);
}

/** All that stands between a run's score and its buttons. */
export function detailBlocks(report: Report): KnownBlock[] {
  const { groups, chart } = report;
  return [
    ...groups.flatMap((group) => groupBlocks(group, report)),
    ...(chart && !isUnchanged(report) ? chartBlocks(chart) : []),
    ...notesOf(report).map((note) => withTimes(note, [report.unmatched?.at], context)),
  ];
}
