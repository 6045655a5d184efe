import type { KnownBlock } from '@slack/types';
import type { Payload } from '../google/events.js';
import { cellText } from '../turn/console-card.js';
import type { ConsoleCard, TurnState } from '../turn/state.js';
import { literal, plain } from './blocks.js';
import { LIMITS } from './limits.js';

const MOST_FIELD_CHARS = 150;

/** A larger payload comes as a JSON file. */
export function isSmall({ value }: Payload): boolean {
  const entries = Object.entries(value);
  return (
    entries.length <= LIMITS.fields && entries.every(([key, each]) => (key + cellText(each)).length <= MOST_FIELD_CHARS)
  );
}

export function payloadBlock(payload: Payload): KnownBlock {
  if (!isSmall(payload)) return { type: 'section', text: plain(`${payload.title}: see the JSON file below.`) };
  const fields = Object.entries(payload.value).map(([key, value]) => plain(`${key}: ${cellText(value)}`));
  return { type: 'section', text: plain(payload.title), ...(fields.length > 0 && { fields }) };
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

function tableRow(cells: string[]): string {
  return `| ${cells.map(literal).join(' | ')} |`;
}

function cardMarkdown(card: ConsoleCard, answer: string): string[] {
  const lines = answer.split('\n').map(lettersOf);
  const holds = (...parts: string[]): boolean =>
    lines.some((line) => parts.every((part) => line.includes(lettersOf(part))));
  const parts: string[] = [];
  if (!card.metrics.every(({ label, value }) => holds(label, value))) {
    parts.push(card.metrics.map(({ label, value }) => `- ${literal(label)}: ${literal(value)}`).join('\n'));
  }
  // Arc rewords the cells in its answer, so rows are recognised by their first one.
  if (!card.rows.every((row) => holds(row[0] ?? ''))) {
    parts.push([card.headers, card.headers.map(() => '---'), ...card.rows].map(tableRow).join('\n'));
  }
  return parts.length > 0 ? [`### ${literal(card.title) || 'Summary'}`, literal(card.summary), ...parts] : [];
}

/** The metrics and tables of console cards that the answer does not already hold. */
export function consoleCardsMarkdown(turn: TurnState): string {
  return turn.consoleCards
    .flatMap((card) => cardMarkdown(card, turn.text))
    .filter(Boolean)
    .join('\n\n');
}
