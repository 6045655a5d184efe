import { pairBackticks } from './code-spans.js';

// CommonMark takes stars between punctuation and a letter for plain text: `**原因：**転送先`, `は**「重要」**です`. Scripts
// that put no space there meet that all the time. A zero-width space on the inner side makes them emphasis.

const HELP = '\u200b';
/** In ASCII, as in `(a+b)**2`, such stars are likelier to be arithmetic. */
const BESIDE_OTHER_SCRIPT = /[^\0-\x7f][*~]|[*~][^\0-\x7f]/;
/** Escapes and addresses are matched to be passed over. */
const RUN = /\\[^]|https?:\/\/[^\s)>]*|(\*+|~~+)/g;
const PUNCTUATION = /[\p{P}\p{S}]/u;
const LETTER = /[\p{L}\p{N}\p{M}]/u;

export function mayNeedHelp(text: string): boolean {
  return BESIDE_OTHER_SCRIPT.test(text);
}

/** The most characters that `withEmphasis` adds to a text. */
export function helpLength(text: string): number {
  return mayNeedHelp(text) ? (text.match(/\*+|~+/g)?.length ?? 0) : 0;
}

function needsHelp(inner: string, outer: string): boolean {
  return PUNCTUATION.test(inner) && LETTER.test(outer) && /[^\0-\x7f]/.test(inner + outer);
}

/** One paragraph or cell, with the help that its emphasis needs. What is or may yet become code stays as it is. */
export function withEmphasis(text: string): string {
  if (!mayNeedHelp(text)) return text;
  const { spans, strays } = pairBackticks(text);
  const proseEnd = strays[0]?.start ?? Infinity;
  const open = new Set<string>();
  let next = 0;
  return text.replace(RUN, (all, run: string | undefined, at: number) => {
    while ((spans[next]?.end ?? Infinity) <= at) next++;
    if (!run || at > proseEnd || (spans[next]?.start ?? Infinity) < at) return all;
    const before = /[^]$/u.exec(text.slice(Math.max(0, at - 2), at))?.[0] ?? ' ';
    const after = /^[^]/u.exec(text.slice(at + run.length, at + run.length + 2))?.[0] ?? ' ';
    if (/\S/.test(before) && open.delete(run)) return needsHelp(before, after) ? HELP + run : run;
    if (/\S/.test(after)) open.add(run);
    return needsHelp(after, before) ? run + HELP : run;
  });
}
