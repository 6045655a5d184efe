import type { Button, KnownBlock } from '@slack/types';
import type { Card, Question } from '../google/events.js';
import { onlyAsks } from '../turn/state.js';
import {
  actions,
  button,
  context,
  escape,
  link,
  localTime,
  markup,
  oneLine,
  plain,
  section,
  type Message,
} from './blocks.js';
import { pack } from './pack.js';
import type { CardPanel } from './panel.js';
import { appLink } from './reply.js';

/** "update_agent" reads "update an agent". The name is all that a bare card tells us. */
function intentOf(tool: string): string {
  const [, verb, object] = /^(create|update|delete|copy|import|publish|deploy|restore)_(\w+)$/.exec(tool) ?? [];
  if (!verb || !object) return 'run a tool that needs approval';
  const noun = object.replaceAll('_', ' ');
  if (noun.endsWith('s')) return `${verb} ${noun}`;
  return `${verb} ${noun === 'app' && verb === 'update' ? 'the' : /^[aeiou]/.test(noun) ? 'an' : 'a'} ${noun}`;
}

export function guardsAction(panel: CardPanel): panel is CardPanel & { card: Card } {
  return !!panel.card && !onlyAsks(panel.card);
}

export function cardTitle(panel: CardPanel): string {
  if (guardsAction(panel)) return `Arc wants to ${intentOf(panel.card.tool ?? '')}`;
  return panel.questions.length > 1 ? `Arc has ${panel.questions.length} questions` : 'Arc has a question';
}

function actionBlocks({ card, thought, rival, app, state }: CardPanel & { card: Card }): KnownBlock[] {
  const blocks = [context(plain(`Tool: ${card.tool ?? 'not named'}`, 200), markup(appLink(app)))];
  const targets = card.targets.map((each) => `• ${each.action.toLowerCase()} ${each.displayName || each.resource}`);
  if (targets.length > 0) blocks.push(section(plain(targets.join('\n'))));
  if (!card.context && thought)
    blocks.push(section(plain(`Arc's last thought: ${thought.replace(/^\s*\*\*(.+?)\*\*\s*/, '$1. ')}`, 700)));
  if (state !== 'open') return blocks;
  if (!card.context && targets.length === 0) {
    blocks.push(context(plain('Arc does not say exactly what it will change. A receipt shows that afterwards.')));
  }
  return [...blocks, ...rivalWarning(rival)];
}

export function rivalWarning(rival: CardPanel['rival']): KnownBlock[] {
  if (!rival) return [];
  const other = rival.link ? link(rival.link, 'Another thread') : 'Another thread';
  return [section(markup(`⚠️ ${other} is changing this app too.`))];
}

function questionBlock({ question, options }: Question, withOptions: boolean): KnownBlock {
  const lines = withOptions ? options.map(({ title, details }) => `• ${title}${details ? `: ${details}` : ''}`) : [];
  return section(plain([question, ...lines].join('\n')));
}

function buttonsOf({ id, card, questions }: CardPanel): Button[] {
  const [first] = questions;
  if (!first) {
    return [
      button(id, 'approve', card?.positiveLabel ?? 'Approve', { style: 'primary' }),
      button(id, 'decline', card?.negativeLabel ?? 'Decline', { style: 'danger' }),
      button(id, 'form', 'Reply…'),
    ];
  }
  const skips = [button(id, 'skip', 'Skip'), button(id, 'defaults', "Use Arc's defaults")];
  if (questions.length > 1 || first.options.length === 0)
    return [button(id, 'form', 'Answer…', { style: 'primary' }), ...skips];
  const choices = first.options.map((option, index) => button(id, 'choose', option.title, { index }));
  return [...choices, button(id, 'form', 'Other…'), ...skips];
}

export function cardOutcome({ state, decision }: CardPanel): string {
  const who = decision?.by.name ?? 'Somebody';
  switch (state) {
    case 'sending':
      return `⏳ Sending the answer of ${who} to Arc…`;
    case 'answered': {
      const { verb = 'answered', words } = decision ?? {};
      const mark = { approved: '✅ Approved', declined: '🚫 Declined', answered: '💬 Answered', skipped: '⏭ Skipped' }[
        verb
      ];
      return `${mark} by ${who}${words ? `: ${oneLine(words, 600)}` : '.'}`;
    }
    case 'unconfirmed':
      return `The answer of ${who} was sent, but the turn was stopped before Arc confirmed it.`;
    case 'expired':
      return '⌛ This card has expired, and Arc no longer waits on it. Ask again to get a new one.';
    default:
      return 'This is closed: a later message took its place, and nothing was approved.';
  }
}

export function renderCard(panel: CardPanel): Message[] {
  const { card, questions, note } = panel;
  const title = cardTitle(panel);
  const isOpen = panel.state === 'open';
  const expiresAt = Date.parse(card?.expireTime ?? '');
  const blocks = [
    section(markup(`*${escape(title)}*`)),
    ...(card?.context ? [section(plain(card.context))] : []),
    ...(guardsAction(panel) ? actionBlocks(panel) : []),
    ...questions.map((question) => questionBlock(question, isOpen && questions.length === 1)),
    ...(note ? [context(plain(note))] : []),
    ...(isOpen && expiresAt ? [context(markup(`Expires ${localTime(expiresAt)}`))] : []),
    ...(isOpen ? actions(...buttonsOf(panel)) : [section(plain(cardOutcome(panel)))]),
  ];
  return pack(title, [], blocks);
}
