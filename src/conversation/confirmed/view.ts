import type { KnownBlock } from '@slack/types';
import type { Message } from '../../slack/message.js';
import { referenceOf } from '../../slack/writers/view.js';
import { listOf, MARKDOWN, MRKDWN, personIn, type Ink } from '../../studio/wording.js';
import { commonOutcome, mayRetry, type CommonOutcome, type Obstacle } from '../../studio/write-state.js';
import { appLink } from '../../ui/app-label.js';
import { actions, context, markup, oneLine, plain, section } from '../../ui/blocks.js';
import { confirmButtons, type Buttons } from '../../ui/buttons.js';
import { explain } from '../../ui/failure.js';
import type { Pager } from '../../ui/markdown/pager.js';
import { pack } from '../../ui/pack.js';
import type { ConfirmedWrite, WritePanel } from './write.js';

type Wording = Pick<ConfirmedWrite, 'words' | 'sentence'>;
type WriteButtons = Buttons<'confirm' | 'cancel'>;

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

function commonText(ink: Ink, { words }: Wording, panel: WritePanel, outcome: CommonOutcome, by: string): string {
  const nothing = `Nothing was ${words.done}`;
  const reference = `Reference: ${referenceOf(panel.id)}`;
  switch (outcome.kind) {
    case 'blocked':
      return `⚠️ ${nothing}, because ${obstacleText(ink, outcome.obstacle)}.`;
    case 'cancelled':
      return ink.text(`Cancelled by ${outcome.by}. ${nothing}.`);
    case 'stopped':
      return ink.text(`⏹ Stopped by ${outcome.by}. ${nothing}.`);
    case 'failed':
      return ink.text(`⚠️ ${nothing}. ${explain(outcome.failure, panel.app.name)} ${reference}`);
    case 'broke':
      return ink.text(`⚠️ The ${words.noun} failed. Google said: “${oneLine(outcome.detail, 300)}” ${reference}`);
    case 'in_doubt':
      return ink.text(
        `⚠️ It is not known whether the ${words.noun} took place, and it was not sent again. Check the app in the console. ${reference}`,
      );
    case 'not_allowed':
      return ink.text(`⚠️ ${nothing}: when its time came, ${by} could not be confirmed as an editor of this app.`);
  }
}

export function outcomeText(ink: Ink, write: Wording, panel: WritePanel): string {
  const { state, plan, id } = panel;
  if (state.stage !== 'closed') return 'Not carried out yet.';
  const by = state.by?.name ?? 'an editor';
  const common = commonOutcome.safeParse(state.outcome).data;
  return common
    ? commonText(ink, write, panel, common, by)
    : ink.text(write.sentence(state.outcome, plan, { by, reference: referenceOf(id) }));
}

function tail(write: ConfirmedWrite, panel: WritePanel, button: WriteButtons): KnownBlock[] {
  const { state, app } = panel;
  const { confirm, doing } = write.words;
  const warnings = write.warnings?.(panel) ?? [];
  switch (state.stage) {
    case 'open':
      return [...warnings, context(markup(appLink(app))), ...confirmButtons(button, confirm)];
    case 'waiting': {
      const why = state.obstacle
        ? `It waits, for two minutes at most, because ${obstacleText(MRKDWN, state.obstacle)}.`
        : 'Checking the app…';
      return [
        section(markup(`⏳ Confirmed by ${MRKDWN.text(state.by.name)}. ${why}`)),
        ...actions(button('cancel', 'Cancel')),
      ];
    }
    case 'sent':
      return [section(plain(`⏳ Confirmed by ${state.by.name}. ${doing}…`))];
    case 'closed':
      return [
        section(markup(outcomeText(MRKDWN, write, panel))),
        ...warnings,
        ...(mayRetry(state, write.retries) ? actions(button('confirm', 'Retry')) : []),
      ];
  }
}

export function renderWrite(write: ConfirmedWrite, panel: WritePanel, button: WriteButtons, pager: Pager): Message[] {
  return pack(write.title, pager.pages(write.preview(panel)), tail(write, panel, button));
}

export function writeMarkdown(write: ConfirmedWrite, panel: WritePanel): string {
  return `${write.preview(panel)}\n\n${outcomeText(MARKDOWN, write, panel)}`;
}
