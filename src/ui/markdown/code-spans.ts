export interface Span {
  start: number;
  end: number;
}

/** Finds the run of backticks that closes an opening one. All searches in one text take linear time together. */
class Closers {
  /** Where the last run of each length ends. It spares a stray the search to the end of the text. */
  private readonly lastEnds = new Map<number, number>();
  private hasSeenAll = false;

  constructor(private readonly text: string) {}

  /** The end of the span that `opener` begins, if it begins one. */
  endOf({ start, end: from }: Span): number | undefined {
    const { text, lastEnds } = this;
    const length = from - start;
    if (this.hasSeenAll && (lastEnds.get(length) ?? 0) <= from) return undefined;
    for (let at = text.indexOf('`', from), end = at; at >= 0; at = text.indexOf('`', end)) {
      for (end = at; text[end] === '`';) end++;
      if (end - at === length) return end;
      if (!this.hasSeenAll) lastEnds.set(end - at, end);
    }
    this.hasSeenAll = true;
    return undefined;
  }
}

/** Pairs runs of backticks as CommonMark does. `strays` are the runs that found no partner. */
export function pairBackticks(text: string): { spans: Span[]; strays: Span[] } {
  const spans: Span[] = [];
  const strays: Span[] = [];
  if (!text.includes('`')) return { spans, strays };
  const closers = new Closers(text);
  const opener = /\\[\\`]|`+/g;
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    if (match[0].startsWith('\\')) continue;
    const run = { start: match.index, end: opener.lastIndex };
    const end = closers.endOf(run);
    if (end === undefined) strays.push(run);
    else spans.push({ start: run.start, end });
    opener.lastIndex = end ?? run.end;
  }
  return { spans, strays };
}

/** A link's target and title in their everyday form, which holds no backtick and no start of another link. */
const IN_TARGET = /[^\0- \x7f()[`\\<|]/.source;
const TITLE = /"[^"[`\\\n|]*"|'[^'[`\\\n|]*'/.source;
const TARGET = `\\((?:${IN_TARGET}|\\(${IN_TARGET}*\\))*(?: +(?:${TITLE}))? *\\)`;
const ODD_LABEL = /(?:\]\[|\[\^)[^[\]`\\]*[`\\]|!\[[^[\]`\\]*[[`\\]/.source;

/** Each of these stops at the next bracket or quote, so no stretch of text is searched more than a few times. */
const TOKEN = new RegExp(
  [
    /\\[\\`]|`+/.source,
    // A whole link, to pass over: the address in it is no bare one.
    `(?<![\\]\\\\])\\[(?!\\^)[^[\\]\`\\\\<]*\\]${TARGET}`,
    /https?:\/\/|www\.|<mailto:/.source,
    // What may swallow a backtick: an unusual target, and the label of a reference, a footnote or an image.
    `(\\](?=\\()(?!${TARGET})|${ODD_LABEL})`,
  ].join('|'),
  'gi',
);
const WORD = /[^ \t\n]*/y;
/** A line that begins with a tag may end the paragraph. */
const TAG_LINE = /\n[ \t>]*</;

/**
 * The code spans of one paragraph or cell that are beyond doubt. Where something else may swallow a backtick, all
 * later ones may pair differently, so the list ends there. A full parser could tell, but takes more than linear time.
 */
export function sureSpans(text: string): Span[] {
  const spans: Span[] = [];
  if (!text.includes('`')) return spans;
  const closers = new Closers(text);
  let addressEnd = 0;
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(text); match && !match[1]; match = TOKEN.exec(text)) {
    const start = match.index;
    const first = text[start];
    if (first === '`') {
      // A bare address runs on to the next space, through any backtick.
      if (start < addressEnd) break;
      const end = closers.endOf({ start, end: TOKEN.lastIndex });
      if (end === undefined) continue;
      if (TAG_LINE.test(text.slice(start, end))) break;
      spans.push({ start, end });
      TOKEN.lastIndex = end;
    } else if (first === '[') {
      if (start < addressEnd) TOKEN.lastIndex = start + 1;
    } else if (first !== '\\' && start >= addressEnd) {
      WORD.lastIndex = start;
      addressEnd = start + (WORD.exec(text)?.[0].length ?? 0);
    }
  }
  return spans;
}

/** Changes the text between the spans. */
export function mapAround(text: string, spans: Span[], change: (prose: string) => string): string {
  let changed = '';
  let from = 0;
  for (const { start, end } of spans) {
    changed += change(text.slice(from, start)) + text.slice(start, end);
    from = end;
  }
  return changed + change(text.slice(from));
}
