import type { AppState } from '../../google/app-lock.js';
import { hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { marked, RESTORE_MARK } from '../../google/restore-mark.js';
import type { App } from '../../studio/app.js';
import { Barred, type Write } from '../../studio/gate/check.js';
import { sendOnce } from '../../studio/gate/gate.js';
import type { Row } from '../../studio/ledger/row.js';
import type { Traces } from '../../studio/owner/entries.js';
import type { Task } from '../../studio/owner/writes/kind.js';
import { contentsOf } from '../../studio/versions/fingerprint.js';
import type { Point } from '../../studio/versions/point.js';

// Google may skip a restore while the draft equals its last version, as it does after any turn that only read.

/** How often the app may change under the mark's call before the restore goes without it. */
const MOST_TRIES = 3;

/** False only where the changelog shows an edit that the last version lacks. `rows` are all changes since the point. */
export async function mayBeSkipped({ studio, name, lane }: App, point: Point, rows: Row[]): Promise<boolean> {
  try {
    const last = await studio.lastVersion(name, lane.signal);
    // If the draft equals the very version that is wanted, nothing is the right thing to do.
    if (!last || lastSegment(last.name) === lastSegment(point.version)) return false;
    const later = rows.filter((row) => row.inDraft && row.at > Date.parse(last.createTime));
    if (later.length === 0) return true;
    // Later edits may have been taken back by hand.
    const saved = contentsOf((await studio.version(name, lastSegment(last.name), lane.signal)).snapshot);
    const latest = [...new Map(later.map((row) => [row.path, row])).values()];
    const differs = ({ action, path, fingerprint }: Row): boolean =>
      action === 'Delete' ? !!saved?.[path] : !!fingerprint && fingerprint !== saved?.[path]?.fingerprint;
    return !saved || !latest.some(differs);
  } catch (error) {
    lane.signal.throwIfAborted();
    lane.log.info({ err: error }, 'the last version could not be read before a restore');
    return true;
  }
}

/** Makes the draft differ, at most once. Where Google refuses, the restore is still tried, since it may not need this. */
export async function markDraft(
  { owner, app, job }: Task<unknown>,
  traces: Traces,
  { description, etag }: AppState,
  write: Write,
): Promise<'again' | undefined> {
  if (traces.mark === 'sent' && description.includes(RESTORE_MARK)) traces.mark = 'made';
  if (traces.mark === 'sent' || traces.mark === 'made') return undefined;
  const sent = await sendOnce(owner, {
    ...write,
    // Retry keeps the job's id, and needs a mark of its own.
    id: `${job.id}/mark/${job.askedAt}`,
    onSent() {
      traces.mark = 'sent';
      traces.isOwed = true;
    },
    call: (permit) =>
      owner.google(app.principal).lock.set(app.name, { description: marked(description), etag }, permit, owner.signal),
  });
  if (sent.state === 'answered') {
    traces.mark = 'made';
    return undefined;
  }
  if (sent.state === 'doubtful') return 'again';
  traces.mark = hasStatus(sent.error, 'PERMISSION_DENIED') ? 'denied' : 'failed';
  if (sent.error instanceof Barred) throw sent.error;
  owner.log.warn({ err: sent.error }, 'the draft could not be marked before a restore');
  // Somebody has just changed the app, so the preview may no longer hold.
  return hasStatus(sent.error, 'ABORTED') && ++traces.clashes < MOST_TRIES ? 'again' : undefined;
}
