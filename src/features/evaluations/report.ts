import { lastSegment } from '../../google/names.js';
import type { Run } from '../../google/runs.js';
import type { App } from '../../studio/app.js';
import { mayRelease, readAudience } from '../../studio/deployments/live.js';
import { oneLine } from '../../ui/blocks.js';
import type { Row } from './compare.js';
import { readFindings, readReasons, tried } from './findings.js';
import { fullRuns, isBefore, passRateChart, scoreOf } from './history.js';
import { GROUPS, MOST_SHOWN, type Group, type Report } from './spec.js';

/** In each group, for Arc, which cannot name from the run an evaluation whose id is gone. The file has them all. */
const MOST_NAMED = 50;
const MOST_NAME_CHARS = 200;

function groupOf({ verdict, earlier, unmatched }: Row): Group | undefined {
  if (verdict === 'error') return 'errors';
  if (verdict !== 'fail') return verdict && earlier?.verdict === 'fail' ? 'newlyPassing' : undefined;
  if (earlier?.verdict === 'pass') return 'newlyFailing';
  if (unmatched) return 'unmatched';
  return earlier ? 'stillFailing' : 'failing';
}

/** A completed run, with each evaluation set against its own latest earlier result. */
export async function reportOn(app: App, run: Run): Promise<Report> {
  const { lane, name, principal } = app;
  const [{ rows, noNames, noEarlier }, recent] = await Promise.all([
    readFindings(app, run.name),
    tried(app, 'recent evaluation runs', lane.google(principal).evaluations.runs.recent(name, lane.signal)),
    readAudience(app),
  ]);
  const members = GROUPS.map((group) => ({ group, all: rows.filter((row) => groupOf(row) === group) }));
  const shown = members.flatMap(({ all }) => all.slice(0, MOST_SHOWN));
  const { reasons, failure } = await readReasons(app, run, shown);
  const groups = members.map(({ group, all }) => ({
    group,
    total: all.length,
    items: all.slice(0, group === 'newlyPassing' ? MOST_SHOWN : MOST_NAMED).map((row) => ({
      name: oneLine(row.name ?? row.id, MOST_NAME_CHARS),
      ...reasons.get(row.id),
      earlierAt: row.earlier?.at,
    })),
  }));
  const comparison = noEarlier ? 'unreadable' : rows.some(({ earlier }) => earlier) ? 'compared' : 'none';
  const runs = [run, ...(recent.value ?? []).filter((other) => isBefore(other, run))];
  return {
    app: name,
    run: lastSegment(run.name),
    score: scoreOf(run),
    unjudged: (run.progress?.errorCount ?? 0) + (run.progress?.cancelledCount ?? 0),
    earlier: rows.some(({ verdict }) => verdict) ? comparison : 'onlyTotals',
    unmatched: (rows.find((row) => groupOf(row) === 'unmatched') ?? rows.find(({ unmatched }) => unmatched))?.unmatched,
    groups: groups.filter(({ total }) => total > 0),
    noNames,
    noReasons: failure,
    chart: fullRuns(runs).includes(run) ? passRateChart(runs) : undefined,
    mayRelease: await mayRelease(app),
    pressed: {},
  };
}
