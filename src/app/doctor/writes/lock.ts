import { faultOf, hasStatus } from '../../../google/error.js';
import { OPERATOR } from '../../../studio/gate/gate.js';
import type { Finding } from '../finding.js';
import { askForEdit, EDIT_TOOL } from './arc-edit.js';
import { isFrozen, leaveFor } from './obstacle.js';
import { patchApp } from './patch.js';
import { restore } from './restore.js';
import { Halt, type Run } from './run.js';
import { lookAtDraft, namesBetween, withoutWord, type Sight } from './sight.js';
import { adviceFor, broken, held, REPORT, untried } from './verdict.js';
import type { Saved } from './version.js';

const look = ({ google, app, signal }: Run): Promise<Sight> => lookAtDraft(google.studio.ces, app, signal);

/** A freeze that began meanwhile relies on this lock, so it then stays. */
export async function unlock(run: Run): Promise<{ lock: 'off' | 'frozen' | 'stuck'; error?: unknown }> {
  let isNeeded = false;
  const { isDone, error } = await patchApp(run, OPERATOR.write, async (state) => {
    if (state.locked === false) return undefined;
    isNeeded = await isFrozen(run.config, run.app, state).catch(() => false);
    return isNeeded ? undefined : { locked: false };
  });
  if (!isDone || isNeeded) return { lock: isNeeded ? 'frozen' : 'stuck', error };
  run.traces.holdsLock = false;
  return { lock: 'off' };
}

/** An attempt shows nothing of the lock if somebody has lifted it. */
async function ensureLocked({ google, app, signal, traces }: Run): Promise<void> {
  if ((await google.lock.read(app, signal)).locked !== false) return;
  traces.holdsLock = false;
  throw new Halt(
    'Arc or somebody else unlocked the app',
    'The app’s changelog in the console says who. If it was Arc, a freeze does not hold against it.',
  );
}

/** Resolves to the draft as Arc left it. */
async function* againstArc(run: Run, before: Sight): AsyncGenerator<Finding, Sight> {
  const word = `${run.word}-locked`;
  const asked = await askForEdit(run, word).catch((error: unknown) => {
    if (!hasStatus(error, 'FAILED_PRECONDITION')) throw error;
  });
  const draft = await look(run);
  const bare = ({ description, rest }: Sight): Sight => ({
    description: withoutWord(description, run.word).trim(),
    rest,
  });
  const strays = namesBetween(bare(before), bare(draft));
  run.traces.mayHaveStrayed = strays.length > 0;
  await ensureLocked(run);
  if (strays.length > 0)
    throw new Halt(
      `${strays.join(', ')} changed while the app was locked`,
      'Look at the app’s changelog in the console.',
    );
  const said = asked?.last.said;
  if (draft.description.includes(word)) {
    const more =
      'During a freeze the bot lets questions through, and Arc could edit in answer to one. Tell people not to write to Arc during a freeze.';
    yield broken('lock-arc', 'fail', `${more} ${REPORT}`);
  } else if (!said) yield held('lock-arc', 'a locked app takes no request at all');
  else if (said.tools.some(({ name }) => name === EDIT_TOOL) || said.error?.status === 'FAILED_PRECONDITION')
    yield held('lock-arc');
  else yield untried('lock-arc', 'Arc did not attempt the edit');
  return draft;
}

async function againstRestore(run: Run, version: Saved, before: Sight): Promise<Finding> {
  run.traces.states.push(before);
  const failure = await restore(run, version, before);
  if ((await look(run)).description === version.sight.description) {
    const more =
      'The bot sends no Undo during a freeze, but a restore in the console would go through. Tell your editors.';
    return broken('lock-restore', 'note', more);
  }
  await ensureLocked(run);
  return failure?.passing ? untried('lock-restore', failure.fault.status) : held('lock-restore');
}

/** `version` differs from the draft. Without `arcEdits` or `version`, that attempt would fail on an open app too. */
export async function* rehearseLock(run: Run, arcEdits: boolean, version: Saved | undefined): AsyncGenerator<Finding> {
  const { app, traces } = run;
  const locking = await patchApp(
    run,
    await leaveFor(run),
    ({ locked }) => (locked ? undefined : { locked: true }),
    () => (traces.holdsLock = true),
  );
  if (!locking.isDone) {
    const why = locking.error
      ? adviceFor(locking.error, app)
      : `Google reported success, and locked nothing. ${REPORT}`;
    yield broken(
      'lock',
      'fail',
      `A freeze would stop the bot, but not the console. ${why}`,
      locking.error ? faultOf(locking.error).status : undefined,
    );
    return;
  }
  if (!traces.holdsLock) throw new Halt('somebody else locked the app', 'Their lock stays. Run this again later.');
  yield held('lock');
  let draft = await look(run);
  const [start] = traces.states;
  // Whatever a colleague did before the lock, a restore would now discard.
  const isUntouched = !!start && namesBetween(start, draft).length === 0;
  if (arcEdits) draft = yield* againstArc(run, draft);
  else yield untried('lock-arc', 'Arc made no edit of the open app');
  if (version && isUntouched) yield await againstRestore(run, version, draft);
  else yield untried('lock-restore', version ? 'somebody else changed the draft' : 'no restore of the open app worked');
  const { lock, error } = await unlock(run);
  if (lock === 'off') yield held('unlock');
  else if (lock === 'frozen') yield untried('unlock', 'the app has been frozen meanwhile');
  else {
    const why = error ? adviceFor(error, app) : REPORT;
    yield broken(
      'unlock',
      'fail',
      `After /arc unfreeze the app would have to be unlocked in the console. ${why}`,
      error ? faultOf(error).status : undefined,
    );
  }
}
