import { repairOf } from '../../../features/undo/index.js';
import type { AppPatch, AppState } from '../../../google/app-lock.js';
import { servedBy } from '../../../google/deployments.js';
import { faultOf, hasStatus, undefinedIfGone } from '../../../google/error.js';
import { lastSegment } from '../../../google/names.js';
import { RESTORE_MARK } from '../../../google/restore-mark.js';
import type { VersionSummary } from '../../../google/studio.js';
import { sleep } from '../../../process/wait.js';
import { OPERATOR } from '../../../studio/gate/gate.js';
import { check, type Finding } from '../finding.js';
import { whenIdle } from '../own-session.js';
import { addsWord, entriesAfter } from './entries.js';
import { unlock } from './lock.js';
import { patchApp } from './patch.js';
import type { Run } from './run.js';
import { descriptionOf, lookAtDraft, namesBetween, withoutWord } from './sight.js';
import { isByGoogle, isOwn, readVersion, titleOf } from './version.js';

// Each part goes by a fresh read and not by what the steps believe, so it is the same after a lost answer or Ctrl+C.

type Part = 'turn' | 'lock' | 'description' | 'versions' | 'restore' | 'draft';

function left(part: Part, what: string, fix: string, error?: unknown): Finding {
  const cause = error ? faultOf(error).status : undefined;
  return check('writes.left', part).fail(`Left behind: ${what}${cause ? ` (${cause})` : ''}`, fix, cause);
}

async function endTurn({ google, session, signal, timing, traces }: Run): Promise<Finding[]> {
  if (traces.session !== 'busy') return [];
  // Where Google offers no cancel, the turn is waited for.
  await google.arc.cancel(session, OPERATOR.housekeeping, signal).catch(() => undefined);
  const patience = AbortSignal.any([signal, AbortSignal.timeout(timing.undoWaitMs)]);
  await whenIdle(google.arc, session, patience).catch(undefinedIfGone);
  traces.session = 'idle';
  return [];
}

const UNLOCK = 'Unlock it in the console, in the app’s settings.';

async function liftLock(run: Run): Promise<Finding[]> {
  if (!run.traces.holdsLock) return [];
  const { lock, error } = await unlock(run);
  if (lock === 'off') return [];
  return lock === 'stuck'
    ? [left('lock', 'the app is still locked', UNLOCK, error)]
    : [
        left(
          'lock',
          'the lock, because the app has been frozen meanwhile',
          `The freeze’s end will not lift it. ${UNLOCK}`,
        ),
      ];
}

/** The description without the rehearsal's edit, and with anybody else's. */
async function cleanDescription(run: Run, now: string): Promise<string> {
  const rest = withoutWord(now, run.word);
  if (rest.trim() === run.description.trim()) return run.description;
  // Arc may have reworded more than it was asked to. If nobody has edited since, its entry has the text from before.
  const last = (await entriesAfter(run, run.mark).catch(() => undefined))?.entries.findLast(({ path }) => path === '');
  const isArcs = last && addsWord(last, run.word) && descriptionOf(last.entry.newResource) === now;
  if (isArcs && last.entry.originalResource) return descriptionOf(last.entry.originalResource);
  return rest.trim() ? rest : run.description;
}

async function repair(run: Run, state: AppState): Promise<AppPatch | undefined> {
  const patch = repairOf(state, run.traces.restore ? run.traces.keys : []);
  const now = descriptionOf(state);
  if (now.includes(run.word)) patch.description = await cleanDescription(run, now);
  return Object.keys(patch).length > 0 ? patch : undefined;
}

const byHand = ({ word }: Run): string =>
  `In the console, remove ${word} and ${RESTORE_MARK} from the app’s description, where they stand.`;

/** Takes the word and the Undo's mark out of the description, and puts back the metadata that a restore changed. */
export async function repairApp(run: Run): Promise<Finding[]> {
  let owed: AppPatch | undefined;
  const { isDone, error } = await patchApp(run, OPERATOR.write, async (state) => (owed = await repair(run, state)));
  if (isDone) {
    run.traces.keys = [];
    return [];
  }
  const found =
    owed?.description === undefined ? [] : [left('description', 'words in the app’s description', byHand(run), error)];
  if (!owed?.metadata) return found;
  const fix = `Set the app’s metadata to ${JSON.stringify(owed.metadata)}, or push the app again.`;
  return [...found, left('description', 'older metadata, which a restore brought back', fix, error)];
}

/** What differs from the start, where that may be the rehearsal's doing. The version from the start then stays. */
async function checkDraft({ google, app, signal, traces }: Run): Promise<Finding[]> {
  const { wayBack, states } = traces;
  const [start] = states;
  if (!start || !wayBack || !traces.mayHaveStrayed) return [];
  const names = namesBetween(start, await lookAtDraft(google.studio.ces, app, signal));
  traces.mayHaveStrayed = names.length > 0;
  const fix = `If nobody wants that, restore the version ${wayBack.title} in the console. It holds the draft from before the rehearsal.`;
  return traces.mayHaveStrayed ? [left('draft', `a change of ${names.join(', ')}`, fix)] : [];
}

/** Resolves to why the version stays, if it does. */
async function remove(run: Run, version: VersionSummary, isDeployed: boolean): Promise<string | undefined> {
  const { google, app, signal, traces } = run;
  if (isDeployed) return 'a deployment serves it';
  if (traces.restore === 'running') return 'a restore may still need it';
  if (traces.mayHaveStrayed && version.name === traces.wayBack?.name) return 'it is the way back';
  try {
    if (!isOwn(run, version)) {
      const { sight } = await readVersion(run, version);
      if (traces.states.every((state) => namesBetween(state, sight).length > 0))
        return 'it holds somebody else’s change';
    }
    await google.studio.deleteVersion(app, lastSegment(version.name), version.etag, OPERATOR.housekeeping, signal);
    return undefined;
  } catch (error) {
    return hasStatus(error, 'NOT_FOUND') ? undefined : signal.aborted ? 'interrupted' : faultOf(error).status;
  }
}

async function removeVersions(run: Run): Promise<Finding[]> {
  const { google, app, signal, traces } = run;
  const { studio } = google;
  if (!traces.olderVersions) return [];
  const versions = await studio.versions(app, signal);
  for (const name of traces.saved) {
    if (versions.some((each) => each.name === name)) continue;
    const unlisted = await studio.versionSummary(app, lastSegment(name), signal).catch(undefinedIfGone);
    if (unlisted) versions.push(unlisted);
  }
  const isAdded = (each: VersionSummary): boolean =>
    isOwn(run, each) || (!!traces.restore && isByGoogle(each) && !traces.olderVersions?.has(each.name));
  const served = (await studio.deployments(app, signal)).flatMap(servedBy).map(({ version }) => version);
  const found: Finding[] = [];
  for (const version of versions.filter(isAdded)) {
    const why = await remove(run, version, served.includes(lastSegment(version.name)));
    if (why)
      found.push(
        left('versions', `the version ${titleOf(version)} (${why})`, 'Delete it in the console, once nobody needs it.'),
      );
  }
  return found;
}

/** No predefined role may delete a session, and one that stays does no harm. Resolves to whether it is gone. */
async function removeSession({ google, session, signal, traces }: Run): Promise<boolean> {
  if (!traces.session) return true;
  if (traces.session === 'busy') return false;
  return google.arc.delete(session, OPERATOR.housekeeping, signal).then(
    () => true,
    (error: unknown) => hasStatus(error, 'NOT_FOUND'),
  );
}

/** Removes what the rehearsal made, and names what it could not. A part that fails does not keep the next from running. */
export async function* cleanUp(run: Run): AsyncGenerator<Finding> {
  const { traces, word, signal, timing } = run;
  const found: Finding[] = [];
  async function attempt(part: Part, work: (run: Run) => Promise<Finding[]>, what: string, fix: string): Promise<void> {
    const unknown = (error: unknown): Finding[] => [
      left(part, `perhaps ${what}`, fix, signal.aborted ? undefined : error),
    ];
    found.push(...(await work(run).catch(unknown)));
  }

  await attempt('turn', endTurn, 'a turn of Arc that still runs', `Once it is over: ${byHand(run)}`);
  if (traces.isInDoubt) await sleep(timing.recheckMs, signal).catch(() => undefined);
  if (traces.restore === 'running')
    found.push(
      left(
        'restore',
        'a restore that may still run',
        `Edit nothing until the app’s changelog shows its end. ${byHand(run)}`,
      ),
    );
  await attempt('lock', liftLock, 'the lock', UNLOCK);
  if (traces.olderVersions) await attempt('description', repairApp, 'words in the app’s description', byHand(run));
  await attempt('draft', checkDraft, 'a change that nobody asked for', 'Look at the app’s changelog in the console.');
  for (const name of traces.besideDraft ?? [])
    found.push(
      left(
        'draft',
        `a change of ${name}`,
        'No version holds that. The changelog in the console shows what it was before.',
      ),
    );
  const copies = traces.restore ? ', and those that system@google.com saved just now' : '';
  await attempt(
    'versions',
    removeVersions,
    'some versions',
    `In the console, delete those whose name begins with ${word}${copies}.`,
  );
  const isSessionGone = await removeSession(run);

  yield* found;
  if (found.length === 0)
    yield check('writes.clean').ok('Cleaned up: the app keeps no edit, version or lock of the rehearsal');
  if (!isSessionGone)
    yield check('writes.session').aside(
      `Arc’s session ${word} could not be deleted. It does no harm, and Google deletes it after 60 days`,
    );
}
