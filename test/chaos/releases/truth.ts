import type { App, Call } from '../../../src/sandbox/google/index.js';
import { servedBy, type Share } from '../../../src/sandbox/google/served.js';
import { DEPLOYMENTS } from './record.js';

// What the sandbox knows of deployments and versions, and the API never tells.

export type Happening = App['history'][number];

/** A change of what a deployment's callers hear. */
export interface Move {
  /** Its display name. */
  deployment: string;
  before: Share[];
  after: Share[];
  /** Only the bot calls the API. */
  isBots: boolean;
  /** When the deployment last moved before. */
  since: number;
  atMs: number;
}

export const timeOf = (atMs: number): string => new Date(atMs).toISOString();

function deploymentAt(resource: string): string {
  return DEPLOYMENTS[resource.split('/').at(-1)!];
}

/** Oldest first. A call of the bot's counts even if it changed nothing. */
export function movesOf({ history }: App): Move[] {
  const movedAt = new Map<string, number>();
  return history.flatMap(({ served, entry, cause, isChange }) => {
    const isBots = cause.kind === 'call';
    if (!served || !(isChange || isBots)) return [];
    const [deployment, atMs] = [deploymentAt(entry.resource), Date.parse(entry.createTime)];
    const since = movedAt.get(deployment) ?? 0;
    movedAt.set(deployment, atMs);
    return { ...served, deployment, isBots, since, atMs };
  });
}

/** What a deployment's callers get now, or got just before that time. */
export function servedAt(app: App, name: string, atMs = Infinity): Share[] {
  return movesOf(app).findLast((move) => move.deployment === name && move.atMs < atMs)?.after ?? [];
}

/** Undefined for a split. */
export function soleVersion(shares: Share[]): string | undefined {
  return shares.length === 1 ? shares[0].version : undefined;
}

/** Whether a message's name for a version is one that it has borne. Two that were saved in one second share theirs. */
export function isCalled({ history }: App, version: string | undefined, title: string): boolean {
  if (version === 'draft') return title === 'the draft';
  const names = history.filter((it) => version && it.version?.name === version).map(({ entry }) => entry.displayName);
  // The bot falls back on the id where it cannot read the name.
  return [...names, version?.split('/').at(-1)].some((name) => title === `“${name}”`);
}

/** The share of the version that a message calls so. Undefined if it has none. */
export function shareOf(app: App, shares: Share[], title: string): number | undefined {
  return shares.find(({ version }) => isCalled(app, version, title))?.percent;
}

/** Whether a message's words name just these versions, and in a split each one's share. */
export function isShownAs(app: App, shares: Share[], words: string): boolean {
  const shown = [...words.matchAll(/(“[^”]+”|the draft)(?: \((\d+)%\))?/g)];
  const isShown = ({ version, percent }: Share): boolean =>
    shown.some(([, title, share = '100']) => isCalled(app, version, title) && Number(share) === percent);
  return shown.length === shares.length && shares.every(isShown);
}

export function describe(app: App, { deployment, before, after, atMs }: Move): string {
  const titled = (shares: Share[]): string =>
    shares
      .map(({ version, percent }) => `${app.everSaved(version)?.displayName ?? version} (${percent}%)`)
      .join(' and ');
  return `${deployment} moved from ${titled(before)} to ${titled(after)} at ${timeOf(atMs)}`;
}

/** Where a `deployments.patch` would have a deployment go. */
export function targetOf({ name, body, query }: Call): { deployment: string; shares: Share[]; endsSplit: boolean } {
  const shares = servedBy(body);
  const endsSplit = shares.length === 1 && !!query.updateMask?.includes('experimentConfig');
  return { deployment: deploymentAt(name), shares, endsSplit };
}

/** The bot's calls about a deployment in a span of time. */
export function callsTo(calls: Call[], wanted: Call['method'], deployment: string, from: number, to: number): Call[] {
  return calls.filter(
    ({ method, name, atMs }) => method === wanted && atMs >= from && atMs <= to && deploymentAt(name) === deployment,
  );
}

/** The agents that differ between two versions. Everybody in a run edits by replacing an agent's instruction. */
export function differences(app: App, from: string, to: string): { path: string; was: string; is: string }[] {
  const [before, after] = [from, to].map((name) => app.everSaved(name)?.resources);
  return [...(after ?? [])]
    .map(([path, { instruction }]) => ({ path, was: String(before?.get(path)?.instruction), is: String(instruction) }))
    .filter(({ path, was, is }) => path.startsWith('agents/') && was !== is);
}

/** The edits that callers get with this move: the last of each agent that differs, if it came after the live version. */
export function editsIn(app: App, from: string, to: string): Happening[] {
  const between = app.history.slice(app.everSaved(from)?.position, app.everSaved(to)?.position);
  return differences(app, from, to).flatMap(
    ({ path }) => between.findLast(({ entry, isChange }) => isChange && entry.resource.endsWith(`/${path}`)) ?? [],
  );
}
