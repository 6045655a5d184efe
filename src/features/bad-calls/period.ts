import type { PeriodName } from './spec.js';

const SPANS: Record<PeriodName, RegExp> = {
  hour: /^(?:(?:1 ?)?(?:h|hr|hour)|60 ?min(?:ute)?s?)$/,
  day: /^(?:today|(?:1 ?)?(?:d|day)|24 ?(?:h|hrs?|hours))$/,
  week: /^(?:(?:1 ?)?(?:w|week)|(?:7|seven) ?(?:d|days))$/,
};

const UNIT = '(?:min(?:ute)?s?|h|hrs?|hours?|d|days?|w|weeks?|months?|years?)';
const SPAN = `(?:(?:\\d+|two|three|seven|few) ?)?${UNIT}`;
const PHRASE = `(?:(?:in|for|of|from|over|during|since) )?(?:the )?(?:(?:last|past|this) (${SPAN})|(today|yesterday))`;
/** A bare "week" or "24h" counts only by itself. A quote before or after the words keeps them from matching. */
const PLACES = [`^(${SPAN})[.?!]?$`, `^${PHRASE}[,:.?!]?(?: |$)`, `,? ${PHRASE}[.?!]?$`].map(
  (source) => new RegExp(source, 'i'),
);

/** A period at either end of a text, and the other words. `other` is one that no list has, such as "last month". */
export function periodIn(text: string): { period?: PeriodName | 'other'; rest: string } {
  const match = PLACES.map((place) => place.exec(text)).find(Boolean);
  if (!match) return { rest: text };
  const span = (match[1] ?? match[2] ?? '').toLowerCase();
  const period = (Object.keys(SPANS) as PeriodName[]).find((name) => SPANS[name].test(span)) ?? 'other';
  return { period, rest: text.slice(0, match.index) + text.slice(match.index + match[0].length) };
}
