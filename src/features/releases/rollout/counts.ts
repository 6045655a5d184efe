import { DAY_MS, HOUR_MS } from '../../../process/timing.js';
import { optional, type App } from '../../../studio/app.js';
import { learn, mayStillRun } from '../../../studio/calls/memory.js';
import { inTurns } from '../../../studio/calls/reader.js';
import { logsCalls, sampleCalls } from '../../../studio/calls/sample.js';
import { tally, type CallFacts } from '../../../studio/calls/signs.js';
import { EVERYBODY, type Earlier, type Rollout } from '../rollout-spec.js';
import type { Plan } from '../spec.js';
import { isThin, sumOf } from './pairs.js';

// Reads the calls that a rollout is judged on.

const MOST_PER_LOOK = 100;
const MOST_OF_THE_HOURS = 300;
const MOST_OF_THE_DAY = 400;
/** Further ones count as far as they have come. */
const MOST_RUNNING = 100;
/** A line's troubles rise and fall with the time of day, so so many hours are set against the same ones before the release. */
const STRETCH_MS = 3 * HOUR_MS;

/** Google listed calls, and gave fewer than half of them. What is counted once must not rest on that. */
class MostlyUnread extends Error {}

async function sample(app: App, from: number, to: number, most: number): ReturnType<typeof sampleCalls> {
  const found = await sampleCalls(app, { from, to, most });
  if (found.unread > found.calls.length) throw new MostlyUnread();
  return found;
}

async function countEarlier(app: App, plan: Plan, from: number, ms: number, most: number): Promise<Earlier> {
  const { calls, covered } = await sample(app, from, from + ms, most);
  const own = calls.filter((call) => call.deployment === plan.deployment.id && call.version !== plan.version.id);
  return { tally: tally(own), covered };
}

/** Once everybody gets the version, each stretch of hours needs its match from before the release. */
async function countBefore(app: App, plan: Plan, rollout: Rollout, until: number): Promise<void> {
  const { stages, beganAt } = rollout;
  const since = stages.find(({ percent }) => percent === EVERYBODY)?.from ?? Infinity;
  for (let from = since; from < Math.min(until, since + DAY_MS); from += STRETCH_MS)
    if (stages.every((stage) => stage.from < from))
      stages.push({ from, percent: EVERYBODY, fresh: tally([]), old: tally([]) });
  for (const stage of stages.filter(({ percent, earlier }) => percent === EVERYBODY && !earlier)) {
    const days = Math.ceil((stage.from + STRETCH_MS - beganAt) / DAY_MS);
    stage.earlier = await countEarlier(app, plan, stage.from - days * DAY_MS, STRETCH_MS, MOST_OF_THE_HOURS);
  }
  if (stages.some(isThin))
    rollout.dayBefore ??= await countEarlier(app, plan, beganAt - DAY_MS, DAY_MS, MOST_OF_THE_DAY);
}

function add(app: App, { version, live }: Plan, rollout: Rollout, call: CallFacts): void {
  const stage = rollout.stages.findLast(({ from }) => from <= call.at);
  const isWhole = stage?.percent === EVERYBODY;
  const answered = call.version ?? (isWhole ? version.id : undefined);
  const side = answered === version.id ? 'fresh' : answered === live.id && !isWhole ? 'old' : undefined;
  const counts = tally([call]);
  if (!stage || !side) rollout.unplaced++;
  else if (mayStillRun(app, call) && rollout.running.length < MOST_RUNNING) {
    const { id, at } = call;
    rollout.running.push({ id, at, side, stage: rollout.stages.indexOf(stage), counts, readAt: Date.now() });
  } else stage[side] = sumOf([stage[side], counts]);
}

/** A handover comes at a call's end, so one that still ran is read again. */
async function followRunning(app: App, rollout: Rollout): Promise<void> {
  const due = rollout.running.filter(({ readAt }) => Math.abs(Date.now() - readAt) >= app.timing.callSettleMs);
  await inTurns(due, async (kept) => {
    const call = await optional(
      app,
      'a running call',
      learn(app, { ...kept, endAt: undefined }, false, app.lane.signal),
      app.timing.quotaWindowMs,
    );
    Object.assign(kept, { counts: call ? tally([call]) : kept.counts, readAt: Date.now() });
    const stage = rollout.stages[kept.stage];
    if (!stage || mayStillRun(app, call ?? kept)) return;
    stage[kept.side] = sumOf([stage[kept.side], kept.counts]);
    rollout.running = rollout.running.filter((each) => each !== kept);
  });
}

async function countNew(app: App, plan: Plan, rollout: Rollout): Promise<Rollout['trouble']> {
  const { cursor: from } = rollout;
  const to = app.google.clock.now() - app.timing.callSettleMs;
  await countBefore(app, plan, rollout, to);
  await followRunning(app, rollout);
  if (to <= from) return undefined;
  const { calls, listed, unread, newestAt } = await sample(app, from, to, MOST_PER_LOOK);
  // The counts and the cursor change together, so no call counts twice.
  for (const call of calls) if (call.deployment === plan.deployment.id && call.at > from) add(app, plan, rollout, call);
  // Google may list a call late, so the next look begins at the newest that it has listed, and not at this one's end.
  rollout.cursor = Math.max(from, newestAt ?? from);
  rollout.listed += listed;
  rollout.unread += unread;
  return listed === 0 && (await logsCalls(app)) === false ? 'unlogged' : undefined;
}

/** Adds a sample of the calls since the last look. Resolves to what stood in its way, if Google itself did not fail. */
export function countCalls(app: App, plan: Plan, rollout: Rollout): Promise<Rollout['trouble']> {
  return countNew(app, plan, rollout).catch((error: unknown) => {
    if (error instanceof MostlyUnread) return 'unread';
    throw error;
  });
}
