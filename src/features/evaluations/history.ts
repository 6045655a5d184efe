import { lastSegment } from '../../google/names.js';
import type { Run } from '../../google/runs.js';
import type { EvaluationRun } from '../../google/studio.js';
import type { Chart } from '../../ui/chart.js';

// What runs say about each other. Every list of runs here is newest first, as Google gives it.

const CHARTED_RUNS = 10;

/** `error`: it could not run, so it was not judged. */
export type Verdict = 'pass' | 'fail' | 'error';

export interface Earlier {
  verdict: 'pass' | 'fail';
  at: number;
}

/** By evaluation id, which is the same however the project is spelt. One that runs several times must pass each. */
export function verdictsOf(run: EvaluationRun): Map<string, Verdict> {
  const verdicts = new Map<string, Verdict>();
  for (const [name, { passedCount, failedCount, errorCount }] of Object.entries(run.evaluationRunSummaries)) {
    if (passedCount + failedCount + errorCount > 0)
      verdicts.set(lastSegment(name), failedCount > 0 ? 'fail' : passedCount > 0 ? 'pass' : 'error');
  }
  return verdicts;
}

export function isBefore(other: EvaluationRun, run: EvaluationRun): boolean {
  return (
    lastSegment(other.name) !== lastSegment(run.name) && Date.parse(other.createTime) <= Date.parse(run.createTime)
  );
}

/** Each evaluation's own latest result before the run, leaving out those that were not judged. */
export function earlierResults(run: EvaluationRun, runs: EvaluationRun[]): Map<string, Earlier> {
  const earlier = new Map<string, Earlier>();
  for (const other of runs.filter((each) => isBefore(each, run))) {
    for (const [id, verdict] of verdictsOf(other)) {
      if (verdict !== 'error' && !earlier.has(id)) earlier.set(id, { verdict, at: Date.parse(other.createTime) });
    }
  }
  return earlier;
}

/** The ids of the evaluations that fail in this run and passed the last time that they were judged. */
export function newlyFailing(run: EvaluationRun, runs: EvaluationRun[]): string[] {
  const earlier = earlierResults(run, runs);
  return [...verdictsOf(run)].flatMap(([id, now]) => (now === 'fail' && earlier.get(id)?.verdict === 'pass' ? id : []));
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

/** The share of judged results that passed, in the latest runs. Undefined with fewer than two. */
export function passRateChart(runs: Run[]): Chart | undefined {
  const dated = runs.filter((run) => !Number.isNaN(Date.parse(run.createTime)));
  const charted = fullRuns(dated).slice(0, CHARTED_RUNS).toReversed();
  if (charted.length < 2) return undefined;
  const values = charted.map((run) => Math.round((100 * scoreOf(run).passed) / judgedIn(run)));
  return {
    kind: 'line',
    title: 'Pass rate of the latest runs (UTC)',
    unit: '%',
    labels: labelsOf(charted),
    series: [{ name: 'Pass rate', values }],
  };
}
