import { bareWords, isQuote, typedWords } from '../../ui/normalise.js';
import type { PeriodName } from './spec.js';

const SPANS: Record<PeriodName, RegExp> = {
  hour: /^(?:(?:1 ?)?(?:h|hr|hour)|60 ?min(?:ute)?s?)$/,
  day: /^(?:today|(?:1 ?)?(?:d|day)|24 ?(?:h|hrs?|hours))$/,
  week: /^(?:(?:1 ?)?(?:w|week)|(?:7|seven) ?(?:d|days))$/,
};

const UNIT = '(?:min(?:ute)?s?|h|hrs?|hours?|d|days?|w|weeks?|months?|years?)';
const SPAN = `(?:(?:\\d+|two|three|seven|few) ?)?${UNIT}`;
const PHRASE = new RegExp(
  `^(?:(?:in|for|of|from|over|during|since) )?(?:the )?(?:(?:last|past|this) (${SPAN})|(today|yesterday))$`,
);
const BARE = new RegExp(`^(${SPAN})$`);
const MOST_WORDS = 5;

type Found = PeriodName | 'other';

/** Words in quotes are searched for. */
function periodOf(words: string[], pattern: RegExp): Found | undefined {
  const text = words.join(' ');
  const match = Array.from(text).some(isQuote) ? undefined : pattern.exec(bareWords(text));
  if (!match) return undefined;
  return (Object.keys(SPANS) as PeriodName[]).find((name) => SPANS[name].test(match[1] ?? match[2] ?? '')) ?? 'other';
}

/** A period at either end, and the other words as typed. `other` is one that no list has, such as "last month". */
export function periodIn(words: string[]): { period?: Found; rest: string[] } {
  // A bare "week" or "24h" counts only by itself.
  const alone = periodOf(words, BARE);
  if (alone) return { period: alone, rest: [] };
  for (let count = Math.min(words.length, MOST_WORDS); count > 0; count--) {
    const [first, last] = [periodOf(words.slice(0, count), PHRASE), periodOf(words.slice(-count), PHRASE)];
    if (first) return { period: first, rest: words.slice(count) };
    if (last)
      return {
        period: last,
        rest: typedWords(
          words
            .slice(0, -count)
            .join(' ')
            .replace(/[,，、،]$/, ''),
        ),
      };
  }
  return { rest: words };
}
