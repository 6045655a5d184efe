import { GoogleError, hasStatus, isTooLarge, undefinedIfGone } from '../../google/error.js';
import { lastSegment, pathInApp } from '../../google/names.js';
import { isOwnRelease, VERSION_LIMITS } from '../../google/own-versions.js';
import { DAY_MS, HOUR_MS, SESSION_LIFE_MS } from '../../process/timing.js';
import { backoffMs } from '../../process/wait.js';
import type { App } from '../app.js';
import { versionsInUse } from '../deployments/book.js';
import { noteChanges } from '../deployments/served.js';
import { housekeeping } from '../gate/gate.js';
import { listWork } from '../ledger/boards.js';
import { resourceName } from '../ledger/change.js';
import { readBack } from '../ledger/changelog.js';
import { POINTS } from '../restore-point.js';
import { amendInventory, readInventory, takeInventory, type Listed } from '../versions/inventory.js';
import { versionsOf } from '../deployments/serving.js';
import { surplusOf, type Held } from '../versions/surplus.js';
import { lastUseOf, noteGone } from './gone.js';
import { catchUp } from './look.js';
import type { Owner } from './owner.js';

/** The deployments are read again after this many, in case one has moved meanwhile. */
const BATCH = 10;

/** The ids of the versions that must stay. Rejects unless all that could need one has been read. */
async function neededVersions(owner: Owner, app: App): Promise<Set<string>> {
  const { record } = owner;
  await catchUp(owner, app);
  const [current, works] = await Promise.all([
    owner.persist(() => POINTS.get(app.store.records, app.name)),
    listWork(app, 'writing'),
  ]);
  const deployed = (await app.studio.deployments(app.name, owner.signal)).flatMap(versionsOf);
  const before = record.versions.deployed;
  record.versions.deployed = deployed;
  const points = [current, ...works.filter((work) => !work.endedAt).map((work) => work.point)];
  return new Set([
    ...deployed,
    ...before,
    ...versionsInUse(record.deployments),
    ...record.jobs.flatMap(({ footprint }) =>
      'point' in footprint ? lastSegment(footprint.point.version) : (footprint.to ?? []),
    ),
    ...points.flatMap((point) => (point ? [lastSegment(point.version)] : [])),
  ]);
}

/** Resolves to whether the version is gone. Google keeps one that was edited since it was listed, or is in use. */
async function remove(owner: Owner, app: App, { id, etag }: Pick<Listed, 'id' | 'etag'>): Promise<boolean> {
  try {
    await app.studio.deleteVersion(app.name, id, etag, housekeeping(owner), owner.signal);
    owner.attest({ kind: 'tidy', user: '', outcome: 'deleted', resources: [resourceName(app.name, `versions/${id}`)] });
  } catch (error) {
    if (hasStatus(error, 'ABORTED', 'FAILED_PRECONDITION')) return false;
    if (!hasStatus(error, 'NOT_FOUND')) throw error;
  }
  await noteGone(owner, app, [id]);
  return true;
}

/** The whole list is read again once a day, and sooner for a full app, since a deletion may have gone unlogged. */
async function currentVersions({ record }: Owner, app: App): Promise<Listed[]> {
  const isThere = ({ id }: Listed): boolean => !record.versions.gone.includes(id);
  const askedAt = Date.now();
  const { versions, listedAt } = await readInventory(app);
  const trustedMs = versions.length < VERSION_LIMITS.full ? DAY_MS : app.timing.lastLookMs;
  // Only its etag keeps a version from being deleted after somebody has renamed it.
  const isGuarded = surplusOf(versions, new Set(), app.google.clock.now()).surplus.every(({ etag }) => etag);
  if (listedAt < askedAt - (isGuarded ? trustedMs : 0)) return (await takeInventory(app)).versions;
  await amendInventory(app, () => versions.filter(isThere));
  return versions.filter(isThere);
}

/** Looks up when those that are about to go last served. Work is read first, since it leaves its board after its receipt is noted. */
async function withUses(app: App, versions: Held[]): Promise<Held[]> {
  const { clock } = app.google;
  const { surplus } = surplusOf(versions, new Set(), clock.now());
  const inUse = (await listWork(app, 'writing')).flatMap(({ point }) => (point ? lastSegment(point.version) : []));
  return Promise.all(
    versions.map(async (version) => {
      if (!surplus.includes(version)) return version;
      const usedAt = inUse.includes(version.id) ? clock.now() : (await lastUseOf(app, version.id)) + clock.offsetMs;
      return { ...version, usedAt };
    }),
  );
}

/**
 * Deletes the versions of requests that no deployment and no Undo needs any more. The newest version stays, since Google
 * hands it to whoever saves an unchanged draft. Resolves to when to look again, if ever.
 */
async function tidyReleases(owner: Owner, app: App): Promise<number | undefined> {
  const { deployments } = owner.record;
  const { lastLookMs } = app.timing;
  const inUse = versionsInUse(deployments);
  const spare = deployments.saved.filter(({ id }) => !inUse.includes(id));
  const rested = spare.filter(({ at }) => Math.abs(Date.now() - at) >= lastLookMs);
  for (const saved of rested) {
    const { id } = saved;
    const version = await app.studio.versionSummary(app.name, id, owner.signal).catch(undefinedIfGone);
    if (version && isOwnRelease(version)) {
      const points = (await listWork(app, 'writing')).flatMap(({ point }) => (point ? lastSegment(point.version) : []));
      if (points.includes(id) || (await lastUseOf(app, id)) + SESSION_LIFE_MS > Date.now()) continue;
      const isNewest = (await readInventory(app)).versions.at(-1)?.id === id;
      if (isNewest || (await neededVersions(owner, app)).has(id) || !deployments.saved.includes(saved)) continue;
      if (!(await remove(owner, app, { id, etag: version.etag }))) continue;
    }
    deployments.saved = deployments.saved.filter((each) => each !== saved);
  }
  if (rested.length < spare.length) return Date.now() + lastLookMs;
  return spare.some((each) => deployments.saved.includes(each)) ? Date.now() + DAY_MS : undefined;
}

/**
 * A restore point may have been released under its own name. Where the store that knew of that is lost, Roll back finds it in
 * the changelog, so tidying must too. Later moves reach the book by themselves.
 */
async function recallMoves({ record }: Owner, app: App, versions: Held[]): Promise<void> {
  if (record.versions.isRecalled) return;
  const oldest = Date.parse(versions.find(({ isOwn }) => isOwn)?.createTime ?? '');
  try {
    const { changes } = await readBack(
      app,
      ({ resource }) => pathInApp(app.name, resource)?.startsWith('deployments/') ?? false,
      ({ createTime }) => Date.parse(createTime) < oldest,
    );
    noteChanges(record.deployments.served, changes);
  } catch (error) {
    // No later try would get past such an entry, and the app would fill up.
    if (!isTooLarge(error)) throw error;
  }
  record.versions.isRecalled = true;
}

/** Resolves to when it should be done again, if ever. */
async function tidyPoints(owner: Owner, app: App): Promise<number | undefined> {
  const state = owner.record.versions;
  const { clock } = app.google;
  let versions: Held[] = await currentVersions(owner, app);
  state.count = versions.length;
  const refused = new Set<string>();
  while (surplusOf(versions, refused, clock.now()).surplus.length > 0) {
    await recallMoves(owner, app, versions);
    const needed = new Set([...(await neededVersions(owner, app)), ...refused]);
    versions = await withUses(app, versions);
    const batch = surplusOf(versions, needed, clock.now()).surplus.slice(0, BATCH);
    if (batch.length === 0) break;
    for (const version of batch) {
      if (await remove(owner, app, version)) versions = versions.filter((each) => each !== version);
      else refused.add(version.id);
    }
    state.count = versions.length;
    await owner.save();
  }
  const { surplus, nextExpiry } = surplusOf(versions, new Set(), clock.now());
  // One that had to stay may be free tomorrow.
  return surplus.length > 0 ? Date.now() + DAY_MS : nextExpiry && nextExpiry - clock.offsetMs;
}

/** Counts the app's versions, and deletes the bot's own that are too old or too many. */
export async function tidy(owner: Owner, app: App): Promise<void> {
  const { versions } = owner.record;
  const { dueAt } = versions;
  versions.tidiedAt = Date.now();
  try {
    const releasesAt = await tidyReleases(owner, app);
    const pointsAt = app.settings.restorePoints ? await tidyPoints(owner, app) : undefined;
    const nextAt = Math.min(releasesAt ?? Infinity, pointsAt ?? Infinity);
    versions.failures = 0;
    if (versions.dueAt === dueAt) versions.dueAt = nextAt < Infinity ? nextAt : undefined;
  } catch (error) {
    owner.signal.throwIfAborted();
    owner.log.warn({ err: error, app: app.name }, 'old restore points could not be deleted');
    const isPassing = error instanceof GoogleError && error.passing;
    versions.dueAt = Date.now() + (isPassing ? backoffMs(versions.failures++, app.timing.lateLookMs, HOUR_MS) : DAY_MS);
  }
}
