import { lastSegment, ownName } from '../../google/names.js';
import type { EvaluationRun } from '../../google/studio.js';
import type { Comparison } from '../../view/panel.js';
import type { Thread } from '../thread.js';

const MOST_RUNS = 200;
const MOST_NAMED = 25;

function evaluationsOf(run: EvaluationRun): string {
  const summarised = Object.keys(run.evaluationRunSummaries);
  return (summarised.length > 0 ? summarised : run.evaluations).map(lastSegment).toSorted().join();
}

function passes(run: EvaluationRun, name: string): boolean | undefined {
  const tally = run.evaluationRunSummaries[name];
  return tally && tally.passedCount > 0 && tally.failedCount + tally.errorCount === 0;
}

async function previousRun(
  thread: Thread,
  run: EvaluationRun,
  signal: AbortSignal,
): Promise<EvaluationRun | undefined> {
  let read = 0;
  for await (const other of thread.services.studio.evaluationRuns(thread.link.app, signal)) {
    const isEarlier = other.name !== run.name && !(Date.parse(other.createTime) > Date.parse(run.createTime));
    const sameSet = evaluationsOf(run) !== '' && evaluationsOf(other) === evaluationsOf(run);
    const sameDataset = !!run.evaluationDataset && other.evaluationDataset === run.evaluationDataset;
    if (isEarlier && other.state === 'COMPLETED' && (sameSet || sameDataset)) return other;
    if (++read === MOST_RUNS) break;
  }
  return undefined;
}

async function displayNames(thread: Thread, names: string[], signal: AbortSignal): Promise<string[]> {
  const shown = names.slice(0, MOST_NAMED).map(async (name) => {
    const own = ownName(thread.link.app, name);
    const found = own ? await thread.services.studio.describe(own, signal).catch(() => undefined) : undefined;
    return found?.displayName ?? lastSegment(name);
  });
  return [
    ...(await Promise.all(shown)),
    ...(names.length > MOST_NAMED ? [`and ${names.length - MOST_NAMED} more`] : []),
  ];
}

/** A finished run against the latest earlier one of the same evaluations. */
export async function compareRuns(
  thread: Thread,
  run: EvaluationRun,
  signal: AbortSignal,
): Promise<Comparison | 'none' | 'unreadable'> {
  try {
    const previous = await previousRun(thread, run, signal);
    if (!previous) return 'none';
    const flipped = (to: boolean): string[] =>
      Object.keys(run.evaluationRunSummaries).filter(
        (name) => passes(run, name) === to && passes(previous, name) === !to,
      );
    return {
      passed: previous.progress?.passedCount ?? 0,
      total: previous.progress?.totalCount ?? 0,
      newlyFailing: await displayNames(thread, flipped(false), signal),
      newlyPassing: await displayNames(thread, flipped(true), signal),
    };
  } catch (error) {
    signal.throwIfAborted();
    thread.log.warn({ err: error }, 'earlier evaluation runs could not be read');
    return 'unreadable';
  }
}
