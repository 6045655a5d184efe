import { LIMITS } from '../limits.js';
import { pairBackticks } from './code-spans.js';

const FENCE_LINE = /^(?:[ \t>]|(?:[-+*]|\d{1,9}[.)])[ \t])*(`{3,}(?![^\n`]*`)|~{3,})(.*)$/gm;
/** A line at which the paragraph above has surely ended. */
const BLOCK_START = /^[ \t>]*(?:\r?$|\||#{1,6} |[-+*] |\d{1,9}[.)] )/;
/** Bounds the work for each write, and how long a stray backtick can stall a stream. */
const MAX_SPAN_LINES = 8;
/** Past this many fences we stop counting them, and hold back in code too. */
const MOST_FENCES = 400;
/** What may yet become an autolink or a link's target, and line breaks whose look depends on what follows. */
const OPEN_ANGLE = /<[^\s<>`]*$|(?<=\]\()<[^<>`\n]*>?$|<br \/?$/i;
const LAST_BREAKS = /(?:<br ?\/?> *){1,4}$/i;

/** The part of a growing answer whose pages later text will only add to. */
export function stablePrefix(answer: string): string {
  const text = withoutOpenMarks(answer.replace(/[\ud800-\udbff]$/, ''));
  const lineStart = text.lastIndexOf('\n') + 1;
  const line = text.slice(lineStart);

  // Nested code moves to the margin, so wait until it is clear whether this line is code.
  if (/^[ \t>]+(?:`*|~*)$/.test(line)) return withoutOpenAngle(text.slice(0, lineStart));
  const bullet = /^([ \t>]*(?:[-+*]|\d{1,9}[.)]) )(?:`+|~+)$/.exec(line)?.[1];
  return withoutOpenAngle(bullet ? text.slice(0, lineStart + bullet.length) : text);
}

/** What follows them decides whether they get help in front. */
function withoutOpenMarks(text: string): string {
  const marks = /(?<=[^\s\p{L}\p{N}*~])[*~]+$/u.exec(text.slice(-6))?.[0];
  return marks ? text.slice(0, -marks.length) : text;
}

/** Holds back from a `<` that may yet turn out to be in a code span or to begin an autolink. */
function withoutOpenAngle(text: string): string {
  const start = Math.max(paragraphStart(text), text.length - LIMITS.pageChars);
  const paragraph = text.slice(start);
  if (!/[<\\]/.test(paragraph)) return text;

  // Backticks at the very end close nothing yet: more may follow.
  const settled = paragraph.replace(/(?<!`)`+$/, '');
  const stray = pairBackticks(settled).strays[0];
  const inSpan = stray ? paragraph.indexOf('<', stray.start) : -1;
  const held = inSpan >= 0 ? inSpan : paragraph.search(OPEN_ANGLE);
  // A backslash is dropped along with the `<` that it escapes.
  const kept = (held < 0 ? paragraph : paragraph.slice(0, held))
    .replace(LAST_BREAKS, '')
    .replace(/(?<!\\)((?:\\\\)*)\\$/, '$1');
  return kept === paragraph || endsInFence(text) ? text : text.slice(0, start) + kept;
}

function paragraphStart(text: string): number {
  let end = text.endsWith('\n') ? text.length - 1 : text.length;
  for (let lines = 1; ; lines++) {
    const start = end > 0 ? text.lastIndexOf('\n', end - 1) + 1 : 0;
    const line = text.slice(start, end);
    if (/^[ \t>]*(?:```+[^`]*$|~~~)/.test(line)) return Math.min(end + 1, text.length);
    if (start === 0 || lines === MAX_SPAN_LINES || BLOCK_START.test(line)) return start;
    end = start - 1;
  }
}

function endsInFence(text: string): boolean {
  let open: string | undefined;
  let count = 0;
  for (const [, marker = '', info = ''] of text.matchAll(FENCE_LINE)) {
    if (++count > MOST_FENCES) return false;
    if (open === undefined) open = marker;
    else if (marker.startsWith(open) && info.trim() === '') open = undefined;
  }
  return open !== undefined;
}
