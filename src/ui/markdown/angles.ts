import { mapAround, pairBackticks, type Span, sureSpans } from './code-spans.js';
import { helpLength, withEmphasis } from './emphasis.js';

// What becomes of each `<` in one paragraph or table cell. Slack reads `<…>` as a mention or a link, except in code.

/** An autolink is kept: with no `|` it cannot hide where it leads. */
const ANGLE = /\\\\|<(?:https?:\/\/|mailto:)[^\s<>|`\\]+>|\\?</gi;
/** A link's target in angle brackets, whole or still growing. */
const BRACKETED_TARGET = /\]\(<((?:https?:\/\/|mailto:)[^<>\n|`\\]*)(>(?=[ )]))?/gi;
const UNSAFE_IN_TARGET = /[ \t()[\]]/g;
const LINE_BREAKS = /(?<!\\)(?:<br ?\/?> *)+/gi;
const LESS_THAN = '<'.charCodeAt(0);

/** The most that escaping can make of this text. */
export function escapedLength(text: string): number {
  let length = text.length + helpLength(text);
  const first = text.indexOf('<');
  if (first < 0) return length;
  for (let at = first; at < text.length; at++) if (text.charCodeAt(at) === LESS_THAN) length += '&lt;'.length - 1;
  if (!text.includes('](<')) return length;
  for (const [, target = ''] of text.matchAll(BRACKETED_TARGET)) {
    length += (target.match(UNSAFE_IN_TARGET)?.length ?? 0) * ('%20'.length - 1);
  }
  return length;
}

/** Escapes every `<` but those in `spans`. */
export function escapeAround(text: string, spans: Span[]): string {
  return mapAround(text, spans, (prose) => {
    if (!prose.includes('<')) return prose;
    if (!/[\\:]/.test(prose)) return prose.replaceAll('<', '&lt;');
    return prose.replace(ANGLE, (match) => (match.endsWith('<') ? '&lt;' : match));
  });
}

/** A paragraph that begins with the definition of a link, in which backticks mean nothing. */
const DEFINITION = new RegExp(
  /^\[(?:\\.|[^[\]\\])*\]:[ \t]*(?:\n[ \t>]*(?![ \t>]))?[^ \t\n]+/.source +
    /(?:[ \t]+(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\((?:\\.|[^)\\])*\)))?[ \t]*(?:\n|$)/.source,
  's',
);

export function escapeParagraph(written: string): string {
  const paragraph = withEmphasis(written);
  if (!paragraph.includes('<')) return paragraph;
  // A header is a paragraph until the dashes under it arrive.
  const text = withBareTargets(paragraph.startsWith('|') ? withoutBreaks(paragraph) : paragraph);
  return escapeAround(text, DEFINITION.test(text) ? [] : sureSpans(text));
}

/** It begins with its divider, if it has one. */
export function escapeCell(written: string): string {
  const cell = withEmphasis(written);
  if (!cell.includes('<')) return cell;
  const text = withBareTargets(withoutBreaks(cell));
  return escapeAround(text, sureSpans(text));
}

/** `[doc](<https://a.co/b c>)` would not survive escaping, and `[doc](https://a.co/b%20c)` is the same link. */
function withBareTargets(text: string): string {
  if (!text.includes('](<')) return text;
  const encode = (char: string): string => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return mapAround(text, pairBackticks(text).spans, (prose) =>
    prose.replace(BRACKETED_TARGET, (all, target: string, closer?: string) =>
      closer ? `](${target.replace(UNSAFE_IN_TARGET, encode)}` : all,
    ),
  );
}

/** Slack shows no HTML and a cell has one line, so a dot parts what `<br>` would have. */
function withoutBreaks(text: string): string {
  if (!/<br/i.test(text)) return text;
  const { spans } = pairBackticks(text);
  let next = 0;
  return text.replace(LINE_BREAKS, (all, at: number) => {
    while ((spans[next]?.end ?? Infinity) <= at) next++;
    if ((spans[next]?.start ?? Infinity) < at) return all;
    const before = text.slice(Math.max(0, at - 2), at);
    const after = text.slice(at + all.length, at + all.length + 1);
    // Unlike a plain space, this one cannot turn the row into other Markdown.
    if (/^$|\| ?$/.test(before) || /^[|\n]?$/.test(after)) return '\u00a0';
    return `${before.endsWith(' ') ? '' : ' '}${after === '•' ? '' : '· '}`;
  });
}
