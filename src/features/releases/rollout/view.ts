import type { Button, KnownBlock } from '@slack/types';
import { SIGN_WORDS, SIGNS, type Sign, type Tally } from '../../../studio/calls/signs.js';
import { MRKDWN, sharesTitle } from '../../../studio/wording.js';
import { context, localTime, markup, plural, section } from '../../../ui/blocks.js';
import type { Buttons } from '../../../ui/buttons.js';
import { explain } from '../../../ui/failure.js';
import { EVERYBODY, WIDER_PERCENT, type Rollout } from '../rollout-spec.js';
import type { Plan, Request } from '../spec.js';
import { isForEverybody, pairsOf, splitPairs, sumOf } from './counts.js';
import { isOver } from './state.js';
import { sharesAfter } from './step.js';
import { judge, type Pair, type Verdict } from './verdict.js';

const VERDICTS: Record<Verdict, string> = {
  worse: 'worse',
  better: 'better',
  unclear: 'no clear difference',
  few: 'too few calls to tell',
};
const MARKS = { worse: '🔴', better: '🟢' };

const figure = (count: number): string => count.toLocaleString('en');

export function totalOf(pairs: Pair[]): Pair {
  return { fresh: sumOf(pairs.map(({ fresh }) => fresh)), old: sumOf(pairs.map(({ old }) => old)) };
}

function rate({ signs, read }: Tally, sign: Sign): string {
  const { bad, of } = signs[sign];
  if (of === 0) return read === 0 ? 'no calls' : 'not recorded';
  const percent = (100 * bad) / of;
  return `${figure(bad)} of ${figure(of)}${bad > 0 ? ` (${percent.toFixed(percent < 1 ? 1 : 0)}%)` : ''}`;
}

/** "31 of 140 (22%) against 120 of 1,260 (10%)" */
export function ratesOf({ fresh, old }: Pair, sign: Sign): string {
  return `${rate(fresh, sign)} against ${rate(old, sign)}`;
}

/** What callers get, where the release's own sentence no longer says it. In Slack's markup. */
export function servesLine(plan: Plan): string | undefined {
  const { rollout, deployment, rolledBackBy } = plan;
  if (!rollout?.serves || rolledBackBy !== undefined) return undefined;
  const { serves, labels, isElsewhere, round } = rollout;
  if (serves.length === 0) return MRKDWN.text(`“${deployment.name}” has been deleted since.`);
  const title = sharesTitle(serves, new Map(Object.entries(labels)));
  if (isOver(plan)) return MRKDWN.text(`Callers have since been moved to ${title}.`);
  if (serves.length === 1) return round > 1 || isElsewhere ? 'All callers get it now.' : undefined;
  return MRKDWN.text(`${isElsewhere ? '⚠️ The split was changed outside Slack. ' : ''}Callers now get ${title}.`);
}

function basis({ app }: Request, rollout: Rollout, read: number): string[] {
  const { listed, cursor, unplaced, trouble, lookAt } = rollout;
  const during = isForEverybody(rollout) ? splitPairs(rollout) : [];
  const { fresh, old } = totalOf(during);
  const { covered } = (isForEverybody(rollout) && rollout.before) || {};
  return [
    listed > 0 && `${figure(read)} counted, of at least ${figure(listed)} calls to the app up to ${localTime(cursor)}.`,
    !!covered &&
      (covered.from < covered.to
        ? `Of the day before, Google listed only ${localTime(covered.from)} to ${localTime(covered.to)}.`
        : 'Google would not list the day before.'),
    unplaced > 0 && `Left out: ${plural(unplaced, 'call')} with no version.`,
    fresh.read + old.read > 0 &&
      `In the split: ${VERDICTS[judge(during).verdict]}, on ${figure(fresh.read)} and ${figure(old.read)} calls.`,
    trouble === 'unlogged' && '⚠️ This app logs no conversations, so its calls cannot be compared.',
    typeof trouble === 'object' && MRKDWN.text(`⚠️ The last look failed. ${explain(trouble, app.name)}`),
    lookAt === undefined && listed > 0 && 'The counting has ended.',
  ].filter((line) => line !== false);
}

/** The two versions on real calls, sign by sign. */
export function comparisonBlocks(request: Request): KnownBlock[] {
  const { rollout } = request.plan;
  if (!rollout?.stages.length) return [];
  const pairs = pairsOf(rollout);
  const { verdict, signs } = judge(pairs);
  const total = totalOf(pairs);
  const read = rollout.stages.reduce((sum, { fresh, old }) => sum + fresh.read + old.read, 0);
  const notes = basis(request, rollout, read);
  const foot = notes.length > 0 ? [context(markup(notes.join(' ')))] : [];
  if (read === 0 && (rollout.lookAt === undefined || rollout.trouble === 'unlogged')) return foot;
  const lines = SIGNS.map((sign) => {
    const found = signs[sign];
    return `${found ? MARKS[found] : '•'} ${SIGN_WORDS[sign]}: ${ratesOf(total, sign)}${found ? `, *${found}*` : ''}`;
  });
  const against = isForEverybody(rollout) ? 'the day before' : 'the old version';
  const heading = `*On real calls, against ${against}: ${VERDICTS[verdict]}*`;
  return [section(markup([heading, ...(total.fresh.read > 0 ? lines : [])].join('\n'))), ...foot];
}

export function stepButtons(plan: Plan, button: Buttons<'widen' | 'finish'>): Button[] {
  const options = { index: plan.rollout?.round };
  return [
    sharesAfter(plan, WIDER_PERCENT) && button('widen', `Widen to ${WIDER_PERCENT}%`, options),
    sharesAfter(plan, EVERYBODY) && button('finish', 'Finish', options),
  ].filter((each) => each !== undefined);
}

export function hasBadCalls({ rollout }: Plan): boolean {
  return !!rollout?.stages.some(({ fresh }) => SIGNS.some((sign) => fresh.signs[sign].bad > 0));
}
