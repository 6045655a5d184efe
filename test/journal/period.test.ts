import { expect, test } from 'vitest';
import { daysOf, parsePeriod, PERIODS } from '../../src/features/history/period.js';

const NOW = Date.UTC(2027, 1, 10, 12);

function read(first: string, last: string) {
  const period = parsePeriod(first, last, NOW);
  return typeof period === 'string' ? period : daysOf(period, NOW).join(' ');
}

test('the buttons are calendar periods, also across a new year', () => {
  expect(PERIODS.map((period) => daysOf(period.at(NOW), NOW).join(' '))).toEqual([
    '2026-10-01 2026-12-31',
    '2027-01-01 2027-02-10',
    '2027-01-12 2027-02-10',
    '2026-01-07 2027-02-10',
  ]);
});

test.each([
  '2026-07-21',
  ' 2026/7/21 ',
  '21 July 2026',
  'Jul 21st, 2026',
  '21.7.2026',
  '7/21/2026',
  '21/07/2026',
  '21 jul',
])('%j is that day', (typed) => expect(read(typed, typed)).toBe('2026-07-21 2026-07-21'));

test.each([
  ['Q3 2026', '2026-Q3', '2026-07-01 2026-09-30'],
  ['Sept 2026', '2026-11', '2026-09-01 2026-11-30'],
  ['2026', 'yesterday', '2026-01-01 2027-02-09'],
  ['1.2.2027', '', '2027-02-01 2027-02-10'],
  ['', 'today', '2026-01-07 2027-02-10'],
  ['7/1/2026', '', 'the day or the month first'],
  ['2026-02-30', '', 'not a date'],
  ['1 July 26', '', 'not a date'],
  ['today', 'soon', '“soon” is not a date'],
  ['today', 'yesterday', 'ends before it begins'],
  ['2028', '', 'has not begun'],
  ['2020', '2021', 'older than the 400 days'],
])('from %j to %j', (first, last, wanted) => expect(read(first, last)).toContain(wanted));
