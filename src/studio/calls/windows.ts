import { HOUR_MS } from '../../process/timing.js';
import type { Listing } from './listing.js';
import { totalOf, type Candidate, type Period } from './spread.js';

// Which calls come first in a list is Google's choice, so only a list that was read to its end is a fair one.

/** A window should fit a page even if it is somewhat busier than what was seen. */
const AIMED_FILL = 0.7;
/** A list that is not by time shows only that there is more. */
const BLIND_CUT = 8;
const MOST_TRIES = 4;
/** Irrational, so that it keeps time with no clock. √2 nearly does: a week’s windows would favour some hours of the day. */
const OFFSET_STEP = Math.sqrt(11);

/** Reads the first page of a period's calls. */
export type Lister = (period: Period) => Promise<Listing>;

/** Calls that stand for a stretch of time. Unless `isFair`, they are merely those that Google gave first. */
export interface Stand {
  calls: Candidate[];
  isFair: boolean;
  isWhole: boolean;
}

/** Into how many pieces a period must be cut for one to fit a page. A power of two, so a repeat cuts alike. */
function cutsFor({ from, to }: Period, { calls, perPage }: Listing): number {
  const times = calls.map(({ at }) => at);
  if (times.length < 2) return BLIND_CUT;
  const steps = times.slice(1).map((at, index) => at - (times[index] ?? at));
  const isByTime = steps.every((step) => step >= 0) || steps.every((step) => step <= 0);
  const expected = (times.length * (to - from)) / Math.max(1, Math.max(...times) - Math.min(...times));
  return 2 ** Math.ceil(Math.log2(Math.max(expected / (AIMED_FILL * perPage), isByTime ? 2 : BLIND_CUT)));
}

function pieceOf({ from, to }: Period, index: number, cuts: number): Period {
  const edge = (at: number): number => from + Math.round(((to - from) * at) / cuts);
  return { from: edge(index), to: edge(index + 1) };
}

/** From 0 to 1, and a step further in each next part, so that offsets fall evenly. */
function offsetIn({ from, to }: Period): number {
  return (Math.floor(from / Math.max(1, to - from)) * OFFSET_STEP) % 1;
}

/** The piece at the part's offset, narrowed until it fits. A piece is met once in `cuts`, so that is each call's weight. */
async function windowIn(part: Period, firstCuts: number, list: Lister): Promise<Stand> {
  for (let [cuts, tries] = [firstCuts, 1]; ; tries++) {
    const window = pieceOf(part, Math.floor(offsetIn(part) * cuts), cuts);
    const listing = await list(window);
    const { calls, isWhole: isFair } = listing;
    if (isFair || tries === MOST_TRIES)
      return {
        calls: calls.map((call) => ({ ...call, window: window.from, weight: cuts })),
        isFair,
        isWhole: cuts === 1,
      };
    cuts *= cutsFor(window, listing);
  }
}

/** Lists up to `share` narrow windows, spread over a slice that has more calls than `seen` reached. */
export async function windowsIn(slice: Period, seen: Listing, share: number, list: Lister): Promise<Stand> {
  // Traffic rises and falls within a long slice, so one window would say too little of it.
  const most = Math.max(share, slice.to - slice.from > HOUR_MS ? 2 : 1);
  const parts = 2 ** Math.floor(Math.log2(most));
  const cuts = Math.max(parts, cutsFor(slice, seen));
  const windows = await Promise.all(
    Array.from({ length: parts }, (_, index) => windowIn(pieceOf(slice, index, parts), cuts / parts, list)),
  );
  const calls = windows.flatMap((each) => each.calls);
  const isFair = windows.every((each) => each.isFair);
  // The windows fell between the calls, so what was seen is the better guess.
  return {
    calls: totalOf(calls) < seen.calls.length ? seen.calls : calls,
    isFair,
    isWhole: windows.every((each) => each.isWhole),
  };
}
