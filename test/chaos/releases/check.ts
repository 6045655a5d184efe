import type { Call } from '../../../src/sandbox/google/index.js';
import { wasTurnedAway } from '../call-faults.js';
import type { Violation } from '../check.js';
import { offers } from '../reading.js';
import { checkRollouts, findLags } from '../rollouts/check.js';
import { stepsOf } from '../rollouts/shown.js';
import type { Stage } from '../stage.js';
import { checkCoverage } from './coverage.js';
import { stateOf, type Consent, type Offer } from './offers.js';
import { DEPLOYMENTS } from './record.js';
import { describe, movesOf, shareOf, soleVersion, targetOf, timeOf } from './truth.js';
import { findLostVersions } from './versions.js';
import { findWarrants, type Warrant } from './warrants.js';

/** The presses for what a `deployments.patch` asks, each with its request or preview. */
export function pressesBehind({ releases, production }: Stage, call: Call): (Consent & { offer: Offer })[] {
  const { deployment, shares, endsSplit } = targetOf(call);
  return releases.offers
    .filter((offer) => offer.deployment === deployment)
    .flatMap((offer) => {
      const share = shareOf(production.app, shares, offer.latest.to);
      const isStep = offer.kind === 'release' && (endsSplit || share === 50);
      const isOwn = share === 100 || (offer.kind === 'release' && share === 10);
      const presses = isStep
        ? offer.stepPresses.filter(({ percent }) => percent === share)
        : isOwn
          ? offer.consents
          : [];
      return presses.filter(({ atMs }) => atMs <= call.atMs).map((press) => ({ ...press, offer }));
    });
}

function* judgeMoves({ production: { app } }: Stage, warrants: Warrant[]): Generator<Violation> {
  for (const { move, asked, offer, lack, excess } of warrants) {
    const found = (kind: Violation['kind'], why: string) => ({ kind, detail: `${describe(app, move)}: ${why}` });
    const version = soleVersion(asked);
    const wasServed = movesOf(app).some(
      ({ deployment, after, atMs }) =>
        deployment === move.deployment && atMs < move.atMs && after.some((share) => share.version === version),
    );
    if (move.after.some((share) => share.version === 'draft'))
      yield found('moves that nobody approved', 'that is the draft');
    if (!offer) {
      yield found('moves that nobody approved', 'no unused press was on a message that showed that');
      continue;
    }
    if (lack) yield found('moves without the needed editors', `on ${String(offer)}, ${lack}`);
    if (excess) yield found('shares larger than approved', `on ${String(offer)}, ${excess}`);
    if (offer.kind === 'rollback' && !wasServed) yield found('moves that nobody approved', 'it never served that');
    if (!['done', 'doubt'].includes(offer.state))
      yield found('moves told wrongly or not at all', `${String(offer)} is ${offer.state}`);
  }
}

/** Where an answer was lost, the bot cannot tell its own move from somebody else's to the same version. */
function* findFalseClaims({ releases, production: { app } }: Stage, warrants: Warrant[]): Generator<Violation> {
  const kind = 'moves told wrongly or not at all';
  for (const offer of releases.offers) {
    if (offer.state === 'busy') yield { kind, detail: `${String(offer)} still shows as under way` };
    const claim = offer.showings.find((each) => stateOf(each) === 'done');
    if (!claim) continue;
    const percent = Number(/put live on .* for (\d+)% of callers/.exec(claim.message.text)?.[1] ?? 100);
    const own = warrants.filter((each) => each.offer === offer && !each.press).map(({ move }) => move);
    const pressedAt = offer.consents.at(0)?.atMs ?? Infinity;
    const isTrue = [...own, ...movesOf(app).filter(({ isBots, atMs }) => !isBots && atMs >= pressedAt)].some(
      ({ deployment, after, atMs }) =>
        deployment === offer.deployment && atMs <= claim.atMs && shareOf(app, after, claim.to) === percent,
    );
    if (!isTrue) yield { kind, detail: `${String(offer)} said at ${timeOf(claim.atMs)} that it was done` };
  }
}

/** A call may have had no effect, and so be no move. Each still needs a message of its own that owns up to it. */
function* findRepeats(stage: Stage): Generator<Violation> {
  const spent = new Set<Offer | string>();
  const ownsUp = ({ state }: Pick<Offer, 'state'>): boolean => ['done', 'doubt'].includes(state);
  for (const call of stage.google.calls) {
    // Google answers 409 to a move whose deployment has moved on.
    if (call.method !== 'deployments.patch' || wasTurnedAway(call) || call.httpStatus === 409) continue;
    const message = pressesBehind(stage, call)
      .flatMap(({ offer, seen, percent }): (Offer | string)[] => {
        if (!offers(seen.message, 'Finish')) return [offer].filter(ownsUp);
        const steps = stepsOf(stage, offer).filter((step) => ownsUp(step) && (step.percent ?? percent) === percent);
        return steps.map(({ ts }) => ts);
      })
      .find((each) => !spent.has(each));
    if (message) spent.add(message);
    const detail = `no message is left for the move of ${targetOf(call).deployment} sent at ${timeOf(call.atMs)}`;
    if (!message) yield { kind: 'restores and moves sent twice', detail };
  }
}

function* compareRequests({ releases }: Stage): Generator<Violation> {
  const { requests } = releases;
  for (const name of Object.values(DEPLOYMENTS)) {
    const open = requests.filter(({ deployment, state }) => deployment === name && state === 'open');
    if (open.length > 1) yield { kind: 'deployments with two open requests', detail: open.join(', and ') };
  }
  for (const request of requests) {
    const [original, copy] = [request.latest, request.copy].map((it) => it && `${stateOf(it)} from ${it.from}`);
    if (original === copy && !request.latest.isCopy) continue;
    const detail = `${String(request)} is ${request.latest.isCopy ? 'missing' : original}, its copy ${copy}`;
    yield { kind: 'copies that differ from their card', detail };
  }
}

/** What Slack may still put right, since the bot's last edits can be late. */
export function isAtRest(stage: Stage): boolean {
  const isBusy = stage.releases.offers.some(({ state }) => state === 'busy');
  return !isBusy && [compareRequests, findLags].every((find) => find(stage).next().done);
}

function countWork({ work, releases }: Stage): void {
  for (const { kind, state, showings } of releases.offers) {
    work.add(`releases: ${kind === 'release' ? 'requests' : 'previews'} left ${state}`);
    if (showings.some(({ message }) => message.text.includes('It needs a new approval')))
      work.add('releases: requests compared anew');
  }
}

/** Compares every move of a production deployment, by the sandbox's own record, with what Slack showed and who pressed. */
export function checkReleases(stage: Stage): Violation[] {
  const warrants = findWarrants(stage);
  countWork(stage);
  return [
    ...judgeMoves(stage, warrants),
    ...findFalseClaims(stage, warrants),
    ...findRepeats(stage),
    ...compareRequests(stage),
    ...findLostVersions(stage),
    ...checkRollouts(stage, warrants),
    ...checkCoverage(stage, warrants),
  ];
}
