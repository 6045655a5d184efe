import { lastSegment } from '../../google/names.js';
import { verdictOf, type Run, type TalliedRun, type Tally, type Verdict } from '../../google/runs.js';
import type { App } from '../../studio/app.js';
import { isBefore, scoreOf } from './history.js';
import type { EvaluationNames } from '../../studio/evaluation-names.js';

/** How far back an earlier result is looked for. Tallies count too, since a large run is a megabyte. */
const MOST_RUNS = 200;
const MOST_TALLIES = 20_000;
const TALLIES_PER_PAGE = 3_000;
const RUNS_PER_PAGE = 50;

/** One evaluation of a run. */
export interface Row {
  id: string;
  name?: string;
  tally: Tally;
  verdict?: Verdict;
  /** Its latest result before the run, leaving out those that were not judged. */
  earlier?: { verdict: 'pass' | 'fail'; at: number };
  /** A run later than `earlier` that may have judged it under another id. A name is lacking to tell. */
  unmatched?: { passed: number; total: number; at: number };
}

function rowsOf({ tallies }: TalliedRun, names?: EvaluationNames): Row[] {
  return [...tallies].map(([id, tally]) => ({ id, name: names?.of(id), tally, verdict: verdictOf(tally) }));
}

/** A run, and those of its rows whose earlier results are wanted. */
export interface Comparison {
  run: Run;
  /** The ids of all its evaluations. */
  ids: ReadonlySet<string>;
  rows: Row[];
}

/** By id where that has lasted, so that a renamed evaluation keeps its past. Otherwise by name. */
async function setAgainst({ ids, rows }: Comparison, other: TalliedRun, names?: EvaluationNames): Promise<void> {
  const at = Date.parse(other.createTime);
  const open = rows.filter(({ earlier }) => !earlier);
  const strangers = [...other.tallies.keys()].filter((id) => !ids.has(id));
  if (open.some(({ id }) => !other.tallies.has(id))) await names?.trace(strangers, at);
  const byName = new Map(strangers.map((id) => [names?.of(id), id]));
  for (const row of open) {
    const same = other.tallies.get(row.id);
    const tally = same ?? (row.name ? other.tallies.get(byName.get(row.name) ?? '') : undefined);
    const verdict = tally && verdictOf(tally);
    // An id never comes back, so it had no other in between.
    if (same) row.unmatched = undefined;
    if (verdict === 'pass' || verdict === 'fail') row.earlier = { verdict, at };
    if (!tally && (row.name ? byName.has(undefined) : strangers.length > 0))
      row.unmatched ??= { ...scoreOf(other), at };
  }
}

/** Fills in each row's earlier result, in one pass over the app's runs that ends when all have one. */
export async function findEarlier(app: App, comparisons: Comparison[], names?: EvaluationNames): Promise<void> {
  const { lane, name, principal, urgency } = app;
  const largest = Math.max(1, ...comparisons.map(({ ids }) => ids.size));
  const pageSize = Math.min(RUNS_PER_PAGE, Math.ceil(TALLIES_PER_PAGE / largest));
  const spent = new Map(comparisons.map((each) => [each, { runs: 0, tallies: 0 }]));
  const settle = (): boolean => {
    for (const [each, { runs, tallies }] of spent)
      if (runs >= MOST_RUNS || tallies >= MOST_TALLIES || each.rows.every(({ earlier }) => earlier)) spent.delete(each);
    return spent.size === 0;
  };
  if (settle()) return;
  for await (const other of lane.google(principal, urgency).evaluations.runs.listTallied(name, pageSize, lane.signal)) {
    for (const [comparison, read] of spent) {
      if (!isBefore(other, comparison.run)) continue;
      await setAgainst(comparison, other, names);
      read.runs++;
      read.tallies += other.tallies.size;
    }
    if (settle()) return;
  }
}

/** Reads a run's tallies. An evaluation that came and went unseen while it ran is named from the changelog. */
export async function readComparison(app: App, run: string, names?: EvaluationNames): Promise<Comparison> {
  const { lane, name, principal, urgency } = app;
  const path = `${name}/evaluationRuns/${encodeURIComponent(lastSegment(run))}`;
  const tallied = await lane.google(principal, urgency).evaluations.runs.tallied(path, lane.signal);
  const { tallies, ...outline } = tallied;
  await names?.trace(tallies.keys(), Date.parse(outline.createTime));
  return { run: outline, ids: new Set(tallies.keys()), rows: rowsOf(tallied, names) };
}
