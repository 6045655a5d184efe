import { SIGNS, type Sign, type Tally } from '../../../studio/calls/signs.js';

// A mixture sequential probability ratio test. It weighs how much likelier the counts are if one version has higher
// odds of a sign than if the two are alike, given how many calls showed it in all. Unlike a p-value, that ratio may be
// looked at again and again: for equal versions the chance that it ever reaches n is about one in n, or less.

/** The differences that it looks for, as odds ratios. */
const ODDS = [1.5, 2, 3, 5, 12];
/** Five signs are each tested twice, in the split and after it. One in 200 for each keeps false alarms under 5%. */
const ENOUGH = 200;
/** With fewer calls on either side, to see no difference says little. */
export const FEW_CALLS = 100;
const HUGE = 1e200;

export type Verdict = 'worse' | 'better' | 'unclear' | 'few';

/** The calls of two versions, from a time in which their shares did not change. */
export interface Pair {
  fresh: Tally;
  old: Tally;
}

type Count = Tally['signs'][Sign];

/** How likely it is that `own` got just this many of the bad calls, as a logarithm: Fisher's noncentral hypergeometric. */
function logChance(own: Count, other: Count, odds: number): number {
  const [ownGood, otherGood] = [own.of - own.bad, other.of - other.bad];
  let [sum, logScale] = [1, 0];
  // Each term is the weight of one more bad call changing sides, against that of the counts as they are.
  const walk = (give: number, take: number, kept: number, left: number, factor: number): void => {
    let term = Math.exp(-logScale);
    for (let moved = 0; moved < Math.min(give, take); moved++) {
      const ratio = (factor * (give - moved) * (take - moved)) / ((kept + moved + 1) * (left + moved + 1));
      sum += term *= ratio;
      if (term > HUGE) [term, sum, logScale] = [term / HUGE, sum / HUGE, logScale + Math.log(HUGE)];
      if (ratio < 1 && term < sum * 1e-9) return;
    }
  };
  walk(other.bad, ownGood, own.bad, otherGood, odds);
  walk(own.bad, otherGood, other.bad, ownGood, 1 / odds);
  return -Math.log(sum) - logScale;
}

/** Pairs are weighed apart, so a busy hour that fell into one of them is not taken for a difference of the versions. */
function differenceIn(pairs: Pair[], sign: Sign): 'worse' | 'better' | undefined {
  const counts = pairs.map(({ fresh, old }) => [fresh.signs[sign], old.signs[sign]] as const);
  const logAt = (odds: number): number => counts.reduce((sum, [own, other]) => sum + logChance(own, other, odds), 0);
  const excess = counts.reduce(
    (sum, [own, other]) => sum + own.bad - (own.of && (own.of * (own.bad + other.bad)) / (own.of + other.of)),
    0,
  );
  const alike = logAt(1);
  const ratios = ODDS.map((odds) => Math.exp(logAt(excess > 0 ? odds : 1 / odds) - alike));
  if (ratios.reduce((sum, ratio) => sum + ratio) / ODDS.length < ENOUGH) return undefined;
  return excess > 0 ? 'worse' : 'better';
}

export interface Judgement {
  verdict: Verdict;
  signs: Partial<Record<Sign, 'worse' | 'better'>>;
}

/**
 * One worse sign outweighs any that are better. `atWorst` are the counts if the new version's running calls all end badly:
 * it is better only if it would be even then.
 */
export function judge(pairs: Pair[], atWorst = pairs): Judgement {
  function judged(sign: Sign): 'worse' | 'better' | undefined {
    const found = differenceIn(pairs, sign);
    return found === 'better' && differenceIn(atWorst, sign) !== found ? undefined : found;
  }
  const signs = Object.fromEntries(SIGNS.map((sign) => [sign, judged(sign)]));
  const found = (['worse', 'better'] as const).find((each) => Object.values(signs).includes(each));
  const known = (side: keyof Pair, sign: Sign): number =>
    pairs.reduce((sum, pair) => sum + pair[side].signs[sign].of, 0);
  const hasEnough = SIGNS.some((sign) => Math.min(known('fresh', sign), known('old', sign)) >= FEW_CALLS);
  return { verdict: found ?? (hasEnough ? 'unclear' : 'few'), signs };
}
