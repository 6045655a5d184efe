import { GoogleError, hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { isOwnVersion, VERSION_LIMITS, type VersionLabels } from '../../google/own-versions.js';
import { Refused } from '../../runtime/action.js';
import type { App } from '../../studio/app.js';
import { readFreeze } from '../../studio/freeze.js';
import { housekeeping } from '../../studio/gate/gate.js';
import { capture } from '../../studio/restore-point.js';
import { readInventory, takeInventory } from '../../studio/versions/inventory.js';
import { say } from '../../ui/answers.js';
import { oneLine } from '../../ui/blocks.js';
import { frozenSentence } from '../../ui/freeze.js';
import type { Saved } from './spec.js';

/** Throws `Refused` if no version can be saved. What Google does with one too many is not published, so none is tried. */
export async function ensureSavable(app: App): Promise<void> {
  const { studio, name, lane } = app;
  const [freeze, { locked }, { versions }] = await Promise.all([
    readFreeze(lane, name),
    studio.describe(name, lane.signal),
    readInventory(app),
  ]);
  if (freeze) throw new Refused(say(frozenSentence(freeze)));
  if (locked)
    throw new Refused(
      say('The app is locked, and Google saves no version of a locked app. Unlock it in the console, and ask again.'),
    );
  // The count errs high after a deletion that the bot has not heard of.
  if (versions.length >= VERSION_LIMITS.most && (await takeInventory(app)).versions.length >= VERSION_LIMITS.most)
    throw new Refused(
      say(
        `The app holds all ${VERSION_LIMITS.most} versions that Google allows. Delete some in the console, and ask again.`,
      ),
    );
}

/** Saves the draft. An unchanged one is handed its last version, which gets these labels if it was a restore point. */
export async function saveDraft(app: App, labels: VersionLabels): Promise<Saved> {
  const { studio, name, lane } = app;
  await ensureSavable(app);
  const askedAt = app.google.clock.now();
  const version = await capture(app, { labels, signal: lane.signal }).catch(async (error: unknown) => {
    if (hasStatus(error, 'FAILED_PRECONDITION', 'RESOURCE_EXHAUSTED')) await ensureSavable(app);
    throw error;
  });
  if (!version) throw new GoogleError('refused', { status: 'DEADLINE_EXCEEDED' });
  const [id, createdAt] = [lastSegment(version.name), Date.parse(version.createTime) || askedAt];
  const isNew = version.displayName === labels.displayName;
  const relabel = (): Promise<boolean> =>
    studio.relabelVersion(name, id, { ...labels, etag: version.etag }, housekeeping(lane), lane.signal).then(
      () => true,
      (error: unknown) => {
        // A custom role cannot hold the permission, so its denial is nothing to act on.
        const level = hasStatus(error, 'PERMISSION_DENIED') ? 'debug' : 'warn';
        lane.log[level]({ err: error }, 'a restore point could not be renamed for its release');
        return false;
      },
    );
  const label = isOwnVersion(version) && (await relabel()) ? labels.displayName : version.displayName || id;
  return { id, label: oneLine(label, 80), equalAt: isNew ? createdAt : Math.max(createdAt, askedAt) };
}
