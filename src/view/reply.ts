import type { KnownBlock } from '@slack/types';
import { hasActed, type ToolUse } from '../turn/state.js';
import { actions, button, context, link, markup, oneLine, plain, plural, section, type Message } from './blocks.js';
import { consoleCardsMarkdown, payloadBlock } from './extras.js';
import { explainFault } from './failure.js';
import { LIMITS } from './limits.js';
import { Pager } from './markdown/pager.js';
import { pack } from './pack.js';
import { referenceOf, type AppLabel, type ReplyPanel } from './panel.js';

const TOOLS_SHOWN = 6;
const TOOL_MARKS = { running: '…', done: ' ✓', failed: ' ✗' };

export function appLink(app: AppLabel): string {
  return link(`https://ces.cloud.google.com/${app.name}`, app.label);
}

/** The part of an answer that goes into messages. The rest comes as a file. */
export function shownPart(answer: string): string {
  if (answer.length <= LIMITS.answerChars) return answer;
  return answer.slice(0, LIMITS.answerChars).replace(/[\uD800-\uDBFF]$/, '');
}

export function activityOf(reply: ReplyPanel): string {
  if (reply.phase === 'queued') return 'Waiting for a free place: the bot is running as many turns as it may';
  if (reply.phase === 'held') return 'Waiting for Arc to finish earlier work in this session';
  return reply.turn.text ? 'Writing' : oneLine(reply.turn.activity ?? 'Working on it', 120);
}

export function stopButton(reply: ReplyPanel): KnownBlock[] {
  return actions(button(reply.id, 'stop', 'Stop'));
}

function liveTail(reply: ReplyPanel): KnownBlock[] {
  const { tools, text } = reply.turn;
  const shown = tools.slice(-TOOLS_SHOWN).filter((tool) => !text || tool.state === 'running');
  const parts = [
    `⏳ ${activityOf(reply)}…`,
    shown.map((tool) => oneLine(tool.name, 50) + TOOL_MARKS[tool.state]).join('  '),
    reply.waiting > 0 ? `${plural(reply.waiting, 'more request')} waiting` : '',
  ];
  return [context(...parts.filter(Boolean).map((part) => plain(part))), ...stopButton(reply)];
}

function workSummary(tools: ToolUse[], seconds = 0): string {
  const names = [...new Set(tools.map((tool) => oneLine(tool.name, 50)))];
  const more = names.length > TOOLS_SHOWN ? ` and ${names.length - TOOLS_SHOWN} more` : '';
  const failed = tools.filter((tool) => tool.state === 'failed').length;
  const time = seconds < 120 ? `${Math.max(1, seconds)} s` : `${Math.round(seconds / 60)} min`;
  const used = names.length > 0 ? `, using ${names.slice(0, TOOLS_SHOWN).join(', ')}${more}` : '';
  return `Worked for ${time}${used}${failed > 0 ? ` (${plural(failed, 'call')} failed)` : ''}`;
}

export function droppedSentence(dropped: string[]): string {
  return dropped.length > 0 ? ` Dropped ${plural(dropped.length, 'waiting request')}: ${dropped.join('; ')}.` : '';
}

function ending(reply: ReplyPanel): string | undefined {
  const { stop, failure, turn } = reply;
  if (stop) {
    const caution = stop.mayFinish
      ? ' Arc could not be cancelled and may still finish; the next turn waits until it has.'
      : '';
    return `⏹ Stopped by ${stop.by.name}.${caution}${droppedSentence(stop.dropped)}`;
  }
  if (failure) return `⚠️ ${explainFault(failure, reply.app.name)} Reference: ${referenceOf(reply.id)}`;
  if (turn.text.trim()) return undefined;
  if (turn.cards.length > 0 || turn.questions.length > 0) return 'Arc needs your decision to go on.';
  const hasOther = turn.payloads.length > 0 || turn.artifacts.length > 0 || (!hasActed(turn) && reply.notes.length > 0);
  return hasOther ? undefined : 'Arc finished without a written answer.';
}

function offers(reply: ReplyPanel): KnownBlock[] {
  // A button clips its label, and people should see what they are about to send.
  const long = reply.suggestions.filter((text) => text.length > LIMITS.buttonChars);
  return [
    ...long.map((text) => context(plain(`↳ ${text}`, 500))),
    ...actions(
      ...reply.suggestions.map((text, index) => button(reply.id, 'suggest', text, { index })),
      ...(reply.retry ? [button(reply.id, 'retry', 'Retry')] : []),
      ...(reply.dismissable ? [button(reply.id, 'dismiss', 'Dismiss')] : []),
    ),
    ...(reply.choice ? [context(plain(reply.choice, 500))] : []),
  ];
}

/** `pager` belongs to this reply, and remembers its finished pages. */
export function renderReply(reply: ReplyPanel, pager: Pager): Message[] {
  const { turn } = reply;
  const pages = pager.pages(shownPart(turn.text));
  const head = reply.heading ? [context(plain(reply.heading, 300))] : [];
  if (reply.phase !== 'ended') return pack(`${activityOf(reply)}…`, pages, liveTail(reply), head);

  const last = ending(reply);
  const notes = [...reply.notes];
  if (turn.text.length > LIMITS.answerChars) notes.push('The rest of this long answer is in the file below.');
  const figures = consoleCardsMarkdown(turn);
  return pack(
    last ?? 'Arc has answered.',
    figures ? [...pages, ...new Pager().pages(shownPart(figures))] : pages,
    [
      ...turn.payloads.map(payloadBlock),
      ...(last ? [section(plain(last))] : []),
      ...notes.map((note) => context(plain(note))),
      context(plain(workSummary(turn.tools, reply.seconds)), markup(appLink(reply.app))),
      ...offers(reply),
    ],
    head,
  );
}
