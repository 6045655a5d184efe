import { marked, RESTORE_MARK } from '../../../google/restore-mark.js';
import type { Undo } from '../../../studio/ledger/own-writes.js';
import { shiftsAtEnd, shiftsAtStart } from '../../../studio/ledger/span.js';
import { contentsOf } from '../../../studio/versions/fingerprint.js';
import { plural } from '../../../ui/blocks.js';
import type { Finding } from '../finding.js';
import type { Edited } from './edit.js';
import { attribute, awaitEntry, isOthers, readMark, SIGNATURE, type Entry } from './entries.js';
import { leaveFor } from './obstacle.js';
import { patchApp } from './patch.js';
import { restore } from './restore.js';
import { editedMeanwhile, type Run } from './run.js';
import { changesBetween, descriptionOf, lookAtDraft } from './sight.js';
import { adviceFor, broken, held, REPORT, untried } from './verdict.js';
import type { Saved } from './version.js';

const NO_UNDO = 'Until that works there is no Undo: set ARC_RESTORE_POINTS=off.';

/** The restore as the ledger would know it. */
function undoOf(version: Saved, mark: number, times: Pick<Undo, 'sentAt' | 'endedAt'>): Undo {
  const contents = Object.entries(contentsOf(version.snapshot) ?? {});
  return {
    ...times,
    kind: 'undo',
    id: SIGNATURE.id,
    by: SIGNATURE.asker,
    where: SIGNATURE.where,
    mark,
    number: 0,
    point: { version: version.name, mark, undos: 0 },
    tookEffect: true,
    differing: [],
    rewrote: [],
    fingerprints: Object.fromEntries(contents.map(([path, { fingerprint }]) => [path, fingerprint])),
  };
}

function entriesVerdict(entries: Entry[]): Finding {
  const strange = entries.find(({ source }) => source.kind !== 'undo');
  if (!strange)
    return held(
      'undo-entries',
      entries.length > 0 ? `it left ${plural(entries.length, 'change')}` : 'it left no entry',
    );
  const more = `Its entry names ${strange.author}. The feed would give an Undo as an edit made outside Slack. ${REPORT}`;
  return broken('undo-entries', 'note', more);
}

/** Undoes the edit as the bot does: it marks the description, restores and compares. Resolves to whether that worked. */
export async function* rehearseUndo(run: Run, version: Saved, edited: Edited): AsyncGenerator<Finding, boolean> {
  const { google, app, signal, clock, timing, traces, word } = run;
  // As with the bot's Undo, the restore is tried even where the mark could not be made.
  await patchApp(run, await leaveFor(run), ({ description }) =>
    description.includes(RESTORE_MARK) ? undefined : { description: marked(description) },
  );
  const mark = await readMark(run);
  const start = { sentAt: Date.now(), ...shiftsAtStart(clock) };
  const failure = await restore(run, version, edited.draft);
  const undo = undoOf(version, mark, { ...start, endedAt: Date.now(), ...shiftsAtEnd(clock, start) });
  if (failure) {
    yield broken('undo', 'fail', `${adviceFor(failure, app)} ${NO_UNDO}`, failure.fault.status);
    return false;
  }
  const draft = await lookAtDraft(google.studio.ces, app, signal);
  const changed = changesBetween(version.sight, draft);
  if (draft.description === edited.draft.description) {
    yield broken('undo', 'fail', `Google reported success, and restored nothing. ${NO_UNDO} ${REPORT}`);
    return false;
  }
  if (changed.length === 0) yield held('undo');

  // The entries of the edit and the mark may be listed only now.
  const isLater = ({ entry, inDraft }: Entry): boolean => inDraft && !descriptionOf(entry.newResource).includes(word);
  const waitMs = edited.listedInMs === undefined ? 0 : timing.lateLookMs + edited.listedInMs;
  const entries = (await awaitEntry(run, mark, waitMs, isLater)).entries.filter(isLater);
  await attribute(run, entries, { writes: [undo] });
  if (changed.length > 0) {
    const names = changed.map(({ name }) => name);
    if (changed.every(({ path }) => isOthers(entries, path))) throw editedMeanwhile(names);
    traces.mayHaveStrayed = true;
    yield broken(
      'undo',
      'fail',
      `Afterwards the draft differed from the version in ${names.join(', ')}. ${NO_UNDO} ${REPORT}`,
    );
    return false;
  }
  yield edited.listedInMs === undefined
    ? untried('undo-entries', 'the changelog failed above')
    : entriesVerdict(entries);
  return true;
}
