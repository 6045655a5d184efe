import type { CallFilter, ListedCall } from '../../google/conversations.js';
import { hasStatus } from '../../google/error.js';
import type { App } from '../app.js';
import { inTurns, readerFor } from './reader.js';
import { slicesOf, type Period } from './spread.js';

/** How far one list is followed. */
interface Depth {
  pages: number;
  calls: number;
}

const FIRST_PAGE: Depth = { pages: 1, calls: Infinity };
const OF_A_SLICE: Depth = { pages: 2, calls: 500 };
const OF_A_SHORT_PERIOD: Depth = { pages: 5, calls: 2_000 };
const WITHOUT_UPPER_BOUND: Depth = { pages: 12, calls: Infinity };

/** Which calls a period has, as far as a bounded number of pages tells. */
export interface Survey {
  calls: ListedCall[];
  isWhole: boolean;
  /** Set if only these hours could be reached. Its ends are equal if none could. */
  covered?: Period;
}

class BoundIgnored extends Error {}

async function list(app: App, filter: CallFilter, depth: Depth, signal: AbortSignal): Promise<Survey> {
  const calls: ListedCall[] = [];
  let pages = 0;
  for await (const { items, next } of (await readerFor(app, true)).pages(app.name, filter, signal)) {
    if (next && items.some(({ at }) => at > (filter.to ?? Infinity))) throw new BoundIgnored();
    calls.push(...items);
    if (next && (++pages >= depth.pages || calls.length >= depth.calls)) return { calls, isWhole: false };
  }
  return { calls, isWhole: true };
}

/** The list has no known order, so only a bound on both sides reaches every hour of a busy period. */
async function bySlices(app: App, filter: CallFilter & Period, signal: AbortSignal): Promise<Survey> {
  const [oldest, ...others] = slicesOf(filter);
  const all = await list(app, filter, others.length > 0 ? FIRST_PAGE : OF_A_SHORT_PERIOD, signal);
  if (all.isWhole || others.length === 0) return all;
  // One slice goes first, since it shows whether Google heeds the bound.
  const parts = [await list(app, { ...filter, ...oldest }, OF_A_SLICE, signal)];
  await inTurns(others, async (slice) => void parts.push(await list(app, { ...filter, ...slice }, OF_A_SLICE, signal)));
  return { calls: parts.flatMap(({ calls }) => calls), isWhole: parts.every(({ isWhole }) => isWhole) };
}

function within({ from, to }: Period, calls: ListedCall[]): ListedCall[] {
  return [...new Map(calls.filter(({ at }) => at > from && at <= to).map((call) => [call.id, call])).values()];
}

export async function survey(app: App, filter: CallFilter & Period, signal: AbortSignal): Promise<Survey> {
  try {
    const { calls, isWhole } = await bySlices(app, filter, signal);
    return { calls: within(filter, calls), isWhole };
  } catch (error) {
    if (!(error instanceof BoundIgnored) && !hasStatus(error, 'INVALID_ARGUMENT', 'UNIMPLEMENTED')) throw error;
  }
  const { calls: reached, isWhole } = await list(app, { ...filter, to: undefined }, WITHOUT_UPPER_BOUND, signal);
  const calls = within(filter, reached);
  if (isWhole) return { calls, isWhole };
  const times = calls.map(({ at }) => at).toSorted((a, b) => a - b);
  return { calls, isWhole, covered: { from: times[0] ?? filter.to, to: times.at(-1) ?? filter.to } };
}
