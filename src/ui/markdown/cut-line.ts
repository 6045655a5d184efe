import { pairBackticks, type Span } from './code-spans.js';

/** Links, autolinks and bold text, whole or running off the end. */
const INLINE = /!?\[[^[\]]*(?:\]\([^)]*\)?|\]?$)|<[^\s<>]*>?|\*\*[^*]+(?:\*\*|\*?$)/g;
/** Entities and backslash escapes. */
const ATOM = /&#?\w{0,32}(?:;|$)|\\[^]?/g;
/** At the top of a page, these would begin a heading, a list, a quote or a fence. */
const BLOCK_START = /^(?:[-+*#>=|_]|```|~~~|\d+[.)])/;
const SEGMENTER = new Intl.Segmenter();

/**
 * Where to cut a line of which only `fitting` has room. It looks no further than that, so that text which arrives
 * later cannot move the cut.
 */
export function cutLine(fitting: string, isCode: boolean): number {
  const inAtom = insides(fitting, isCode ? [] : matches(fitting, ATOM));
  const inInline = insides(fitting, isCode ? [] : [...codeSpans(fitting), ...matches(fitting, INLINE)]);
  const cut =
    lastWord(fitting, (at) => !inInline[at] && !BLOCK_START.test(fitting.slice(at, at + 11))) ??
    lastGrapheme(fitting, fitting.length / 4, (at) => !inInline[at] && !inAtom[at]) ??
    lastWord(fitting, () => true) ??
    lastGrapheme(fitting, 1, (at) => !inAtom[at]);
  // One grapheme can be longer than a page.
  return cut ?? (/[\ud800-\udbff]$/.test(fitting) ? fitting.length - 1 : fitting.length);
}

/** Marks the offsets that lie strictly inside a span. */
function insides(text: string, spans: Span[]): Uint8Array {
  const marks = new Uint8Array(text.length + 1);
  for (const { start, end } of spans) marks.fill(1, start + 1, end);
  return marks;
}

function lastWord(text: string, accept: (at: number) => boolean): number | undefined {
  for (let at = text.length - 2; at >= text.length / 4 && at > 0; at--) {
    const followsSpace = text[at - 1] === ' ' || text[at - 1] === '\t';
    if (followsSpace && accept(at) && /^[^\s\p{M}\u200d]/u.test(text.slice(at, at + 2))) return at;
  }
  return undefined;
}

function lastGrapheme(text: string, min: number, accept: (at: number) => boolean): number | undefined {
  const graphemes = SEGMENTER.segment(text.replace(/[\ud800-\udbff]$/, ''));
  for (let at = text.length - 2; at >= min && at > 0; at--) {
    // Asking the segmenter is slow, so it comes last.
    if (!accept(at)) continue;
    at = graphemes.containing(at)?.index ?? 0;
    if (at >= min && at > 0 && accept(at)) return at;
  }
  return undefined;
}

function codeSpans(text: string): Span[] {
  const { spans, strays } = pairBackticks(text);
  return [...spans, ...strays.slice(0, 1).map(({ start }) => ({ start, end: Infinity }))];
}

function matches(text: string, pattern: RegExp): Span[] {
  return [...text.matchAll(pattern)].map((match) => ({ start: match.index, end: match.index + match[0].length }));
}
