import { keysAtRisk } from '../../../features/undo/index.js';
import { GoogleError } from '../../../google/error.js';
import { isJson } from '../../../google/json.js';
import { lastSegment, ownName } from '../../../google/names.js';
import type { Permit } from '../../../google/permit.js';
import type { Operation } from '../../../google/studio.js';
import { backoffMs, sleep } from '../../../process/wait.js';
import { OPERATOR } from '../../../studio/gate/gate.js';
import { leaveFor } from './obstacle.js';
import { mayHaveLanded } from './patch.js';
import { Halt, type Run } from './run.js';
import { descriptionOf, lookAtDraft, namesBetween, type Sight } from './sight.js';
import { ensureUnchanged, isByGoogle, readVersion, type Saved } from './version.js';

// A restore overwrites the whole draft, and takes no etag. So the draft is compared just before, and once more afterwards.

/** Resolves to why Google refused or failed, if it did. A restore is never sent twice. */
async function send(run: Run, version: Saved, permit: Permit): Promise<GoogleError | undefined> {
  const { google, app, signal, timing, traces } = run;
  const earlier = traces.restore;
  traces.restore = 'running';
  let operation: Operation | undefined;
  try {
    operation = await google.studio.restore(app, lastSegment(version.name), permit, signal);
  } catch (error) {
    if (!mayHaveLanded(run, error) && error instanceof GoogleError) {
      traces.restore = earlier;
      return error;
    }
  }
  const name = operation && ownName(app, operation.name);
  const until = performance.now() + timing.undoWaitMs;
  for (let looks = 0; !operation?.done && !operation?.error; looks++) {
    if (looks > 0 && performance.now() > until)
      throw new Halt('Google did not finish a restore', 'Run this again later.');
    await sleep(backoffMs(looks, timing.retryMs, timing.pollMs), signal);
    operation = name ? await google.studio.operation(name, signal).catch(() => undefined) : undefined;
    // With no operation to follow, only the draft shows that it has run.
    if (!operation && descriptionOf(await google.lock.read(app, signal)) === version.sight.description) break;
  }
  traces.restore = 'over';
  return (
    operation?.error && new GoogleError('refused', { status: 'OPERATION_FAILED', detail: operation.error.message })
  );
}

/** An edit in the last instant is in the version that Google saves before it restores. This brings it back. */
async function rescue(run: Run, version: Saved, expected: Sight, older: string[]): Promise<void> {
  const { google, app, signal } = run;
  const listed = await google.studio.versions(app, signal);
  const newest = listed.findLast((each) => isByGoogle(each) && !older.includes(each.name));
  if (!newest) return;
  const copy = await readVersion(run, newest);
  const names = namesBetween(expected, copy.sight);
  if (names.length === 0) return;
  const draftIs = async ({ sight }: Saved): Promise<boolean> =>
    namesBetween(sight, await lookAtDraft(google.studio.ces, app, signal)).length === 0;
  if (await draftIs(version)) await send(run, copy, OPERATOR.write);
  throw new Halt(
    `somebody else changed ${names.join(', ')} just as a restore began`,
    (await draftIs(copy))
      ? 'Their change was put back. Run this again when nobody is editing the app.'
      : `Their change may be missing from the draft. The version ${copy.title} holds it: tell them.`,
  );
}

/** Restores a version over a draft that is still `expected`. Resolves to why Google refused or failed, if it did. */
export async function restore(run: Run, version: Saved, expected: Sight): Promise<GoogleError | undefined> {
  const { google, app, signal, traces } = run;
  const older = (await google.studio.versions(app, signal)).map(({ name }) => name);
  const permit = await leaveFor(run);
  const { metadata } = await google.lock.read(app, signal);
  await ensureUnchanged(run, expected);
  run.stop.throwIfAborted();
  const saved = version.snapshot.app;
  traces.keys = keysAtRisk(metadata, isJson(saved) && isJson(saved.metadata) ? saved.metadata : {});
  const failure = await send(run, version, permit);
  if (traces.restore) await rescue(run, version, expected, older);
  return failure;
}
