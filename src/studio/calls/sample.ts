import { setMaxListeners } from 'node:events';
import type { ListedCall } from '../../google/conversations.js';
import { GoogleError, hasStatus } from '../../google/error.js';
import { optional, type App } from '../app.js';
import { learn, mayStillRun, recall } from './memory.js';
import { inTurns, READS_AT_ONCE } from './reader.js';
import type { CallFacts } from './signs.js';
import { spread, type Period } from './spread.js';
import { survey } from './survey.js';

/** After so many failures in a row Google is taken to be down, and the rest count as unread. */
const MOST_FAILURES = READS_AT_ONCE;
/** These would meet every other call too. */
const HOPELESS = ['PERMISSION_DENIED', 'UNAUTHENTICATED', 'CREDENTIALS', 'SIGN_IN', 'IDENTITY_CHANGED'];

export interface Sample {
  calls: CallFacts[];
  /** How many calls the period has: exactly if `isWhole`, and otherwise at least. */
  listed: number;
  isWhole: boolean;
  /** About how many it has, where that is more than `listed` and can be told. */
  estimate?: number;
  /** Set if only these hours could be reached. Its ends are equal if none could. */
  covered?: Period;
  /** Calls that were drawn, but could not be read. */
  unread: number;
  /** Those of `calls` that may yet show a sign. */
  running: number;
  /** When the latest listed call began. */
  newestAt?: number;
}

export interface Sampling extends Period {
  most: number;
  /** Only calls in which this was said. */
  search?: string;
  /** Hears of the sample so far: once the calls are listed, and after each read. */
  onProgress?: (sample: Sample) => void;
  /** Ends the work before the lane does. */
  signal?: AbortSignal;
}

/** Up to `most` live calls, that stand for all those of a period. It throws if they cannot be listed, or none may be read. */
export async function sampleCalls(app: App, sampling: Sampling): Promise<Sample> {
  const { most, search, onProgress } = sampling;
  const signal = AbortSignal.any([app.lane.signal, ...(sampling.signal ? [sampling.signal] : [])]);
  setMaxListeners(0, signal);
  const period = { from: Math.floor(sampling.from), to: Math.floor(sampling.to) };
  if (period.to <= period.from) return { calls: [], listed: 0, isWhole: true, unread: 0, running: 0 };
  const { listed, candidates, ...reach } = await survey(app, { ...period, search }, signal);
  const drawn = spread(candidates, period, most);
  const known = await Promise.all(drawn.map((call) => recall(app, call)));
  const calls: CallFacts[] = [];
  const newestAt = listed.reduce((latest, { at }) => Math.max(latest, at), 0) || undefined;
  let [unread, running, failures] = [0, 0, 0];
  function add(call: ListedCall, facts: CallFacts | undefined): void {
    if (!facts) return;
    calls.push(facts);
    if (mayStillRun(app, { ...facts, endAt: call.endAt })) running++;
  }
  for (const [index, call] of drawn.entries()) add(call, known[index]);
  const soFar = (): Sample => ({ ...reach, calls: [...calls], listed: listed.length, unread, running, newestAt });
  onProgress?.(soFar());
  const missing = drawn.filter((_, index) => !known[index]);
  await inTurns(missing, async (call, index) => {
    if (failures >= MOST_FAILURES) {
      unread++;
      return;
    }
    try {
      add(call, await learn(app, call, index < READS_AT_ONCE, signal));
      failures = 0;
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof GoogleError) || hasStatus(error, ...HOPELESS)) throw error;
      unread++;
      if (error.passing) failures++;
    }
    onProgress?.(soFar());
  });
  return soFar();
}

/** Undefined if the app's settings cannot be read. */
export function logsCalls(app: App): Promise<boolean | undefined> {
  const { conversations } = app.lane.google(app.principal, app.urgency);
  return optional(app, 'whether the app logs calls', conversations.areLogged(app.name, app.lane.signal));
}
