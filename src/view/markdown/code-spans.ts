import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { dividers, isDelimiterRow } from './table.js';

export interface Span {
  start: number;
  end: number;
}

/** Pairs runs of backticks as CommonMark does. `strays` are the runs that found no partner. */
export function pairBackticks(text: string, offset = 0): { spans: Span[]; strays: Span[] } {
  const spans: Span[] = [];
  const strays: Span[] = [];
  const opener = /\\[\\`]|`+/g;
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    if (match[0].startsWith('\\')) continue;
    const end = endOfRun(text, opener.lastIndex, match[0].length);
    (end === undefined ? strays : spans).push({ start: offset + match.index, end: offset + (end ?? opener.lastIndex) });
    opener.lastIndex = end ?? opener.lastIndex;
  }
  return { spans, strays };
}

function endOfRun(text: string, from: number, length: number): number | undefined {
  const run = /`+/g;
  run.lastIndex = from;
  for (let match = run.exec(text); match; match = run.exec(text)) {
    if (match[0].length === length) return run.lastIndex;
  }
  return undefined;
}

/** A bare URL and a link's target or title can each swallow a backtick. */
const SWALLOWS_BACKTICK = /(?:https?:\/\/|www\.)[^ \t\n]*`|\]\((?![^\s()`\\]*(?:\)|$))/i;

/** The code spans of some prose, or nothing where only the parser can tell. */
export function evidentSpans(prose: string): Span[] | undefined {
  const found: Span[] = [];
  const lines = prose.split('\n');
  let offset = 0;
  let inTable = false;
  let outside = '';
  for (const [index, line] of lines.entries()) {
    const { spans, strays } = pairBackticks(line, offset);
    const lineEnd = offset + line.length;
    if (strays.some(({ start, end }) => endOfRun(prose, lineEnd, end - start) !== undefined)) return undefined;

    let from = offset;
    for (const { start, end } of spans) {
      outside += `${prose.slice(from, start)}\``;
      from = end;
    }
    outside += prose.slice(from, lineEnd + 1);

    inTable = line.trim() !== '' && (inTable || isDelimiterRow(lines[index + 1]?.replace(/^[ \t>]+/, '') ?? ''));
    found.push(...(inTable && spans.length > 0 ? withinCells(spans, line, offset) : spans));
    offset = lineEnd + 1;
  }
  // Whether these labels swallow a backtick depends on definitions elsewhere; when unsure, nothing is code.
  if (/(?:\]\[|\[\^)(?:\\.|[^\]\\`])*\\?`/s.test(outside)) return [];
  const mayDefineLink = outside.includes('[') && prose.includes(']:');
  return mayDefineLink || SWALLOWS_BACKTICK.test(outside) ? undefined : found;
}

function withinCells(spans: Span[], row: string, offset: number): Span[] {
  const edges = [0, ...dividers(row)];
  const inCells = edges.flatMap((edge, index) => pairBackticks(row.slice(edge, edges[index + 1]), offset + edge).spans);
  return spans.filter((span) => inCells.some(({ start, end }) => start === span.start && end === span.end));
}

export function parsedSpans(prose: string, html: boolean): Span[] {
  const extensions = [gfm(), { disable: { null: html ? [] : ['htmlFlow', 'htmlText'] } }];
  const spans: Span[] = [];
  // The parser skips a leading byte order mark without counting it, hence the newline.
  const pending: Nodes[] = [fromMarkdown(`\n${prose}`, { extensions, mdastExtensions: [gfmFromMarkdown()] })];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if ('children' in node) pending.push(...node.children);
    if (node.type !== 'inlineCode') continue;
    spans.push({ start: (node.position?.start.offset ?? 1) - 1, end: (node.position?.end.offset ?? 1) - 1 });
  }
  return spans.sort((a, b) => a.start - b.start);
}
