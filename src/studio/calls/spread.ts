import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { ListedCall } from '../../google/conversations.js';

const MINUTE_MS = 60_000;
/** In minutes. Seven hours do not divide a day, so a week's slices end at every time of day. */
const WIDTHS = [5, 15, 60, 7 * 60];
export const MOST_SLICES = 26;
/** By how much a draw may fall behind its proportions: a share, and calls for the rounding of each slice. */
const MOST_SHORTFALL = { share: 0.1, calls: MOST_SLICES };

/** The calls that began after `from`, and no later than `to`. Both are by Google's clock. */
export const periodSchema = z.object({ from: z.number(), to: z.number() });
export type Period = z.output<typeof periodSchema>;

/** A call that may be drawn. It stands for `weight` calls, or else only for itself. */
export interface Candidate extends ListedCall {
  weight?: number;
  /** The start of the window in which it was listed, if its slice was too full. */
  window?: number;
}

export function totalOf(calls: readonly Candidate[]): number {
  return calls.reduce((sum, { weight = 1 }) => sum + weight, 0);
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
 * Draws up to `most` calls by their ids alone, so the outcome plays no part and a second draw finds the same ones. Each
 * slice or window gives in proportion to the calls that it stands for, and so does any first part of the result.
 */
export function spread(calls: readonly Candidate[], period: Period, most: number): ListedCall[] {
  const width = widthOf(period);
  const groups = new Map<string, { call: Candidate; lot: number }[]>();
  for (const call of calls) {
    const key = String(call.window ?? Math.ceil(call.at / width));
    const group = groups.get(key) ?? [];
    group.push({ call, lot: lotOf(call.id) });
    groups.set(key, group);
  }
  const total = totalOf(calls);
  const drawn = [...groups]
    .flatMap(([key, group]) => {
      const offset = lotOf(key);
      const first = group.toSorted((a, b) => a.lot - b.lot).slice(0, most);
      return first.map(({ call }, rank) => ({
        call,
        due: ((rank + offset) * total) / (group.length * (call.weight ?? 1)),
      }));
    })
    .toSorted((a, b) => a.due - b.due)
    .slice(0, most);
  // Once a busy window has given all its calls, going on would fill the sample with those of quiet ones.
  const end = drawn.findIndex(({ due }, index) => due > index * (1 + MOST_SHORTFALL.share) + MOST_SHORTFALL.calls);
  return drawn.slice(0, end < 0 ? most : end).map(({ call }) => call);
}
