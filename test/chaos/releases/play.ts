import { setTimeout as sleep } from 'node:timers/promises';
import { watch } from '../feed.js';
import { EDITORS } from '../production/team.js';
import type { Random } from '../random.js';
import { letCallersCall } from '../rollouts/calls.js';
import { standingRollout, tend } from '../rollouts/stepping.js';
import type { Stage } from '../stage.js';
import { ask, waitingRequest, WAYS_TO_ASK } from './asking.js';
import { moveInConsole } from './console.js';
import { OF_RELEASES, tooFew, type Deed } from './coverage.js';
import { decide, DECISIONS, SHARES, type Shares } from './deciding.js';
import { goBack, WAYS_BACK } from './going-back.js';
import { Hands } from './hands.js';
import { DEPLOYMENTS, RELEASE_FEED } from './record.js';
import { movesOf } from './truth.js';

function sharesFor(hands: Hands, lacks: Deed[]): Shares {
  if (!hands.stage.plays('rollouts')) return SHARES.everybody;
  const mixed = [SHARES['start first'], SHARES['start second']];
  if (lacks.includes('approvals of two different shares')) return hands.pick(mixed);
  const needsStart = lacks.some((deed) => !(deed in OF_RELEASES));
  const wanted = [
    ...(needsStart ? [SHARES.start, hands.pick(mixed)] : []),
    ...(lacks.includes('releases to everybody') ? [SHARES.everybody, SHARES.everybody] : []),
  ];
  return hands.pick(wanted.length > 0 ? wanted : [SHARES.everybody, ...Object.values(SHARES)]);
}

/** Each step goes by what Slack shows, so that one which came to nothing holds nothing up. */
async function lookAfter(hands: Hands, isLate: () => boolean): Promise<void> {
  const { stage, random, name } = hands;
  const { production } = stage;
  const wayToAsk = random.dealer(WAYS_TO_ASK);
  const wayBack = random.dealer(WAYS_BACK);
  const decision = random.dealer(DECISIONS);
  const wish = random.dealer(['release', 'release', 'release', 'rollback', 'rollback', 'console']);
  let lacks = tooFew(stage);
  for (; hands.goesOn(); await sleep(random.between(100, 500))) {
    if (stage.isBotDown() || (stage.outages > 0 && random.chance(0.9))) continue;
    // People mostly sit a freeze out, but it has to have something to hold back.
    if (production.mayBeFrozen && random.chance(0.8)) continue;
    const request = waitingRequest(hands);
    const moves = movesOf(production.app).filter(({ deployment }) => deployment === name);
    const isSplit = moves.at(-1)!.after.length > 1;
    // Its first two moves were to the draft and to the first release.
    const hasMoved = moves.length > 2;
    if (lacks.length > 0) lacks = tooFew(stage);
    // Near the end, people see only to what the run still lacks.
    const lack = isLate() ? hands.pick(lacks) : undefined;
    const owed = lack && (lack === 'Roll backs' ? 'rollback' : 'release');
    const goesOnWithRelease = !hasMoved || (request && !owed && random.chance(0.85));
    const next = isSplit ? 'rollback' : goesOnWithRelease ? 'release' : (owed ?? wish());
    // The message of a start comes a little after its split.
    const rollout = isSplit && (await hands.see(() => standingRollout(hands), moves.at(-1)!.isBots ? undefined : 0));
    const isBad = stage.plays('rollouts') && random.chance(lacks.includes('alarms') ? 0.5 : 0.15);
    if (!rollout && random.chance(0.3)) letCallersCall(hands, 10);
    if (rollout) await tend(hands, rollout, lacks);
    else if (next === 'rollback') await goBack(hands, wayBack());
    else if (next === 'console') moveInConsole(hands);
    else if (!request) await ask(hands, wayToAsk(), isBad);
    else if (request.state === 'open')
      await decide(hands, request, owed ? 'approve' : decision(), sharesFor(hands, lacks));
  }
}

/** The team releases, rolls out and rolls back each of the production app's deployments, while its threads and freezes go on. */
export async function playReleases(
  stage: Stage,
  random: Random,
  goesOn: () => boolean,
  isLate: () => boolean,
): Promise<void> {
  if (!stage.plays('production') || !stage.plays('releases')) return;
  await Promise.all([
    watch(stage, RELEASE_FEED, EDITORS[2], goesOn, '/arc watch prod'),
    ...Object.keys(DEPLOYMENTS).map((id) => lookAfter(new Hands(stage, random.fork(id), id, goesOn), isLate)),
  ]);
}
