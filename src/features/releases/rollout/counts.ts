import { DAY_MS } from '../../../process/timing.js';
import type { App } from '../../../studio/app.js';
import { logsCalls, sampleCalls } from '../../../studio/calls/sample.js';
import { SIGNS, tally, type Tally } from '../../../studio/calls/signs.js';
import { EVERYBODY, type Rollout } from '../rollout-spec.js';
import type { Plan } from '../spec.js';
import type { Pair } from './verdict.js';

const MOST_PER_LOOK = 100;
const MOST_BEFORE = 400;

export function sumOf(tallies: Tally[]): Tally {
  const sum = tally([]);
  for (const { read, signs } of tallies) {
    sum.read += read;
    for (const sign of SIGNS) {
      sum.signs[sign].bad += signs[sign].bad;
      sum.signs[sign].of += signs[sign].of;
    }
  }
  return sum;
}

export function isForEverybody({ stages }: Rollout): boolean {
  return stages.at(-1)?.percent === EVERYBODY;
}

export function splitPairs({ stages }: Rollout): Pair[] {
  return stages.filter(({ percent }) => percent !== EVERYBODY);
}

/** In a split, the two versions side by side. Once everybody gets the new one, that against the day before. */
export function pairsOf(rollout: Rollout): Pair[] {
  if (!isForEverybody(rollout)) return splitPairs(rollout);
  const whole = rollout.stages.filter(({ percent }) => percent === EVERYBODY);
  return [{ fresh: sumOf(whole.map(({ fresh }) => fresh)), old: rollout.before?.tally ?? tally([]) }];
}

async function countBefore(app: App, { deployment, version }: Plan, rollout: Rollout): Promise<void> {
  const { beganAt } = rollout;
  const { calls, unread, covered } = await sampleCalls(app, { from: beganAt - DAY_MS, to: beganAt, most: MOST_BEFORE });
  // It is read only once, so an outage must not leave it thin for good.
  if (unread > calls.length) return;
  const own = calls.filter((call) => call.deployment === deployment.id && call.version !== version.id);
  rollout.before = { tally: tally(own), covered };
}

/** Adds a sample of the calls since the last look. The counts and the cursor change together, so none counts twice. */
export async function countCalls(app: App, plan: Plan, rollout: Rollout): Promise<void> {
  const { deployment, version, live } = plan;
  const { cursor: from } = rollout;
  if (isForEverybody(rollout) && !rollout.before) await countBefore(app, plan, rollout);
  const to = app.google.clock.now() - app.timing.callSettleMs;
  if (to <= from) return;
  const { calls, listed, newestAt } = await sampleCalls(app, { from, to, most: MOST_PER_LOOK });
  for (const call of calls.filter((each) => each.deployment === deployment.id && each.at > from)) {
    const stage = rollout.stages.findLast((each) => each.from <= call.at);
    const answered = call.version ?? (stage?.percent === EVERYBODY ? version.id : undefined);
    const side = answered === version.id ? 'fresh' : answered === live.id ? 'old' : undefined;
    if (stage && side) stage[side] = sumOf([stage[side], tally([call])]);
    if (!answered) rollout.unplaced++;
  }
  // Google may list a call late, so the next look begins at the newest that it has listed, and not at this one's end.
  rollout.cursor = Math.max(from, newestAt ?? from);
  rollout.listed += listed;
  rollout.trouble = listed === 0 && (await logsCalls(app)) === false ? 'unlogged' : undefined;
}
