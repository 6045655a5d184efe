import { undefinedIfGone } from '../../google/error.js';
import { DRAFT } from '../../google/studio.js';
import { DAY_MS } from '../../process/timing.js';
import { optional, type App } from '../../studio/app.js';
import { hashOf } from '../../studio/compare/snapshot.js';
import { outlineOf } from '../../studio/compare/states.js';
import { changesDraft } from '../../studio/ledger/change.js';
import { newestOf } from '../../studio/ledger/changelog.js';
import { typeOf } from '../../studio/ledger/entry-kind.js';
import { attribute, type Attribution } from './authors.js';
import { gatherEvidence } from './evidence.js';
import type { Authorship, Comparison, Saved, Standing } from './spec.js';
import { readTimeline, type Timeline } from './timeline.js';

// Reads what a request says besides its diff. What cannot be read in time is said to be unknown, which asks for more.

const STAMPED_RUNS = 5;
/** How long before the earlier version a run on the draft is still looked into: over a weekend. */
const LEAD_MS = 4 * DAY_MS;

type Subject = Comparison & { version: Saved };

function tried<T>(app: App, what: string, reading: Promise<T>): Promise<T | undefined> {
  return optional(app, `${what} of a release`, reading, app.timing.saveWaitMs / 3);
}

/** Two small reads, which change when anything does that a request shows. */
async function glance(app: App, { equalAt }: Saved): Promise<Pick<Standing, 'stamps' | 'isEditedSince'>> {
  const { lane, name, principal, urgency } = app;
  const latestRuns = async (): Promise<unknown[]> => {
    const runs: unknown[] = [];
    for await (const run of lane.google(principal, urgency).evaluations.runs.list(name, STAMPED_RUNS, lane.signal))
      if (runs.push([run.name, run.state, run.progress]) === STAMPED_RUNS) break;
    return runs;
  };
  const [newest, runs] = await Promise.all([
    tried(app, 'the changelog', newestOf(app)),
    tried(app, 'the runs', latestRuns()),
  ]);
  const entries = newest?.changelogs ?? [];
  const isLater = ({ createTime }: { createTime: string }): boolean => Date.parse(createTime) > equalAt;
  const latest = entries.find((entry) => typeOf(entry) === 'Evaluation' || (changesDraft(entry) && !isLater(entry)));
  const log = String(latest?.sequenceNumber);
  return {
    stamps: newest && runs && { log, runs: hashOf(JSON.stringify(runs)) },
    isEditedSince: entries.some((entry) => changesDraft(entry) && isLater(entry)),
  };
}

/** With `known`, only what has changed since is read anew. `all` has the makers of every change, if they were read. */
export async function readStanding(
  app: App,
  subject: Subject,
  known?: Standing,
): Promise<Standing & Partial<Pick<Attribution, 'all'>>> {
  const { version, live } = subject;
  const { stamps, isEditedSince: isEdited } = await glance(app, version);
  const isEditedSince = isEdited || !!known?.isEditedSince;
  // Late entries and the ledger's verdicts come within minutes.
  const mayLearn = !known?.isSettled && app.google.clock.now() - version.equalAt < 2 * app.timing.lastLookMs;
  const kept = known && !mayLearn && stamps && known.stamps?.log === stamps.log ? known : undefined;
  if (kept && kept.stamps?.runs === stamps?.runs && kept.evidence !== 'unknown') return { ...kept, isEditedSince };

  const own = { ...version, outline: await outlineOf(app, version.id) };
  const before = live.id === DRAFT ? undefined : await outlineOf(app, live.id).catch(undefinedIfGone);
  const since = Math.min(version.equalAt, live.equalAt);
  let longer: Promise<Timeline | undefined> | undefined;
  let reading: Promise<[Timeline | undefined, Attribution]> | undefined;
  const read = async (): Promise<[Timeline | undefined, Attribution]> => {
    const timeline = await tried(app, 'the edits', readTimeline(app, since));
    return [timeline, await attribute(app, timeline, own, subject, before)];
  };
  const gather = (): ReturnType<typeof gatherEvidence> =>
    gatherEvidence(app, {
      version: own,
      live: before && { ...live, outline: before },
      async timeline(from) {
        const [timeline, { isExplained }] = await (reading ??= read());
        if (!isExplained || from < since - LEAD_MS) return undefined;
        return from >= since ? timeline : (longer ??= tried(app, 'earlier edits', readTimeline(app, since - LEAD_MS)));
      },
      tested: kept && kept.evidence !== 'unknown' ? kept.evidence.tested : {},
    });
  const [timeline, found]: [Timeline | undefined, Authorship & Pick<Partial<Attribution>, 'all'>] = kept
    ? [undefined, kept]
    : await (reading = read());
  const evidence = (await tried(app, 'the evaluations', gather())) ?? 'unknown';
  // A read that failed takes away nothing that was known, and is made again.
  const { authors, makers, otherMakers, isSettled } = timeline ? found : (known ?? found);
  const isWhole = !!(kept ?? timeline);
  return {
    authors,
    makers,
    otherMakers,
    isSettled,
    all: found.all,
    evidence,
    isEditedSince,
    stamps: isWhole ? stamps : undefined,
  };
}
