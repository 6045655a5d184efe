import { z } from 'zod';
import { literal, oneLine, plural } from '../../ui/blocks.js';
import { diffFence, titleOf } from '../wording.js';
import type { Difference } from './compare.js';

// A comparison as one message shows it, and as a file.

const MOST_ITEMS = 8;
const MOST_DIFF_CHARS = 1_500;
const MOST_INLINE_CHARS = 4_000;

export const summaryItem = z.object({
  action: z.string(),
  type: z.string(),
  name: z.string(),
  path: z.string(),
  /** Absent where it is left out for length. */
  diff: z.string().optional(),
});
type Item = z.output<typeof summaryItem>;

export const summarySchema = z.object({ items: z.array(summaryItem), total: z.number() });
export type Summary = z.output<typeof summarySchema>;

/** The first few, with the diffs that fit. None is cut short, so that nobody takes a part for the whole. */
export function summarise(differences: Difference[]): Summary {
  let roomChars = MOST_INLINE_CHARS;
  const items = differences.slice(0, MOST_ITEMS).map(({ action, type, name, path, diff }): Item => {
    const fits = diff.length <= Math.min(MOST_DIFF_CHARS, roomChars);
    if (fits) roomChars -= diff.length;
    return { action, type, name: oneLine(name, 80), path, diff: fits ? diff : undefined };
  });
  return { items, total: differences.length };
}

export function isWhole({ items, total }: Summary): boolean {
  return items.length === total && items.every(({ diff }) => diff !== undefined);
}

/** `noteOn` gives Markdown for the line under an item's title. */
export function summaryMarkdown(
  { items, total }: Summary,
  noteOn?: (item: Item) => string,
  title: (item: Item) => string = titleOf,
): string {
  const parts = items.flatMap((item) => [
    [`**${literal(title(item))}**${item.diff === undefined ? ' · its diff is in the file' : ''}`, noteOn?.(item)]
      .filter(Boolean)
      .join('\n'),
    ...(item.diff ? [diffFence(item.diff)] : []),
  ]);
  const rest = total - items.length;
  return [...parts, ...(rest > 0 ? [`And ${plural(rest, 'more change')}, in the file.`] : [])].join('\n\n');
}

export function diffFile<D extends Difference>(
  differences: D[],
  noteOn?: (difference: D) => string,
  title: (difference: D) => string = titleOf,
): string {
  return differences
    .map((each) => `# ${[title(each), noteOn?.(each)].filter(Boolean).join(' · ')}\n${each.diff}\n`)
    .join('\n');
}
