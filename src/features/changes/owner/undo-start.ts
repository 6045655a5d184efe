import { GoogleError, hasStatus } from '../../../google/error.js';
import { lastSegment, ownName } from '../../../google/names.js';
import { backoffMs } from '../../../process/wait.js';
import { Refused } from '../../../runtime/action.js';
import { ensureNotFrozen } from '../../../runtime/freezes.js';
import { checkAgain } from '../../../runtime/router.js';
import { commitToSending } from '../../../runtime/send-once.js';
import { failureOf } from '../../../ui/failure.js';
import { Frozen } from '../../../ui/freeze.js';
import type { App } from '../app.js';
import { listWork } from '../ledger/boards.js';
import { expectsMore } from '../ledger/claims.js';
import { personFor } from '../ledger/credit.js';
import { historySince } from '../ledger/history.js';
import { isOvertaken, standingSince } from '../ledger/reversal.js';
import { rowsByMaker } from '../ledger/row.js';
import { extentOf } from '../undo/lines.js';
import type { Obstacle } from '../undo/panel.js';
import { contentsOf } from '../versions/fingerprint.js';
import { resourcesOf } from './audit.js';
import { catchUp, noteIdentity } from './look.js';
import type { Owner } from './owner.js';
import type { UndoJob } from './record.js';
import { afterAnswer, endUndo, noteSent, tellState } from './undo-end.js';

const MOST_NAMED = 3;

async function runningTurns(app: App, { where }: UndoJob): Promise<Obstacle | undefined> {
  const turns = await listWork(app, 'running', MOST_NAMED + 1);
  const askers = await Promise.all(
    turns.slice(0, MOST_NAMED).map((turn) => personFor(app, where, turn.asker, turn.where)),
  );
  return turns.length > 0 ? { kind: 'turns', askers, hasMore: turns.length > MOST_NAMED } : undefined;
}

/** A turn has only just made a change that the changelog does not show yet, so no preview can have listed it. */
async function missingEntries(owner: Owner, app: App): Promise<Obstacle | undefined> {
  const works = await listWork(app, 'writing');
  const given = rowsByMaker(owner.record.ledger.rows);
  const isAwaited = works.some(
    (work) =>
      Math.abs(Date.now() - (work.endedAt ?? 0)) < app.timing.lateLookMs && expectsMore(work, given.get(work.id) ?? []),
  );
  return isAwaited ? { kind: 'changelog' } : undefined;
}

function waitFor(owner: Owner, app: App, job: UndoJob, obstacle: Obstacle): void {
  const { retryMs, undoWaitMs, lateLookMs } = app.timing;
  if (Math.abs(Date.now() - job.askedAt) >= undoWaitMs) return endUndo(owner, job, { kind: 'blocked', obstacle });
  const told = JSON.stringify(obstacle);
  if (job.step.stage === 'waiting' && job.step.told !== told)
    tellState(owner, job, { stage: 'waiting', by: job.cause.by, obstacle });
  job.step = { stage: 'waiting', told };
  job.dueAt = Math.min(job.askedAt + undoWaitMs, Date.now() + backoffMs(job.tries++, retryMs / 2, lateLookMs / 8));
  return undefined;
}

/** The fingerprints of the version's resources. A restore goes ahead without them, and is then not checked. */
async function readVersion({ studio, name, lane }: App, job: UndoJob): Promise<Record<string, string> | undefined> {
  try {
    const contents = contentsOf((await studio.version(name, lastSegment(job.point.version), lane.signal)).snapshot);
    return (
      contents && Object.fromEntries(Object.entries(contents).map(([path, { fingerprint }]) => [path, fingerprint]))
    );
  } catch (error) {
    if (hasStatus(error, 'PERMISSION_DENIED', 'UNKNOWN')) return undefined;
    throw error;
  }
}

/** Each wait here may end with the Undo cancelled, so nothing is changed unless it is still the owner's. */
async function tryToSend(owner: Owner, app: App, job: UndoJob): Promise<void> {
  const { record } = owner;
  const { ledger } = record;
  const isCancelled = (): boolean => record.undo !== job;
  // A turn puts itself on the board before it reads the status, so it either sees this Undo or is seen by it.
  await owner.publishStatus();
  let obstacle = await runningTurns(app, job);
  if (!obstacle) await catchUp(owner, app);
  obstacle ??= await missingEntries(owner, app);
  if (isCancelled()) return undefined;
  if (obstacle) return waitFor(owner, app, job, obstacle);
  if (isOvertaken(job.point, ledger.reversals)) return endUndo(owner, job, { kind: 'overtaken' });

  noteIdentity(owner, await app.google.people.emailOf(app.principal));
  const fingerprints = await readVersion(app, job);
  await checkAgain(owner, job.cause, 'decide');
  await ensureNotFrozen(owner, app.name, job.cause.by.id, 'change');
  const rows = await owner.withLedger(() => historySince(app, ledger, job.point.mark));
  if (!rows) return endUndo(owner, job, { kind: 'too_many' });
  const standing = standingSince(job.point, rows, ledger.reversals);
  const { head, count } = extentOf(standing);
  if (head !== job.head || count !== job.count) return endUndo(owner, job, { kind: 'outdated' });
  job.resources = resourcesOf(
    app.name,
    standing.filter((row) => row.inDraft),
  );

  const operation = await app.studio.restore(app.name, lastSegment(job.point.version), owner.signal, () => {
    if (isCancelled()) throw new Error('the Undo was cancelled');
    noteSent(owner, job, fingerprints);
    return commitToSending(owner);
  });
  return afterAnswer(owner, job, operation, ownName(app.name, operation.name));
}

/** One try at getting a confirmed Undo on its way. It is sent only while no turn runs and its preview still holds. */
export async function startUndo(owner: Owner, app: App, job: UndoJob): Promise<void> {
  try {
    await tryToSend(owner, app, job);
  } catch (error) {
    owner.signal.throwIfAborted();
    if (owner.record.undo !== job) return;
    if (error instanceof Refused) return endUndo(owner, job, { kind: 'not_allowed' });
    if (!(error instanceof Frozen)) owner.log.error({ err: error, app: app.name }, 'an undo failed');
    const mayHaveRun = job.step.stage === 'sent' && !(error instanceof GoogleError && error.outcome !== 'unknown');
    if (mayHaveRun) return;
    const { ledger } = owner.record;
    ledger.reversals = ledger.reversals.filter(({ id }) => id !== job.id);
    endUndo(
      owner,
      job,
      hasStatus(error, 'NOT_FOUND') ? { kind: 'gone' } : { kind: 'failed', failure: failureOf(error) },
    );
  }
}
