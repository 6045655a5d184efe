import { judge, type Pair, type Verdict } from '../../src/features/releases/rollout/verdict.js';
import { SIGNS, tally, type Sign, type Tally } from '../../src/studio/calls/signs.js';

// Rollouts without the bot around them: callers drawn by a seed, and the bot's own test after every look.

export type Rates = Record<Sign, number>;
export const USUAL: Rates = { handover: 0.1, tool: 0.05, guardrail: 0.02, slow: 0.15, code: 0.005 };
/** As in the bot: for everybody, a day is eight stretches, each set against 300 calls of the same hours before. */
const [STRETCHES, EARLIER, DAY_BEFORE] = [8, 300, 400];

export interface Course {
  /** Each share of callers, and how many looks it lasts. At 100 the looks fill one day. */
  stages: [percent: number, looks: number][];
  callsPerLook: number;
  /** The line is too quiet for stretches, so all its calls are set against the whole day before. */
  isQuiet?: boolean;
  old?: Rates;
  fresh?: Rates;
  /** By what share both versions' rates rise and fall in the course of a stage, which stands for a day. */
  swing?: number;
}

/** Mulberry32. The chaos run's hashes are too slow for a hundred million draws. */
function chances(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1);
  return (share: number) => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32 < share;
  };
}

/** The first "worse" or "better" of each kind, by how many calls had been read then. */
function simulate(seed: number, course: Course): Partial<Record<Verdict, number>> {
  const { stages, callsPerLook, old = USUAL, fresh = old } = course;
  const chance = chances(seed);
  // Each rollout begins at another time of day.
  const hour = (seed % 24) / 24;
  const swing = (at: number) => 1 + (course.swing ?? 0) * Math.cos(2 * Math.PI * (at + hour));
  function call(side: Tally, rates: Rates, factor: number) {
    side.read++;
    for (const sign of SIGNS) {
      side.signs[sign].of++;
      if (chance(rates[sign] * factor)) side.signs[sign].bad++;
    }
  }
  const first: Partial<Record<Verdict, number>> = {};
  const [split, whole]: [Pair[], Pair[]] = [[], []];
  const [parts, earlier] = course.isQuiet ? [1, DAY_BEFORE] : [STRETCHES, EARLIER];
  let read = 0;
  for (const [percent, looks] of stages) {
    const pairs = percent === 100 ? whole : split;
    for (let look = 0; look < looks; look++) {
      const at = look / looks;
      if (percent === 100 ? whole.length <= at * parts : look === 0) {
        pairs.push({ fresh: tally([]), old: tally([]) });
        for (let index = 0; percent === 100 && index < earlier; index++)
          call(pairs.at(-1)!.old, old, swing((whole.length - 1 + index / earlier) / parts));
      }
      for (let index = 0; index < callsPerLook; index++, read++) {
        const isFresh = chance(percent / 100);
        call(pairs.at(-1)![isFresh ? 'fresh' : 'old'], isFresh ? fresh : old, swing(at));
      }
      first[judge(pairs).verdict] ??= read;
      if (first.worse) return first;
    }
  }
  return first;
}

export function runs(count: number, course: Course) {
  return Array.from({ length: count }, (_, seed) => simulate(seed + 1, course));
}

export function shareThat(verdict: Verdict, results: ReturnType<typeof runs>) {
  return results.filter((each) => each[verdict]).length / results.length;
}

/** After how many calls this share of the rollouts had been found worse. */
export function callsToCatch(share: number, results: ReturnType<typeof runs>) {
  const needed = results.map(({ worse = Infinity }) => worse).toSorted((a, b) => a - b);
  return needed[Math.ceil(share * needed.length) - 1]!;
}
