import { areSame, percentIn } from '../../../google/deployments.js';
import type { Share } from '../../../google/studio.js';
import { tally } from '../../../studio/calls/signs.js';
import { EVERYBODY, type Rollout } from '../rollout-spec.js';
import { wantedBy, type Plan } from '../spec.js';

/** Later changes of the shares go on in the last. */
const MOST_STAGES = 20;

/** What callers get, the names of those versions, and since when by Google's clock. */
export interface Sight {
  serves: Share[];
  labels?: Record<string, string>;
  at: number;
}

/** Callers no longer get the version. That is final: if it comes back, it is by another release. */
export function isOver({ rollout, version, rolledBackBy }: Plan): boolean {
  return rolledBackBy !== undefined || (!!rollout?.serves && percentIn(rollout.serves, version.id) === undefined);
}

/** The shares, while the version is one of several. */
export function splitOf(plan: Plan): Share[] | undefined {
  const serves = plan.rollout?.serves;
  return serves && serves.length > 1 && !isOver(plan) ? serves : undefined;
}

export function noteServes(plan: Plan, rollout: Rollout, { serves, labels, at }: Sight): void {
  if (isOver(plan) || (rollout.serves && areSame(rollout.serves, serves))) return;
  const { version, live } = plan;
  const { stages, round, wanted, beganAt } = rollout;
  const percent = percentIn(serves, version.id);
  const from = Math.max(at, stages.at(-1)?.from ?? beganAt);
  if (percent !== undefined && (stages.length < MOST_STAGES || percent === EVERYBODY))
    stages.push({ from, percent, fresh: tally([]), old: tally([]) });
  Object.assign(rollout, {
    serves,
    labels: { ...rollout.labels, ...labels, [version.id]: version.label, [live.id]: live.label },
    isElsewhere: !areSame(serves, wanted),
    round: round + 1,
    movedAt: Date.now(),
  });
}

/** `at` is by Google's clock. Unless `isSeen`, the first look says what callers get. */
export function beginRollout(plan: Plan, at: number, isSeen: boolean, waitMs: number): void {
  const wanted = wantedBy(plan);
  plan.rollout = {
    beganAt: at,
    labels: {},
    wanted,
    round: 0,
    movedAt: Date.now(),
    stages: [],
    cursor: at,
    listed: 0,
    unplaced: 0,
    lookAt: Date.now() + (isSeen ? waitMs : 0),
    told: [],
  };
  if (isSeen) noteServes(plan, plan.rollout, { serves: wanted, at });
}
