import type { Thread } from '../../conversation/thread.js';
import type { Principal } from '../../google/accounts.js';
import { lastSegment } from '../../google/names.js';
import type { EvaluationRun } from '../../google/studio.js';
import { oneLine } from '../../ui/blocks.js';
import { readEarlierRuns, readReasons } from './findings.js';
import { earlierResults, fullRuns, passRateChart, scoreOf, verdictsOf, type Earlier, type Verdict } from './history.js';
import { evaluationNames } from './names.js';
import { GROUPS, type Group, type Report } from './spec.js';

/** In each group. The file has them all. */
const MOST_NAMED = 8;

function groupOf(now: Verdict, earlier: Earlier | undefined): Group | undefined {
  if (now === 'error') return 'errors';
  if (now === 'pass') return earlier?.verdict === 'fail' ? 'newlyPassing' : undefined;
  if (!earlier) return 'failing';
  return earlier.verdict === 'pass' ? 'newlyFailing' : 'stillFailing';
}

/** A completed run, with each evaluation set against its own latest earlier result. */
export async function reportOn(thread: Thread, run: EvaluationRun, principal: Principal): Promise<Report> {
  const { app } = thread.link;
  const runs = await readEarlierRuns(thread, run, principal);
  const earlier = earlierResults(run, runs ?? []);
  const verdicts = [...verdictsOf(run)];
  const members = GROUPS.map((group) => verdicts.filter(([id, now]) => groupOf(now, earlier.get(id)) === group));
  const named = members.flatMap((all) => all.slice(0, MOST_NAMED));
  const ids = named.map(([id]) => id);
  const [names, { reasons, failure }] = await Promise.all([
    evaluationNames(thread, app, principal, ids),
    readReasons(thread, run, new Map(named.filter(([, now]) => now !== 'pass')), principal),
  ]);
  const groups = GROUPS.map((group, at) => ({
    group,
    total: members[at]?.length ?? 0,
    items: (members[at] ?? []).slice(0, MOST_NAMED).map(([id]) => ({
      name: oneLine(names[ids.indexOf(id)] ?? id, 80),
      reason: reasons.get(id),
      earlierAt: earlier.get(id)?.at,
    })),
  }));
  const comparison = !runs ? 'unreadable' : verdicts.some(([id]) => earlier.has(id)) ? 'compared' : 'none';
  const all = [run, ...(runs ?? [])];
  return {
    app,
    run: lastSegment(run.name),
    score: scoreOf(run),
    unjudged: (run.progress?.errorCount ?? 0) + (run.progress?.cancelledCount ?? 0),
    earlier: verdicts.length === 0 ? 'onlyTotals' : comparison,
    groups: groups.filter(({ total }) => total > 0),
    noReasons: failure,
    chart: fullRuns(all).includes(run) ? passRateChart(all) : undefined,
    pressed: {},
  };
}
