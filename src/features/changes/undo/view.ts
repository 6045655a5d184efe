import type { KnownBlock } from '@slack/types';
import { referenceOf } from '../../../slack/writers/view.js';
import {
  actions,
  context,
  literal,
  markup,
  oneLine,
  plain,
  section,
  utcTime,
  type Message,
} from '../../../ui/blocks.js';
import { appTitle } from '../../../ui/app-label.js';
import { confirmButtons, type Buttons } from '../../../ui/buttons.js';
import { explain } from '../../../ui/failure.js';
import type { Pager } from '../../../ui/markdown/pager.js';
import { pack } from '../../../ui/pack.js';
import { rivalWarning } from '../turns/rivals.js';
import { liveSentence } from '../versions/live.js';
import {
  creditIn,
  listOf,
  MARKDOWN,
  MRKDWN,
  noUndoSentence,
  personIn,
  titleOf,
  whyNoPoint,
  type Ink,
} from '../wording.js';
import { mayRetry, type Line, type Obstacle, type Preview, type UndoState } from './panel.js';

export const TOO_MANY =
  'Too much has changed since then to list it all, so there is no Undo. Restore the version in the console.';

type UndoButtons = Buttons<'confirm' | 'cancel'>;

function listMarkdown(lines: Line[]): string {
  const row = ({ credit, times, ...change }: Line): string =>
    `- **${creditIn(MARKDOWN, credit)}** · ${literal(titleOf(change))}${times > 1 ? ` (${times} times)` : ''} · ${utcTime(change.at)}`;
  return lines.map(row).join('\n');
}

function obstacleText(ink: Ink, obstacle: Obstacle): string {
  switch (obstacle.kind) {
    case 'turns': {
      const askers = [...obstacle.askers.map((asker) => personIn(ink, asker)), ...(obstacle.hasMore ? ['others'] : [])];
      return `Arc is still working on this app for ${listOf(askers)}`;
    }
    case 'undo':
      return `an Undo by ${personIn(ink, obstacle.by)} is under way`;
    case 'changelog':
      return 'the changelog does not show the latest turn’s changes yet';
  }
}

function outcomeText(ink: Ink, preview: Preview, state: Extract<UndoState, { stage: 'closed' }>): string {
  const { outcome } = state;
  const by = state.by?.name ?? 'an editor';
  const reference = `Reference: ${referenceOf(preview.id)}`;
  if (outcome.kind === 'blocked')
    return `⚠️ Nothing was restored, because ${obstacleText(ink, outcome.obstacle)}. An editor can retry.`;
  const words = (): string => {
    switch (outcome.kind) {
      case 'restored':
        return `✅ Restored by ${by}. The bot compared the draft with the version from before that turn, and they match.`;
      case 'differs':
        return `⚠️ Google reported ${by}’s restore as done, but the draft does not match the version. These differ: ${listOf(
          outcome.names.map((name) => `“${name}”`),
          'conjunction',
          10,
        )}. Check the app in the console. ${reference}`;
      case 'unchecked':
        return `⚠️ Google reported ${by}’s restore as done, but the bot could not confirm it: ${whyNoPoint(outcome.why)}. Check the app in the console.`;
      case 'in_doubt':
        return `⚠️ It is not known whether the restore took place, and it was not sent again. Check the app in the console. ${reference}`;
      case 'broke':
        return `⚠️ The restore failed. Google said: “${oneLine(outcome.detail, 300)}” ${reference}`;
      case 'failed':
        return `⚠️ Nothing was restored. ${explain(outcome.failure, preview.app.name)} ${reference}`;
      case 'cancelled':
        return `Cancelled by ${outcome.by}. Nothing was restored.`;
      case 'outdated':
        return 'The app changed after this preview, so nothing was restored. A new preview follows.';
      case 'too_many':
        return TOO_MANY;
      case 'gone':
      case 'overtaken':
        return `⚠️ Nothing was restored. ${noUndoSentence({ kind: outcome.kind })}`;
      case 'not_allowed':
        return `⚠️ Nothing was restored: when its time came, ${by} could not be confirmed as an editor of this app.`;
      case 'worded':
        return outcome.text;
    }
  };
  return ink.text(words());
}

function tail(preview: Preview, button: UndoButtons): KnownBlock[] {
  const { state, audience } = preview;
  const live = (consequence: string): KnownBlock[] => {
    const sentence = liveSentence(audience, consequence);
    return sentence ? [section(plain(sentence))] : [];
  };
  switch (state.stage) {
    case 'open':
      return [
        ...live('the restore reaches callers at once'),
        ...rivalWarning(preview.rival),
        context(plain('Only an editor can restore or cancel.')),
        ...confirmButtons(button, 'Restore'),
      ];
    case 'waiting': {
      const why = state.obstacle
        ? `It waits, for two minutes at most, because ${obstacleText(MRKDWN, state.obstacle)}.`
        : 'Checking the app…';
      return [
        section(markup(`⏳ Confirmed by ${MRKDWN.text(state.by.name)}. ${why}`)),
        ...actions(button('cancel', 'Cancel')),
      ];
    }
    case 'restoring':
      return [section(plain(`⏳ Confirmed by ${state.by.name}. Restoring…`))];
    case 'closed':
      return [
        section(markup(outcomeText(MRKDWN, preview, state))),
        ...(state.outcome.kind === 'restored' ? live('callers hear the restored app') : []),
        ...(mayRetry(state)
          ? [...live('the restore reaches callers at once'), ...actions(button('confirm', 'Retry'))]
          : []),
      ];
  }
}

function lead({ state, discards }: Preview): string[] {
  const warning = "A restore replaces the whole draft. It discards all of these changes, colleagues' work included:";
  if (state.stage !== 'closed' || mayRetry(state) || state.outcome.kind === 'worded')
    return [warning, listMarkdown(discards)];
  const hasRun = state.outcome.kind === 'restored' || state.outcome.kind === 'unchecked';
  const discarded = state.discarded ?? (hasRun ? discards : []);
  return discarded.length > 0
    ? ['It discarded these changes:', listMarkdown(discarded)]
    : ['It was to discard these changes:', listMarkdown(discards)];
}

function bodyOf(preview: Preview): string {
  const { app, stays } = preview;
  return [
    `### Undo: restore ${literal(appTitle(app))}`,
    ...lead(preview),
    ...(stays.length > 0
      ? ['It cannot take back deployments or evaluations, so these stay:', listMarkdown(stays)]
      : []),
  ].join('\n\n');
}

export function renderPreview(preview: Preview, button: UndoButtons, pager: Pager): Message[] {
  return pack('Undo', pager.pages(bodyOf(preview)), tail(preview, button));
}

export function undoMarkdown(preview: Preview): string {
  const { state } = preview;
  return `${bodyOf(preview)}\n\n${state.stage === 'closed' ? outcomeText(MARKDOWN, preview, state) : 'Not carried out yet.'}`;
}
