import { GoogleError } from '../../../google/error.js';
import { lastSegment } from '../../../google/names.js';
import { ownLabels } from '../../../google/own-versions.js';
import type { Operation } from '../../../google/studio.js';
import { HOUR_MS } from '../../../process/timing.js';
import { backoffMs } from '../../../process/wait.js';
import { referenceOf } from '../../../slack/writers/view.js';
import type { App } from '../app.js';
import { undosAmong, withReversal, type Undo } from '../ledger/reversal.js';
import type { UndoOutcome, UndoState } from '../undo/panel.js';
import { contentsOf, differences, type Contents } from '../versions/fingerprint.js';
import type { NoUndo } from '../versions/point.js';
import { countVersions, dropPoint, noUndoAfter, savePoint } from '../versions/restore-point.js';
import { noteIdentity } from './look.js';
import type { Owner } from './owner.js';
import type { UndoJob } from './record.js';

const CHECK_TRIES = 4;
const MOST_NAMED = 20;

/** The audit record has had these outcomes since the first release. */
const AUDITED: Partial<Record<UndoOutcome['kind'], string>> = { broke: 'failed', gone: 'failed', too_many: 'refused' };

export function tellState(owner: Owner, { id, where, cause }: UndoJob, state: UndoState): void {
  owner.tell(where.lane, { kind: 'undo-state', id, state, principal: cause.principal });
}

function sentUndo({ record }: Owner, job: UndoJob): Undo | undefined {
  return undosAmong(record.ledger.reversals).find(({ id }) => id === job.id);
}

export function noteSent(owner: Owner, job: UndoJob, fingerprints?: Record<string, string>): void {
  const { record } = owner;
  const { id, cause, where, point } = job;
  const sent = { id, by: cause.by, where, point, mark: Math.max(record.ledger.cursor, job.head), sentAt: Date.now() };
  const undo: Undo = {
    ...sent,
    kind: 'undo',
    number: record.undos++,
    tookEffect: false,
    differing: [],
    rewrote: [],
    fingerprints,
  };
  record.ledger.reversals = withReversal(record.ledger.reversals, undo);
  job.step = { stage: 'sent' };
  job.tries = 0;
  tellState(owner, job, { stage: 'restoring', by: cause.by });
}

export function attestUndo(owner: Owner, { id, cause, where, resources }: UndoJob, { kind }: UndoOutcome): void {
  const about = { user: cause.by.id, channel: where.channel, thread: where.root, session: where.session };
  owner.attest({ kind: 'undo', ...about, reference: referenceOf(id), outcome: AUDITED[kind] ?? kind, resources });
}

/** Ends the Undo, which lets turns run again as soon as their threads have heard of it. */
export function endUndo(owner: Owner, job: UndoJob, outcome: UndoOutcome): void {
  const { record } = owner;
  if (record.undo !== job) return;
  record.undo = undefined;
  attestUndo(owner, job, outcome);
  const undo = sentUndo(owner, job);
  if (!undo) return tellState(owner, job, { stage: 'closed', by: job.cause.by, outcome });
  undo.endedAt = job.doneAt ?? Date.now();
  record.closedBy = job.cause.by.name;
  record.reports.push({ id: job.id, outcome, marked: [] });
  record.look.dueAt = record.look.reviewAt = record.versions.dueAt = Date.now();
}

/** Where the answer is lost, the restore gets some time, and then only the draft can tell what became of it. */
export function afterSilence(owner: Owner, job: UndoJob): void {
  job.step = { stage: 'checking', isDone: false };
  job.tries = 0;
  job.dueAt = Date.now() + owner.services.timing.lateLookMs;
}

/** `name` is the operation's, if it is safe to fetch. */
export function afterAnswer(
  owner: Owner,
  job: UndoJob,
  operation: Operation | undefined,
  name: string | undefined,
): void {
  const { retryMs, pollMs } = owner.services.timing;
  if (operation?.error) return endUndo(owner, job, { kind: 'broke', detail: operation.error.message });
  if (operation?.done) {
    job.step = { stage: 'checking', isDone: true };
    job.tries = 0;
    job.dueAt = job.doneAt = Date.now();
    return undefined;
  }
  if (!name || Math.abs(Date.now() - job.askedAt) > HOUR_MS) return afterSilence(owner, job);
  job.step = { stage: 'following', operation: name };
  job.dueAt = Date.now() + backoffMs(job.tries++, retryMs, pollMs);
  return undefined;
}

export async function followUndo(owner: Owner, { studio }: App, job: UndoJob, name: string): Promise<void> {
  try {
    afterAnswer(owner, job, await studio.operation(name, owner.signal), name);
  } catch (error) {
    owner.signal.throwIfAborted();
    owner.log.warn({ err: error }, 'a restore could not be followed');
    afterAnswer(owner, job, undefined, error instanceof GoogleError && error.passing ? name : undefined);
  }
}

/** Only a version shows the whole draft at once. This one also serves as the next restore point. */
async function compare(owner: Owner, app: App, job: UndoJob): Promise<ReturnType<typeof differences> | NoUndo> {
  const { studio, changes, name, chat, settings } = app;
  const { signal } = owner;
  if (!settings.restorePoints) return { kind: 'off' };
  const read = async (version: string): Promise<Contents | undefined> =>
    contentsOf((await studio.version(name, lastSegment(version), signal)).snapshot);
  const [wanted, page, count] = await Promise.all([
    read(job.point.version),
    changes.newest(name),
    countVersions(app, signal),
  ]);
  const labels = ownLabels('undo', job.cause.by.name, chat.permalink(job.where.channel, job.where.root));
  const saved = await savePoint(app, { labels, page, count, undos: owner.record.undos, signal });
  if ('noUndo' in saved) return saved.noUndo;
  noteIdentity(owner, saved.point.identity);
  const draft = contentsOf(saved.version.snapshot) ?? (await read(saved.version.name));
  return wanted && draft ? differences(wanted, draft) : { kind: 'failed' };
}

/** Google documents a restore that does nothing, so its word is not enough: the draft is compared with the version. */
export async function checkUndo(owner: Owner, app: App, job: UndoJob, isDone: boolean): Promise<void> {
  await dropPoint(app);
  const found = await compare(owner, app, job).catch((error: unknown) => {
    owner.signal.throwIfAborted();
    owner.log.warn({ err: error }, 'the draft could not be compared after a restore');
    return error instanceof GoogleError && error.passing && ++job.tries < CHECK_TRIES ? undefined : noUndoAfter(error);
  });
  if (!found) {
    job.dueAt = Date.now() + backoffMs(job.tries, app.timing.retryMs, app.timing.pollMs);
    return undefined;
  }
  const isEqual = Array.isArray(found) && found.length === 0;
  const undo = sentUndo(owner, job);
  if (undo) {
    undo.tookEffect = isDone || isEqual;
    undo.differing = Array.isArray(found) ? found.map(({ path }) => path) : [];
  }
  if (isEqual) return endUndo(owner, job, { kind: 'restored' });
  if (!isDone) return endUndo(owner, job, { kind: 'in_doubt' });
  if (!Array.isArray(found)) return endUndo(owner, job, { kind: 'unchecked', why: found });
  return endUndo(owner, job, { kind: 'differs', names: found.slice(0, MOST_NAMED).map(({ name }) => name) });
}
