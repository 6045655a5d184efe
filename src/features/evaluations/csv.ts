import type { App } from '../../studio/app.js';
import { utcTime } from '../../ui/blocks.js';
import { csvFile, csvLine } from '../../ui/csv.js';
import { readFindings, readReasons } from './findings.js';

const HEADER = ['Evaluation', 'Result', 'Reason', 'Earlier result', 'Earlier run', 'Passed', 'Failed', 'Errors', 'Id'];
const WORDS = { pass: 'passed', fail: 'failed', error: 'could not run' };

/** One row for each evaluation of a run. */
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
  return csvFile(HEADER, rows.map(csvLine));
}
