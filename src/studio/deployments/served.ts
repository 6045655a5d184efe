import { z } from 'zod';
import { sharesOf, SPLIT, stateOf } from '../../google/deployments.js';
import { lastSegment } from '../../google/names.js';
import { DRAFT, type Share } from '../../google/studio.js';
import { isDeployment, type Change } from '../ledger/change.js';
import type { Sighting } from './seen.js';

// What each deployment has served. Facts come from the changelog, which is read backwards, and from reads of the
// deployments, so they may be added in any order, and twice. All times are by Google's clock.

const MOST_VERSIONS = 10;
/** A version that is known to serve this long after its Roll back has come back unseen. */
const SETTLED_MS = 5 * 60_000;

const stint = z.object({
  /** A version's id, `DRAFT` or `SPLIT`. */
  version: z.string(),
  /** The latest moment at which it is known to have been served, or 0 if none is. `order` tells entries of one millisecond apart. */
  at: z.number(),
  order: z.number().default(0),
  /** When it last began to be, if that is known. */
  since: z.number().optional(),
  rolledBackAt: z.number().optional(),
});
export type Stint = z.output<typeof stint>;

const past = z.object({
  /** Latest first. */
  stints: z.array(stint).default([]),
  /** The latest versions that had a share in a split, or may have served unseen. They are kept, but are no way back. */
  shared: z.array(z.string()).optional(),
  /** What is older belongs to an earlier deployment of the same id. */
  bornAt: z.number().default(0),
});

/** By deployment id. */
export const servedSchema = z.record(z.string(), past);
export type Served = z.output<typeof servedSchema>;

function pastOf(served: Served, id: string): Served[string] {
  const found = Object.hasOwn(served, id) ? served[id] : undefined;
  return (served[id] = found ?? past.parse({}));
}

export function stintsOf(served: Served, id: string): Stint[] {
  return (Object.hasOwn(served, id) && served[id]?.stints) || [];
}

export function isVersion(version: string): boolean {
  return version !== DRAFT && version !== SPLIT;
}

function latestFirst(a: Stint, b: Stint): number {
  return b.at - a.at || b.order - a.order;
}

function add(served: Served, id: string, fact: Stint): void {
  const own = pastOf(served, id);
  if (fact.at < own.bornAt) return;
  const known = own.stints.find(({ version }) => version === fact.version) ?? fact;
  const { at, order } = latestFirst(known, fact) < 0 ? known : fact;
  const since = Math.max(known.since ?? 0, fact.since ?? 0) || undefined;
  const all = [{ ...known, at, order, since }, ...own.stints.filter((each) => each !== known)].toSorted(latestFirst);
  const dropped = all.filter(({ version }) => isVersion(version)).slice(MOST_VERSIONS);
  own.stints = all.filter((each) => !dropped.includes(each));
}

function noteBirth(served: Served, id: string, at: number): void {
  const own = pastOf(served, id);
  own.bornAt = Math.max(own.bornAt, at);
  own.stints = own.stints.filter((each) => each.at >= own.bornAt || each.at === 0);
}

export function noteShared(served: Served, id: string, shares: Share[]): void {
  const own = pastOf(served, id);
  const versions = shares.map(({ version }) => version);
  if (versions.length > 0) own.shared = [...new Set([...versions, ...(own.shared ?? [])])].slice(0, MOST_VERSIONS);
}

export function noteSighting(served: Served, { at: readAt, deployments }: Sighting): void {
  for (const deployment of deployments) {
    const [id, version] = [lastSegment(deployment.name), stateOf(deployment)];
    const updatedAt = Date.parse(deployment.updateTime ?? '') || undefined;
    noteBirth(served, id, Date.parse(deployment.createTime ?? '') || 0);
    noteShared(served, id, sharesOf(deployment));
    const [latest] = stintsOf(served, id);
    const at = updatedAt ?? readAt;
    // An update that left its version alone says nothing of when that began.
    const isNew = latest ? latest.version !== version && at >= latest.at : updatedAt !== undefined;
    if (version) add(served, id, { version, at, order: Number.MAX_SAFE_INTEGER, since: isNew ? at : undefined });
  }
}

export function noteChanges(served: Served, changes: Change[]): void {
  for (const { path, action, at, sequence, serves: { before, after } = {} } of changes.filter(isDeployment)) {
    const id = lastSegment(path);
    if (action === 'Delete') noteBirth(served, id, at);
    else if (before) add(served, id, { version: before, at, order: sequence - 0.5 });
    if (after) add(served, id, { version: after, at, order: sequence, since: after === before ? undefined : at });
  }
}

export function noteRolledBack(served: Served, id: string, versions: string[], at: number): void {
  for (const each of stintsOf(served, id)) if (versions.includes(each.version)) each.rolledBackAt = at;
}

/** A changelog entry says when it was left, and for what. */
export function hasLoggedEnd({ order }: Stint): boolean {
  return !Number.isInteger(order);
}

/** A Roll back took it away, and it has not been released since. */
export function isRolledBack({ rolledBackAt, since = 0, at }: Stint): boolean {
  return rolledBackAt !== undefined && since <= rolledBackAt && at < rolledBackAt + SETTLED_MS;
}

/** The ids of the last ten versions of each deployment, and of the last ten in its splits. */
export function versionsIn(served: Served): string[] {
  return Object.values(served).flatMap(({ stints, shared = [] }) =>
    [...stints.map(({ version }) => version), ...shared].filter(isVersion),
  );
}
