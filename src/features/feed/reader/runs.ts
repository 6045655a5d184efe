import { lastSegment } from '../../../google/names.js';
import type { EvaluationRun } from '../../../google/studio.js';
import { HOUR_MS } from '../../../process/timing.js';
import { dueBy } from '../../../process/wait.js';
import type { Chore } from '../../../runtime/context.js';
import type { App } from '../../../studio/app.js';
import { oneLine } from '../../../ui/blocks.js';
import { evaluationNames, newlyFailing, scoreOf } from '../../evaluations/index.js';
import { newItemId, type Item } from '../news.js';
import type { FeedReader } from './feed-reader.js';

/** How many runs are read to find each evaluation's result before a new one. */
const MOST_RUNS = 200;
const MOST_NAMED = 10;
/** A run that has not ended by then is no longer waited for. */
const LONGEST_RUN_MS = 24 * HOUR_MS;
/** A run may be listed later than it began, and Google's clock is not ours. */
const LISTED_WITHIN_MS = 10 * 60_000;

const startOf = (run: EvaluationRun): number => Date.parse(run.createTime);
const idOf = (run: EvaluationRun): string => lastSegment(run.name);
const hasEnded = (run: EvaluationRun): boolean => ['COMPLETED', 'ERROR', 'CANCELLED'].includes(run.state);

async function itemFor(app: App, run: EvaluationRun, runs: EvaluationRun[]): Promise<Item[]> {
  const { lane, name, principal } = app;
  const worse = newlyFailing(run, runs);
  if (worse.length === 0) return [];
  const failing = await evaluationNames(lane, name, principal, worse.slice(0, MOST_NAMED));
  const news = {
    kind: 'run',
    run: idOf(run),
    name: run.displayName && oneLine(run.displayName, 100),
    at: startOf(run),
    isScheduled: !!run.scheduledEvaluationRun,
    ...scoreOf(run),
    failing: failing.map((each) => oneLine(each, 100)),
    worse: worse.length,
  } as const;
  return [{ id: newItemId(), app: lane.labelOf(name, principal), news }];
}

/** With nothing new, this stops within the first page: one read. */
async function look(reader: FeedReader): Promise<void> {
  const { record } = reader;
  const app = await reader.app();
  const readAt = Date.now();
  const isFirst = record.runs.after === undefined;
  const after = record.runs.after ?? record.since - LONGEST_RUN_MS;
  const told = new Set(record.runs.told);
  const isNew = (run: EvaluationRun): boolean =>
    startOf(run) > (isFirst ? record.since : after) && hasEnded(run) && !told.has(idOf(run));
  const runs: EvaluationRun[] = [];
  for await (const run of app.studio.evaluationRuns(app.name, reader.signal)) {
    runs.push(run);
    if (runs.length === MOST_RUNS || (startOf(run) <= after && !runs.some(isNew))) break;
  }
  const items = await Promise.all(runs.filter(isNew).map((run) => itemFor(app, run, runs)));

  for (const item of items.flat().toReversed()) reader.publish(item);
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
    } catch (error) {
      reader.noteFailure('runs', error);
    }
    runs.dueAt = Date.now() + feedMs;
  }
  return { key: 'runs', dueAt: dueBy(runs.dueAt, feedMs), run };
}
