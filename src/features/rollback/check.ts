import { sharesOf } from '../../google/deployments.js';
import { hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { DRAFT, type Deployment } from '../../google/studio.js';
import type { App } from '../../studio/app.js';
import { newestOf } from '../../studio/ledger/changelog.js';
import { historySince } from '../../studio/ledger/history.js';
import { rowsBetween, type Ledger } from '../../studio/ledger/ledger.js';
import type { Move } from '../../studio/receipt.js';

function undefinedIfGone(error: unknown): undefined {
  if (hasStatus(error, 'NOT_FOUND')) return undefined;
  throw error;
}

/** A deployment that went on and came back has moved too. An unreadable changelog must not hold up a Roll back. */
async function hasMovedSince(app: App, ledger: Ledger, { sequence, path }: Move): Promise<boolean> {
  const fresh = await historySince(app, ledger, sequence).catch(() => undefined);
  const rows = fresh ?? (await rowsBetween(app, ledger, sequence));
  return rows.some((row) => row.path === path && (!!row.move || row.action !== 'Update'));
}

/** An app that was made again can have deployments and versions of the same ids. */
function isOfEarlierApp(app: App, { sequence }: Move): Promise<boolean> {
  return newestOf(app).then(
    ({ base }) => sequence < base,
    () => false,
  );
}

/** The deployment as it is now, if the move can be taken back. Otherwise why not. */
export async function checkRollback(
  app: App,
  ledger: Ledger,
  move: Move,
): Promise<Deployment | 'no_deployment' | 'split' | 'moved' | 'no_version'> {
  const { studio, name, lane } = app;
  const [isEarlier, hasMoved, version] = await Promise.all([
    isOfEarlierApp(app, move),
    hasMovedSince(app, ledger, move),
    move.from === DRAFT || studio.version(name, move.from, lane.signal).catch(undefinedIfGone),
  ]);
  // Google may ignore the etag, so this read comes last.
  const deployment = await studio.deployment(name, lastSegment(move.path), lane.signal).catch(undefinedIfGone);
  if (!deployment || isEarlier) return 'no_deployment';
  if (sharesOf(deployment).length > 0) return 'split';
  if (hasMoved || lastSegment(deployment.appVersion) !== move.to) return 'moved';
  return version ? deployment : 'no_version';
}
