import { CODE_INDENT, type Container, detach, isDetached, Margin, RULE } from './containers.js';
import { cellCount, isDelimiterRow, TABLE } from './table.js';

/** A block of code. Its lines share one object. A table too wide for Slack is shown as code too. */
export interface Code {
  style: 'fenced' | 'indented' | 'table';
  marker: string;
  info: string;
  indent: number;
}

/** `gap` is a blank line that is code only if more indented code follows. */
export type LineKind = 'blank' | 'text' | 'heading' | 'rule' | 'delimiter' | 'row' | 'open' | 'code' | 'gap' | 'close';

/** What the lines so far have left open. */
export interface Context {
  containers: readonly Container[];
  code?: Code;
  /** The last line of an open paragraph, which may turn out to be a table's header. Empty if indented like code. */
  paragraph?: string;
  /** The header and the delimiter of an open table. */
  table?: readonly string[];
  /** The last line began a list item with nothing in it, which a blank line ends. */
  emptyItem?: boolean;
  /** Set at the top of a page: whether it begins with a line or with the remainder of one. */
  resumes?: 'line' | 'remainder';
}

export interface Line {
  kind: LineKind;
  /** What to write before the body: indentation and the markers of lists and quotes. */
  lead: string;
  /** The end of the line, as Arc wrote it. */
  body: string;
  beginsItem?: boolean;
  after: Context;
}

export const FENCE_OPENER = /^(`{3,}(?=[^`]*$)|~{3,})(.*)$/s;

export function closesFence(line: string, marker: string): boolean {
  const run = /^ {0,3}(`+|~+)[ \t]*$/.exec(line)?.[1];
  return run?.startsWith(marker) ?? false;
}

/**
 * Reads block structure a line at a time. The full parser cannot resume, and on tables it takes more than linear
 * time. Markers and fence openers longer than `maxLead` count as text, so that a page always has room for content.
 */
export function readLine(context: Context, raw: string, maxLead: number): Line {
  if (context.resumes === 'remainder') return readRemainder(context, raw);
  const margin = new Margin(raw);
  const kept = margin.continue(context.containers);
  if (context.emptyItem && margin.content === '') kept.splice(context.containers.length - 1);
  const inside = kept.length === context.containers.length;
  const code = inside && context.code ? continueCode(margin, context.code, kept) : undefined;
  if (code) return code;

  const begun = margin.begin(kept.length, inside && context.paragraph !== undefined);
  const containers = [...kept, ...begun];
  const adjoins = begun.length === 0 && context.paragraph !== undefined;
  const opened = beginCode(margin, containers, adjoins, maxLead);
  if (opened) {
    // Slack knows code only at the top level, so it leaves its list; the bullet stays behind on a line of its own.
    const bullet = begun.some(({ kind }) => kind === 'item') && margin.lead.length <= maxLead;
    return { ...opened, lead: bullet ? `${margin.lead}\n` : '' };
  }

  const body = margin.content;
  const { kind: bodyKind, after } = readProse(context, margin, containers, inside && begun.length === 0);
  // A marker alone shows too: the whole answer may be "42."
  const kind = bodyKind === 'blank' && begun.length > 0 ? 'text' : bodyKind;
  if (body === '' && begun.at(-1)?.kind === 'item') after.emptyItem = true;
  // A paragraph's later lines stay in its list even without the indentation.
  if (kind === 'text' && adjoins) after.containers = context.containers;

  let lead = raw.slice(0, raw.length - body.length);
  if (lead.length > maxLead) return { kind, lead: '', body: raw.trimStart(), after };
  if (context.resumes || context.containers.some(isDetached)) {
    lead = margin.lead + ' '.repeat(margin.indent < CODE_INDENT ? margin.indent : 0);
  }
  // Without its list around it, this paragraph or table would swallow the next item.
  const unguarded = isDetached(context.containers.at(-1)) && (context.paragraph !== undefined || context.table);
  if (!inside && unguarded && !context.resumes && kind !== 'blank') lead = `\n${lead}`;
  return { kind, lead, body, beginsItem: begun.length > 0, after };
}

function readRemainder({ containers, code, table }: Context, raw: string): Line {
  if (code) return { kind: 'code', lead: '', body: raw, after: { containers, code } };
  const body = raw.trimStart();
  const after = table ? { containers, table } : { containers, paragraph: body };
  return { kind: body === '' ? 'blank' : 'text', lead: '', body, after };
}

function continueCode(margin: Margin, code: Code, containers: Container[]): Line | undefined {
  const { indent, content } = margin;
  if (code.style === 'table' && !content.includes('|')) return undefined;
  if (code.style === 'indented' && content !== '' && indent < CODE_INDENT) return undefined;
  margin.skip(code.indent);
  const closerIndent = code.indent < CODE_INDENT ? CODE_INDENT : code.indent + CODE_INDENT;
  if (code.style === 'fenced' && indent < closerIndent && closesFence(content, code.marker)) {
    return { kind: 'close', lead: '', body: margin.rest, after: { containers } };
  }
  const kind = code.style === 'indented' && content === '' ? 'gap' : 'code';
  return { kind, lead: '', body: margin.rest, after: { containers, code } };
}

function beginCode(
  margin: Margin,
  containers: Container[],
  inParagraph: boolean,
  maxLead: number,
): Omit<Line, 'lead'> | undefined {
  const { indent, content } = margin;
  const line = (kind: LineKind, code: Code): Omit<Line, 'lead'> => {
    margin.skip(code.indent);
    return { kind, body: margin.rest, after: { containers: detach(containers), code } };
  };
  if (content === '') return undefined;
  if (indent >= CODE_INDENT && !inParagraph) {
    return line('code', { style: 'indented', marker: '```', info: '', indent: CODE_INDENT });
  }
  const [, marker, info = ''] = FENCE_OPENER.exec(content) ?? [];
  if (marker && content.length <= maxLead) return line('open', { style: 'fenced', marker, info, indent });
  if ((content.startsWith('|') || isDelimiterRow(content)) && cellCount(content) > TABLE.columns) {
    return line('code', { style: 'table', marker: '```', info: '', indent });
  }
  return undefined;
}

function readProse(
  { paragraph, table }: Context,
  { content, indent }: Margin,
  containers: Container[],
  sameContainer: boolean,
): Pick<Line, 'kind' | 'after'> {
  if (content === '') return { kind: 'blank', after: { containers } };
  if (indent < CODE_INDENT) {
    const above = sameContainer ? paragraph : undefined;
    const underlines = above !== undefined && /^(?:=+|-+)[ \t]*$/.test(content);
    if (/^#{1,6}(?:[ \t]|$)/.test(content) || underlines) return { kind: 'heading', after: { containers } };
    if (RULE.test(content)) return { kind: 'rule', after: { containers } };
    if (table && sameContainer) return { kind: 'row', after: { containers, table } };
    if (above && isDelimiterRow(content) && cellCount(content) === cellCount(above)) {
      return { kind: 'delimiter', after: { containers, table: [above, content] } };
    }
  }
  return { kind: 'text', after: { containers, paragraph: indent < CODE_INDENT ? content : '' } };
}
