import { areSame, percentIn } from '../../../google/deployments.js';
import type { Share } from '../../../google/studio.js';
import { tally } from '../../../studio/calls/signs.js';
import { EVERYBODY, type Rollout, type Sight } from '../rollout-spec.js';
import { wantedBy, type Plan } from '../spec.js';
import { isForEverybody } from './pairs.js';

/** Later changes of the shares go on in the last. */
const MOST_STAGES = 20;

export function isOver({ rollout, rolledBackBy }: Plan): boolean {
  return rolledBackBy !== undefined || !!rollout?.isReplaced;
}

/** The shares, while the version is one of several. */
export function splitOf(plan: Plan): Share[] | undefined {
  const serves = plan.rollout?.serves;
  return serves && serves.length > 1 && !isOver(plan) ? serves : undefined;
}

export function noteServes(plan: Plan, rollout: Rollout, { serves, labels, at }: Sight): void {
  rollout.seenAt = Date.now();
  if (rollout.isRestored) Object.assign(rollout, { isRestored: undefined, wanted: serves });
  if (isOver(plan) || (rollout.serves && areSame(rollout.serves, serves))) return;
  const { version, live } = plan;
  const { stages, round, wanted, beganAt } = rollout;
  const percent = percentIn(serves, version.id);
  const from = Math.max(at, stages.at(-1)?.from ?? beganAt);
  // Any other split is somebody else's, such as the next release's, in which this version is the old one.
  const isOwnSplit = !isForEverybody(rollout) && percentIn(serves, live.id) !== undefined;
  const isReplaced = percent === undefined || (serves.length > 1 && !isOwnSplit);
  if (!isReplaced && (stages.length < MOST_STAGES || percent === EVERYBODY))
    stages.push({ from, percent, fresh: tally([]), old: tally([]) });
  Object.assign(rollout, {
    serves,
    labels: { ...rollout.labels, ...labels, [version.id]: version.label, [live.id]: live.label },
    isReplaced,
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
    seenAt: Date.now(),
    stages: [],
    running: [],
    cursor: at,
    listed: 0,
    unplaced: 0,
    unread: 0,
    lookAt: Date.now() + (isSeen ? waitMs : 0),
    told: [],
  };
  if (isSeen) noteServes(plan, plan.rollout, { serves: wanted, at });
}
