import type { Button, KnownBlock } from '@slack/types';
import { asEndOfReply } from '../../slack/message.js';
import { referenceOf } from '../../slack/writers/view.js';
import { whyNoPoint } from '../../studio/wording.js';
import { addressing } from '../../ui/answers.js';
import { appLink, productionMark, type AppLabel } from '../../ui/app-label.js';
import {
  actions,
  context,
  markup,
  notification,
  oneLine,
  plain,
  plural,
  section,
  withTimes,
  type Message,
} from '../../ui/blocks.js';
import { buttonsFor, type Buttons } from '../../ui/buttons.js';
import { chartBlocks } from '../../ui/chart.js';
import { explain, hasReason } from '../../ui/failure.js';
import { LIMITS } from '../../ui/limits.js';
import { Pager } from '../../ui/markdown/pager.js';
import { pack } from '../../ui/pack.js';
import { hasActed } from '../fold/state.js';
import { deliveryOf, endingOf, type Ending, type Stop } from './machine.js';
import { consoleCardsMarkdown, payloadBlock } from './extras.js';
import { isLive, type Reply } from './panel.js';

export type ReplyButtons = Buttons<'stop' | 'suggest' | 'retry' | 'rest' | 'dismiss' | 'afresh'>;

const TOOLS_SHOWN = 6;
/** From here on people wonder what took so long. */
const LONG_TURN_SECONDS = 30;
const TOOL_MARKS = { running: '…', done: ' ✓', failed: ' ✗' };

/** As much of the turn's state as people see. */
export function phaseOf(reply: Reply): 'queued' | 'held' | 'working' | 'ended' {
  const { state } = reply.status;
  if (state === 'queued' || state === 'held') return state;
  if (reply.wait && isLive(reply)) return 'held';
  return isLive(reply) ? 'working' : 'ended';
}

/** The part of an answer that goes into messages. The rest comes as a file. */
export function shownPart(answer: string): string {
  if (answer.length <= LIMITS.answerChars) return answer;
  return answer.slice(0, LIMITS.answerChars).replace(/[\uD800-\uDBFF]$/, '');
}

export function activityOf(reply: Reply): string {
  if (reply.wait) return reply.wait;
  if (reply.status.state === 'queued') return 'Waiting for a free place: the bot is running as many turns as it may';
  if (reply.status.state === 'held') return 'Waiting for Arc to finish earlier work in this session';
  return reply.said.text ? 'Writing' : oneLine(reply.said.activity ?? 'Working on it', 120);
}

export function stopButton(button: ReplyButtons): KnownBlock[] {
  return actions(button('stop', 'Stop'));
}

export function undoWarning({ noUndo }: Reply): string | undefined {
  return noUndo && `No Undo for this request: ${whyNoPoint(noUndo)}.`;
}

function liveTail(reply: Reply, button: ReplyButtons): KnownBlock[] {
  const { tools, text } = reply.said;
  const shown = tools.slice(-TOOLS_SHOWN).filter((tool) => !text || tool.state === 'running');
  const parts = [
    `⏳ ${activityOf(reply)}…`,
    shown.map((tool) => oneLine(tool.name, 50) + TOOL_MARKS[tool.state]).join('  '),
    reply.waiting > 0 ? `${plural(reply.waiting, 'more request')} waiting` : '',
  ];
  const warning = undoWarning(reply);
  return [
    ...(warning ? [context(plain(`⚠️ ${warning}`))] : []),
    context(...parts.filter(Boolean).map((part) => plain(part)), ...productionMark(reply.app)),
    ...stopButton(button),
  ];
}

/** It has ended well, with nothing to show but its foot. */
export function isBare({ status, said, notes, heading, suggestions }: Reply): boolean {
  const parts = [said.text.trim(), said.payloads, said.consoleCards, notes, heading ?? '', suggestions];
  return endingOf(status)?.kind === 'answered' && parts.every((part) => part.length === 0);
}

/** Only for a turn that was long, or in which a call failed. */
export function workSummary({ said: { tools }, seconds = 0 }: Pick<Reply, 'said' | 'seconds'>): string | undefined {
  const names = [...new Set(tools.map((tool) => oneLine(tool.name, 50)))];
  const more = names.length > TOOLS_SHOWN ? ` and ${names.length - TOOLS_SHOWN} more` : '';
  const failed = tools.filter((tool) => tool.state === 'failed').length;
  if (seconds < LONG_TURN_SECONDS && failed === 0) return undefined;
  const time = seconds < 120 ? `${Math.max(1, seconds)} s` : `${Math.round(seconds / 60)} min`;
  const used = names.length > 0 ? `, using ${names.slice(0, TOOLS_SHOWN).join(', ')}${more}` : '';
  return `Worked for ${time}${used}${failed > 0 ? ` (${plural(failed, 'call')} failed)` : ''}`;
}

/** The last line of a reply, if it has either part. */
export function replyFoot(summary: string | undefined, app: AppLabel | undefined): KnownBlock[] {
  const parts = [...(summary ? [plain(summary)] : []), ...(app ? [markup(appLink(app))] : [])];
  return parts.length > 0 ? [context(...parts)] : [];
}

function stoppedSentence({ cause }: Stop): string {
  switch (cause.kind) {
    case 'person':
      return `Stopped by ${cause.by.name}.`;
    case 'withdrawn':
      return 'Stopped, because the question was taken back.';
    case 'shutOut':
      return 'Stopped, because the bot could no longer write here.';
  }
}

function setAsideSentence(reply: Reply): string {
  const { setAside, retry } = reply;
  const way = offersFreshSession(reply) ? 'The fresh session gets' : 'Retry sends';
  const what = `${plural(setAside.length, 'request')} that waited behind this one`;
  return `Set aside and not sent: ${what}: ${setAside.map(({ label }) => label).join('; ')}.${retry && (deliveryOf(reply.status) === 'unsent' || !offersFreshSession(reply)) ? ` ${way} this one first, and then the rest.` : ''}`;
}

function droppedSentence(dropped: string[]): string {
  return dropped.length > 0 ? ` Dropped ${plural(dropped.length, 'waiting request')}: ${dropped.join('; ')}.` : '';
}

export function choiceSentence(choice: NonNullable<Reply['choice']>): string {
  switch (choice.kind) {
    case 'suggestion':
      return `${choice.by.name} chose: ${choice.text}`;
    case 'retry':
      return `Retried by ${choice.by.name}.`;
    case 'rest':
      return `${choice.by.name} sent the requests that waited behind this one.`;
    case 'afresh':
      return `${choice.by.name} started a fresh session.`;
    case 'dismiss':
      return `Dismissed by ${choice.by.name}.`;
  }
}

function lastWord(reply: Reply, ending: Ending): string | undefined {
  const { said: turn } = reply;
  if (ending.kind === 'stopped') {
    const { stop } = ending;
    const caution =
      stop.cancel !== 'asked'
        ? ' Arc could not be cancelled and may still finish; the next turn waits until it has.'
        : '';
    return `⏹ ${stoppedSentence(stop)}${caution}${droppedSentence(stop.dropped)}`;
  }
  if (ending.kind === 'failed')
    return `⚠️ ${explain(ending.failure, reply.app.name)} Reference: ${referenceOf(reply.id)}`;
  if (turn.text.trim()) return undefined;
  if (turn.cards.length > 0 || turn.questions.length > 0) return undefined;
  const hasOther = turn.payloads.length > 0 || turn.artifacts.length > 0 || (!hasActed(turn) && reply.notes.length > 0);
  return hasOther ? undefined : 'Arc finished without a written answer.';
}

/** Its session is too large to read, so a Retry would fail again. */
export function offersFreshSession({ status, choice }: Reply): boolean {
  const ending = endingOf(status);
  return !choice && ending?.kind === 'failed' && hasReason(ending.failure, 'SESSION_TOO_LARGE');
}

function lentButtons({ lent }: Reply): Button[] {
  return lent?.buttons.map(({ verb, label }) => buttonsFor(lent.panelId)(verb, label)) ?? [];
}

function offers(reply: Reply, button: ReplyButtons): KnownBlock[] {
  // A button clips its label, and people should see what they are about to send.
  const long = reply.suggestions.filter((text) => text.length > LIMITS.buttonChars);
  const isStuck = offersFreshSession(reply);
  return [
    ...long.map((text) => context(plain(`↳ ${text}`, 500))),
    ...(reply.setAside.length > 0 ? [section(plain(setAsideSentence(reply)))] : []),
    ...actions(
      ...lentButtons(reply),
      ...reply.suggestions.map((text, index) => button('suggest', text, { index })),
      ...(isStuck ? [button('afresh', 'Start a fresh session', { style: 'primary' })] : []),
      ...(reply.retry && !isStuck ? [button('retry', 'Retry')] : []),
      ...(reply.setAside.length > 0 && !isStuck ? [button('rest', 'Send only the rest')] : []),
      ...(reply.dismissable ? [button('dismiss', 'Dismiss')] : []),
    ),
    ...(reply.choice ? [context(plain(choiceSentence(reply.choice), 500))] : []),
  ];
}

function mentionsOf({ asker, alerted = [asker.id] }: Reply): string {
  return addressing(alerted);
}

function messagesOf(reply: Reply, button: ReplyButtons, pager: Pager): Message[] {
  const { said: turn } = reply;
  const pages = pager.pages(shownPart(turn.text));
  const mention = reply.alert ? [markup(mentionsOf(reply))] : [];
  const head = reply.heading ? [context(...mention, plain(reply.heading, 300))] : [];
  const ending = endingOf(reply.status);
  if (!ending) return pack(`${activityOf(reply)}…`, pages, liveTail(reply, button), head);

  if (reply.isHandedOver && isBare(reply)) return [];
  const last = lastWord(reply, ending);
  const notes = [...reply.notes];
  if (turn.text.length > LIMITS.answerChars) notes.push('The rest of this long answer is in the file below.');
  const figures = consoleCardsMarkdown(turn);
  return pack(
    last ?? 'Arc has answered.',
    figures ? [...pages, ...new Pager().pages(shownPart(figures))] : pages,
    [
      ...turn.consoleCards.flatMap(({ chart }) => (chart ? chartBlocks(chart) : [])).slice(0, LIMITS.charts),
      ...turn.payloads.map(payloadBlock),
      ...(last ? [section(plain(last))] : []),
      ...notes.map((note) => withTimes(note, reply.times, context)),
      ...replyFoot(workSummary(reply), reply.isAppNamed ? undefined : reply.app),
      ...offers(reply, button),
    ],
    head,
  );
}

/** `pager` belongs to this reply, and remembers its finished pages. */
export function renderReply(reply: Reply, button: ReplyButtons, pager: Pager): Message[] {
  const messages = messagesOf(reply, button, pager);
  if (messages[0] && reply.alert) messages[0].text = `${mentionsOf(reply)} ${notification(reply.alert)}`;
  return isLive(reply) ? messages : asEndOfReply(messages);
}
