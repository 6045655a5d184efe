import { GoogleError } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { ownLabels } from '../../google/own-versions.js';
import { newestOf } from '../../studio/ledger/changelog.js';
import { undosAmong } from '../../studio/ledger/own-writes.js';
import { noteIdentity } from '../../studio/owner/look.js';
import type { Task } from '../../studio/owner/writes/kind.js';
import { countVersions, dropPoint, noUndoAfter, savePoint } from '../../studio/restore-point.js';
import { contentsOf, differences, type Contents } from '../../studio/versions/fingerprint.js';
import type { NoUndo } from '../../studio/versions/point.js';
import type { UndoOutcome, UndoPlan } from './spec.js';
import { clearUndo } from './traces.js';

const MOST_NAMED = 20;

/** Only a version shows the whole draft at once. This one also serves as the next restore point. */
async function compare({ owner, app, job, plan }: Task<UndoPlan>): Promise<ReturnType<typeof differences> | NoUndo> {
  const { studio, name, chat, settings } = app;
  const { signal } = owner;
  if (!settings.restorePoints) return { kind: 'off' };
  const read = async (version: string): Promise<Contents | undefined> =>
    contentsOf((await studio.version(name, lastSegment(version), signal)).snapshot);
  const [wanted, page, count] = await Promise.all([
    read(plan.point.version),
    newestOf(app),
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
export async function verifyUndo(
  task: Task<UndoPlan>,
  isDone: boolean,
): Promise<{ outcome: UndoOutcome; mayChange?: boolean }> {
  const { owner, app, job } = task;
  await dropPoint(app);
  // First, so that the version which is saved next holds none of it.
  await clearUndo(task);
  let mayChange = false;
  const found = await compare(task).catch((error: unknown) => {
    owner.signal.throwIfAborted();
    owner.log.warn({ err: error }, 'the draft could not be compared after a restore');
    mayChange = error instanceof GoogleError && error.passing;
    return noUndoAfter(error);
  });
  const isEqual = Array.isArray(found) && found.length === 0;
  const undo = undosAmong(owner.record.ledger.writes).find(({ id }) => id === job.id);
  if (undo) {
    undo.tookEffect = isDone || isEqual;
    undo.differing = Array.isArray(found) ? found.map(({ path }) => path) : [];
  }
  if (isEqual) return { outcome: { kind: 'restored' } };
  if (!Array.isArray(found)) return { outcome: { kind: 'unchecked', why: found }, mayChange };
  const mark = job.traces?.mark;
  const noMark = mark === 'made' ? undefined : mark === 'sent' ? 'failed' : mark;
  return { outcome: { kind: 'differs', names: found.slice(0, MOST_NAMED).map(({ name }) => name), noMark } };
}
