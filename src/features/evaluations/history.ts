import { lastSegment } from '../../google/names.js';
import type { Run } from '../../google/runs.js';
import type { Chart } from '../../ui/chart.js';

// What runs say about each other. Every list of runs here is newest first, as Google gives it.

const CHARTED_RUNS = 10;

export function isBefore(other: Run, run: Run): boolean {
  return (
    lastSegment(other.name) !== lastSegment(run.name) && Date.parse(other.createTime) <= Date.parse(run.createTime)
  );
}

export function scoreOf({ progress }: Run): { passed: number; total: number } {
  return { passed: progress?.passedCount ?? 0, total: progress?.totalCount ?? 0 };
}

function judgedIn({ progress }: Run): number {
  return (progress?.passedCount ?? 0) + (progress?.failedCount ?? 0);
}

/** Completed runs, less those of under half as many results as the largest: a re-run of the failures is no pass rate. */
export function fullRuns(runs: Run[]): Run[] {
  const completed = runs.filter((run) => run.state === 'COMPLETED' && judgedIn(run) > 0);
  const largest = Math.max(...completed.slice(0, 2 * CHARTED_RUNS).map(judgedIn));
  return completed.filter((run) => 2 * judgedIn(run) >= largest);
}

/** The day alone, unless two runs share one. */
function labelsOf(runs: Run[]): string[] {
  const labelled = (more: Intl.DateTimeFormatOptions): string[] =>
    runs.map(({ createTime }) =>
      new Date(createTime).toLocaleString('en-GB', { day: 'numeric', month: 'short', timeZone: 'UTC', ...more }),
    );
  const days = labelled({});
  return new Set(days).size === days.length ? days : labelled({ hour: '2-digit', minute: '2-digit' });
}

/** The share of judged results that passed, in the latest runs. Undefined unless it has changed. */
export function passRateChart(runs: Run[]): Chart | undefined {
  const dated = runs.filter((run) => !Number.isNaN(Date.parse(run.createTime)));
  const charted = fullRuns(dated).slice(0, CHARTED_RUNS).toReversed();
  const values = charted.map((run) => Math.round((100 * scoreOf(run).passed) / judgedIn(run)));
  if (new Set(values).size < 2) return undefined;
  return {
    kind: 'line',
    title: 'Pass rate of the latest runs (UTC)',
    unit: '%',
    labels: labelsOf(charted),
    series: [{ name: 'Pass rate', values }],
  };
}
