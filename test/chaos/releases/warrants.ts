import type { App } from '../../../src/sandbox/google/index.js';
import { ALL_EDITORS } from '../production/team.js';
import { askerIn } from '../production/two-editors.js';
import type { Stage } from '../stage.js';
import type { Consent, Offer, Showing, State } from './offers.js';
import { differences, editsIn, isCalled, movesOf, soleVersion, type Happening, type Move } from './truth.js';

// Finds, for each of the bot's moves, the request or the preview that allowed it.

/** `lack` says which person's press is missing. */
export interface Warrant {
  move: Move;
  offer?: Offer;
  lack?: string;
}

const CLAIMS: State[] = ['done', 'doubt', 'busy', 'open', 'closed'];

/** Where several could have allowed a move, it is taken to be the one that says so. */
function byClaim(a: Offer, b: Offer): number {
  return CLAIMS.indexOf(a.state) - CLAIMS.indexOf(b.state);
}

/** Whether a request named both versions, and its diff was the true one between them. */
function showsRelease(app: App, { from, to, message }: Showing, { before, after }: Move): boolean {
  const [was, is] = [soleVersion(before), soleVersion(after)];
  if (!was || !is || !isCalled(app, was, from) || !isCalled(app, is, to)) return false;
  const shown = message.markdown.match(/^[+-].*(As asked in|Console edit|As first released).*$/gm) ?? [];
  const lines = differences(app, was, is).flatMap((each) => [`-${each.was}`, `+${each.is}`]);
  const isLine = (line: string) => (each: string) => each[0] === line[0] && each.includes(line.slice(1));
  return shown.length === lines.length && lines.every((line) => shown.some(isLine(line)));
}

function showsRollback(app: App, { from, to }: Showing, { before, after }: Move): boolean {
  const left = from.match(/“[^”]+”/g) ?? [from];
  const isLeft = before.every(({ version }) => left.some((title) => isCalled(app, version, title)));
  return isLeft && isCalled(app, soleVersion(after), to);
}

/** The presses that were for this very move. One for a release is void once the deployment has moved. */
function consentsTo(app: App, offer: Offer, move: Move, earlier: Move[]): Consent[] {
  const inTime = offer.consents.filter(({ atMs }) => offer.deployment === move.deployment && atMs <= move.atMs);
  if (offer.kind === 'rollback') return inTime.filter(({ seen }) => showsRollback(app, seen, move));
  // An edit of the request or of its copy can be late, so either will do.
  const lastShown = [false, true].flatMap(
    (isCopy) => offer.showings.findLast((it) => it.isCopy === isCopy && it.atMs <= move.atMs) ?? [],
  );
  if (!lastShown.some((showing) => showsRelease(app, showing, move))) return [];
  return inTime.filter(({ seen, atMs }) => showsRelease(app, seen, move) && atMs >= (earlier.at(-1)?.atMs ?? 0));
}

/** Who may have made an edit. Only for a restore can that be several: Google's record does not say whose Undo it was. */
function authorsOf(stage: Stage, { cause, entry }: Happening): (string | undefined)[] {
  if (cause.kind === 'turn') return [askerIn(stage, cause.turn)];
  if (cause.kind === 'console') return [stage.releases.editors.get(entry)];
  return stage.production.confirmations
    .filter(({ atMs }) => atMs <= Date.parse(entry.createTime))
    .map(({ user }) => user);
}

function lackOf(stage: Stage, offer: Offer, consents: Consent[], { before, after }: Move): string | undefined {
  const editors = [...new Set(consents.map(({ user }) => user))].filter((user) => ALL_EDITORS.includes(user));
  if (editors.length === 0) return 'no editor had pressed';
  if (offer.kind === 'rollback') return undefined;
  const asker = stage.releases.askerOf(offer);
  if (!asker) return 'nobody had asked for it';
  if (editors.length > 1) return undefined;
  if (editors[0] === asker) return `only its asker ${asker} had pressed`;
  const own = editsIn(stage.production.app, before[0].version, after[0].version).find((edit) =>
    authorsOf(stage, edit).every((author) => author === editors[0]),
  );
  return own && `only ${editors[0]} had pressed, who made the edit ${own.entry.sequenceNumber} in it`;
}

/** A request or a preview is good for one move. */
export function findWarrants(stage: Stage): Warrant[] {
  const { app } = stage.production;
  const moves = movesOf(app);
  const unused = new Set(stage.releases.offers.toSorted(byClaim));
  return moves.flatMap((move, index): Warrant[] => {
    if (!move.isBots) return [];
    const earlier = moves.slice(0, index).filter(({ deployment }) => deployment === move.deployment);
    const fitting = [...unused].flatMap((offer) => {
      const consents = consentsTo(app, offer, move, earlier);
      return consents.length > 0 ? { offer, lack: lackOf(stage, offer, consents, move) } : [];
    });
    const found = fitting.at(0);
    if (found) unused.delete(found.offer);
    return [{ move, ...found }];
  });
}
