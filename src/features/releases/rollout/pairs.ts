import { SIGNS, tally, type Tally } from '../../../studio/calls/signs.js';
import { EVERYBODY, type Rollout, type Stage } from '../rollout-spec.js';
import { FEW_CALLS, judge, type Judgement, type Pair } from './verdict.js';

// What a rollout's counts are set against.

/** The new version against the old: side by side in a split, or once everybody gets it, against the time before. */
export interface Comparison extends Judgement {
  phase: 'split' | 'everybody';
  total: Pair;
}

export function sumOf(tallies: Tally[]): Tally {
  const sum = tally([]);
  for (const { read, signs } of tallies) {
    sum.read += read;
    for (const sign of SIGNS) {
      sum.signs[sign].bad += signs[sign].bad;
      sum.signs[sign].of += signs[sign].of;
    }
  }
  return sum;
}

/** The same hours before the release had too few calls, as when the line was closed. The whole day stands in for them. */
export function isThin({ earlier }: Stage): boolean {
  return !!earlier && earlier.tally.read < FEW_CALLS;
}

export function isForEverybody({ stages }: Rollout): boolean {
  return stages.at(-1)?.percent === EVERYBODY;
}

function allBad(counts: Tally): Tally {
  const worst = sumOf([counts]);
  for (const sign of SIGNS) worst.signs[sign].bad = worst.signs[sign].of;
  return worst;
}

/** `asEnded` says how a call of the new version that still runs is counted. */
function pairsOf(rollout: Rollout, phase: Comparison['phase'], asEnded = (counts: Tally): Tally => counts): Pair[] {
  const stages = rollout.stages.map((stage, index) => {
    const running = (side: keyof Pair): Tally[] =>
      rollout.running.flatMap((each) => (each.stage === index && each.side === side ? each.counts : []));
    const fresh = sumOf([stage.fresh, ...running('fresh').map(asEnded)]);
    return { ...stage, fresh, old: stage.earlier?.tally ?? sumOf([stage.old, ...running('old')]) };
  });
  if (phase === 'split') return stages.filter(({ percent }) => percent !== EVERYBODY);
  const whole = stages.filter(({ percent, fresh }) => percent === EVERYBODY && fresh.read > 0);
  const thin = whole.filter(isThin);
  const pooled = { fresh: sumOf(thin.map(({ fresh }) => fresh)), old: rollout.dayBefore?.tally ?? tally([]) };
  return [...whole.filter((stage) => !isThin(stage)), ...(thin.length > 0 ? [pooled] : [])];
}

export function compare(rollout: Rollout, phase: Comparison['phase']): Comparison {
  const pairs = pairsOf(rollout, phase);
  const total = { fresh: sumOf(pairs.map(({ fresh }) => fresh)), old: sumOf(pairs.map(({ old }) => old)) };
  return { phase, total, ...judge(pairs, pairsOf(rollout, phase, allBad)) };
}

/** The one that holds now. */
export function latestOf(rollout: Rollout): Comparison {
  return compare(rollout, isForEverybody(rollout) ? 'everybody' : 'split');
}
