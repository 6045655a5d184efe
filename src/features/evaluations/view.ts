import { referenceOf } from '../../slack/writers/view.js';
import { actions, context, plain, section, type Message } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { explain } from '../../ui/failure.js';
import { pack } from '../../ui/pack.js';
import { detailBlocks, offersOf } from './report-view.js';
import type { Offer, Progress, Report, WatchEnding } from './spec.js';

const BAR_CELLS = 10;
const VERBS = { SUCCEEDED: 'finished', FAILED: 'failed', CANCELLED: 'was cancelled' };

function endingSentence(ending: Exclude<WatchEnding, { kind: 'over' }>, id: string): string {
  switch (ending.kind) {
    case 'stopped':
      return `⏹ ${ending.by.name} stopped the waiting. The run itself goes on in CX Agent Studio, and Arc will not be told its result.${ending.mayChange ? ' /arc changes shows what it changes from here on.' : ''}`;
    case 'lost':
      return `⚠️ The bot cannot follow this run, which may go on. ${explain(ending.failure, ending.app)} Reference: ${referenceOf(id)}`;
    case 'forgotten':
      return 'The session was forgotten. The run itself goes on in CX Agent Studio.';
    case 'tooLong':
      return '⚠️ The bot stopped waiting after a day. Ask Arc how the run ended.';
  }
}

export function outcomeSentence(label: string, outcome: keyof typeof VERBS, score?: Report['score']): string {
  return `${label} ${VERBS[outcome]}${score ? `: ${score.passed} of ${score.total} passed` : ''}.`;
}

/** The result has nothing to say beyond its `outcomeSentence`. */
export function isOneLine(error: string | undefined, report: Report | undefined): boolean {
  return !error && (!report || (report.unjudged === 0 && detailBlocks(report).length === 0));
}

export function renderProgress(panel: Progress, button: Buttons<'stop' | 'release' | Offer>): Message[] {
  const { id, label, done = 0, total, ending, report } = panel;
  if (panel.host) return [];
  if (ending?.kind === 'over') {
    const unjudged = report?.unjudged ? `${report.unjudged} could not run.` : undefined;
    const line = [outcomeSentence(label, ending.outcome, report?.score), unjudged, ending.error]
      .filter(Boolean)
      .join(' ');
    const buttons = report ? offersOf(report).map((offer) => button(offer.verb, offer.label)) : [];
    return pack(line, [], [section(plain(line)), ...(report ? detailBlocks(report) : []), ...actions(...buttons)]);
  }
  const filled = total ? Math.min(BAR_CELLS, Math.floor((done / total) * BAR_CELLS)) : 0;
  const bar = total ? `  ${'▰'.repeat(filled)}${'▱'.repeat(BAR_CELLS - filled)}  ${done} of ${total}` : '';
  const line = `${ending ? '' : '⏳ '}${label}${bar}`;
  return pack(
    line,
    [],
    [
      section(plain(line)),
      context(
        plain(ending ? endingSentence(ending, id) : 'Running in the background. You can go on using this thread.'),
      ),
      ...(ending ? [] : actions(button('stop', 'Stop'))),
    ],
  );
}
