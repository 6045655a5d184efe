import { hasStatus } from '../../../google/error.js';
import { VERSION_LIMITS } from '../../../google/own-versions.js';
import type { Finding } from '../finding.js';
import { repairApp } from './clean-up.js';
import { rehearseEdit } from './edit.js';
import { readMark } from './entries.js';
import { rehearseLock } from './lock.js';
import { leaveFor } from './obstacle.js';
import { editedMeanwhile, Halt, type Run } from './run.js';
import { lookAtDraft } from './sight.js';
import { rehearseUndo } from './undo.js';
import { held, untried } from './verdict.js';
import { flawOf, saveDraft } from './version.js';

/** Nothing is edited that could not be put back. So the description is first written as it is, which changes nothing. */
async function ensureRepairable(run: Run): Promise<void> {
  const { google, app, signal } = run;
  const permit = await leaveFor(run);
  const { description, etag } = await google.lock.read(app, signal);
  await google.lock.set(app, { description, etag }, permit, signal).catch((error: unknown) => {
    throw hasStatus(error, 'ABORTED') ? editedMeanwhile(['the app’s settings']) : error;
  });
}

/** The rehearsal from its first write to its last step. Whatever it leaves is in `run.traces`. */
export async function* steps(run: Run): AsyncGenerator<Finding> {
  const { google, app, signal, traces } = run;
  const older = await google.studio.versions(app, signal);
  if (older.length >= VERSION_LIMITS.full)
    throw new Halt(
      `the app has ${older.length} versions`,
      'Delete some in the console, or name another app with --writes APP.',
    );
  run.mark = await readMark(run);
  const start = await lookAtDraft(google.studio.ces, app, signal);
  run.description = start.description;
  traces.states.push(start);
  await ensureRepairable(run);

  traces.olderVersions = new Set(older.map(({ name }) => name));
  const before = await saveDraft(run, 'before');
  traces.wayBack = { name: before.name, title: before.title };
  const firstFlaw = await flawOf(run, before, start);
  const edited = yield* rehearseEdit(run, start);
  // The draft now equals its last version, as after any turn that only read. Google may skip a restore then.
  const after = await saveDraft(run, 'after');
  const flaw = firstFlaw ?? (await flawOf(run, after, edited.draft));
  yield flaw ?? held('version');

  if (flaw) yield untried('undo', 'a restore could lose what the version lacks');
  const isUndone = !flaw && (yield* rehearseUndo(run, before, edited));
  // In case the lock does not come off. What this cannot repair, the clean-up reports.
  await repairApp(run);
  yield* rehearseLock(run, edited.isByArc, isUndone ? after : undefined);
}
