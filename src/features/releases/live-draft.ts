import { DRAFT } from '../../google/studio.js';
import type { App } from '../../studio/app.js';
import { digestOf, type Resource } from '../../studio/compare/snapshot.js';
import { readState, recentDraftDigest } from '../../studio/compare/states.js';
import { changesDraft } from '../../studio/ledger/change.js';
import { readBack } from '../../studio/ledger/changelog.js';
import type { Plan, Saved } from './spec.js';

// Where a deployment serves the draft, an edit moves it as surely as a release does.

/** The draft's resources. Where it cannot be listed, the version stands in while the changelog shows no later edit. */
export async function readLiveDraft(app: App, { id, equalAt }: Saved): Promise<Resource[]> {
  try {
    return (await readState(app, DRAFT)).resources;
  } catch (error) {
    const isLater = ({ createTime }: { createTime: string }): boolean => Date.parse(createTime) > equalAt;
    const { changes, isCut } = await readBack(
      app,
      (entry) => isLater(entry) && changesDraft(entry),
      (entry) => !isLater(entry),
    );
    if (isCut || changes.length > 0) throw error;
    return (await readState(app, id)).resources;
  }
}

/** Whether callers hear another draft than the one that the request was compared with. */
export async function hasDraftMoved(app: App, { live, version }: Plan): Promise<boolean> {
  return live.id === DRAFT && (await digestOf(app.name, await readLiveDraft(app, version))) !== live.digest;
}

/** The same for a request that only waits, which reads the draft only when the changelog has moved on. */
export async function hasDraftMovedLately(app: App, plan: Plan): Promise<boolean> {
  if (plan.live.id !== DRAFT) return false;
  const recent = await recentDraftDigest(app).catch(() => undefined);
  return recent !== plan.live.digest && hasDraftMoved(app, plan);
}
