import { SPLIT, stateOf } from '../../google/deployments.js';
import { undefinedIfGone } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { DRAFT } from '../../google/studio.js';
import type { App } from '../../studio/app.js';
import { compare } from '../../studio/compare/compare.js';
import { digestOf } from '../../studio/compare/snapshot.js';
import { outlineOf, readState } from '../../studio/compare/states.js';
import { diffFile, isWhole, summarise } from '../../studio/compare/summary.js';
import { findDeployment } from '../../studio/deployments/moving.js';
import { markOf, newestOf } from '../../studio/ledger/changelog.js';
import { readLedger } from '../../studio/ledger/ledger.js';
import type { Ink } from '../../studio/wording.js';
import { oneLine } from '../../ui/blocks.js';
import { stash } from '../files/index.js';
import { readLiveDraft } from './live-draft.js';
import { makersIn } from './makers.js';
import type { Comparison, Saved, Standing } from './spec.js';
import { readStanding } from './standing.js';

const PLAIN: Ink = { text: (words) => oneLine(words, 200), link: (url) => url };

export type Obstacle = 'no_deployment' | 'no_version' | 'split' | 'needless';

/** Sets a version against what its deployment serves now. The diff comes from the two snapshots alone. */
export async function review(app: App, id: string, version: Saved): Promise<(Comparison & Standing) | Obstacle> {
  const sequence = await newestOf(app).then(markOf, async () => (await readLedger(app)).cursor);
  const deployment = await findDeployment(app, id);
  if (!deployment) return 'no_deployment';
  if (stateOf(deployment) === SPLIT) return 'split';
  const liveId = lastSegment(deployment.appVersion);
  const [own, served] = await Promise.all([
    readState(app, version.id).catch(undefinedIfGone),
    liveId === DRAFT ? undefined : readState(app, liveId).catch(undefinedIfGone),
  ]);
  if (!own) return 'no_version';
  await outlineOf(app, version.id, own);
  if (served) await outlineOf(app, liveId, served);
  const draft = liveId === DRAFT ? await readLiveDraft(app, version) : undefined;
  // Against a version that has been deleted, all of it is new.
  const differences = await compare(app.name, draft ?? served?.resources ?? [], own.resources);
  if (served && differences.length === 0) return 'needless';

  const equalAt = served?.savedAt ?? version.equalAt;
  const live = {
    id: liveId,
    label: oneLine(served?.label ?? liveId, 80),
    equalAt,
    etag: deployment.etag,
    sequence,
    digest: draft && (await digestOf(app.name, draft)),
  };
  const comparison = { live, changes: summarise(differences), paths: differences.map(({ path }) => path) };
  const { all, ...standing } = await readStanding(app, { ...comparison, version });
  const text = isWhole(comparison.changes) ? '' : diffFile(differences, ({ path }) => makersIn(PLAIN, all?.get(path)));
  return { ...comparison, ...standing, file: text ? await stash(app.lane, text) : undefined };
}
