import { evidentSpans, parsedSpans, type Span } from './code-spans.js';
import { closesFence, FENCE_OPENER } from './lines.js';

/** An autolink is kept: with no `|` it cannot hide where it leads. */
const ANGLE = /\\\\|<(?:https?:\/\/|mailto:)[^\s<>|`\\]+>|\\?</gi;
const MAX_PARSES = 4;

/** The most that escaping can make of this text. */
export function escapedLength(text: string): number {
  let length = text.length;
  for (let at = text.indexOf('<'); at >= 0; at = text.indexOf('<', at + 1)) length += '&lt;'.length - 1;
  return length;
}

/** How far the escaping of a page has come. */
interface Progress {
  read: string;
  escaped: string;
  /** Prose that is not escaped yet, since the next line may change what is code in it. */
  section: string;
  marker?: string;
}

const START: Progress = { read: '', escaped: '', section: '' };

/** Escapes every `<` outside code, in pages whose fences all stand at the margin. */
export class Escaper {
  /** Up to the last complete line of the previous page, which is nearly always an earlier state of the next. */
  private progress = START;

  escape(page: string): string {
    if (!page.includes('<')) return page;
    const head = page.slice(0, this.progress.read.length);
    if (head !== this.progress.read) this.progress = START;
    let progress = this.progress;
    for (const line of page.slice(progress.read.length).split(/(?<=\n)/)) {
      progress = advance(progress, line);
      if (line.endsWith('\n')) this.progress = progress;
    }
    return progress.escaped + escapeSection(progress.section);
  }
}

function advance({ read: before, escaped, section, marker }: Progress, line: string): Progress {
  const read = before + line;
  const text = line.endsWith('\n') ? line.slice(0, -1) : line;
  if (marker) return { read, escaped: escaped + line, section, marker: closesFence(text, marker) ? undefined : marker };
  const opened = FENCE_OPENER.exec(text)?.[1];
  if (opened) {
    const opener = line.replaceAll('<', '&lt;');
    return { read, escaped: escaped + escapeSection(section) + opener, section: '', marker: opened };
  }
  // A line at the margin after a blank one parses the same whatever came before.
  if (/^\S/.test(text) && section.endsWith('\n\n')) {
    return { read, escaped: escaped + escapeSection(section), section: line };
  }
  return { read, escaped, section: section + line };
}

function escapeSection(prose: string): string {
  if (!prose.includes('<')) return prose;
  const spans = prose.includes('`') ? evidentSpans(prose) : [];
  if (spans) return escapeAround(prose, spans);
  // Escaping can change what is code, so repeat until the text is safe by its own parse.
  let text = prose;
  for (let pass = 0; pass < MAX_PARSES; pass++) {
    const escaped = escapeAround(text, parsedSpans(text, pass > 0));
    if (pass > 0 && escaped === text) return text;
    text = escaped;
  }
  return escapeAround(text, []);
}

function escapeAround(prose: string, spans: Span[]): string {
  let escaped = '';
  let from = 0;
  for (const { start, end } of [...spans, { start: prose.length, end: prose.length }]) {
    escaped += prose.slice(from, start).replace(ANGLE, (match) => (match.endsWith('<') ? '&lt;' : match));
    escaped += prose.slice(start, end);
    from = end;
  }
  return escaped;
}
