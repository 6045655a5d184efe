import type { KnownBlock } from '@slack/types';
import { listOf } from '../../studio/wording.js';
import { plural, utcTime, withTimes } from '../../ui/blocks.js';
import { explain } from '../../ui/failure.js';
import type { Doubt, Known } from './evidence-spec.js';
import { isStarting, type Request } from './spec.js';

export const DOUBTS: Record<Doubt, string> = {
  unknown: 'the evaluations could not be read',
  worse: 'the evaluations are worse than the live version’s',
  failing: 'evaluations fail that may pass on the live version',
  running: 'the evaluations are still running',
  missing: 'not every evaluation has been judged on this version',
};

const ON_LIVE = { pass: 'passes on the live version', fail: 'fails on the live version too' };
const MISHAPS = {
  error: 'ended in an error',
  cancelled: 'was cancelled',
  totals: 'gave only totals, so it is not counted',
};

function scoreLine({ total, passed, failed, errors, hasOther }: Known): string {
  const unrun = total - passed - failed - errors;
  if (unrun === total)
    return `⚪ Not evaluated: ${total} of ${total} not run on this version.${hasOther ? ' The latest run tested something else.' : ''}`;
  const rest = [failed && `${failed} failed`, errors && `${errors} could not run`, unrun && `${unrun} not run`];
  const icon = failed > 0 ? '🔴' : passed === total ? '🟢' : '🟡';
  return `${icon} ${[`${passed} of ${plural(total, 'evaluation')} passed on this version`, ...rest].filter(Boolean).join(', ')}.`;
}

function knownLines(evidence: Known, isOver: boolean): string[] {
  const { total, failed, failing, running, mishap } = evidence;
  if (total === 0) return ['The app has no evaluations.'];
  return [
    scoreLine(evidence),
    ...failing.map(({ name, live }) => `• ${name}: ${live ? ON_LIVE[live] : 'no result on the live version'}`),
    failed > failing.length && `and ${failed - failing.length} more`,
    running && isOver && 'A run was under way at the time.',
    running && !isOver && `⏳ A run is under way${running.total > 0 ? `: ${running.done} of ${running.total}` : ''}.`,
    mishap &&
      `⚠️ The latest finished run (${utcTime(mishap.at)}) ${listOf([MISHAPS[mishap.kind], ...(mishap.hasFailures ? ['had failures'] : [])])}.`,
  ].filter((line) => typeof line === 'string');
}

function evidenceText({ plan, app, state }: Request): string {
  const { evidence, evaluating } = plan;
  const lines =
    evidence === 'unknown' ? ['❓ The evaluations could not be read.'] : knownLines(evidence, state.stage === 'closed');
  if (state.stage !== 'open' || !evaluating) return lines.join('\n');
  const { cause, failure } = evaluating;
  const isShown = evidence !== 'unknown' && evidence.running;
  if (failure) lines.push(`⚠️ ${cause.by.name}’s run did not start. ${explain(failure, app.name)}`);
  else if (isStarting(plan) && !isShown) lines.push(`⏳ ${cause.by.name} has asked for a run.`);
  return lines.join('\n');
}

/** The evidence, and then `more`. */
export function evidenceBlock(request: Request, more = ''): KnownBlock {
  const { evidence } = request.plan;
  return withTimes(`${evidenceText(request)}\n${more}`, [evidence === 'unknown' ? undefined : evidence.mishap?.at]);
}
