import { LIMITS } from '../limits.js';
import { closer } from './draft.js';
import { Escaper } from './escape.js';
import { type Mark, PageFiller } from './page-filler.js';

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

/** Splits a growing answer into pages. The result depends on the answer alone; earlier calls only save work. */
export class Pager {
  private readonly escaper = new Escaper();
  /** Full pages, each with the length of the answer's prefix that decided it. */
  private readonly full: { page: Page; end: Mark; horizon: number }[] = [];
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
      this.filler ??= new PageFiller(
        this.maxChars,
        this.full.at(-1)?.end ?? { offset: 0, context: { containers: [] } },
      );
      const { end, horizon } = this.filler.fill(answer, unchanged);
      const page = this.render(this.filler.start, end);
      if (horizon === undefined) return withoutBlanks([...this.full.map((full) => full.page), page], answer.length);
      this.full.push({ page, end, horizon });
      this.filler = undefined;
    }
  }

  private render(start: number, { draft, offset }: Mark): Page {
    const open = this.escaper.escape(draft.text);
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
  if (head === before) return before.length;
  let length = 0;
  while (length < head.length && head[length] === before[length]) length++;
  return length;
}
