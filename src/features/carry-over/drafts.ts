import type { Principal } from '../../google/accounts.js';
import { GoogleError, needsSignIn } from '../../google/error.js';
import { DRAFT } from '../../google/studio.js';
import { Refused } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { reach } from '../../studio/app.js';
import {
  compareStages,
  stageOf,
  type Stage,
  type StageComparison,
  type StageDifference,
} from '../../studio/compare/stages.js';
import { readState } from '../../studio/compare/states.js';
import { say } from '../../ui/answers.js';
import { explainError } from '../../ui/failure.js';
import { MOST_CHARS, type Apps, type Item, type Obstacle } from './spec.js';

export interface Drafts extends StageComparison {
  from: Stage;
  to: Stage;
}

export async function readStage(lane: LaneContext, app: string, principal: Principal): Promise<Stage> {
  return stageOf(app, (await readState(reach(lane, app, principal), DRAFT)).resources);
}

/** Always from fresh reads. */
export async function readDrafts(
  lane: LaneContext,
  apps: Apps,
  principal: Principal,
  read = readStage,
): Promise<Drafts> {
  const [from, to] = await Promise.all([read(lane, apps.from, principal), read(lane, apps.to, principal)]);
  return { from, to, ...(await compareStages(from, to)) };
}

/** For an action. The router would explain Google's refusal by the one app that it knows of, which may be the other. */
export async function readOrRefuse(lane: LaneContext, app: string, principal: Principal): Promise<Stage> {
  try {
    return await readStage(lane, app, principal);
  } catch (error) {
    if (lane.signal.aborted || needsSignIn(error) || !(error instanceof GoogleError)) throw error;
    lane.log.warn({ err: error, app }, 'a draft could not be read for a comparison');
    const { label } = lane.labelOf(app, principal);
    throw new Refused(say(`The draft of ${label} could not be read. ${explainError(error, app)}`));
  }
}

export function obstacleTo({ obstacle, diff }: StageDifference): Obstacle | undefined {
  return obstacle ?? (diff.length > MOST_CHARS ? 'long' : undefined);
}

export function itemOf({ type, name, path, action, now, wanted, toSet }: Item): Item {
  return { type, name, path, action, now, wanted, toSet };
}

/** The chosen differences as they are now, and those of them that are no longer as the person saw them. */
export function findAgain({ differences }: Drafts, chosen: Item[]): { found: StageDifference[]; stale: Item[] } {
  const isSame = (a: Item, b: Item): boolean => a.path === b.path && a.now === b.now && a.wanted === b.wanted;
  const found = differences.filter((each) => !obstacleTo(each) && chosen.some((item) => isSame(each, item)));
  return { found, stale: chosen.filter((item) => !found.some((each) => isSame(each, item))) };
}
