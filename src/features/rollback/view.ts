import type { KnownBlock } from '@slack/types';
import type { WritePanel } from '../../conversation/confirmed/write.js';
import { DRAFT } from '../../google/studio.js';
import { summaryMarkdown } from '../../studio/compare/summary.js';
import { literal, oneLine, plain, plural, section } from '../../ui/blocks.js';
import { hasReason } from '../../ui/failure.js';
import type { Outcome, Plan } from './spec.js';

export function sentence({ kind, detail }: Outcome, plan: Plan, about: { by: string; reference: string }): string {
  const name = `“${plan.name}”`;
  const advice = `Check it in the console. Reference: ${about.reference}`;
  const moved = `Nothing was rolled back: ${name} has moved since this preview. /arc status shows what it serves, and /arc rollback opens a new preview.`;
  return {
    rolled_back: `✅ Rolled back by ${about.by}. The bot read ${name} afterwards, and it serves ${plan.fromLabel} again.`,
    no_effect: `⚠️ Google accepted the Roll back, but ${name} does not serve ${plan.fromLabel}. ${advice}`,
    unchecked: `⚠️ Google accepted the Roll back, but ${name} could not be read afterwards. ${advice}`,
    moved,
    split: `Nothing was rolled back: ${name} has a traffic split now. /arc rollback ends that.`,
    no_version: `Nothing was rolled back: the version ${plan.fromLabel} has been deleted. /arc rollback goes further back.`,
    no_deployment: `Nothing was rolled back: ${name} has been deleted.`,
    no_draft: `Nothing was rolled back: a production deployment never goes back to the draft. /arc rollback looks for a version.`,
    locked: `⚠️ Nothing was rolled back: Google refused, most likely because the app is locked. Lift the lock with /arc unfreeze, press Retry here, and then /arc freeze again. A lock that was set in the console is lifted there.${detail ? ` Google said: “${oneLine(detail, 300)}”` : ''}`,
  }[kind];
}

export function preview({ plan }: WritePanel<Plan, Outcome>): string {
  const { name, from, fromLabel, toLabel, loses, deleted } = plan;
  const effect = from === DRAFT ? 'From then on every edit of the draft is live.' : 'The draft stays as it is.';
  const cautions = [
    plan.isOfOther &&
      '⚠️ The release whose button was pressed is no longer live. This goes back from what is live now.',
    plan.isNewer && `⚠️ ${fromLabel} is the newer version: somebody may have left it on purpose.`,
    !!deleted && `It skips ${plural(deleted, 'deleted version')}.`,
  ];
  const changes = !loses
    ? 'The bot could not read what callers would lose. That does not hold this up.'
    : loses.total === 0
      ? 'The two are alike, so callers would notice nothing.'
      : `Callers would lose the lines with − and get back those with +:\n\n${summaryMarkdown(loses)}`;
  return [
    `### Roll back ${literal(`“${name}”`)}`,
    literal(`Its callers go from ${toLabel} back to ${fromLabel}, at once. ${effect}`),
    ...cautions.filter((each) => each !== false && each !== undefined).map(literal),
    changes,
  ].join('\n\n');
}

export function warnings({ plan, state }: WritePanel<Plan, Outcome>): KnownBlock[] {
  if (state.stage === 'open' && plan.freezeId !== undefined)
    return [section(plain('🧊 The app is frozen. A Roll back may go all the same, and the freeze stays on.'))];
  const isFrozen =
    state.stage === 'closed' && state.outcome.kind === 'failed' && hasReason(state.outcome.failure, 'FROZEN');
  return isFrozen
    ? [section(plain('That freeze began after this preview. If you still want to go back, open a new one.'))]
    : [];
}
