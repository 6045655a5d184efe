/** A quote or a list item that a line sits in. A detached item began on an earlier page or above hoisted code. */
export type Container = { kind: 'quote' } | { kind: 'item'; width: number; detached: boolean };

const ITEM_MARKER = /^(?:[-+*]|\d{1,9}[.)])(?=[ \t]|$)/;
const MAX_DEPTH = 32;
export const RULE = /^([-*_])(?:[ \t]*\1){2,}[ \t]*$/;
export const CODE_INDENT = 4;

/** Takes the markers of quotes and list items off the front of one line, by CommonMark's rules. */
export class Margin {
  /** The markers taken so far, without the indentation of detached items. */
  lead = '';
  private column = 0;

  constructor(public rest: string) {}

  /** The rest, without its indentation. */
  get content(): string {
    return this.rest.replace(/^[ \t]+/, '');
  }

  get indent(): number {
    let column = this.column;
    for (const char of this.rest) {
      if (char === ' ') column += 1;
      else if (char === '\t') column += 4 - (column % 4);
      else break;
    }
    return column - this.column;
  }

  /** Drops up to so many columns of indentation. What is left of a tab becomes spaces. */
  skip(columns: number): void {
    const target = this.column + columns;
    while (this.column < target && (this.rest[0] === ' ' || this.rest[0] === '\t')) {
      const next = this.column + (this.rest[0] === ' ' ? 1 : 4 - (this.column % 4));
      this.column = Math.min(next, target);
      this.rest = ' '.repeat(next - this.column) + this.rest.slice(1);
    }
  }

  /** Returns the containers that this line is still in. */
  continue(containers: readonly Container[]): Container[] {
    const left = containers.findIndex((container) => {
      if (container.kind === 'quote') return !this.takeQuote();
      if (this.content !== '' && this.indent < container.width) return true;
      this.skip(container.width);
      if (!container.detached) this.lead += ' '.repeat(container.width);
      return false;
    });
    return containers.slice(0, left < 0 ? undefined : left);
  }

  /** Returns the containers that this line begins. */
  begin(depth: number, inParagraph: boolean): Container[] {
    const begun: Container[] = [];
    while (depth + begun.length < MAX_DEPTH) {
      const container = this.takeQuote() ? { kind: 'quote' as const } : this.takeItem(inParagraph && !begun.length);
      if (!container) break;
      begun.push(container);
    }
    return begun;
  }

  private takeQuote(): boolean {
    if (this.indent >= CODE_INDENT || !this.content.startsWith('>')) return false;
    this.takeMarker('>');
    this.skip(1);
    this.lead += '> ';
    return true;
  }

  private takeItem(inParagraph: boolean): Container | undefined {
    const { indent, content } = this;
    const marker = ITEM_MARKER.exec(content)?.[0];
    if (!marker || indent >= CODE_INDENT || RULE.test(content)) return undefined;
    const empty = /^[ \t]*$/.test(content.slice(marker.length));
    if (inParagraph && (empty || (marker.length > 1 && parseInt(marker, 10) !== 1))) return undefined;
    this.takeMarker(marker);
    const gap = empty || this.indent > CODE_INDENT ? 1 : this.indent;
    const before = this.column;
    this.skip(gap);
    this.lead += ' '.repeat(indent) + marker + ' '.repeat(this.column - before);
    return { kind: 'item', width: indent + marker.length + gap, detached: false };
  }

  private takeMarker(marker: string): void {
    this.skip(this.indent);
    this.rest = this.rest.slice(marker.length);
    this.column += marker.length;
  }
}

export function detach(containers: readonly Container[]): Container[] {
  return containers.map((container) => (container.kind === 'item' ? { ...container, detached: true } : container));
}

export function isDetached(container: Container | undefined): boolean {
  return container?.kind === 'item' && container.detached;
}
