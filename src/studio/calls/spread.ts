import { createHash } from 'node:crypto';
import type { ListedCall } from '../../google/conversations.js';

const MINUTE_MS = 60_000;
/** In minutes. Seven hours do not divide a day, so a week's slices end at every time of day. */
const WIDTHS = [5, 15, 60, 7 * 60];
const MOST_SLICES = 26;

/** The calls that began after `from`, and no later than `to`. Both are by Google's clock. */
export interface Period {
  from: number;
  to: number;
}

function widthOf({ from, to }: Period): number {
  const least = (to - from) / (MOST_SLICES - 1) / MINUTE_MS;
  return (WIDTHS.find((width) => width >= least) ?? Math.ceil(least / 60) * 60) * MINUTE_MS;
}

/** Oldest first. Slices are cut by the clock, and not from the period's start, so a minute later most are the same. */
export function slicesOf(period: Period): Period[] {
  const width = widthOf(period);
  if (period.to - period.from <= width) return [period];
  const slices: Period[] = [];
  for (let from = Math.floor(period.from / width) * width; from < period.to; from += width)
    slices.push({ from: Math.max(from, period.from), to: Math.min(from + width, period.to) });
  return slices;
}

/** From 0 to 1, and always the same for one text. */
function lotOf(text: string): number {
  return createHash('sha1').update(text).digest().readUInt32BE() / 2 ** 32;
}

/**
 * Draws `most` calls by their ids alone, so the outcome plays no part and a second draw finds the same ones. Each
 * slice gives in proportion to its calls, and so does any first part of the result.
 */
export function spread(calls: readonly ListedCall[], period: Period, most: number): ListedCall[] {
  const width = widthOf(period);
  const slices = new Map<number, { call: ListedCall; lot: number }[]>();
  for (const call of calls) {
    const index = Math.ceil(call.at / width);
    const slice = slices.get(index) ?? [];
    slice.push({ call, lot: lotOf(call.id) });
    slices.set(index, slice);
  }
  return [...slices]
    .flatMap(([index, slice]) => {
      const offset = lotOf(String(index));
      const drawn = slice.toSorted((a, b) => a.lot - b.lot).slice(0, most);
      return drawn.map(({ call }, rank) => ({ call, turn: (rank + offset) / slice.length }));
    })
    .toSorted((a, b) => a.turn - b.turn)
    .slice(0, most)
    .map(({ call }) => call);
}
