import type { Button, KnownBlock } from '@slack/types';
import { callCount, figure, percentOf } from '../../../studio/calls/basis.js';
import { SIGN_WORDS, SIGNS, type Sign, type Tally } from '../../../studio/calls/signs.js';
import { MRKDWN, sharesTitle } from '../../../studio/wording.js';
import { context, localTime, markup, section } from '../../../ui/blocks.js';
import type { Buttons } from '../../../ui/buttons.js';
import { explain } from '../../../ui/failure.js';
import { EVERYBODY, WIDER_PERCENT, type Rollout } from '../rollout-spec.js';
import type { Plan, Request } from '../spec.js';
import { compare, isForEverybody, isThin, latestOf, type Comparison } from './pairs.js';
import { isOver } from './state.js';
import { sharesAfter } from './step.js';
import type { Pair, Verdict } from './verdict.js';

const VERDICTS: Record<Verdict, string> = {
  worse: 'worse',
  better: 'better',
  unclear: 'no clear difference',
  few: 'too few calls to tell',
};
const MARKS = { worse: '🔴', better: '🟢' };
export const AGAINST = { split: 'the old version', everybody: 'the day before' };

function rate({ signs, read }: Tally, sign: Sign): string {
  const { bad, of } = signs[sign];
  if (of === 0) return read === 0 ? 'no calls' : 'not recorded';
  return `${figure(bad)} of ${figure(of)}${bad > 0 ? ` (${percentOf(bad, of)})` : ''}`;
}

/** "31 of 140 (22%) against 120 of 1,260 (10%)" */
export function ratesOf({ fresh, old }: Pair, sign: Sign): string {
  return `${rate(fresh, sign)} against ${rate(old, sign)}`;
}

/** What callers get, where the release's own sentence no longer says it. In Slack's markup. */
export function servesLine(plan: Plan): string | undefined {
  const { rollout, deployment, rolledBackBy } = plan;
  if (!rollout?.serves || rolledBackBy !== undefined) return undefined;
  const { serves, labels, isElsewhere, round, lookAt, seenAt } = rollout;
  if (serves.length === 0) return MRKDWN.text(`“${deployment.name}” has been deleted since.`);
  const title = MRKDWN.text(sharesTitle(serves, new Map(Object.entries(labels))));
  if (isOver(plan)) return `Callers have since been moved to ${title}.`;
  if (serves.length === 1) return round > 1 || isElsewhere ? 'It then went to all callers.' : undefined;
  const get = lookAt === undefined ? `At the last look, ${localTime(seenAt)}, callers got` : 'Callers now get';
  return `${isElsewhere ? '⚠️ The split was changed outside Slack. ' : ''}${get} ${title}.`;
}

function comparisonText({ phase, verdict, signs, total }: Comparison): string {
  const lines = SIGNS.map((sign) => {
    const found = signs[sign];
    return `${found ? MARKS[found] : '•'} ${SIGN_WORDS[sign]}: ${ratesOf(total, sign)}${found ? `, *${found}*` : ''}`;
  });
  const heading = `*On real calls, this version against ${AGAINST[phase]}: ${VERDICTS[verdict]}*`;
  return [heading, ...(total.fresh.read > 0 ? lines : [])].join('\n');
}

function countedCalls({ stages, running }: Rollout): number {
  return stages.reduce((sum, { fresh, old }) => sum + fresh.read + old.read, running.length);
}

function gapBefore({ stages, dayBefore }: Rollout): string | undefined {
  const used = stages.filter(({ fresh }) => fresh.read > 0).map((each) => (isThin(each) ? dayBefore : each.earlier));
  const covered = used.findLast((each) => each?.covered)?.covered;
  if (!covered) return undefined;
  return covered.from < covered.to
    ? `Of the day before, Google listed only ${localTime(covered.from)} to ${localTime(covered.to)}.`
    : 'Google would not list the day before.';
}

function basis({ app }: Request, rollout: Rollout): string[] {
  const { listed, cursor, unplaced, unread, running, trouble, lookAt } = rollout;
  const counted = countedCalls(rollout);
  const among = counted < listed ? `, of at least ${figure(listed)} to the app,` : '';
  return [
    listed > 0 && `${callCount(counted)} counted${among} up to ${localTime(cursor)}.`,
    running.length > 0 && `Of those, ${figure(running.length)} had not ended.`,
    unplaced > 0 && `Left out: ${callCount(unplaced)} of neither version.`,
    unread > 0 && `${callCount(unread)} could not be read.`,
    gapBefore(rollout),
    trouble === 'unlogged' && '⚠️ This app logs no conversations, so its calls cannot be compared.',
    trouble === 'unread' && '⚠️ Google lists newer calls, but most of them could not be read.',
    typeof trouble === 'object' && MRKDWN.text(`⚠️ The last look failed. ${explain(trouble, app.name)}`),
    lookAt === undefined && listed > 0 && 'The counting has ended.',
  ].filter((line) => typeof line === 'string');
}

/** The two versions on real calls, sign by sign. */
export function comparisonBlocks(request: Request): KnownBlock[] {
  const { rollout } = request.plan;
  if (!rollout?.stages.length) return [];
  const notes = basis(request, rollout);
  const texts = [comparisonText(latestOf(rollout))];
  const split = isForEverybody(rollout) ? compare(rollout, 'split') : undefined;
  // To finish a rollout must not hide what its split has shown.
  if (split?.verdict === 'worse') texts.unshift(comparisonText(split));
  else if (split?.total.fresh.read)
    notes.push(
      `In the split: ${VERDICTS[split.verdict]}, on ${figure(split.total.fresh.read)} and ${callCount(split.total.old.read)}.`,
    );
  const isMoot = countedCalls(rollout) === 0;
  return [
    ...(isMoot ? [] : [section(markup(texts.join('\n')))]),
    ...(notes.length > 0 ? [context(markup(notes.join(' ')))] : []),
  ];
}

export function stepButtons(plan: Plan, button: Buttons<'widen' | 'finish'>): Button[] {
  const options = { index: plan.rollout?.round };
  return [
    sharesAfter(plan, WIDER_PERCENT) && button('widen', `Widen to ${WIDER_PERCENT}%`, options),
    sharesAfter(plan, EVERYBODY) && button('finish', 'Finish', options),
  ].filter((each) => each !== undefined);
}

export function hasBadCalls({ rollout }: Plan): boolean {
  const tallies = [
    ...(rollout?.stages.map(({ fresh }) => fresh) ?? []),
    ...(rollout?.running.flatMap(({ side, counts }) => (side === 'fresh' ? counts : [])) ?? []),
  ];
  return tallies.some(({ signs }) => SIGNS.some((sign) => signs[sign].bad > 0));
}
