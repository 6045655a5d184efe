import { escapeAround, escapeCell, escapeParagraph } from './angles.js';
import { mayNeedHelp } from './emphasis.js';
import { closesFence, type Context, FENCE_OPENER, type Line, readLine } from './lines.js';
import { dividers, isDelimiterRow } from './table.js';

interface Prose {
  kind: 'prose';
  context: Context;
  /** Not escaped before its end, since the next line may change what is code in it. */
  paragraph: string;
}

/** How far the escaping of a page has come. */
interface Progress {
  escaped: string;
  open:
    | { kind: 'fence'; marker: string }
    | Prose
    /** Structure that `readLine` does not follow. Nothing in it counts as code. */
    | { kind: 'unsure'; spaced: boolean };
}

const TOP: Progress['open'] = { kind: 'prose', context: { containers: [] }, paragraph: '' };
const START: Progress = { escaped: '', open: TOP };
const FOOTNOTE = /^\[\^[^ \t]*\]:/;

/** Escapes every `<` that is not surely code, in linear time, in pages whose fences all stand at the margin. */
export class Escaper {
  /** Up to the last complete line of the previous page, which is nearly always an earlier state of the next. */
  private read = '';
  private progress = START;

  escape(page: string): string {
    // A parser drops a leading byte order mark, and would then read the line otherwise. A word joiner stays.
    if (page.startsWith('\ufeff')) return this.escape(`\u2060${page.slice(1)}`);
    if (isPlain(page)) return page;
    const resumes = page.slice(0, this.read.length) === this.read;
    let progress = resumes ? this.progress : START;
    let from = resumes ? this.read.length : 0;
    for (let end = page.indexOf('\n', from); end >= 0; end = page.indexOf('\n', from)) {
      progress = advance(progress, page.slice(from, end), '\n');
      from = end + 1;
    }
    this.read = page.slice(0, from);
    this.progress = progress;
    return finish(advance(progress, page.slice(from), ''));
  }
}

function isPlain(text: string): boolean {
  return !text.includes('<') && !mayNeedHelp(text);
}

function finish({ escaped, open }: Progress): string {
  return open.kind === 'prose' ? escaped + escapeParagraph(open.paragraph) : escaped;
}

function advance(progress: Progress, text: string, ending: string): Progress {
  const { escaped, open } = progress;
  const line = text + ending;
  if (open.kind === 'fence') return { escaped: escaped + line, open: closesFence(text, open.marker) ? TOP : open };
  const marker = FENCE_OPENER.exec(text)?.[1];
  if (marker) return { escaped: finish(progress) + line.replaceAll('<', '&lt;'), open: { kind: 'fence', marker } };
  if (open.kind === 'unsure') {
    // A line at the margin after a blank one parses the same whatever came before.
    if (open.spaced && /^\S/.test(text)) return advance({ escaped, open: TOP }, text, ending);
    return { escaped: escaped + escapeAround(line, []), open: { kind: 'unsure', spaced: text === '' } };
  }

  const read = readLine(open.context, text, Infinity);
  const { kind, body, beginsItem, after } = read;
  const lead = text.slice(0, text.length - body.length);
  const then = (done: string, paragraph = ''): Progress => ({
    escaped: done,
    open: { kind: 'prose', context: after, paragraph },
  });
  if (isUnsure(open, read, lead)) {
    return { escaped: escaped + escapeAround(open.paragraph + line, []), open: { kind: 'unsure', spaced: false } };
  }
  if (kind === 'text') {
    if (!beginsItem && open.context.paragraph !== undefined) return then(escaped, open.paragraph + line);
    return then(finish(progress) + lead, body + ending);
  }
  if (kind === 'delimiter') {
    const header = open.paragraph.lastIndexOf('\n', open.paragraph.length - 2) + 1;
    return then(
      escaped + escapeParagraph(open.paragraph.slice(0, header)) + escapeRow(open.paragraph.slice(header)) + line,
    );
  }
  return then(finish(progress) + (kind === 'row' ? escapeRow(line) : escapeParagraph(line)));
}

function isUnsure(open: Prose, { kind, body, beginsItem, after }: Line, lead: string): boolean {
  const { paragraph, containers } = open.context;
  if (after.code || FOOTNOTE.test(body)) return true;
  if (paragraph === undefined) return false;
  // Under the definition of a link, dashes make no heading.
  if (kind === 'heading' && !body.startsWith('#')) return open.paragraph.includes(']:');
  // Parsers differ on whether a deeply indented line or a lone pipe can head a table,
  if (!beginsItem) return isDelimiterRow(body) && /^\|?\s*$/.test(paragraph);
  // and on whether a list that could not interrupt a paragraph may do so from inside another list or a quote.
  const begun = after.containers.filter((container, depth) => container !== containers[depth]);
  return begun.length > 1 && (body === '' || /[02-9]|11/.test(lead));
}

function escapeRow(row: string): string {
  if (isPlain(row)) return row;
  const edges = [0, ...dividers(row)];
  return edges.map((edge, index) => escapeCell(row.slice(edge, edges[index + 1]))).join('');
}
