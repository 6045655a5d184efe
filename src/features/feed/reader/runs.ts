import { hasStatus } from '../../../google/error.js';
import { lastSegment } from '../../../google/names.js';
import type { Run } from '../../../google/runs.js';
import { HOUR_MS } from '../../../process/timing.js';
import { dueBy } from '../../../process/wait.js';
import type { Chore } from '../../../runtime/context.js';
import type { App } from '../../../studio/app.js';
import { EvaluationNames } from '../../../studio/evaluation-names.js';
import { oneLine } from '../../../ui/blocks.js';
import { findEarlier, readComparison, scoreOf, type Comparison, type Row } from '../../evaluations/index.js';
import { newItemId, type Item } from '../news.js';
import type { FeedReader } from './feed-reader.js';

/** In one look. */
const MOST_RUNS = 200;
/** A page has room for this many beside those that the last look saw. Google may send a megabyte for each. */
const SPARE_RUNS = 3;
const MOST_NAMED = 10;
/** A run that has not ended by then is no longer waited for. */
const LONGEST_RUN_MS = 24 * HOUR_MS;
/** A run may be listed later than it began. */
const LISTED_WITHIN_MS = 10 * 60_000;

const startOf = (run: Run): number => Date.parse(run.createTime);
const idOf = (run: Run): string => lastSegment(run.name);
const hasEnded = (run: Run): boolean => ['COMPLETED', 'ERROR', 'CANCELLED'].includes(run.state);

const namesOf = (rows: Row[]): string[] => rows.slice(0, MOST_NAMED).map(({ id, name }) => oneLine(name ?? id, 100));

function itemFor({ lane, name, principal }: App, { run, rows }: Comparison): Item[] {
  const worse = rows.filter(({ earlier }) => earlier?.verdict === 'pass');
  const doubtful = rows.filter(({ earlier, unmatched }) => unmatched && earlier?.verdict !== 'pass');
  const before = doubtful[0]?.unmatched;
  if (worse.length === 0 && !before) return [];
  const news = {
    kind: 'run',
    run: idOf(run),
    name: run.displayName && oneLine(run.displayName, 100),
    at: startOf(run),
    isScheduled: !!run.scheduledEvaluationRun,
    ...scoreOf(run),
    failing: namesOf(worse),
    worse: worse.length,
    unmatched: before && {
      failing: namesOf(doubtful),
      count: doubtful.length,
      passed: before.passed,
      total: before.total,
    },
  } as const;
  return [{ id: newItemId(), app: lane.labelOf(name, principal), news }];
}

/** A role that may not list evaluations still hears of a worse run. */
function readNames(app: App): Promise<EvaluationNames | undefined> {
  return EvaluationNames.read(app).catch((error: unknown) => {
    if (!hasStatus(error, 'PERMISSION_DENIED')) throw error;
    return undefined;
  });
}

async function itemsFor(app: App, runs: Run[], names?: EvaluationNames): Promise<Item[]> {
  const comparisons: Comparison[] = [];
  for (const run of runs) {
    const { rows, ...rest } = await readComparison(app, run.name, names);
    comparisons.push({ ...rest, rows: rows.filter(({ verdict }) => verdict === 'fail') });
  }
  await findEarlier(app, comparisons, names);
  return comparisons.flatMap((each) => itemFor(app, each));
}

/** With nothing new, this stops within the first page: one read. */
async function look(reader: FeedReader): Promise<void> {
  const { record } = reader;
  const app = await reader.app();
  const { clock } = app.google;
  const told = new Set(record.runs.told);
  const isFirst = record.runs.after === undefined;
  const startedAt = Date.now();
  const after = record.runs.after ?? record.since + clock.offsetMs - LONGEST_RUN_MS;
  const { evaluations } = reader.google(app.principal, app.urgency);
  const runs: Run[] = [];
  for await (const run of evaluations.runs.list(app.name, told.size + SPARE_RUNS, reader.signal))
    if (runs.push(run) === MOST_RUNS || startOf(run) <= after) break;
  const readAt = startedAt + clock.offsetMs;
  const from = isFirst ? record.since + clock.offsetMs : after;
  const failed = runs.filter(
    (run) => startOf(run) > from && hasEnded(run) && !told.has(idOf(run)) && run.progress?.failedCount !== 0,
  );
  // Names are read for each run while it is new, since the next import may take them away.
  const newest = lastSegment(runs[0]?.name ?? '');
  const names = failed.length > 0 || newest !== record.runs.named ? await readNames(app) : undefined;
  const items = await itemsFor(app, failed, names);

  for (const item of items.toReversed()) reader.publish(item);
  record.runs.named = newest;
  const recent = runs.filter((run) => startOf(run) > after);
  const awaited = recent.filter((run) => !hasEnded(run) && startOf(run) > readAt - LONGEST_RUN_MS);
  const settled = Math.max(after, Math.min(readAt - LISTED_WITHIN_MS, ...awaited.map((run) => startOf(run) - 1)));
  record.runs.after = settled;
  record.runs.told = recent.filter((run) => hasEnded(run) && startOf(run) > settled).map(idOf);
}

export function runsChore(reader: FeedReader): Chore {
  const { runs } = reader.record;
  const { feedMs } = reader.services.timing;
  async function run(): Promise<void> {
    try {
      await look(reader);
      reader.noteRead('runs');
      runs.caughtUpAt = Date.now();
    } catch (error) {
      reader.noteFailure('runs', error);
    }
    runs.dueAt = Date.now() + feedMs;
  }
  return { key: 'runs', dueAt: dueBy(runs.dueAt, feedMs), run };
}
