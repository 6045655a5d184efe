import type { Thread } from '../../conversation/thread.js';
import type { Principal } from '../../google/accounts.js';
import { lastSegment } from '../../google/names.js';
import { utcTime } from '../../ui/blocks.js';
import { readEarlierRuns, readReasons } from './findings.js';
import { earlierResults, verdictsOf } from './history.js';

const HEADER = ['Evaluation', 'Result', 'Reason', 'Earlier result', 'Earlier run', 'Passed', 'Failed', 'Errors', 'Id'];
const WORDS = { pass: 'passed', fail: 'failed', error: 'could not run' };

/** A spreadsheet takes a cell that begins with one of these signs for a formula, and one with a digit for a number or date. */
function cell(value: string | number): string {
  if (typeof value === 'number') return String(value);
  const isTaken = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]|^[\d\s.,:/%e-]+$/i.test(value);
  return `"${isTaken ? "'" : ''}${value.replaceAll('"', '""')}"`;
}

/** One row for each evaluation of a run. The byte order mark tells Excel that this is UTF-8. */
export async function resultsCsv(thread: Thread, runId: string, principal: Principal): Promise<string> {
  const { studio, evaluations } = thread.google(principal);
  const { app } = thread.link;
  const run = await studio.evaluationRun(`${app}/evaluationRuns/${runId}`, thread.signal);
  const verdicts = verdictsOf(run);
  const [names, runs, { reasons, failure }] = await Promise.all([
    evaluations.names(app, thread.signal),
    readEarlierRuns(thread, run, principal),
    readReasons(thread, run, new Map([...verdicts].filter(([, now]) => now !== 'pass')), principal),
  ]);
  const earlier = earlierResults(run, runs ?? []);
  const rows = Object.entries(run.evaluationRunSummaries).map(([name, { passedCount, failedCount, errorCount }]) => {
    const id = lastSegment(name);
    const [now, before] = [verdicts.get(id), earlier.get(id)];
    return [
      names.get(id) || id,
      now ? WORDS[now] : 'not judged',
      reasons.get(id) ?? (failure && now !== 'pass' ? 'could not be read' : ''),
      before ? WORDS[before.verdict] : runs ? '' : 'could not be read',
      before ? utcTime(before.at) : '',
      passedCount,
      failedCount,
      errorCount,
      id,
    ];
  });
  return `\uFEFF${[HEADER, ...rows].map((row) => `${row.map(cell).join(',')}\r\n`).join('')}`;
}
