import { LIMITS } from '../limits.js';
import { escapedLength } from './angles.js';
import { detach } from './containers.js';
import { cutLine } from './cut-line.js';
import { addLine, closedLength, type Draft, EMPTY_DRAFT } from './draft.js';
import { type Context, type Line, readLine } from './lines.js';
import { TABLE } from './table.js';

/** A place in the answer, with the page up to there. */
export interface Mark {
  offset: number;
  context: Context;
  draft: Draft;
  /** The lines of the answer so far. A line counts once more for every four lists and quotes that it is in. */
  lines: number;
}

interface Step {
  from: Mark;
  raw: string;
  line: Line;
  to: Mark;
  /** How much of the answer this step depends on; infinite if the line may still grow. */
  horizon: number;
}

export interface Filled {
  end: Mark;
  /** Set if the page is full: how much of the answer decided where it ends. */
  horizon?: number;
}

/** The most lines, as a Mark counts them, that are read as Markdown. Reading costs far more by line than by length. */
export const MOST_LINES = 6_000;

/** Room for the fences that one line can add. Always kept free, so that a line only costs more as it grows. */
const REPAIR_CHARS = 12;

/** Fills one page with lines, and remembers the complete ones for the next call. */
export class PageFiller {
  private readonly steps: Step[] = [];
  private readonly top: Mark;

  constructor(
    private readonly maxChars: number,
    { offset, context, lines }: Mark,
  ) {
    const resumes = context.resumes ?? (offset > 0 ? 'line' : undefined);
    this.top = {
      offset,
      context: { ...context, containers: detach(context.containers), resumes },
      draft: EMPTY_DRAFT,
      lines,
    };
  }

  /** The first `unchanged` units of the answer are as they were at the last call. */
  fill(answer: string, unchanged: number): Filled {
    this.steps.length = this.steps.findLastIndex((step) => step.horizon <= unchanged) + 1;
    let mark = this.steps.at(-1)?.to ?? this.top;
    while (mark.offset < answer.length) {
      if (mark.lines >= MOST_LINES) return { end: mark, horizon: mark.offset + 1 };
      const step = this.read(answer, mark);
      if (this.overflows(step)) return { end: this.cut(step), horizon: step.horizon };
      this.steps.push(step);
      mark = step.to;
    }
    return { end: mark };
  }

  private read(answer: string, from: Mark): Step {
    // More than a page of one line cannot matter to this page.
    const window = answer.slice(from.offset, from.offset + this.maxChars + 2);
    const ending = /\r\n?|\n/.exec(window);
    const raw = window.slice(0, Math.min(ending?.index ?? Infinity, this.maxChars + 1));
    const ended = raw.length === ending?.index && raw.length <= this.maxChars;
    const offset = from.offset + raw.length + (ended ? ending[0].length : 0);
    const line = readLine(from.context, raw, this.maxChars / 4);
    const draft = addLine(from.draft, line, ended ? '\n' : '', this.maxChars);
    const horizon = offset < answer.length ? offset + 1 : Infinity;
    const lines = from.lines + 1 + Math.floor(line.after.containers.length / 4);
    return { from, raw, line, to: { offset, context: line.after, draft, lines }, horizon };
  }

  private overflows({ from: { draft }, raw, line, to }: Step): boolean {
    if (raw.length > this.maxChars || this.excess(to.draft) > 0) return true;
    if (draft.text === '' || raw.trim() === '') return false;
    // One line adds up to two blocks: a bullet and the code that was moved out of it.
    if (draft.blocks + 2 > LIMITS.pageBlocks || draft.rows >= TABLE.rows) return true;
    const chars = line.kind === 'code' ? raw.length : escapedLength(raw);
    return closedLength(draft) + chars + REPAIR_CHARS > this.maxChars;
  }

  private excess(draft: Draft): number {
    return Math.max(closedLength(draft) - this.maxChars, draft.tableChars - TABLE.charsPerMessage);
  }

  private isHalfFull({ chars, blocks, rows, tableChars }: Draft): boolean {
    const shares = [chars / this.maxChars, blocks / LIMITS.pageBlocks, rows / TABLE.rows];
    return Math.max(...shares, tableChars / TABLE.charsPerMessage) >= 0.5;
  }

  private cut(overflow: Step): Mark {
    const late = this.steps.filter((step) => this.isHalfFull(step.from.draft));
    const boundary = late.findLast(beginsBlock) ?? late.findLast(mayBeginPage);
    if (boundary) return boundary.from;

    const { from, raw, line } = overflow;
    if (this.isHalfFull(from.draft)) return from;
    // A row cannot be cut without breaking it, so it gets a page to itself first.
    if (from.draft.last === 'row' && from.draft.rows > 0) return from;
    return this.cutInside(overflow) ?? (from.draft.text === '' ? skip(from, raw, line) : from);
  }

  private cutInside({ from, raw, line }: Step): Mark | undefined {
    if (line.kind === 'open' || line.kind === 'close' || line.kind === 'blank' || line.kind === 'gap') return undefined;
    const upTo = (length: number): Draft =>
      addLine(from.draft, { ...line, body: line.body.slice(0, length) }, '', this.maxChars);
    let room = 0;
    for (let stride = 2 ** Math.ceil(Math.log2(this.maxChars)); stride >= 1; stride /= 2) {
      // The margin keeps the cut before the point at which the line was first found too long.
      const fits = room + stride < line.body.length && this.excess(upTo(room + stride)) <= -REPAIR_CHARS;
      if (fits) room += stride;
    }
    const length = cutLine(line.body.slice(0, room), line.kind === 'code');
    const draft = upTo(length);
    if (length === 0 || this.excess(draft) > 0) return undefined;
    const offset = from.offset + Math.max(1, raw.length - line.body.length + length);
    return { offset, context: { ...line.after, resumes: 'remainder' }, draft, lines: from.lines };
  }
}

/** Passes over a line that shows nothing and is longer than a page. */
function skip(from: Mark, raw: string, line: Line): Mark {
  const offset = from.offset + Math.max(1, raw.length - (line.kind === 'close' ? 0 : line.body.length));
  return { ...from, offset, context: { ...line.after, resumes: 'remainder' } };
}

function mayBeginPage({ from: { draft }, line: { kind } }: Step): boolean {
  if (kind === 'close' || kind === 'delimiter' || kind === 'blank' || kind === 'gap') return false;
  if (kind === 'heading' && draft.last === 'text' && !draft.spaced) return false;
  return draft.last !== 'open' && draft.last !== 'delimiter' && draft.last !== 'heading';
}

function beginsBlock(step: Step): boolean {
  const { from, line } = step;
  const begins = from.draft.spaced || from.draft.last === 'close' || line.kind === 'open' || line.beginsItem;
  return Boolean(begins) && mayBeginPage(step);
}
