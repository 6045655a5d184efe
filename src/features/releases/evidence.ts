import { undefinedIfGone } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { verdictOf, type Run, type TalliedRun, type Verdict } from '../../google/runs.js';
import { DRAFT } from '../../google/studio.js';
import type { App } from '../../studio/app.js';
import { outlineOf, type Outline } from '../../studio/compare/states.js';
import { EvaluationNames } from '../../studio/evaluation-names.js';
import { oneLine } from '../../ui/blocks.js';
import type { Known } from './evidence-spec.js';
import type { Saved } from './spec.js';
import { draftEqualled, type Timeline } from './timeline.js';

// A run counts only if it tested the very version, or a draft equal to it. Each evaluation has its own latest result.

/** How far back results are looked for. Tallies count too, since a large run is a megabyte. */
const MOST_RUNS = 100;
const MOST_TALLIES = 20_000;
const TALLIES_PER_PAGE = 3_000;
/** Each is one read of a snapshot, the first time. */
const MOST_OTHER_VERSIONS = 5;
const MOST_NAMED = 5;

type Tested = Saved & { outline: Outline };

export interface Subjects {
  version: Tested;
  /** Absent where the deployment serves the draft. */
  live?: Tested;
  /** The edits since a run on the draft began. Undefined where the changelog cannot say what it tested. */
  timeline(from: number): Promise<Timeline | undefined>;
  /** What is known of runs already. */
  tested: Known['tested'];
}

function isRunning({ state }: Run): boolean {
  return !['COMPLETED', 'ERROR', 'CANCELLED'].includes(state);
}

async function whatWasTested(
  app: App,
  run: Run,
  subjects: Subjects,
  others: Set<string>,
): Promise<Known['tested'][string]> {
  const id = lastSegment(run.appVersion ?? DRAFT);
  async function isOf(subject: Tested | undefined): Promise<boolean> {
    if (!subject || id === subject.id) return !!subject;
    if (id !== DRAFT) {
      if (others.add(id).size > MOST_OTHER_VERSIONS && others.delete(id)) return false;
      return (await outlineOf(app, id).catch(undefinedIfGone))?.digest === subject.outline.digest;
    }
    const startedAt = Date.parse(run.createTime);
    const lastChangeAt = Date.parse(run.changelogCreateTime ?? '') || startedAt;
    const timeline = await subjects.timeline(startedAt);
    return !!timeline && draftEqualled(app, timeline, subject, { startedAt, lastChangeAt });
  }
  return { own: await isOf(subjects.version), live: await isOf(subjects.live) };
}

/** By the id that each evaluation has now. An import gives new ones, so a name stands in for one that is gone. */
function verdictsIn(run: TalliedRun, names: EvaluationNames): Map<string, Verdict> {
  const ids = new Map([...names.present].map(([id, name]) => [name, id]));
  const verdicts = new Map<string, Verdict>();
  for (const [id, tally] of run.tallies) {
    const own = names.present.has(id) ? id : ids.get(names.of(id) ?? '');
    const verdict = verdictOf(tally);
    // One that runs several times has not passed until it has run them all.
    if (own && verdict && (verdict === 'fail' || !isRunning(run))) verdicts.set(own, verdict);
  }
  return verdicts;
}

function mishapOf({ state, createTime, progress, tallies }: TalliedRun): Known['mishap'] {
  const at = Date.parse(createTime) || 0;
  const hasFailures = tallies.size === 0 && (progress?.failedCount ?? 0) > 0;
  if (state !== 'COMPLETED') return { kind: state === 'ERROR' ? 'error' : 'cancelled', at, hasFailures };
  return tallies.size === 0 ? { kind: 'totals', at, hasFailures } : undefined;
}

export async function gatherEvidence(app: App, subjects: Subjects): Promise<Known> {
  const { lane, name, principal, urgency } = app;
  const names = await EvaluationNames.read(app);
  const total = names.present.size;
  const [own, live] = [new Map<string, Verdict>(), new Map<string, Verdict>()];
  const found: Pick<Known, 'running' | 'mishap' | 'hasOther' | 'tested'> = { hasOther: false, tested: {} };
  const others = new Set<string>();
  const failing = (): string[] => [...own].flatMap(([id, verdict]) => (verdict === 'fail' ? id : []));
  const pageSize = Math.min(20, Math.ceil(TALLIES_PER_PAGE / Math.max(1, total)));
  const runs =
    total > 0 ? lane.google(principal, urgency).evaluations.runs.listTallied(name, pageSize, lane.signal) : [];
  let [count, tallies, hasEnded] = [0, 0, false];
  for await (const run of runs) {
    const id = lastSegment(run.name);
    const tested = (found.tested[id] = subjects.tested[id] ?? (await whatWasTested(app, run, subjects, others)));
    if (count === 0) found.hasOther = !tested.own;
    if (tested.own || tested.live) await names.trace(run.tallies.keys(), Date.parse(run.createTime));
    for (const [evaluation, verdict] of tested.own || tested.live ? verdictsIn(run, names) : []) {
      if (tested.own && !own.has(evaluation)) own.set(evaluation, verdict);
      if (tested.live && verdict !== 'error' && !live.has(evaluation)) live.set(evaluation, verdict);
    }
    if (tested.own && isRunning(run)) {
      const { completedCount = 0, errorCount = 0, totalCount = 0 } = run.progress ?? {};
      const { done = 0, total: earlier = 0 } = found.running ?? {};
      found.running = { done: done + completedCount + errorCount, total: earlier + totalCount };
    } else if (tested.own && !hasEnded) [found.mishap, hasEnded] = [mishapOf(run), true];
    const isComplete = own.size === total && (!subjects.live || failing().every((each) => live.has(each)));
    // Evaluate may begin two runs, and the later one may end first.
    if ((isComplete && count > 0) || ++count >= MOST_RUNS || (tallies += run.tallies.size) >= MOST_TALLIES) break;
  }
  const rank = (id: string): number => ['pass', undefined, 'fail'].indexOf(live.get(id));
  const countOf = (wanted: Verdict): number => [...own.values()].filter((verdict) => verdict === wanted).length;
  return {
    ...found,
    total,
    passed: countOf('pass'),
    failed: countOf('fail'),
    errors: countOf('error'),
    worse: failing().filter((id) => live.get(id) === 'pass').length,
    unmatched: failing().filter((id) => !live.has(id)).length,
    failing: failing()
      .toSorted((a, b) => rank(a) - rank(b))
      .slice(0, MOST_NAMED)
      .map((id) => ({
        name: oneLine(names.of(id) ?? id, 80),
        live: live.get(id) === 'pass' ? 'pass' : live.has(id) ? 'fail' : undefined,
      })),
  };
}
