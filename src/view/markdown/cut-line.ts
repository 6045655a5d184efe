import { pairBackticks, type Span } from './code-spans.js';

/** Links, autolinks and bold text, whole or running off the end. */
const INLINE = /!?\[[^[\]]*(?:\]\([^)]*\)?|\]?$)|<[^\s<>]*>?|\*\*[^*]+(?:\*\*|\*?$)/g;
/** Entities and backslash escapes. */
const ATOM = /&#?\w{0,32}(?:;|$)|\\[^]?/g;
/** At the top of a page, these would begin a heading, a list, a quote or a fence. */
const BLOCK_START = /^(?:[-+*#>=|_]|```|~~~|\d+[.)])/;

/**
 * Where to cut a line of which only `fitting` has room. It looks no further than that, so that text which arrives
 * later cannot move the cut.
 */
export function cutLine(fitting: string, isCode: boolean): number {
  const atoms = isCode ? [] : matches(fitting, ATOM);
  const inline = isCode ? [] : [...codeSpans(fitting), ...matches(fitting, INLINE)];
  const words = [...fitting.matchAll(/[ \t](?=[^\s\p{M}\u200d])/gu)]
    .map((match) => match.index + 1)
    .filter((at) => at >= fitting.length / 4 && at < fitting.length - 1);
  const clear = (at: number, spans: Span[]): boolean => !spans.some(({ start, end }) => start < at && at < end);
  const cut =
    words.findLast((at) => clear(at, inline) && !BLOCK_START.test(fitting.slice(at, at + 11))) ??
    lastGrapheme(fitting, fitting.length / 4, (at) => clear(at, inline) && clear(at, atoms)) ??
    words.at(-1) ??
    lastGrapheme(fitting, 1, (at) => clear(at, atoms));
  // One grapheme can be longer than a page.
  return cut ?? (/[\ud800-\udbff]$/.test(fitting) ? fitting.length - 1 : fitting.length);
}

function lastGrapheme(text: string, min: number, accept: (at: number) => boolean): number | undefined {
  const graphemes = new Intl.Segmenter().segment(text.replace(/[\ud800-\udbff]$/, ''));
  let at = graphemes.containing(text.length - 2)?.index ?? 0;
  while (at >= min && at > 0) {
    if (accept(at)) return at;
    at = graphemes.containing(at - 1)?.index ?? 0;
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
