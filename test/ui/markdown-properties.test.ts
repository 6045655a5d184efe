import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Page, Pager } from '../../src/ui/markdown/pager.js';
import { stablePrefix } from '../../src/ui/markdown/stable.js';
import { faults, valuesOf } from './markdown-oracle.js';
import { nearCode, ordinary, runs, soup } from './markdown-samples.js';

const pageSize = fc.integer({ min: 64, max: 300 });
const chunkSizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1, maxLength: 8 });

function prefixes(answer: string, sizes: number[]): string[] {
  const ends = [0];
  for (let end = 0; end < answer.length; ends.push(end)) end += sizes[ends.length % sizes.length] ?? 1;
  return ends.map((end) => answer.slice(0, end));
}

const content = (text: string): string => text.replace(/[\s>`~\\]/g, '');
/** Without all that escaping may add or take away. */
const unescaped = (text: string): string =>
  text.replaceAll('&lt;', '<').replace(/<br>|%[0-9A-F]{2}|[\\<>()[\]·\s\u200b]/g, '');
const shown = (pages: Page[]): string[] => pages.map((page) => page.markdown);

function isSubsequence(part: string, whole: string): boolean {
  let found = 0;
  for (let index = 0; index < whole.length; index++) if (whole[index] === part[found]) found++;
  return found === part.length;
}

describe('for any text', () => {
  it('every page of every prefix is valid and pings nobody', () => {
    const property = fc.property(fc.oneof(soup, soup, ordinary), pageSize, chunkSizes, (answer, size, sizes) => {
      const pager = new Pager(size);
      const seen = prefixes(answer, sizes).map((prefix) => prefix.replace(/[\ud800-\udbff]$/, ''));
      for (const page of new Set(seen.flatMap((prefix) => shown(pager.pages(prefix))))) {
        expect({ page, faults: faults(page, size) }).toEqual({ page, faults: [] });
      }
    });
    fc.assert(property, runs(80));
  });

  it('no mention is left as code that the full parser takes for prose', () => {
    const property = fc.property(nearCode, (answer) => {
      expect(shown(new Pager().pages(answer)).flatMap((page) => faults(page))).toEqual([]);
    });
    fc.assert(property, runs(500));
  });

  it('past the bounds, pages are still valid, complete and the same however the answer arrived', () => {
    // Headings end a page early, and so use up the spare pages.
    const crowded = `#\n`.repeat(600);
    const property = fc.property(soup, chunkSizes, (tail, sizes) => {
      const pager = new Pager(2000);
      const answer = crowded + tail.repeat(6);
      for (const prefix of prefixes(answer, sizes)) pager.pages(prefix);
      const pages = pager.pages(answer);
      expect(pages).toEqual(new Pager(2000).pages(answer));
      expect(pages.at(-1)?.markdown).toMatch(/^```\n/);
      expect(shown(pages).flatMap((page) => faults(page, 2000))).toEqual([]);
      expect(content(shown(pages).join('')).replaceAll('\u200b', '')).toBe(content(answer));
    });
    fc.assert(property, runs(12));
  });

  it('a pager that saw other texts gives the pages of a fresh one', () => {
    const text = fc.oneof(soup, ordinary);
    const property = fc.property(text, text, pageSize, chunkSizes, (first, second, size, sizes) => {
      const pager = new Pager(size);
      const rewritten = first.slice(0, first.length / 2) + second;
      for (const answer of [...prefixes(first, sizes), rewritten, ...prefixes(first, [37]).reverse(), second]) {
        expect(pager.pages(answer)).toEqual(new Pager(size).pages(answer));
      }
    });
    fc.assert(property, runs(60));
  });

  it('the pages cover the answer, and each shows its part', () => {
    const property = fc.property(soup, pageSize, (answer, size) => {
      const pages = new Pager(size).pages(answer);
      const parts = pages.map(({ start, end }) => answer.slice(start, end));
      expect(pages.length > 0 ? parts.join('') : answer.trim()).toBe(pages.length > 0 ? answer : '');
      for (const [index, page] of pages.entries()) {
        expect(isSubsequence(content(parts[index] ?? ''), content(page.source))).toBe(true);
        expect(unescaped(page.markdown)).toBe(unescaped(page.source));
      }
    });
    fc.assert(property, runs(300));
  });
});

describe('for an ordinary answer', () => {
  const roomySize = fc.integer({ min: 120, max: 600 });

  it('words and code arrive once, in order and unchanged', () => {
    const property = fc.property(ordinary, roomySize, (answer, size) => {
      const pages = shown(new Pager(size).pages(answer));
      const lines = (blocks: string[]): string[] => blocks.flatMap((block) => block.split('\n')).filter(Boolean);
      expect(pages.join('\n').match(/w\d+/g)).toEqual(answer.match(/w\d+/g));
      expect(lines(pages.flatMap((page) => valuesOf(page, 'code')))).toEqual(lines(valuesOf(answer, 'code')));
      expect(pages.flatMap((page) => valuesOf(page, 'inlineCode'))).toEqual(valuesOf(answer, 'inlineCode'));
    });
    fc.assert(property, runs(60));
  });

  it('finished pages never change', () => {
    const property = fc.property(ordinary, roomySize, (answer, size) => {
      const pager = new Pager(size);
      const final = shown(new Pager(size).pages(answer));
      const changed = prefixes(answer, [1]).find((prefix) =>
        shown(pager.pages(prefix).slice(0, -1)).some((page, index) => page !== final[index]),
      );
      expect(changed).toBeUndefined();
    });
    fc.assert(property, runs(40));
  });

  it('the open page of the stable prefix only grows', () => {
    const property = fc.property(ordinary, (answer) => {
      const pager = new Pager();
      const opens = [...prefixes(answer, [1]).map(stablePrefix), answer].map(
        (text) => pager.pages(text)[0]?.open ?? '',
      );
      const broken = opens.findIndex((open, index) => !open.startsWith(opens[index - 1] ?? ''));
      expect(broken < 0 ? [] : opens.slice(broken - 1, broken + 1)).toEqual([]);
    });
    fc.assert(property, runs(40));
  });
});
