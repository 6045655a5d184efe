import { areSame, servedBy } from '../../google/deployments.js';
import { undefinedIfGone } from '../../google/error.js';
import { type Deployment, type Share } from '../../google/studio.js';
import { within } from '../../process/wait.js';
import { optional, type App } from '../app.js';
import { mayChangeServing } from '../ledger/change.js';
import { newestOf } from '../ledger/changelog.js';
import { historySince } from '../ledger/history.js';
import type { Ledger } from '../ledger/ledger.js';
import type { Row } from '../ledger/row.js';
import { readDeployments } from './seen.js';
import { noteShared, noteSighting, type Served } from './served.js';

// The reads before and after the bot moves a deployment.

/** A deployment as a preview or a request saw it. `sequence` was the changelog's newest entry. */
export interface Seen {
  id: string;
  serves: Share[];
  etag?: string;
  sequence: number;
}

export function findDeployment({ studio, name, lane }: App, id: string): Promise<Deployment | undefined> {
  return studio.deployment(name, id, lane.signal).catch(undefinedIfGone);
}

function servesAsSeen(deployment: Deployment, { serves }: Seen): boolean {
  return areSame(servedBy(deployment), serves);
}

/** Whether it went on and came back, or was made anew. Undefined if the changelog does not say in time. */
async function hasWandered(app: App, ledger: Ledger, { id, sequence }: Seen): Promise<boolean | undefined> {
  const isMove = (row: Row): boolean => row.path === `deployments/${id}` && mayChangeServing(row);
  const reading = Promise.all([newestOf(app), historySince(app, ledger, sequence)]).then(
    ([{ base }, rows]) => sequence < base || rows?.some(isMove),
    () => undefined,
  );
  return within(app.timing.optionalReadMs, reading);
}

/**
 * The deployment as it is now, unless it has moved since it was seen. One that serves the same with another etag may
 * only have been renamed. Where the changelog cannot tell, `inDoubt` does.
 */
export async function unmoved(
  app: App,
  ledger: Ledger,
  seen: Seen,
  inDoubt: 'moved' | 'unmoved',
): Promise<Deployment | 'moved' | 'no_deployment'> {
  let found = await findDeployment(app, seen.id);
  if (found && servesAsSeen(found, seen) && (!seen.etag || found.etag !== seen.etag)) {
    if ((await hasWandered(app, ledger, seen)) ?? inDoubt === 'moved') return 'moved';
    // Google may ignore the etag, so this read comes last.
    found = await findDeployment(app, seen.id);
  }
  if (!found) return 'no_deployment';
  return servesAsSeen(found, seen) ? found : 'moved';
}

/** Whatever Google answered, only a read says what came of a move. `at` is by Google's clock. */
export async function verifyMove(
  app: App,
  served: Served,
  id: string,
  wanted: Share[],
): Promise<{ kind: 'moved' | 'no_effect' | 'unchecked'; at: number }> {
  const { lane, studio, name } = app;
  const askedAt = app.google.clock.mark();
  const deployment = await studio.deployment(name, id, lane.signal).catch((error: unknown) => {
    lane.signal.throwIfAborted();
    lane.log.warn({ err: error }, 'a deployment could not be read after its move');
  });
  const at = askedAt();
  const isThere = !!deployment && areSame(servedBy(deployment), wanted);
  // Callers may have had them all the same, until somebody moved the deployment on.
  if (!isThere) noteShared(served, id, wanted);
  if (!deployment) return { kind: 'unchecked', at };
  noteSighting(served, { at, deployments: [deployment] });
  // The gate goes by the last known state when Google cannot be read.
  lane.spawn('deployments', () => optional(app, 'the deployments', readDeployments(app)).then(() => undefined));
  return { kind: isThere ? 'moved' : 'no_effect', at: Date.parse(deployment.updateTime ?? '') || at };
}
