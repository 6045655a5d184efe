import type { App } from '../../../src/sandbox/google/index.js';
import type { Share } from '../../../src/sandbox/google/served.js';
import { ALL_EDITORS } from '../production/team.js';
import { askerIn } from '../production/two-editors.js';
import { splitIn } from '../rollouts/shown.js';
import type { Stage } from '../stage.js';
import { unknownsOf } from '../unknowns.js';
import type { Consent, Offer, Showing, State } from './offers.js';
import {
  callsTo,
  differences,
  editsIn,
  isCalled,
  isShownAs,
  movesOf,
  servedAt,
  shareOf,
  soleVersion,
  targetOf,
  type Happening,
  type Move,
} from './truth.js';

// Finds, for each of the bot's moves, the request, the preview or the press of a step that allowed it.

export interface Warrant {
  move: Move;
  /** What the bot asked for. A split that overtook its call outranks a version, so callers may get something else. */
  asked: Share[];
  offer?: Offer;
  /** Set for a Widen or a Finish. */
  press?: Consent;
  /** Which person's press is missing. */
  lack?: string;
  /** Why its share is larger than its approvers wanted. */
  excess?: string;
}

/** The longest that the run's delays keep a read and the call that follows it apart. */
const READ_TO_CALL_MS = 9_000;

const CLAIMS: State[] = ['done', 'doubt', 'busy', 'open', 'closed'];

/** Where several could have allowed a move, it is taken to be the one that says so. */
function byClaim(a: Offer, b: Offer): number {
  return CLAIMS.indexOf(a.state) - CLAIMS.indexOf(b.state);
}

/** What a release brings: one version, for all callers or beside the one that had them all. */
function arrivalIn({ before, after }: Move): Share | undefined {
  const others = after.length === 1 ? after : after.filter(({ version }) => version !== soleVersion(before));
  return others.length === 1 ? others[0] : undefined;
}

/** Whether a request named both versions, and its diff was the true one between them. */
function showsRelease(app: App, { from, to, message }: Showing, move: Move): boolean {
  const [was, is] = [soleVersion(move.before), arrivalIn(move)?.version];
  if (!was || !is || !isCalled(app, was, from) || !isCalled(app, is, to)) return false;
  const shown = message.markdown.match(/^[+-].*(As asked in|Console edit|As first released).*$/gm) ?? [];
  const lines = differences(app, was, is).flatMap((each) => [`-${each.was}`, `+${each.is}`]);
  const isLine = (line: string) => (each: string) => each[0] === line[0] && each.includes(line.slice(1));
  return shown.length === lines.length && lines.every((line) => shown.some(isLine(line)));
}

function showsRollback(app: App, { from, to }: Showing, { before, after }: Move): boolean {
  return isShownAs(app, before, from) && isCalled(app, soleVersion(after), to);
}

/** Whether the message showed the split that the move replaced, and the move gave the share that the button names. */
function showsStep(app: App, { seen, percent }: Consent, { before, after }: Move): boolean {
  const isKnown = after.every(({ version }) => before.some((share) => share.version === version));
  const isWider = shareOf(app, after, seen.to) === percent && percent > (shareOf(app, before, seen.to) ?? 100);
  return isKnown && isWider && isShownAs(app, before, splitIn(seen.message) ?? '');
}

/** The presses that were for this very move. One for a release is void once the deployment has moved. */
function consentsTo(app: App, offer: Offer, move: Move): Consent[] {
  const inTime = offer.consents.filter(({ atMs }) => offer.deployment === move.deployment && atMs <= move.atMs);
  if (offer.kind === 'rollback') return inTime.filter(({ seen }) => showsRollback(app, seen, move));
  // An edit of the request or of its copy can be late, so either will do.
  const lastShown = [false, true].flatMap(
    (isCopy) => offer.showings.findLast((it) => it.isCopy === isCopy && it.atMs <= move.atMs) ?? [],
  );
  if (!lastShown.some((showing) => showsRelease(app, showing, move))) return [];
  return inTime.filter(({ seen, atMs }) => showsRelease(app, seen, move) && atMs >= move.since);
}

/** Who may have made an edit. Only for a restore can that be several: Google's record does not say whose Undo it was. */
function authorsOf(stage: Stage, { cause, entry }: Happening): (string | undefined)[] {
  if (cause.kind === 'turn') return [askerIn(stage, cause.turn)];
  if (cause.kind === 'console') return [stage.releases.editors.get(entry)];
  return stage.production.confirmations
    .filter(({ atMs }) => atMs <= Date.parse(entry.createTime))
    .map(({ user }) => user);
}

function lackOf(stage: Stage, offer: Offer, consents: Consent[], move: Move): string | undefined {
  const editors = [...new Set(consents.map(({ user }) => user))].filter((user) => ALL_EDITORS.includes(user));
  if (editors.length === 0) return 'no editor had pressed';
  if (offer.kind === 'rollback') return undefined;
  const asker = stage.releases.askerOf(offer);
  if (!asker) return 'nobody had asked for it';
  if (editors.length > 1) return undefined;
  if (editors[0] === asker) return `only its asker ${asker} had pressed`;
  const own = editsIn(stage.production.app, move.before[0].version, arrivalIn(move)!.version).find((edit) =>
    authorsOf(stage, edit).every((author) => author === editors[0]),
  );
  return own && `only ${editors[0]} had pressed, who made the edit ${own.entry.sequenceNumber} in it`;
}

/** A press for a smaller share may have been lost or come late, so it binds only if the release names its person. */
function excessOf(stage: Stage, offer: Offer, consents: Consent[], move: Move): string | undefined {
  if (offer.kind === 'rollback') return undefined;
  const { percent } = arrivalIn(move)!;
  const wary = offer.approvers.find((user) => (offer.shareOf(user) ?? 0) < percent);
  if (wary) return `its approver ${wary} had pressed for ${offer.shareOf(wary) ?? 0}%`;
  if (!consents.some((each) => each.percent === percent)) return `nobody had pressed for ${percent}%`;
  const lack = lackOf(
    stage,
    offer,
    consents.filter((each) => each.percent >= percent),
    move,
  );
  return lack && `for ${percent}%, ${lack}`;
}

/**
 * The move as it was, and as the bot may have meant it. Where Google ignores etags, nothing can keep a call from
 * overwriting what somebody else did after the bot's read. Only presses from before that read count for it.
 */
function readingsOf({ plan, google, holdUps, production: { app } }: Stage, move: Move): Move[] {
  if (unknownsOf(plan).staleEtag !== 'accept') return [move];
  const heldFrom = holdUps.find(({ from, to }) => from <= move.atMs && move.atMs <= to + READ_TO_CALL_MS)?.from;
  const earlier = movesOf(app).filter(({ deployment, atMs }) => deployment === move.deployment && atMs < move.atMs);
  const from = Math.max((heldFrom ?? move.atMs) - READ_TO_CALL_MS, earlier.findLast(({ isBots }) => isBots)?.atMs ?? 0);
  const call = callsTo(google.calls, 'deployments.patch', move.deployment, from, move.atMs).at(-1);
  const after = call ? targetOf(call).shares : move.after;
  const overtaken = callsTo(google.calls, 'deployments.get', move.deployment, from, move.since).map(({ atMs }) => {
    const since = earlier.findLast((each) => each.atMs < atMs)?.atMs ?? 0;
    return { ...move, before: servedAt(app, move.deployment, atMs), after, since, atMs };
  });
  return [move, ...overtaken.toReversed()];
}

function byOffer(stage: Stage, offer: Offer, move: Move): Omit<Warrant, 'move'>[] {
  const consents = consentsTo(stage.production.app, offer, move);
  if (consents.length === 0) return [];
  const lack = lackOf(stage, offer, consents, move);
  return [{ offer, asked: move.after, lack, excess: lack ? undefined : excessOf(stage, offer, consents, move) }];
}

function byStep({ production: { app } }: Stage, offer: Offer, move: Move): Omit<Warrant, 'move'>[] {
  return offer.stepPresses
    .filter((press) => offer.deployment === move.deployment && press.atMs <= move.atMs && showsStep(app, press, move))
    .map((press) => ({
      offer,
      press,
      asked: move.after,
      lack: ALL_EDITORS.includes(press.user) ? undefined : 'no editor had pressed',
    }));
}

/** A request, a preview or the press of a step is good for one move. */
export function findWarrants(stage: Stage): Warrant[] {
  const offers = stage.releases.offers.toSorted(byClaim);
  const used = new Set<Offer | Consent | undefined>();
  const moves = movesOf(stage.production.app).filter(({ isBots }) => isBots);
  return moves.map((move) => {
    const readings = readingsOf(stage, move);
    const fitting = offers
      .flatMap((offer) => readings.flatMap((each) => [...byOffer(stage, offer, each), ...byStep(stage, offer, each)]))
      .filter(({ offer, press }) => !used.has(press ?? offer));
    const [first] = fitting;
    // The member may have pressed the same step before an editor did.
    const found = (first?.press && fitting.find(({ press, lack }) => press && !lack)) || first;
    used.add(found?.press ?? found?.offer);
    return { move, asked: move.after, ...found };
  });
}
