import { RATES } from './call-faults.js';
import { KINDS } from './check.js';
import type { Timings } from './process-faults.js';
import type { Result } from './run.js';
import { unknownsOf } from './unknowns.js';

const MOST_RETRY_SHARE = 0.01;
/** In fewer turns, two or three unlucky kills are more than the share. */
const TURNS_TO_JUDGE_RETRIES = 1_000;
const VIOLATIONS_SHOWN = 15;

const TIMINGS: Record<keyof Timings, string> = {
  ackMs: 'acknowledgement',
  firstWriteMs: 'ready to first write',
  takeoverMs: 'takeover',
  exitMs: 'SIGTERM to exit',
};

const row = (label: string, value: unknown): string => `  ${label.padEnd(52)}${String(value)}`;
const percent = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(2)}%`;

/** An outage may rightly end many turns in Retry. */
export function passes({ plan, violations, retries, turns }: Result): boolean {
  const judgesRetries = turns >= TURNS_TO_JUDGE_RETRIES && plan.outageMinutes.length === 0;
  return violations.length === 0 && (!judgesRetries || retries / turns < MOST_RETRY_SHARE);
}

function timingRows(timings: Timings): string[] {
  return Object.entries(TIMINGS).flatMap(([name, label]) => {
    const sorted = timings[name as keyof Timings].toSorted((a, b) => a - b);
    if (sorted.length === 0) return [];
    return row(label, `longest ${sorted.at(-1)} ms, median ${sorted[sorted.length >> 1]} ms, of ${sorted.length}`);
  });
}

function faultRows({ faults }: Result): string[] {
  return [...faults.keys()].toSorted().flatMap((name) => {
    if (name in RATES) return [];
    const calls = faults.of(name.split(':')[0]);
    const share = name.includes(':') ? ` of ${calls} (${percent(faults.of(name), calls)})` : '';
    return row(name, `${faults.of(name)}${share}`);
  });
}

export function report(result: Result): string {
  const { plan, turns, retries, violations, work } = result;
  const setting = plan.store === 'redis' ? 'Three replicas on Redis' : 'One process on SQLite';
  return [
    `\n${setting}, ${plan.name}${plan.personal ? ', personal' : ''}, seed ${plan.seed}: ${turns} turns in ${Math.round(result.seconds)} s`,
    `Google: ${JSON.stringify(unknownsOf(plan))}`,
    'Work',
    ...[...work.keys()].toSorted().map((name) => row(name, work.of(name))),
    'Faults',
    ...faultRows(result),
    'Times',
    ...timingRows(result.timings),
    'Findings',
    ...KINDS.map((kind) => row(kind, violations.filter((violation) => violation.kind === kind).length)),
    row("calls over Slack's limits", result.overLimit),
    row('turns that ended in Retry', `${retries} (${percent(retries, turns)})`),
    ...violations
      .slice(0, VIOLATIONS_SHOWN)
      .map(({ kind, detail, conversation }) => `! ${conversation?.name ?? 'run'}: ${kind}: ${detail}`),
    ...(result.evidence ? [`Logs and threads are in ${result.evidence}`] : []),
    passes(result) ? 'PASSED' : 'FAILED',
  ].join('\n');
}
