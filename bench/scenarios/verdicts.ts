import { callsToCatch, runs, shareThat, USUAL, type Course } from '../../test/rollouts/simulation.js';
import { figure, type Result } from '../figure.js';

const ROLLOUTS = 1_000;
/** A day of looks: one a minute for an hour, and then one in ten. */
const DAY = 198;
const WHOLE: Course['stages'] = [
  [10, DAY],
  [50, DAY],
  [100, DAY],
];
const COMMON = { handover: 0.3, tool: 0.3, guardrail: 0.3, slow: 0.3, code: 0.3 };
const EQUAL: Record<string, Omit<Course, 'stages'>> = {
  'Usual rates': { callsPerLook: 100 },
  'Every sign at 30%': { callsPerLook: 100, old: COMMON },
  'Rates swing by a quarter with the time of day': { callsPerLook: 100, swing: 0.25 },
  'A quiet line: three calls a look, with that swing': { callsPerLook: 3, isQuiet: true, swing: 0.25 },
};

export async function falseAlarms(): Promise<Result> {
  const figures = Object.entries(EQUAL).map(([label, course]) => {
    const results = runs(ROLLOUTS, { ...course, stages: WHOLE });
    return figure(label, '%', [100 * shareThat('worse', results), 100 * shareThat('better', results)], { most: 5 });
  });
  return { title: 'Equal versions', columns: ['Ever “worse”', 'Ever “better”'], figures };
}

export async function catches(): Promise<Result> {
  const fresh = { ...USUAL, handover: 0.2 };
  const figures = [10, 50, 100].map((percent) => {
    const results = runs(ROLLOUTS, { stages: [[percent, 1_000]], callsPerLook: 20, fresh });
    const needed = [0.5, 0.8, 0.95].map((share) => callsToCatch(share, results));
    return figure(percent === 100 ? 'For everybody' : `At ${percent}%`, '', needed);
  });
  return { title: 'Calls read until “worse”', columns: ['Half are caught', '80%', '95%'], figures };
}
