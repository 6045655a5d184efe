import type { Principal } from '../../google/accounts.js';
import { deploymentTitle, servedBy } from '../../google/deployments.js';
import type { Evaluations } from '../../google/evaluations.js';
import type { Card } from '../../google/events.js';
import { lastSegment } from '../../google/names.js';
import { DRAFT, type Deployment, type Studio } from '../../google/studio.js';
import { within } from '../../process/wait.js';
import type { LaneContext } from '../../runtime/context.js';
import { servicesOf } from '../../studio/app.js';
import { changesDraft } from '../../studio/ledger/change.js';
import { oneLine } from '../../ui/blocks.js';
import { fullRuns, scoreOf } from '../evaluations/index.js';
import type { Edits, Evidence, Served, TestedBy } from './spec.js';

/** For each of the two rounds of reading. The card is not shown until both are over. */
const PATIENCE_MS = 4_000;
const MOST_DEPLOYMENTS = 4;
const MOST_ENTRIES = 100;
/** Without the resources, which can be megabytes. */
const ENTRY_FIELDS = [
  'resource',
  'resourceType',
  'displayName',
  'description',
  'action',
  'createTime',
  'sequenceNumber',
];
const MOST_NAMES = 6;

interface Sources {
  studio: Studio;
  evaluations: Evaluations;
  app: string;
  signal: AbortSignal;
}

/** A fact, and the time from which the draft's edits bear on it. */
type Dated<T> = T & { from?: number };

/** Edits of the draft, newest first, as far back as `reaches`. */
interface History {
  edits: { at: number; name: string }[];
  reaches: number;
}

export function isRelease({ tool = '', targets }: Card): boolean {
  return /deploy/i.test(tool) || targets.some(({ resource }) => resource.includes('/deployments/'));
}

function liveRows(source: Deployment): { id: string; served: Served }[] {
  const deployment = oneLine(deploymentTitle(source), 60);
  return servedBy(source).map(({ version, ...share }) => ({ id: version, served: { deployment, ...share } }));
}

async function readLive(
  { studio, app, signal }: Sources,
  { targets }: Card,
): Promise<{ served: Dated<Served>[]; more: number }> {
  const all = await studio.deployments(app, signal);
  const named = all.filter(({ name }) =>
    targets.some(({ resource }) => resource.endsWith(`/deployments/${lastSegment(name)}`)),
  );
  const meant = named.length > 0 ? named : all;
  const served = meant
    .slice(0, MOST_DEPLOYMENTS)
    .flatMap(liveRows)
    .map(async ({ id, served: share }): Promise<Dated<Served>> => {
      if (id === DRAFT) return share;
      const version = id ? await studio.version(app, id, signal).catch(() => undefined) : undefined;
      const from = Date.parse(version?.createTime ?? '') || undefined;
      return { ...share, version: oneLine(version?.displayName || id || 'an unnamed version', 60), from };
    });
  return { served: await Promise.all(served), more: Math.max(0, meant.length - MOST_DEPLOYMENTS) };
}

async function readRuns({ evaluations, app, signal }: Sources): Promise<Dated<TestedBy>[]> {
  const runs = await evaluations.runs.recent(app, signal);
  const [latest, full] = [runs.find(({ state }) => state === 'COMPLETED'), fullRuns(runs)[0]];
  return [...new Set([latest, full])].flatMap((run) => {
    if (!run) return [];
    const id = lastSegment(run.appVersion ?? DRAFT);
    const at = Date.parse(run.createTime) || 0;
    const version = id === DRAFT ? undefined : oneLine(run.appVersionDisplayName ?? id, 60);
    const errors = run.progress?.errorCount ?? 0;
    return {
      ...scoreOf(run),
      errors,
      at,
      version,
      isPartial: !!full && run !== full && scoreOf(run).total < scoreOf(full).total,
      from: at || undefined,
    };
  });
}

async function readHistory({ studio, app, signal }: Sources, from: number): Promise<History | undefined> {
  const history: History = { edits: [], reaches: Infinity };
  let read = 0;
  const choice = { fields: ENTRY_FIELDS, size: MOST_ENTRIES / 2 };
  for await (const { items: changelogs, next } of studio.changelogPages(app, { signal }, choice)) {
    // Oldest first, these pages would say nothing of what is recent.
    if ((changelogs[0]?.sequenceNumber ?? 0) < (changelogs.at(-1)?.sequenceNumber ?? 0)) return undefined;
    for (const entry of changelogs) {
      history.reaches = Date.parse(entry.createTime);
      const name = oneLine(entry.displayName || lastSegment(entry.resource), 40);
      if (changesDraft(entry)) history.edits.push({ at: history.reaches, name });
    }
    if (!next) return { ...history, reaches: -Infinity };
    if ((read += changelogs.length) >= MOST_ENTRIES || history.reaches < from) break;
  }
  return history;
}

function withEdits<T>(
  { from, ...fact }: Dated<T>,
  history: History | undefined,
): Omit<Dated<T>, 'from'> & { since?: Edits } {
  if (from === undefined || !history) return fact;
  const later = history.edits.filter(({ at }) => at > from);
  const names = [...new Set(later.map(({ name }) => name))];
  const shown = names.length > MOST_NAMES ? [...names.slice(0, MOST_NAMES), 'others'] : names;
  return { ...fact, since: { count: later.length, names: shown, isMore: history.reaches > from } };
}

/** It never rejects: what cannot be read in time is said to be unknown. */
export async function gatherEvidence(
  lane: LaneContext,
  app: string,
  principal: Principal,
  card: Card,
): Promise<Evidence> {
  const at = servicesOf(lane).google.clock.now();
  const over = new AbortController();
  const { studio, evaluations } = lane.google(principal);
  const reader = { studio, evaluations, app, signal: AbortSignal.any([lane.signal, over.signal]) };
  const tried = <T>(reading: Promise<T>): Promise<T | undefined> =>
    within(
      PATIENCE_MS,
      reading.catch((error: unknown) => {
        if (!reader.signal.aborted) lane.log.warn({ err: error }, 'evidence for a card could not be read');
        return undefined;
      }),
    );
  const [live, runs] = await Promise.all([tried(readLive(reader, card)), tried(readRuns(reader))]);
  const times = [...(live?.served ?? []), ...(runs ?? [])].flatMap(({ from }) => from ?? []);
  const history = times.length > 0 ? await tried(readHistory(reader, Math.min(...times))) : undefined;
  over.abort();
  return {
    at,
    live: live && { ...live, served: live.served.map((each) => withEdits(each, history)) },
    runs: runs?.map((each) => withEdits(each, history)),
  };
}
