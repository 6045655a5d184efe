import type { KnownBlock } from '@slack/types';
import type { Payload } from '../../google/events.js';
import { cellText } from '../fold/console-card.js';
import type { ConsoleCard, TurnState } from '../fold/state.js';
import { lettersOf, literal, plain } from '../../ui/blocks.js';
import { LIMITS } from '../../ui/limits.js';

const MOST_FIELD_CHARS = 150;
/** Each search reads the whole answer. Figures past this many are shown without one. */
const MOST_SEARCHES = 200;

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

function tableRow(cells: string[]): string {
  return `| ${cells.map(literal).join(' | ')} |`;
}

/** Whether one line of the answer has all these parts, whatever their case and punctuation. */
type Holds = (...parts: string[]) => boolean;

function searchIn(answer: string): Holds {
  const letters = answer
    .slice(0, LIMITS.answerChars)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\n]/gu, '');
  const lines = [...new Set(letters.split('\n'))];
  let searches = 0;
  return (...parts) => {
    if (++searches > MOST_SEARCHES) return false;
    const wanted = parts.map(lettersOf);
    return lines.some((line) => wanted.every((part) => line.includes(part)));
  };
}

function cardMarkdown(card: ConsoleCard, holds: Holds): string[] {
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
  if (turn.consoleCards.length === 0) return '';
  const holds = searchIn(turn.text);
  return turn.consoleCards
    .flatMap((card) => cardMarkdown(card, holds))
    .filter(Boolean)
    .join('\n\n');
}
