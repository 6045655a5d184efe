import type { KnownBlock } from '@slack/types';
import { rivalWarning } from '../../conversation/ledger/rivals.js';
import type { Line } from '../../studio/ledger/lines.js';
import { liveSentence } from '../../studio/versions/live.js';
import { creditIn, listOf, MARKDOWN, noUndoSentence, titleOf, whyNoPoint } from '../../studio/wording.js';
import { mayRetry } from '../../studio/write-state.js';
import { appTitle } from '../../ui/app-label.js';
import { literal, plain, section, utcTime } from '../../ui/blocks.js';
import type { UndoOutcome, UndoPanel, UndoPlan } from './spec.js';

export const TOO_MANY =
  'Too much has changed since then to list it all, so there is no Undo. Restore the version in the console.';

function listMarkdown(lines: Line[]): string {
  const row = ({ credit, times, ...change }: Line): string =>
    `- **${creditIn(MARKDOWN, credit)}** · ${literal(titleOf(change))}${times > 1 ? ` (${times} times)` : ''} · ${utcTime(change.at)}`;
  return lines.map(row).join('\n');
}

export function undoSentence(
  outcome: UndoOutcome,
  _: UndoPlan,
  { by, reference }: { by: string; reference: string },
): string {
  switch (outcome.kind) {
    case 'restored':
      return `✅ Restored by ${by}. The bot compared the draft with the version from before that turn, and they match.`;
    case 'differs': {
      const names = listOf(
        outcome.names.map((name) => `“${name}”`),
        'conjunction',
        10,
      );
      return `⚠️ Google reported ${by}’s restore as done, but the draft does not match the version. These differ: ${names}. Check the app in the console. Reference: ${reference}`;
    }
    case 'unchecked':
      return `⚠️ Google reported ${by}’s restore as done, but the bot could not confirm it: ${whyNoPoint(outcome.why)}. Check the app in the console.`;
    case 'outdated':
      return 'The app changed after this preview, so nothing was restored. A new preview follows.';
    case 'too_many':
      return TOO_MANY;
    case 'gone':
    case 'overtaken':
      return `⚠️ Nothing was restored. ${noUndoSentence({ kind: outcome.kind })}`;
  }
}

export function undoWarnings({ state, plan }: UndoPanel): KnownBlock[] {
  const isRestored = state.stage === 'closed' && state.outcome.kind === 'restored';
  if (state.stage !== 'open' && !mayRetry(state) && !isRestored) return [];
  const live = liveSentence(
    plan.audience,
    isRestored ? 'callers hear the restored app' : 'the restore reaches callers at once',
  );
  return [...(live ? [section(plain(live))] : []), ...(state.stage === 'open' ? rivalWarning(plan.rival) : [])];
}

function lead({ state, plan: { discards } }: UndoPanel): string[] {
  const warning = "A restore replaces the whole draft. It discards all of these changes, colleagues' work included:";
  if (state.stage !== 'closed' || mayRetry(state)) return [warning, listMarkdown(discards)];
  const hasRun = state.outcome.kind === 'restored' || state.outcome.kind === 'unchecked';
  const discarded = state.discarded ?? (hasRun ? discards : []);
  return discarded.length > 0
    ? ['It discarded these changes:', listMarkdown(discarded)]
    : ['It was to discard these changes:', listMarkdown(discards)];
}

export function undoPreview(panel: UndoPanel): string {
  const { stays } = panel.plan;
  return [
    `### Undo: restore ${literal(appTitle(panel.app))}`,
    ...lead(panel),
    ...(stays.length > 0
      ? ['It cannot take back deployments or evaluations, so these stay:', listMarkdown(stays)]
      : []),
  ].join('\n\n');
}
