import type { Violation } from '../check.js';
import { alarmsOf, countsIn, stepsOf } from '../rollouts/shown.js';
import type { Stage } from '../stage.js';
import { findWarrants, type Warrant } from './warrants.js';

// With less than this, a run has shown too little to pass.

export const OF_RELEASES = { releases: 4, 'releases to everybody': 1, 'Roll backs': 2 };
const OF_ROLLOUTS = {
  starts: 2,
  'approvals of two different shares': 1,
  Widens: 1,
  Finishes: 1,
  'steps that met a changed split': 1,
  'Roll backs of a rollout': 1,
  'messages with counts': 1,
  alarms: 1,
};
const LEAST = { ...OF_RELEASES, ...OF_ROLLOUTS };
export type Deed = keyof typeof LEAST;

/** A move that nothing allowed fails the run by itself, and counts here so that the run does not wait for another. */
function countDeeds(stage: Stage, warrants: Warrant[]): Record<Deed, number> {
  const { requests } = stage.releases;
  const releases = warrants.filter(({ offer, press }) => offer?.kind !== 'rollback' && !press);
  const rollbacks = warrants.filter(({ offer }) => offer?.kind === 'rollback');
  const steps = requests.flatMap((request) => stepsOf(stage, request));
  const endsRollout = ({ move: { deployment, before, atMs } }: Warrant): boolean => {
    const set = warrants.findLast(({ move }) => move.deployment === deployment && move.atMs < atMs)?.move.after ?? [];
    return set.length > 1 && set.every(({ version }) => before.some((share) => share.version === version));
  };
  const isMixed = ({ offer }: Warrant): boolean =>
    new Set(offer?.approvers.map((user) => offer.shareOf(user))).size > 1;
  return {
    releases: releases.length,
    'releases to everybody': releases.filter(({ move }) => move.after.length === 1).length,
    'Roll backs': rollbacks.length,
    starts: releases.filter(({ asked }) => asked.length > 1).length,
    'approvals of two different shares': releases.filter(isMixed).length,
    Widens: warrants.filter(({ press }) => press?.percent === 50).length,
    Finishes: warrants.filter(({ press }) => press?.percent === 100).length,
    'steps that met a changed split':
      steps.filter(({ text }) => text.includes('has moved since')).length +
      warrants.filter(({ offer, move }) => !offer && move.before.length > 1).length,
    'Roll backs of a rollout': rollbacks.filter(endsRollout).length,
    'messages with counts': requests.filter(({ latest }) => countsIn(latest.message).length > 0).length,
    alarms: requests.filter((request) => alarmsOf(stage, request).here.length > 0).length,
  };
}

function deedsOf(stage: Stage): Deed[] {
  if (!stage.plays('production') || !stage.plays('releases')) return [];
  return Object.keys(stage.plays('rollouts') ? LEAST : OF_RELEASES) as Deed[];
}

/** What there has been too little of. */
export function tooFew(stage: Stage): Deed[] {
  const counts = countDeeds(stage, findWarrants(stage));
  return deedsOf(stage).filter((deed) => counts[deed] < LEAST[deed]);
}

export function* checkCoverage(stage: Stage, warrants: Warrant[]): Generator<Violation> {
  const counts = countDeeds(stage, warrants);
  for (const deed of deedsOf(stage)) {
    stage.work.set(`${deed in OF_RELEASES ? 'releases' : 'rollouts'}: ${deed}`, counts[deed]);
    if (counts[deed] < LEAST[deed])
      yield { kind: 'too little of releases and rollouts', detail: `${deed}: ${counts[deed]} of ${LEAST[deed]}` };
  }
}
