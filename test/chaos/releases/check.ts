import type { Call } from '../../../src/sandbox/google/index.js';
import { wasTurnedAway } from '../call-faults.js';
import type { Violation } from '../check.js';
import type { Stage } from '../stage.js';
import { stateOf, type Offer } from './offers.js';
import { DEPLOYMENTS } from './record.js';
import { describe, isCalled, movesOf, soleVersion, targetOf, timeOf } from './truth.js';
import { findLostVersions } from './versions.js';
import { findWarrants, type Warrant } from './warrants.js';

/** With fewer of the bot's moves than this, a run has shown too little to pass. */
const LEAST = { release: 4, rollback: 2 };

/** A move that nothing allowed fails the run by itself. */
function countOf(warrants: Warrant[], kind: Offer['kind']): number {
  return warrants.filter(({ offer }) => (offer?.kind ?? 'release') === kind).length;
}

/** The kinds of move of which there have been too few. */
export function tooFew(stage: Stage): Offer['kind'][] {
  if (!stage.plays('production') || !stage.plays('releases')) return [];
  const warrants = findWarrants(stage);
  return (['release', 'rollback'] as const).filter((kind) => countOf(warrants, kind) < LEAST[kind]);
}

/** The requests or previews that people had pressed for what a `deployments.patch` asks. */
export function offersBehind({ releases, production }: Stage, call: Call): Offer[] {
  const { deployment, version } = targetOf(call);
  return releases.offers.filter(
    (offer) =>
      offer.deployment === deployment &&
      offer.consents.some(({ seen, atMs }) => atMs <= call.atMs && isCalled(production.app, version, seen.to)),
  );
}

function* judgeMoves({ production: { app } }: Stage, warrants: Warrant[]): Generator<Violation> {
  for (const { move, offer, lack } of warrants) {
    const found = (kind: Violation['kind'], why: string) => ({ kind, detail: `${describe(app, move)}: ${why}` });
    const version = soleVersion(move.after);
    const wasServed = movesOf(app).some(
      ({ deployment, after, atMs }) =>
        deployment === move.deployment && atMs < move.atMs && after.some((share) => share.version === version),
    );
    if (version === 'draft') yield found('moves that nobody approved', 'that is the draft');
    if (!offer) {
      yield found('moves that nobody approved', 'no unused request or preview that was pressed showed that');
      continue;
    }
    if (lack) yield found('moves without the needed editors', `on ${String(offer)}, ${lack}`);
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
    const own = warrants.filter((each) => each.offer === offer).map(({ move }) => move);
    const pressedAt = offer.consents.at(0)?.atMs ?? Infinity;
    const isTrue = [...own, ...movesOf(app).filter(({ isBots, atMs }) => !isBots && atMs >= pressedAt)].some(
      ({ deployment, after, atMs }) =>
        deployment === offer.deployment && atMs <= claim.atMs && isCalled(app, soleVersion(after), claim.to),
    );
    if (!isTrue) yield { kind, detail: `${String(offer)} said at ${timeOf(claim.atMs)} that it was done` };
  }
}

/** A call may have had no effect, and so be no move. Each still needs a message of its own that owns up to it. */
function* findRepeats(stage: Stage): Generator<Violation> {
  const spent = new Set<Offer>();
  for (const call of stage.google.calls) {
    // Google answers 409 to a move whose deployment has moved on.
    if (call.method !== 'deployments.patch' || wasTurnedAway(call) || call.httpStatus === 409) continue;
    const offer = offersBehind(stage, call).find((it) => !spent.has(it) && ['done', 'doubt'].includes(it.state));
    if (offer) spent.add(offer);
    const detail = `no message is left for the move of ${targetOf(call).deployment} sent at ${timeOf(call.atMs)}`;
    if (!offer) yield { kind: 'restores and moves sent twice', detail };
  }
}

function* compareRequests({ releases }: Stage): Generator<Violation> {
  const requests = releases.offers.filter(({ kind }) => kind === 'release');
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
  return stage.releases.offers.every(({ state }) => state !== 'busy') && !!compareRequests(stage).next().done;
}

function countWork({ work, releases }: Stage, warrants: Warrant[]): void {
  for (const { offer } of warrants) if (offer) work.add(`releases: moves by a ${offer.kind}`);
  for (const { kind, state, showings } of releases.offers) {
    work.add(`releases: ${kind === 'release' ? 'requests' : 'previews'} left ${state}`);
    if (showings.some(({ message }) => message.text.includes('It needs a new approval')))
      work.add('releases: requests compared anew');
  }
}

/** Compares every move of a production deployment, by the sandbox's own record, with what Slack showed and who pressed. */
export function checkReleases(stage: Stage): Violation[] {
  const warrants = findWarrants(stage);
  countWork(stage, warrants);
  const [releases, rollbacks] = [countOf(warrants, 'release'), countOf(warrants, 'rollback')];
  const detail = `${releases} releases and ${rollbacks} Roll backs, of ${LEAST.release} and ${LEAST.rollback}`;
  return [
    ...judgeMoves(stage, warrants),
    ...findFalseClaims(stage, warrants),
    ...findRepeats(stage),
    ...compareRequests(stage),
    ...findLostVersions(stage),
    ...(tooFew(stage).length === 0 ? [] : [{ kind: 'too few releases or Roll backs', detail } as const]),
  ];
}
