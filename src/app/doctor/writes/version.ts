import { GoogleError } from '../../../google/error.js';
import { isJson, type Json } from '../../../google/json.js';
import { lastSegment } from '../../../google/names.js';
import type { VersionSummary } from '../../../google/studio.js';
import { sleep } from '../../../process/wait.js';
import { OPERATOR } from '../../../studio/gate/gate.js';
import { addressOf } from '../../../studio/ledger/attribution.js';
import { oneLine } from '../../../ui/blocks.js';
import type { Finding } from '../finding.js';
import { leaveFor } from './obstacle.js';
import { mayHaveLanded } from './patch.js';
import { editedMeanwhile, type Run } from './run.js';
import { lookAtDraft, namesBetween, sightOf, type Sight } from './sight.js';
import { broken, REPORT } from './verdict.js';

const MOST_TRIES = 3;
const MOST_TITLE_CHARS = 80;
const DESCRIPTION = 'Saved by arc-slack doctor --writes.';

export interface Saved {
  name: string;
  title: string;
  snapshot: Json;
  sight: Sight;
}

export function titleOf({ displayName, name }: VersionSummary): string {
  return `"${oneLine(displayName, MOST_TITLE_CHARS)}" (${lastSegment(name)})`;
}

/** One that somebody has renamed is theirs. */
export function isOwn({ word }: Run, { displayName, description }: VersionSummary): boolean {
  return displayName.startsWith(word) && description === DESCRIPTION;
}

/** Google saves the draft under this name before it restores. */
export function isByGoogle({ creator }: VersionSummary): boolean {
  return creator === 'system@google.com';
}

export async function readVersion({ google, app, signal }: Run, summary: VersionSummary): Promise<Saved> {
  const { snapshot } = await google.studio.version(app, lastSegment(summary.name), signal);
  return { name: summary.name, title: titleOf(summary), snapshot, sight: sightOf(snapshot) };
}

/** An unchanged draft gets the app's last version, which is then not the rehearsal's to delete. */
export async function saveDraft(run: Run, when: 'before' | 'after'): Promise<Saved> {
  const { google, app, signal, timing } = run;
  const labels = { displayName: `${run.word} ${when}`, description: DESCRIPTION };
  for (let tries = 1; ; tries++) {
    await leaveFor(run);
    const saved = await google.studio
      .saveVersion(app, labels, OPERATOR.housekeeping, signal)
      .catch((error: unknown) => {
        mayHaveLanded(run, error);
        if (!(error instanceof GoogleError && error.passing) || tries === MOST_TRIES) throw error;
      });
    if (saved && isOwn(run, saved)) {
      run.traces.saved.add(saved.name);
      if (saved.creator) run.identities.push(addressOf(saved.creator));
    }
    if (saved) return readVersion(run, saved);
    await sleep(timing.retryMs, run.stop);
  }
}

/** Throws if the draft is no longer as it was last seen. */
export async function ensureUnchanged({ google, app, signal }: Run, expected: Sight): Promise<void> {
  const names = namesBetween(expected, await lookAtDraft(google.studio.ces, app, signal));
  if (names.length > 0) throw editedMeanwhile(names);
}

/** Undefined if the version holds the draft. */
export async function flawOf(run: Run, version: Saved, draft: Sight): Promise<Finding | undefined> {
  const names = namesBetween(draft, version.sight);
  if (names.length === 0) return undefined;
  await ensureUnchanged(run, draft);
  const what = isJson(version.snapshot.app)
    ? `It differs in ${names.join(', ')}.`
    : 'Google does not show what it holds.';
  const harm =
    'The bot could not check an Undo, or say what a release changes. Set ARC_RESTORE_POINTS=off, and release in the console.';
  return broken('version', 'fail', `${what} ${harm} ${REPORT}`);
}
