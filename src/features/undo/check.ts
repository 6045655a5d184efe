import { z } from 'zod';
import type { AppState } from '../../google/app-lock.js';
import { hasStatus } from '../../google/error.js';
import { json, text } from '../../google/json.js';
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

const savedApp = z.object({ description: text, metadata: json });

interface Saved extends z.output<typeof savedApp> {
  /** Of the version's resources, by path. */
  fingerprints: Record<string, string> | undefined;
}

/** A restore goes ahead without what Google will not show. */
function unlessHidden(error: unknown): undefined {
  if (hasStatus(error, 'PERMISSION_DENIED', 'UNKNOWN')) return undefined;
  throw error;
}

/** Without its snapshot the restore is not checked. */
async function readVersion({ studio, name, lane }: App, point: Point): Promise<Saved> {
  const { snapshot = {} } =
    (await studio.version(name, lastSegment(point.version), lane.signal).catch(unlessHidden)) ?? {};
  const contents = contentsOf(snapshot);
  const fingerprints =
    contents && Object.fromEntries(Object.entries(contents).map(([path, { fingerprint }]) => [path, fingerprint]));
  return { ...savedApp.parse(json.parse(snapshot.app)), fingerprints };
}

export interface UndoReady {
  saved: Saved;
  /** The app's own fields, as they are now. */
  app: AppState | undefined;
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
  let saved;
  try {
    saved = await readVersion(app, point);
  } catch (error) {
    if (!hasStatus(error, 'NOT_FOUND')) throw error;
    await noteGone(owner, app, [lastSegment(point.version)]);
    return { refused: { kind: 'gone' } };
  }
  // Read before the changelog, so that its etag also guards against an edit of the app that comes after that.
  const fields = await owner.google(app.principal).lock.read(app.name, owner.signal).catch(unlessHidden);
  const rows = await historySince(app, ledger, point.mark);
  if (!rows) return { refused: { kind: 'too_many' } };
  const standing = standingSince(point, rows, ledger.writes);
  const { head, count } = extentOf(standing);
  if (head !== plan.head || count !== plan.count) return { refused: { kind: 'outdated' } };
  const resources = pathsOf(standing.filter((row) => row.inDraft));
  return { ready: { saved, app: fields, resources } };
}
