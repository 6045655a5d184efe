import { DAY_MS } from '../../process/timing.js';
import type { Period } from '../../studio/journal/coverage.js';
import { JOURNAL_DAYS, startOfDay } from '../../studio/journal/pages.js';
import { bareName, bareWords, normalise } from '../../ui/normalise.js';

// Periods are whole days in UTC, so that two people who export the same one get the same rows.

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const EXAMPLES = 'Write it as 2026-07-01, 1 July 2026, July 2026 or Q3 2026.';

function months(year: number, first: number, count: number): Period {
  return { from: Date.UTC(year, first), until: Date.UTC(year, first + count) };
}

function quarterAt(now: number, back: number): Period {
  const date = new Date(now);
  return months(date.getUTCFullYear(), 3 * (Math.floor(date.getUTCMonth() / 3) - back), 3);
}

function lastDays(now: number, count: number): Period {
  const until = startOfDay(now) + DAY_MS;
  return { from: until - count * DAY_MS, until };
}

/** A button's `index` is its place here, so only add to the end. */
export const PERIODS: { label: string; at(now: number): Period }[] = [
  { label: 'Last quarter', at: (now) => quarterAt(now, 1) },
  { label: 'This quarter', at: (now) => quarterAt(now, 0) },
  { label: 'Last 30 days', at: (now) => lastDays(now, 30) },
  { label: `All ${JOURNAL_DAYS} days`, at: (now) => lastDays(now, JOURNAL_DAYS) },
];

function dayOf(year: number, month: number, day: number): Period | undefined {
  const from = Date.UTC(year, month, day);
  const date = new Date(from);
  return date.getUTCMonth() === month && date.getUTCDate() === day ? { from, until: from + DAY_MS } : undefined;
}

/** "1 July 2026", "Jul 1st, 2026", "July 2026". Without a year it is the latest that has begun. */
function named(parts: string[], now: number): Period | undefined {
  const word = parts.find((part) => /^[a-z]{3,}$/.test(part)) ?? '?';
  const month = MONTHS.findIndex((name) => name.startsWith(word));
  const year = parts.find((part) => /^20\d\d$/.test(part));
  const day = parts.find((part) => /^\d\d?(st|nd|rd|th)?$/.test(part));
  if (month < 0 || parts.length !== [word, year, day].filter(Boolean).length) return undefined;
  const inYear = (number: number): Period | undefined =>
    day ? dayOf(number, month, Number.parseInt(day, 10)) : months(number, month, 1);
  if (year) return inYear(Number(year));
  const thisYear = new Date(now).getUTCFullYear();
  return [inYear(thisYear), inYear(thisYear - 1)].find((each) => each && each.from <= now);
}

/** The day, month, quarter or year that somebody has typed, or why it is none. */
function parseDate(typed: string, now: number): Period | string {
  // As in "2026年7月1日".
  const parts = bareWords(typed)
    .split(/[ 年月日년월일]+/)
    .filter(Boolean);
  const shape = parts.join(' ');
  const [a = 0, b = 0, c = 0] = parts.map(Number);
  const unknown = `“${typed.slice(0, 60)}” is not a date that the bot knows. ${EXAMPLES}`;
  if (shape === 'today') return lastDays(now, 1);
  if (shape === 'yesterday') return lastDays(now - DAY_MS, 1);
  if (/^20\d\d$/.test(shape)) return months(a, 0, 12);
  if (/^20\d\d (0?[1-9]|1[0-2])$/.test(shape)) return months(a, b - 1, 1);
  if (/^20\d\d \d\d? \d\d?$/.test(shape)) return dayOf(a, b - 1, c) ?? unknown;
  if (/^(q[1-4] 20\d\d|20\d\d ?q[1-4])$/.test(shape))
    return months(Number(/20\d\d/.exec(shape)?.[0]), 3 * (Number(/q(\d)/.exec(shape)?.[1]) - 1), 3);
  if (!/^\d\d? \d\d? 20\d\d$/.test(shape)) return named(parts, now) ?? unknown;
  // Those who write dots put the day first.
  const [dayFirst, monthFirst] = [dayOf(c, b - 1, a), bareName(typed).includes('.') ? undefined : dayOf(c, a - 1, b)];
  if (dayFirst && monthFirst && a !== b) return `“${typed}” could have the day or the month first. ${EXAMPLES}`;
  return dayFirst ?? monthFirst ?? unknown;
}

/** From the start of one typed date to the end of another, or why that is no period. Either may be left open. */
export function parsePeriod(first: string, last: string, now: number): Period | string {
  const all = lastDays(now, JOURNAL_DAYS);
  const [start, end] = [first.trim(), last.trim()].map((typed) => (normalise(typed) ? parseDate(typed, now) : all));
  if (typeof start !== 'object') return start ?? EXAMPLES;
  if (typeof end !== 'object') return end ?? EXAMPLES;
  if (start.from > now) return 'That period has not begun yet.';
  if (end.until <= all.from) return `That period is older than the ${JOURNAL_DAYS} days that the bot keeps.`;
  return start.from < end.until ? { from: start.from, until: end.until } : 'That period ends before it begins.';
}

/** Its first and last day, as in "2026-07-01". A period that has not ended ends today. */
export function daysOf({ from, until }: Period, now: number): [string, string] {
  const day = (at: number): string => new Date(at).toISOString().slice(0, 10);
  return [day(from), day(Math.min(until - 1, now))];
}
