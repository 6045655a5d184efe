import type { KnownBlock } from '@slack/types';
import { rivalWarning } from '../../conversation/ledger/rivals.js';
import { RESTORE_MARK } from '../../google/restore-mark.js';
import { grantFor } from '../../google/roles.js';
import type { Line } from '../../studio/ledger/lines.js';
import { liveSentence } from '../../studio/deployments/live.js';
import { creditIn, listOf, MARKDOWN, noUndoSentence, titleOf, whyNoPoint } from '../../studio/wording.js';
import { mayRetry, type Leftover } from '../../studio/write-state.js';
import { appTitle } from '../../ui/app-label.js';
import { literal, plain, section, utcTime } from '../../ui/blocks.js';
import type { UndoOutcome, UndoPanel, UndoPlan } from './spec.js';

export const TOO_MANY =
  'Too much has changed since then to list it all, so there is no Undo. Restore the version in the console.';

const SKIPPED = 'Google may skip a restore unless the app is edited first';
const NO_MARK = {
  denied: `${SKIPPED}, which it denied the bot. Grant the account ${grantFor('ces.apps.update')}, and press Undo again.`,
  failed: `${SKIPPED}, and the bot’s edit failed. Press Undo again.`,
};

const LEFT: Record<Leftover, string> = {
  mark: `⚠️ The app’s description may still end with “${RESTORE_MARK}”. Callers do not hear it. Delete it in the console.`,
  metadata:
    '⚠️ The app’s metadata may have gone back to that of the version, and the bot could not put it right. If the app is pushed from Git, check cxas lock-status.',
};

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
      return `⚠️ Google reported ${by}’s restore as done, but the draft does not match the version. These differ: ${names}. ${outcome.noMark ? NO_MARK[outcome.noMark] : 'Check the app in the console.'} Reference: ${reference}`;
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

export function undoWarnings(panel: UndoPanel): KnownBlock[] {
  const left = (panel.state.stage === 'closed' && panel.state.outcome.left) || [];
  return [...left.map((each) => section(plain(LEFT[each]))), ...riskWarnings(panel)];
}

function riskWarnings({ state, plan }: UndoPanel): KnownBlock[] {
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
