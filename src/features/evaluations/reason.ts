import { clip, oneLine, plural } from '../../ui/blocks.js';
import type { Cause } from './causes.js';

/** The most characters for each of two answers, and for the judge, who often gets to the point in its second sentence. */
const ON_A_PHONE = { answer: 100, judge: 400 };
const IN_FULL = { answer: 500, judge: 800 };
const MOST_CAUSES = 4;

/** A result's causes in words. */
export interface Reason {
  /** The first cause, in a line. */
  reason: string;
  /** The judge's explanation of that one. */
  judge?: string;
  /** A line for each cause, at length, for Arc and the file. */
  detail: string;
}

const graphemes = new Intl.Segmenter();

/** Two texts cut to length, from shortly before the place where they first differ. */
function excerpts(texts: [string, string], mostChars: number): string[] {
  const [a = '', b = ''] = texts.map((each) => each.replace(/\s+/g, ' ').trim());
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const isInView = a === b || Math.max(a.length, b.length) <= mostChars || same < (2 * mostChars) / 3;
  if (isInView) return [a, b].map((each) => clip(each, mostChars));
  const earliest = same - Math.floor(mostChars / 3);
  const word = a.indexOf(' ', earliest) + 1;
  const from = word > 0 && word < same ? word : (graphemes.segment(a).containing(earliest)?.index ?? earliest);
  return [a, b].map((each) => `…${clip(each.slice(from), mostChars)}`);
}

function lineOf({ turn, what }: Cause, answerChars: number): string {
  const where = turn ? `turn ${turn}: ` : '';
  if (typeof what === 'string') return where + oneLine(what, 2.5 * answerChars);
  const [expected, observed] = excerpts([what.expected, what.observed], answerChars);
  return `${where}expected “${expected}”, got ${observed ? `“${observed}”` : 'no answer'}`;
}

/** Without the pieces of its own prompt that the judge leaves around it. */
function judgeOf({ judge = '' }: Cause, mostChars: number): string | undefined {
  const bare = judge.trim().replace(/^Justification:|Metric Name:$/gi, '');
  return oneLine(bare, mostChars) || undefined;
}

export function reasonOf(causes: Cause[]): Reason | undefined {
  const [first] = causes;
  if (!first) return undefined;
  const beyond = (shown: number): string[] =>
    causes.length > shown ? [`(and ${plural(causes.length - shown, 'more cause')})`] : [];
  const lines = causes.slice(0, MOST_CAUSES).map((cause) => {
    const judge = judgeOf(cause, IN_FULL.judge);
    return lineOf(cause, IN_FULL.answer) + (judge ? `. Judge: ${judge}` : '');
  });
  return {
    reason: [lineOf(first, ON_A_PHONE.answer), ...beyond(1)].join(' '),
    judge: judgeOf(first, ON_A_PHONE.judge),
    detail: [...lines, ...beyond(MOST_CAUSES)].join('\n'),
  };
}
