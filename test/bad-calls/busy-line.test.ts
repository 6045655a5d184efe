import { beforeAll, describe, expect, test } from 'vitest';
import type { CallFilter, ListedCall } from '../../src/google/conversations.js';
import { chanceOf } from '../../src/sandbox/google/chance.js';
import type { App } from '../../src/studio/app.js';
import { howMany, percentOf } from '../../src/studio/calls/basis.js';
import { spread, type Period } from '../../src/studio/calls/spread.js';
import { survey } from '../../src/studio/calls/survey.js';
import { DAY_MS } from '../clock.js';
import { HOUR_MS } from './listing.js';

const MINUTE_MS = 60_000;
const START = Date.parse('2026-05-01T00:00:00Z');
const PAGE = 100;
const RUNS = 20;
const ORDERS = ['newest', 'oldest', 'shuffled'] as const;
type Order = (typeof ORDERS)[number];

const minuteOf = (at: number) => (at % HOUR_MS) / MINUTE_MS;
const isDaytime = (at: number) => at % DAY_MS >= 8 * HOUR_MS && at % DAY_MS < 18 * HOUR_MS;
const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

interface Pattern {
  ms: number;
  most: number;
  perHour: (at: number) => number;
  isBad: (at: number, period: Period) => boolean;
}

/** Calls arrive at random, oldest first. */
function arrivals({ from, to }: Period, { perHour }: Pattern): ListedCall[] {
  const calls: ListedCall[] = [];
  for (let at = from + 1; at <= to;) {
    const id = `${from}-${calls.length}`;
    calls.push({ id, at: Math.floor(at), endAt: undefined });
    at -= (Math.log(1 - chanceOf(id)) * HOUR_MS) / perHour(at);
  }
  return calls;
}

function countUpTo(calls: ListedCall[], time: number): number {
  let [low, high] = [0, calls.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (calls[middle]!.at > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Just enough of an app to be listed, since the sandbox would take minutes for so many calls. */
function lineOf(calls: ListedCall[], order: Order) {
  const line = { pages: 0, app: undefined as unknown as App };
  async function* pages(_: string, { from, to = Infinity }: CallFilter) {
    const all = calls.slice(countUpTo(calls, from), countUpTo(calls, to));
    if (order === 'newest') all.reverse();
    for (let index = 0; index === 0 || index < all.length; index += PAGE) {
      for (let at = index; order === 'shuffled' && at < Math.min(index + PAGE, all.length); at++) {
        const other = at + Math.floor(chanceOf(`${from} ${at}`) * (all.length - at));
        [all[at], all[other]] = [all[other]!, all[at]!];
      }
      line.pages++;
      yield { items: all.slice(index, index + PAGE), next: index + PAGE < all.length ? 'more' : undefined };
    }
  }
  const lane = { google: () => ({ conversations: { pages } }) };
  line.app = { name: 'projects/p/locations/us/apps/a', settings: {}, timing: {}, lane } as unknown as App;
  return line;
}

async function sampled(calls: ListedCall[], order: Order, period: Period, most: number) {
  const line = lineOf(calls, order);
  const found = await survey(line.app, period, new AbortController().signal);
  return { ...found, drawn: spread(found.candidates, period, most), pages: line.pages };
}

const day = { ms: DAY_MS, most: 200 };
const inMostOfEachHour = (at: number) => minuteOf(at) > 1 && minuteOf(at) < 50;
const inFirstThird = (at: number, { from, to }: Period) => at < from + (to - from) / 3;

const PATTERNS: Record<string, Pattern> = {
  'minutes 1 to 50 of each hour': { ...day, perHour: () => 1_750, isBad: inMostOfEachHour },
  'minutes 20 to 30 of each hour': { ...day, perHour: () => 1_750, isBad: (at) => Math.floor(minuteOf(at) / 10) === 2 },
  'a busy day against a quiet night': { ...day, perHour: (at) => (isDaytime(at) ? 4_000 : 300), isBad: isDaytime },
  'a week’s daytimes': { ms: 7 * DAY_MS, most: 125, perHour: (at) => (isDaytime(at) ? 500 : 70), isBad: isDaytime },
  'a week’s minutes': { ms: 7 * DAY_MS, most: 125, perHour: () => 250, isBad: inMostOfEachHour },
  'a third of three hours': { ms: 3 * HOUR_MS, most: 300, perHour: () => 4_200, isBad: inFirstThird },
  'a third of ten minutes': { ms: 10 * MINUTE_MS, most: 100, perHour: () => 4_200, isBad: inFirstThird },
  'a third of a very busy minute': { ms: MINUTE_MS, most: 100, perHour: () => 300_000, isBad: inFirstThird },
};

describe.each(Object.entries(PATTERNS))('bad calls in %s', (_, pattern) => {
  let lines: { period: Period; calls: ListedCall[] }[] = [];
  beforeAll(() => {
    lines = Array.from({ length: RUNS }, (_, run) => {
      const from = START + Math.floor(chanceOf(`run ${run}`) * 300 * DAY_MS);
      const period = { from, to: from + pattern.ms };
      return { period, calls: arrivals(period, pattern) };
    });
    return () => (lines = []);
  });

  test.each(ORDERS)(
    'come out near their share, and all calls near their number, from a list that is %s first',
    async (order) => {
      const runs = [];
      for (const { period, calls } of lines) {
        const { drawn, estimate, listed, pages } = await sampled(calls, order, period, pattern.most);
        const shareOf = (some: ListedCall[]) => mean(some.map(({ at }) => Number(pattern.isBad(at, period))));
        const count = (estimate ?? listed.length) / calls.length - 1;
        runs.push({ share: shareOf(drawn) - shareOf(calls), count, pages, read: drawn.length / pattern.most });
      }
      const [shares, counts] = [runs.map(({ share }) => share), runs.map(({ count }) => count)];
      expect(Math.abs(mean(shares))).toBeLessThan(0.03);
      expect(mean(shares.map(Math.abs))).toBeLessThan(0.04);
      expect(Math.max(...shares.map(Math.abs))).toBeLessThan(0.11);
      expect(Math.abs(mean(counts))).toBeLessThan(0.04);
      expect(mean(counts.map(Math.abs))).toBeLessThan(0.05);
      expect(Math.max(...counts.map(Math.abs))).toBeLessThan(0.12);
      expect(Math.max(...runs.map(({ pages }) => pages))).toBeLessThanOrEqual(130);
      expect(Math.min(...runs.map(({ read }) => read))).toBeGreaterThan(0.9);
    },
  );
});

describe.each(ORDERS)('a list that is %s first', (order) => {
  test('gives mostly the same calls a minute later', async () => {
    const from = START + 7 * MINUTE_MS;
    const calls = arrivals({ from, to: from + DAY_MS + MINUTE_MS }, PATTERNS['a busy day against a quiet night']!);
    const drawnAt = async (start: number) =>
      (await sampled(calls, order, { from: start, to: start + DAY_MS }, 200)).drawn.map(({ id }) => id);
    expect(new Set([...(await drawnAt(from)), ...(await drawnAt(from + MINUTE_MS))]).size).toBeLessThan(220);
  });

  test('gives no estimate of calls that all began at once', async () => {
    const calls = Array.from({ length: 900 }, (_, index) => ({ id: `${index}`, at: START + 5_000, endAt: undefined }));
    const { estimate, isWhole, drawn } = await sampled(calls, order, { from: START, to: START + DAY_MS }, 200);
    expect([estimate, isWhole, drawn.length]).toEqual([undefined, false, 200]);
  });
});

test('a draw ends before a quiet window takes the place of a busy one', () => {
  const window = (hour: number, count: number, weight: number) =>
    Array.from({ length: count }, (_, index) => ({
      id: `${hour}-${index}`,
      at: START + hour * HOUR_MS,
      endAt: undefined,
      weight,
    }));
  const drawn = spread([...window(1, 100, 512), ...window(2, 500, 1)], { from: START, to: START + DAY_MS }, 400);
  expect(drawn.length).toBeGreaterThanOrEqual(100);
  expect(drawn.filter(({ id }) => id.startsWith('2-')).length).toBeLessThanOrEqual(3);
});

test.each([
  [41_377, 3_000, 'about 42,000'],
  [97_001, 3_000, 'about 95,000'],
  [1_349, 900, 'about 1,300'],
  [520, 510, 'about 550'],
  [undefined, 1_200, 'at least 1,200'],
])('an estimate of %s, with %i listed, reads “%s”', (estimate, listed, text) => {
  expect(howMany({ read: 200, listed, isWhole: false, estimate, unread: 0, running: 0 })).toBe(text);
});

test('a share is 0% or 100% only if it is exactly that', () => {
  expect([0, 1, 40, 2_240, 9_999, 10_000].map((bad) => percentOf(bad, 10_000)).join(' ')).toBe(
    '0% 0.01% 0.4% 22% 99% 100%',
  );
});
