import { expect, test } from 'vitest';
import { judge } from '../../src/features/releases/rollout/verdict.js';
import { tally, type Sign } from '../../src/studio/calls/signs.js';
import { callsToCatch, runs, shareThat, USUAL } from './simulation.js';

function side(read: number, bad: Partial<Record<Sign, number>> = {}) {
  const counted = { ...tally([]), read };
  for (const [sign, count] of Object.entries(counted.signs)) Object.assign(count, { of: read, bad: bad[sign] ?? 0 });
  return counted;
}
const pair = (fresh: [number, number], old: [number, number]) => ({
  fresh: side(fresh[1], { handover: fresh[0] }),
  old: side(old[1], { handover: old[0] }),
});

test.each([
  [[0, 0], [0, 0], 'few'],
  [[1, 1], [1, 10], 'few'],
  [[4, 20], [18, 180], 'few'],
  [[50, 50], [0, 0], 'few'],
  [[6, 6], [5, 54], 'worse'],
  [[14, 100], [90, 900], 'unclear'],
  [[0, 500], [0, 4_500], 'unclear'],
  [[60, 300], [270, 2_700], 'worse'],
  [[5, 300], [270, 2_700], 'better'],
  [[5_050, 50_000], [5_000, 50_000], 'unclear'],
  [[50_000, 50_000], [1, 50_000], 'worse'],
  [[1, 50_000], [50_000, 50_000], 'better'],
])('%j against %j is %s', (fresh, old, verdict) => {
  expect(judge([pair(fresh, old)]).verdict).toBe(verdict);
});

test('one worse sign outweighs a better one', () => {
  const judged = judge([{ fresh: side(500, { tool: 100 }), old: side(500, { handover: 100 }) }]);
  expect(judged).toMatchObject({ verdict: 'worse', signs: { handover: 'better', tool: 'worse' } });
});

test('a bad hour for both versions, after the share was widened, is not held against the new one', () => {
  expect(judge([pair([20, 400], [180, 3_600]), pair([600, 2_000], [600, 2_000])]).verdict).toBe('unclear');
  expect(judge([pair([620, 2_400], [780, 5_600])]).verdict).toBe('worse');
});

test('equal versions raise a false alarm in under 5% of rollouts, however often they are looked at', () => {
  const stages = [10, 50, 100].map((percent) => [percent, 40]);
  expect(shareThat('worse', runs(200, { stages, callsPerLook: 25, swing: 0.25 }))).toBeLessThan(0.05);
});

test('handovers that rise from 10% to 20% are caught', () => {
  const results = runs(50, { stages: [[10, 100]], callsPerLook: 100, fresh: { ...USUAL, handover: 0.2 } });
  expect(callsToCatch(0.5, results)).toBeLessThan(2_500);
  expect(shareThat('worse', results)).toBe(1);
});

test('calls in which nothing could be judged are too few, however many they are', () => {
  const blank = { ...tally([]), read: 300 };
  expect(judge([{ fresh: blank, old: blank }]).verdict).toBe('few');
});
