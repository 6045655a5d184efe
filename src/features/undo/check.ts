import { hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import type { App } from '../../studio/app.js';
import { historySince } from '../../studio/ledger/history.js';
import { extentOf } from '../../studio/ledger/lines.js';
import { isOvertaken, standingSince } from '../../studio/ledger/own-writes.js';
import { pathsOf } from '../../studio/owner/audit.js';
import { noteGone } from '../../studio/owner/gone.js';
import type { Task } from '../../studio/owner/writes/kind.js';
import { contentsOf } from '../../studio/versions/fingerprint.js';
import type { Point } from '../../studio/versions/point.js';
import type { UndoOutcome, UndoPlan } from './spec.js';

/** The fingerprints of the version's resources. A restore goes ahead without them, and is then not checked. */
async function readVersion({ studio, name, lane }: App, point: Point): Promise<Record<string, string> | undefined> {
  try {
    const contents = contentsOf((await studio.version(name, lastSegment(point.version), lane.signal)).snapshot);
    return (
      contents && Object.fromEntries(Object.entries(contents).map(([path, { fingerprint }]) => [path, fingerprint]))
    );
  } catch (error) {
    if (hasStatus(error, 'PERMISSION_DENIED', 'UNKNOWN')) return undefined;
    throw error;
  }
}

export interface UndoReady {
  fingerprints: Record<string, string> | undefined;
  /** The paths of what it discards. */
  resources: string[];
}

/** An Undo is sent only while its preview still lists all that it would discard. */
export async function checkUndo({
  owner,
  app,
  plan,
}: Task<UndoPlan>): Promise<{ ready: UndoReady } | { refused: UndoOutcome }> {
  const { ledger } = owner.record;
  const { point } = plan;
  if (isOvertaken(point, ledger.writes)) return { refused: { kind: 'overtaken' } };
  let fingerprints;
  try {
    fingerprints = await readVersion(app, point);
  } catch (error) {
    if (!hasStatus(error, 'NOT_FOUND')) throw error;
    await noteGone(owner, app, [lastSegment(point.version)]);
    return { refused: { kind: 'gone' } };
  }
  const rows = await owner.withLedger(() => historySince(app, ledger, point.mark));
  if (!rows) return { refused: { kind: 'too_many' } };
  const standing = standingSince(point, rows, ledger.writes);
  const { head, count } = extentOf(standing);
  if (head !== plan.head || count !== plan.count) return { refused: { kind: 'outdated' } };
  return { ready: { fingerprints, resources: pathsOf(standing.filter((row) => row.inDraft)) } };
}
