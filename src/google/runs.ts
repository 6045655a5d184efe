import { z } from 'zod';
import type { Ces } from './ces.js';
import { count, list, looseMaybeText, maybeText, text, time } from './json.js';
import { lastSegment } from './names.js';
import { fieldsOf, type Listing } from './pages.js';
import { errorInfo, executionState } from './results.js';
import { message } from './survey.js';

// A run names each of its evaluations twice and each result once, which can come to a megabyte. So its outline, its
// tallies and the names of its results are asked for apart.

const RECENT_RUNS = 50;
/** Ten runs of 1,000 evaluations, three times each. It bounds what is read where Google sends every field. */
const RECENT_RESULTS = 30_000;

const RUN_FIELDS =
  'name displayName state createTime initiatedBy operation scheduledEvaluationRun appVersion appVersionDisplayName ' +
  'changelog changelogCreateTime progress error errorInfo config evaluations evaluationDataset evaluationType ' +
  'evaluationResults evaluationRunSummaries goldenRunMethod latencyReport optimizationConfig personaRunConfigs runCount';

const tally = message({ passedCount: count, failedCount: count, errorCount: count });
export type Tally = z.output<typeof tally>;

/** `error`: it could not run, so it was not judged. */
export type Verdict = 'pass' | 'fail' | 'error';

/** An evaluation that runs several times must pass each. */
export function verdictOf({ passedCount, failedCount, errorCount }: Tally): Verdict | undefined {
  if (failedCount > 0) return 'fail';
  if (passedCount > 0) return 'pass';
  return errorCount > 0 ? 'error' : undefined;
}

const run = message(
  {
    name: text,
    displayName: looseMaybeText,
    state: executionState,
    createTime: time,
    scheduledEvaluationRun: maybeText,
    /** Absent if it tested the draft. */
    appVersion: maybeText,
    /** For a run on the draft: the time of the newest change that it tested. */
    changelogCreateTime: maybeText,
    progress: message({ ...tally.shape, totalCount: count, completedCount: count, cancelledCount: count }).optional(),
    errorInfo,
  },
  RUN_FIELDS,
);
export type Run = z.output<typeof run>;

const summarised = message(
  { ...run.shape, evaluationRunSummaries: z.record(z.string(), tally).default({}) },
  RUN_FIELDS,
);
const tallied = summarised.transform(({ evaluationRunSummaries, ...outline }) => {
  const entries = Object.entries(evaluationRunSummaries);
  /** By evaluation id, which is the same however the project is spelt. */
  const tallies = new Map(entries.map(([name, each]) => [lastSegment(name), each]));
  return { ...outline, tallies };
});
export type TalliedRun = z.output<typeof tallied>;

const withResults = message({ evaluationResults: list(z.string()) }, RUN_FIELDS);

function listing<T>(app: string, item: z.ZodType<T>, fields: string[], size: number): Listing<T> {
  return {
    path: `${app}/evaluationRuns`,
    key: 'evaluationRuns',
    item,
    fields,
    size,
    query: { orderBy: 'create_time' },
  };
}

/** An app's evaluation runs. Every list is newest first. */
export class Runs {
  constructor(private readonly ces: Ces) {}

  get(name: string, signal?: AbortSignal): Promise<Run> {
    return this.ces.part('evaluationRun', run, name, signal);
  }

  async tallied(name: string, signal?: AbortSignal): Promise<TalliedRun> {
    const found = await this.ces.get(name, { fields: fieldsOf(summarised), signal });
    return this.ces.reader.read('evaluationRun', tallied, found);
  }

  async resultNames(name: string, signal?: AbortSignal): Promise<string[]> {
    return (await this.ces.part('evaluationRun', withResults, name, signal)).evaluationResults;
  }

  list(app: string, pageSize: number, signal?: AbortSignal): AsyncGenerator<Run, void> {
    return this.ces.lists.items(listing(app, run, fieldsOf(run), pageSize), { signal });
  }

  listTallied(app: string, pageSize: number, signal?: AbortSignal): AsyncGenerator<TalliedRun, void> {
    return this.ces.lists.items(listing(app, tallied, fieldsOf(summarised), pageSize), { signal });
  }

  /** Enough for a pass rate. */
  async recent(app: string, signal?: AbortSignal): Promise<Run[]> {
    const runs: Run[] = [];
    for await (const { items } of this.ces.lists.pages(listing(app, run, fieldsOf(run), RECENT_RUNS), { signal })) {
      runs.push(...items);
      const results = runs.reduce((sum, { progress }) => sum + (progress?.totalCount ?? 0), 0);
      if (runs.length >= RECENT_RUNS || results >= RECENT_RESULTS) break;
    }
    return runs;
  }
}
