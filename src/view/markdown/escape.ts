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

/** Escapes every `<` outside code, in pages whose fences all stand at the margin. */
export class Escaper {
  /** The sections of the previous page, which is nearly always an earlier state of the next. */
  private known = new Map<string, string>();

  escape(page: string): string {
    if (!page.includes('<')) return page;
    const known = new Map<string, string>();
    let escaped = '';
    let section = '';
    let marker: string | undefined;
    let afterBlank = false;
    const flush = (): void => {
      const result = this.known.get(section) ?? escapeSection(section);
      known.set(section, result);
      escaped += result;
      section = '';
    };
    for (const line of page.split(/(?<=\n)/)) {
      const text = line.endsWith('\n') ? line.slice(0, -1) : line;
      if (marker) {
        if (closesFence(text, marker)) marker = undefined;
        escaped += line;
        continue;
      }
      marker = FENCE_OPENER.exec(text)?.[1];
      // A line at the margin after a blank one parses the same whatever came before.
      if (marker || (afterBlank && /^\S/.test(text))) flush();
      if (marker) escaped += line.replaceAll('<', '&lt;');
      else section += line;
      afterBlank = text === '';
    }
    flush();
    this.known = known;
    return escaped;
  }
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
