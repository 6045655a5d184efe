import { LIMITS } from '../limits.js';
import { closer, EMPTY_DRAFT } from './draft.js';
import { Escaper } from './escape.js';
import { type Mark, MOST_LINES, PageFiller } from './page-filler.js';
import { fillPlainly } from './plain-page.js';

/** As much of an answer as one Slack message holds. */
export interface Page {
  /** Safe for a `markdown` block. */
  markdown: string;
  /** `markdown` without the closing fence that was added to it, for a stream that will go on. */
  open: string;
  /** The same page unescaped, repairs included. */
  source: string;
  /** Offsets in the answer. The pages cover it without gaps. */
  start: number;
  end: number;
}

/** Below this, the repairs could leave no room for text. */
const MIN_CHARS = 64;
/**
 * Slack's limits on blocks and rows can end a page after a few characters, and each page is a message. So an answer
 * gets this many pages, and one more for each half page of its length so far, before the rest is shown plainly.
 */
const SPARE_PAGES = 6;
const TOP: Mark = { offset: 0, context: { containers: [] }, draft: EMPTY_DRAFT, lines: 0 };

/** Splits a growing answer into pages. The result depends on the answer alone; earlier calls only save work. */
export class Pager {
  private readonly escaper = new Escaper();
  /** Full pages, each with the length of the answer's prefix that decided it. */
  private readonly full: { page: Page; end: Mark; horizon: number; isPlain: boolean }[] = [];
  private filler: PageFiller | undefined;
  private answer = '';

  constructor(private readonly maxChars: number = LIMITS.pageChars) {
    if (maxChars < MIN_CHARS) throw new RangeError(`A page needs at least ${MIN_CHARS} characters`);
  }

  pages(answer: string): Page[] {
    const unchanged = commonLength(this.answer, answer);
    this.answer = answer;
    const stale = this.full.findIndex(({ horizon }) => horizon > unchanged);
    if (stale >= 0) {
      this.full.length = stale;
      this.filler = undefined;
    }
    for (;;) {
      const last = this.full.at(-1);
      const top = last?.end ?? TOP;
      const isPlain = Boolean(last?.isPlain) || this.isPastBounds(top);
      const { end, horizon } = isPlain
        ? fillPlainly(answer, top, this.maxChars)
        : (this.filler ??= new PageFiller(this.maxChars, top)).fill(answer, unchanged);
      const page = this.render(top.offset, end, isPlain);
      if (horizon === undefined) return withoutBlanks([...this.full.map((full) => full.page), page], answer.length);
      this.full.push({ page, end, horizon, isPlain });
      this.filler = undefined;
    }
  }

  private isPastBounds({ lines, offset }: Mark): boolean {
    return lines >= MOST_LINES || this.full.length >= SPARE_PAGES + offset / (this.maxChars / 2);
  }

  private render(start: number, { draft, offset }: Mark, isPlain: boolean): Page {
    const open = isPlain ? draft.text : this.escaper.escape(draft.text);
    const closing = closer(draft);
    return { markdown: open + closing, open, source: draft.text + closing, start, end: offset };
  }
}

/** Slack refuses a blank message. Its stretch of the answer goes to a neighbour. */
function withoutBlanks(pages: Page[], length: number): Page[] {
  const shown = pages.filter((page) => /\S/.test(page.source));
  return shown.map((page, index) => ({
    ...page,
    start: shown[index - 1]?.end ?? 0,
    end: index === shown.length - 1 ? length : page.end,
  }));
}

function commonLength(before: string, after: string): number {
  // Comparing whole strings is many times faster than `startsWith` or a loop.
  const head = after.slice(0, before.length);
  if (head === before.slice(0, head.length)) return head.length;
  let length = 0;
  while (length < head.length && head[length] === before[length]) length++;
  return length;
}
