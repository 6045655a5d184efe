import type { CallFilter, ListedCall } from '../../google/conversations.js';
import { hasStatus } from '../../google/error.js';
import type { App } from '../app.js';
import { BoundIgnored, Listing } from './listing.js';
import { inTurns } from './reader.js';
import { MOST_SLICES, slicesOf, totalOf, type Candidate, type Period } from './spread.js';
import { windowsIn, type Stand } from './windows.js';

const MOST_PAGES_OF_A_SLICE = 5;
const PAGES_WITHOUT_UPPER_BOUND = 12;

/** Which calls a period has, as far as a bounded number of pages tells. */
export interface Survey {
  /** Every call that a page named. */
  listed: ListedCall[];
  /** Those to draw from. */
  candidates: Candidate[];
  isWhole: boolean;
  /** How many calls there are, if they were not all listed and the windows tell. */
  estimate?: number;
  /** Set if only these hours could be reached. Its ends are equal if none could. */
  covered?: Period;
}

function distinct<T extends ListedCall>(calls: T[]): T[] {
  return [...new Map(calls.map((call) => [call.id, call])).values()];
}

/** The list has no known order, so only a bound on both sides reaches every minute of a busy period. */
async function bySlices(app: App, filter: CallFilter & Period, signal: AbortSignal): Promise<Survey> {
  const listings: Listing[] = [];
  function list(period: Period): Promise<Listing> {
    const listing = new Listing(app, { ...filter, ...period }, signal);
    listings.push(listing);
    return listing.follow(1);
  }
  const all = await list(filter);
  const [oldest = filter, ...others] = all.isWhole ? [] : slicesOf(filter);
  // One slice goes first, since it shows whether Google heeds the bound.
  const slices = new Map([[oldest, others.length > 0 ? await list(oldest) : all]]);
  await inTurns(others, async (slice) => void slices.set(slice, await list(slice)));

  // The slices that are too full share a fixed number of further pages, and of windows.
  const share = Math.floor(MOST_SLICES / Math.max(1, [...slices.values()].filter(({ isWhole }) => !isWhole).length));
  const stands: Stand[] = [];
  await inTurns([...slices], async ([slice, seen]) => {
    await seen.follow(Math.min(share, MOST_PAGES_OF_A_SLICE) - 1);
    stands.push(
      seen.isWhole ? { calls: seen.calls, isFair: true, isWhole: true } : await windowsIn(slice, seen, share, list),
    );
  });

  const listed = distinct(listings.flatMap(({ calls }) => calls));
  const candidates = distinct(stands.flatMap(({ calls }) => calls));
  const total = totalOf(candidates);
  const isKnown = stands.every(({ isFair }) => isFair) && total > listed.length;
  const isWhole = stands.every((each) => each.isWhole);
  return { listed, candidates, isWhole, estimate: isKnown && !isWhole ? total : undefined };
}

export async function survey(app: App, filter: CallFilter & Period, signal: AbortSignal): Promise<Survey> {
  try {
    return await bySlices(app, filter, signal);
  } catch (error) {
    if (!(error instanceof BoundIgnored) && !hasStatus(error, 'INVALID_ARGUMENT', 'UNIMPLEMENTED')) throw error;
  }
  const { calls, isWhole } = await new Listing(app, { ...filter, to: undefined }, signal).follow(
    PAGES_WITHOUT_UPPER_BOUND,
  );
  const listed = distinct(calls.filter(({ at }) => at <= filter.to));
  const times = listed.map(({ at }) => at).toSorted((a, b) => a - b);
  const covered = isWhole ? undefined : { from: times[0] ?? filter.to, to: times.at(-1) ?? filter.to };
  return { listed, candidates: listed, isWhole, covered };
}
