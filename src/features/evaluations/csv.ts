import type { App } from '../../studio/app.js';
import { utcTime } from '../../ui/blocks.js';
import { readFindings, readReasons } from './findings.js';

const HEADER = ['Evaluation', 'Result', 'Reason', 'Earlier result', 'Earlier run', 'Passed', 'Failed', 'Errors', 'Id'];
const WORDS = { pass: 'passed', fail: 'failed', error: 'could not run' };

/** A spreadsheet takes a cell that begins with one of these signs for a formula, and one with a digit for a number or date. */
function cell(value: string | number): string {
  if (typeof value === 'number') return String(value);
  const isTaken = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]|^[\d\s.,:/%e-]+$/i.test(value);
  return `"${isTaken ? "'" : ''}${value.replaceAll('"', '""')}"`;
}

/** One row for each evaluation of a run. The byte order mark tells Excel that this is UTF-8. */
export async function resultsCsv(app: App, runId: string): Promise<string> {
  const { run, rows: found, noEarlier } = await readFindings(app, runId);
  const { reasons, failure } = await readReasons(app, run, found);
  const rows = found.map(({ id, name, tally, verdict, earlier, unmatched }) => [
    name ?? id,
    verdict ? WORDS[verdict] : 'not judged',
    reasons.get(id)?.detail ?? (failure && verdict !== 'pass' ? 'could not be read' : ''),
    earlier ? WORDS[earlier.verdict] : noEarlier ? 'could not be read' : unmatched ? 'unknown' : '',
    earlier ? utcTime(earlier.at) : '',
    tally.passedCount,
    tally.failedCount,
    tally.errorCount,
    id,
  ]);
  return `\uFEFF${[HEADER, ...rows].map((row) => `${row.map(cell).join(',')}\r\n`).join('')}`;
}
