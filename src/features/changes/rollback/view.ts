import type { KnownBlock } from '@slack/types';
import { DRAFT } from '../../../google/studio.js';
import { referenceOf } from '../../../slack/writers/view.js';
import { appLink } from '../../../ui/app-label.js';
import { context, literal, markup, plain, section, type Message } from '../../../ui/blocks.js';
import { confirmButtons, type Buttons } from '../../../ui/buttons.js';
import { explain } from '../../../ui/failure.js';
import type { Pager } from '../../../ui/markdown/pager.js';
import { pack } from '../../../ui/pack.js';
import type { RollbackOutcome, RollbackPreview } from './panel.js';

export function outcomeSentence(
  { id, app, move }: Omit<RollbackPreview, 'state'>,
  outcome: RollbackOutcome,
  by: string,
): string {
  const name = `“${move.name}”`;
  const reference = `Reference: ${referenceOf(id)}`;
  switch (outcome.kind) {
    case 'rolled_back':
      return `✅ Rolled back by ${by}. The bot read ${name} afterwards, and it serves ${move.fromLabel} again.`;
    case 'no_effect':
      return `⚠️ Google accepted the Roll back, but ${name} does not serve ${move.fromLabel}. Check it in the console. ${reference}`;
    case 'unchecked':
      return `⚠️ Google accepted the Roll back, but ${name} could not be read afterwards. Check it in the console. ${reference}`;
    case 'in_doubt':
      return `⚠️ It is not known whether the Roll back took place, and it was not sent again. Check ${name} in the console. ${reference}`;
    case 'moved':
      return `Nothing was rolled back: ${name} has moved since this receipt. /arc changes shows who moved it.`;
    case 'split':
      return `Nothing was rolled back: ${name} has a traffic split now. Change that in the console.`;
    case 'no_version':
      return `Nothing was rolled back: the version ${move.fromLabel} has been deleted.`;
    case 'no_deployment':
      return `Nothing was rolled back: ${name} has been deleted.`;
    case 'not_allowed':
      return `⚠️ Nothing was rolled back: when its time came, ${by} could not be confirmed as an editor of this app.`;
    case 'cancelled':
      return `Cancelled by ${outcome.by}. Nothing was rolled back.`;
    case 'failed':
      return `⚠️ Nothing was rolled back. ${explain(outcome.failure, app.name)} ${reference}`;
  }
}

function tail(preview: RollbackPreview, button: Buttons<'confirm' | 'cancel'>): KnownBlock[] {
  const { state } = preview;
  switch (state.stage) {
    case 'open':
      return [
        context(plain('Only an editor can roll back or cancel.'), markup(appLink(preview.app))),
        ...confirmButtons(button, 'Roll back'),
      ];
    case 'running':
      return [section(plain(`⏳ Confirmed by ${state.by.name}. Rolling back…`))];
    case 'closed':
      return [section(plain(outcomeSentence(preview, state.outcome, state.by.name)))];
  }
}

function bodyOf(preview: RollbackPreview): string {
  const { name, from, fromLabel, toLabel } = preview.move;
  const effect = from === DRAFT ? 'From then on every edit of the draft is live.' : 'The draft stays as it is.';
  return [
    `### Roll back ${literal(`“${name}”`)}`,
    literal(`This moves it from ${toLabel} back to ${fromLabel}, and reaches its callers at once. ${effect}`),
  ].join('\n\n');
}

export function renderRollback(
  preview: RollbackPreview,
  button: Buttons<'confirm' | 'cancel'>,
  pager: Pager,
): Message[] {
  return pack('Roll back', pager.pages(bodyOf(preview)), tail(preview, button));
}

export function rollbackMarkdown(preview: RollbackPreview): string {
  const { state } = preview;
  const end =
    state.stage === 'closed' ? outcomeSentence(preview, state.outcome, state.by.name) : 'Not carried out yet.';
  return `${bodyOf(preview)}\n\n${literal(end)}`;
}
