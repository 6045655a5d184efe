import { escapedLength } from './angles.js';
import { closesFence, type Code, type Line, type LineKind } from './lines.js';

/** A page in the making, with what it has used of each of Slack's limits. */
export interface Draft {
  text: string;
  /** An upper bound on the text's length after escaping. */
  chars: number;
  blocks: number;
  tableChars: number;
  /** Of the table that the text ends in. */
  rows: number;
  /** The last line that was not blank, and whether blank ones followed. */
  last?: LineKind;
  spaced?: boolean;
  fence?: { code: Code; marker: string };
  /** Blank lines that wait to learn which side of the closing fence they are on. */
  gap: string;
}

/** Every field is there from the start: a draft is copied for each line, and one shape makes that several times faster. */
export const EMPTY_DRAFT: Draft = {
  text: '',
  chars: 0,
  blocks: 0,
  tableChars: 0,
  rows: 0,
  last: undefined,
  spaced: false,
  fence: undefined,
  gap: '',
};

const MARKERS = /^(?:[ \t>]|(?:[-+*]|\d{1,9}[.)])[ \t])*/;

/** Adds a line with the repairs that it needs on this page: fences around code, a header above rows. */
export function addLine(previous: Draft, line: Line, ending: string, maxChars: number): Draft {
  const draft = { ...previous };
  if (line.kind === 'gap') {
    if (draft.fence) draft.gap += line.body + ending;
    return draft;
  }
  if (line.kind === 'close') {
    if (!draft.fence) return draft;
    write(draft, (closesFence(line.body, draft.fence.marker) ? line.body : draft.fence.marker) + ending);
    draft.fence = undefined;
  } else if (line.after.code) {
    addCode(draft, line, line.after.code, ending);
  } else {
    closeFence(draft);
    if (line.kind === 'blank') {
      if (draft.text !== '') write(draft, line.lead + ending);
      return { ...draft, rows: 0, spaced: true };
    }
    addProse(draft, line, ending, maxChars);
  }
  draft.last = line.kind;
  draft.spaced = false;
  return draft;
}

/** What closes the fence that the draft ends in, if any. */
export function closer({ text, fence }: Draft): string {
  if (!fence) return '';
  return text.endsWith('\n') ? fence.marker : `\n${fence.marker}`;
}

export function closedLength({ chars, gap, fence }: Draft): number {
  return chars + gap.length + (fence ? fence.marker.length + 1 : 0);
}

function addCode(draft: Draft, line: Line, code: Code, ending: string): void {
  const endsFence = (marker: string): boolean => line.kind === 'code' && closesFence(line.body, marker);
  if (draft.fence?.code !== code || endsFence(draft.fence.marker)) {
    closeFence(draft);
    // Once it is unindented or cut, a line of code can look like the closing fence.
    const marker = endsFence(code.marker) ? (code.marker.startsWith('`') ? '~~~' : '```') : code.marker;
    const opener = line.lead + marker + (marker === code.marker ? code.info : '');
    write(draft, opener + (line.kind === 'open' ? ending : '\n'), escapedLength);
    draft.fence = { code, marker };
    draft.blocks += line.lead === '' ? 1 : 2;
    draft.rows = 0;
  }
  if (line.kind === 'code') write(draft, draft.gap + line.body + ending);
  draft.gap = '';
}

function addProse(draft: Draft, { kind, lead, body, after }: Line, ending: string, maxChars: number): void {
  const text = lead + asProse(body) + ending;
  if (kind === 'row' || kind === 'delimiter') {
    if (draft.rows === 0) beginTable(draft, kind, lead, after.table ?? [], maxChars);
    if (kind === 'row') draft.rows += 1;
    draft.tableChars += escapedLength(text);
  } else {
    if (kind !== 'text' || draft.last !== 'text') draft.blocks += 1;
    draft.rows = 0;
  }
  write(draft, text, escapedLength);
}

function beginTable(draft: Draft, kind: LineKind, lead: string, head: readonly string[], maxChars: number): void {
  const lines = head.slice(0, kind === 'row' ? 2 : 1).map((row) => `${lead}${asProse(row)}\n`);
  const header = lines.join('');
  const missing = kind === 'row' || draft.text === '';
  draft.blocks += 1;
  draft.rows = 1;
  // A header that would crowd out the rows is not repeated.
  if (missing && escapedLength(header) > maxChars / 2) return;
  if (missing) write(draft, (draft.text === '' ? '' : '\n') + header, escapedLength);
  draft.tableChars += escapedLength(header);
}

/** A piece of a line of prose can look like indented code, or like a fence, which turns later code inside out. */
function asProse(body: string): string {
  const markers = MARKERS.exec(body)?.[0] ?? '';
  const content = body.slice(markers.length);
  return markers.replace(/[ \t]+/g, ' ') + (/^(?:`{3,}[^`]*$|~~~)/.test(content) ? '\\' : '') + content;
}

function closeFence(draft: Draft): void {
  if (!draft.fence) return;
  write(draft, `${draft.fence.marker}\n${draft.gap}`);
  draft.fence = undefined;
  draft.gap = '';
}

function write(draft: Draft, text: string, measure?: (text: string) => number): void {
  draft.text += text;
  draft.chars += measure ? measure(text) : text.length;
}
