import { deploymentTitle, sharesOf, SPLIT, stateOf } from '../../google/deployments.js';
import { hasStatus } from '../../google/error.js';
import { lastSegment, pathInApp } from '../../google/names.js';
import { DRAFT, type Deployment } from '../../google/studio.js';
import { within } from '../../process/wait.js';
import { Refused } from '../../runtime/action.js';
import { optional, type App } from '../../studio/app.js';
import { compare } from '../../studio/compare/compare.js';
import { readState } from '../../studio/compare/states.js';
import { diffFile, isWhole, summarise } from '../../studio/compare/summary.js';
import { readBook } from '../../studio/deployments/book.js';
import { isPreview } from '../../studio/deployments/exposed.js';
import { lastSeen } from '../../studio/deployments/seen.js';
import {
  hasLoggedEnd,
  isRolledBack,
  noteChanges,
  noteSighting,
  stintsOf,
  type Served,
  type Stint,
} from '../../studio/deployments/served.js';
import { readFreeze } from '../../studio/freeze.js';
import { changesIn, lowestOf, markOf, MOST_ENTRIES, newestOf, pagesOf } from '../../studio/ledger/changelog.js';
import { readLedger } from '../../studio/ledger/ledger.js';
import { labelsOf } from '../../studio/versions/labels.js';
import { listOf, sharesTitle, versionTitle } from '../../studio/wording.js';
import { say } from '../../ui/answers.js';
import { oneLine } from '../../ui/blocks.js';
import { quotedTitle } from '../deployments/index.js';
import { stash } from '../files/index.js';
import type { Plan } from './spec.js';

// Finds where a Roll back goes. Only the deployment itself must be readable: all else is waited for briefly, or not at all.

/** On a production app the draft is for previews alone. */
export function mayServeDraft({ policy, name }: App, id: string): boolean {
  const rules = policy.app(name);
  return !rules.production || isPreview(rules, id);
}

/** Latest first. */
function waysBack(app: App, served: Served, deployment: Deployment): Stint[] {
  const id = lastSegment(deployment.name);
  const unwanted = [stateOf(deployment), SPLIT, ...(mayServeDraft(app, id) ? [] : [DRAFT])];
  return stintsOf(served, id).filter((each) => !unwanted.includes(each.version) && !isRolledBack(each));
}

/** Adds the moves that the app's owner has not read, as far back as one could matter. */
async function readMoves(app: App, served: Served, deployment: Deployment, found: { mark: number }): Promise<true> {
  const path = `deployments/${lastSegment(deployment.name)}`;
  const [ledger, newest] = await Promise.all([readLedger(app), newestOf(app)]);
  const { from = Infinity, cursor, gaps } = ledger;
  found.mark = markOf(newest);
  let read = 0;
  for await (const page of pagesOf(app, newest)) {
    noteChanges(
      served,
      await changesIn(app, newest.base, page, ({ resource }) => pathInApp(app.name, resource) === path),
    );
    const [best] = waysBack(app, served, deployment);
    const isPassed = page.changelogs.some(({ createTime }) => Date.parse(createTime) < (best?.at ?? 0));
    const isKnown = best && best.order > from && best.order <= cursor && lowestOf(page) <= cursor && gaps.length === 0;
    if (isPassed || isKnown || (read += page.changelogs.length) >= MOST_ENTRIES) break;
  }
  return true;
}

/** When it was saved. One that cannot be read is taken to be there: Google refuses the move if it is not. */
export async function lookUpVersion(
  { studio, name, lane, timing }: App,
  id: string,
): Promise<number | 'deleted' | undefined> {
  if (id === DRAFT) return undefined;
  const reading = studio.versionSummary(name, id, lane.signal).then(
    ({ createTime }) => Date.parse(createTime),
    (error: unknown) => (hasStatus(error, 'NOT_FOUND') ? ('deleted' as const) : undefined),
  );
  return within(timing.optionalReadMs, reading);
}

/** Setting a split leaves `appVersion` as it was. That counts if callers do hear it, and no entry says what came before. */
function inOrder(ways: Stint[], deployment: Deployment): string[] {
  const own = lastSegment(deployment.appVersion);
  const isHeard = own !== DRAFT && sharesOf(deployment).some(({ version }) => version === own);
  const isFirst = isHeard && !(ways[0] && hasLoggedEnd(ways[0]));
  return [...new Set([...(isFirst ? [own] : []), ...ways.map(({ version }) => version)])];
}

async function findWayBack(
  app: App,
  deployment: Deployment,
): Promise<{ version: string; deleted: number; mark: number }> {
  const { timing, google } = app;
  const [{ served }, seen, { cursor }] = await Promise.all([readBook(app), lastSeen(app), readLedger(app)]);
  for (const each of [...(seen ? [seen] : []), { at: google.clock.now(), deployments: [deployment] }])
    noteSighting(served, each);
  const found = { mark: cursor };
  const patienceMs = waysBack(app, served, deployment).length > 0 ? timing.optionalReadMs : timing.saveWaitMs / 2;
  const isRead = await optional(app, 'earlier moves', readMoves(app, served, deployment, found), patienceMs);
  const versions = inOrder(waysBack(app, served, deployment), deployment);
  const [current, previous] = stintsOf(served, lastSegment(deployment.name));
  // After a Roll back the next goes further back, and not on to a version that was given up in the console.
  const ceiling = current && previous && isRolledBack(previous) ? await lookUpVersion(app, current.version) : undefined;
  let deleted = 0;
  for (const version of versions) {
    const savedAt = await lookUpVersion(app, version);
    if (savedAt === 'deleted') deleted++;
    else if (!(savedAt && typeof ceiling === 'number' && savedAt > ceiling)) return { version, deleted, ...found };
  }

  const others = stintsOf(served, lastSegment(deployment.name)).filter(
    ({ version }) => version !== stateOf(deployment),
  );
  const why = [
    deleted > 0 && 'what it served before has been deleted',
    others.some(isRolledBack) && 'the versions that were rolled back from are skipped',
    others.some((each) => each.version === DRAFT && !isRolledBack(each) && !versions.includes(DRAFT)) &&
      'a production deployment never goes back to the draft',
    !isRead && 'the changelog could not be read',
  ].filter((each) => each !== false);
  const cause = why.length > 0 ? listOf(why) : 'the bot knows of no earlier version that it served';
  throw new Refused(
    say(`${quotedTitle(deployment)} has no way back: ${cause}. The console can have it serve any version.`),
  );
}

async function lossesOf(app: App, left: string, back: string): Promise<Pick<Plan, 'loses' | 'file' | 'isNewer'>> {
  const [before, after] = await Promise.all([readState(app, left), readState(app, back)]);
  const differences = await compare(app.name, before.resources, after.resources);
  const loses = summarise(differences);
  const file = isWhole(loses) ? undefined : await stash(app.lane, diffFile(differences));
  return { loses, file, isNewer: back !== DRAFT && after.savedAt > before.savedAt };
}

/** `released` is the version of the release whose button was pressed. Throws `Refused` if there is no way back. */
export async function planRollback(app: App, deployment: Deployment, released?: string): Promise<Plan> {
  const { lane } = app;
  const [{ version: back, deleted, mark }, freeze] = await Promise.all([
    findWayBack(app, deployment),
    readFreeze(lane, app.name),
  ]);
  const shares = sharesOf(deployment);
  const others = shares.filter(({ version }) => version !== back).toSorted((a, b) => b.percent - a.percent);
  const left = others[0]?.version ?? shares[0]?.version ?? lastSegment(deployment.appVersion);
  const [labels, losses] = await Promise.all([
    labelsOf(app, [back, left, ...shares.map(({ version }) => version)]),
    optional(app, 'what callers would lose', lossesOf(app, left, back)),
  ]);
  return {
    sequence: mark,
    path: `deployments/${lastSegment(deployment.name)}`,
    name: oneLine(deploymentTitle(deployment), 80),
    from: back,
    to: left,
    fromLabel: versionTitle(back, labels),
    toLabel: shares.length > 0 ? `a split of ${sharesTitle(shares, labels)}` : versionTitle(left, labels),
    shares: shares.length > 0 ? shares : undefined,
    etag: deployment.etag,
    freezeId: freeze?.id,
    isOfOther: released !== undefined && released !== left && !others.some(({ version }) => version === released),
    deleted,
    ...losses,
  };
}
