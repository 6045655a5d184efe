import { fromMarkdown } from 'mdast-util-from-markdown';
import { describe, expect, it, vi } from 'vitest';
import { readLine } from '../../src/view/markdown/lines.js';
import { Pager } from '../../src/view/markdown/pager.js';
import { stablePrefix } from '../../src/view/markdown/stable.js';
import { faults, valuesOf } from './markdown-oracle.js';

vi.mock('mdast-util-from-markdown', { spy: true });
vi.mock('../../src/view/markdown/lines.js', { spy: true });

const pagesOf = (answer: string, maxChars?: number): string[] =>
  new Pager(maxChars).pages(answer).map((page) => page.markdown);
const numbered = (count: number, line: (index: number) => string): string[] =>
  Array.from({ length: count }, (_, index) => line(index));
const HEADER = '| Name | Note |\n|---|---|\n';

describe('escaping', () => {
  it.each([
    ['<!channel> <@U1> <!subteam^S1>', '&lt;!channel> &lt;@U1> &lt;!subteam^S1>'],
    ['<https://evil.example|bank.example>', '&lt;https://evil.example|bank.example>'],
    ['\\<@U1> \\`<@U1>`', '&lt;@U1> \\`&lt;@U1>`'],
    ['a ` b\nc `<@U1>`', 'a ` b\nc `&lt;@U1>`'],
    ['https://a.co/`<@U1>`', 'https://a.co/`&lt;@U1>`'],
    [`${HEADER}| \`a | <@U1>\` |`, `${HEADER}| \`a | &lt;@U1>\` |`],
    ['[a``<@U1>]:b``', '[a``&lt;@U1>]:b``'],
    ['<div>\n`<b>`', '&lt;div>\n`<b>`'],
  ])('disarms %j', (answer, expected) => {
    expect(pagesOf(answer)).toEqual([expected]);
  });

  it.each([
    '[docs](https://a.co/?a=1&b=2), <https://a.co/x> and R&D',
    '`<@U1>`, ``a ` <b>`` and `a|<b>`',
    '42.',
    '- a stray `\n- `<b>`',
    'a `span <b>\nover` two lines',
    '```html\n<!here> &amp; @scope/package\n```\n',
  ])('leaves %j alone', (answer) => {
    expect(pagesOf(answer)).toEqual([answer]);
  });

  it('disarms a mention that arrives in two chunks', () => {
    const pager = new Pager();
    expect(pager.pages('Hi <!chan')[0]?.markdown).toBe('Hi &lt;!chan');
    expect(pager.pages('Hi <!channel>')[0]).toMatchObject({ markdown: 'Hi &lt;!channel>', source: 'Hi <!channel>' });
  });

  it.each([
    [
      '1. Run\n   ```sh\n   a <@U1>\n     b\n   ```\n   Then\n2. Done',
      '1. Run\n```sh\na <@U1>\n  b\n```\nThen\n\n2. Done',
    ],
    ['Run:\n\n    a <@U1>\n\n    b\n\nDone', 'Run:\n\n```\na <@U1>\n\nb\n```\n\nDone'],
    ['-\n\n    <@U1>', '-\n\n```\n<@U1>\n```'],
    ['> ```\n> <@U1>\n\nDone', '```\n<@U1>\n```\n\nDone'],
    ['    ```\n    <@U1>', '~~~\n```\n<@U1>\n~~~'],
  ])('moves the code in %j to where Slack takes it for code', (answer, expected) => {
    expect(pagesOf(answer)).toEqual([expected]);
  });
});

describe('cutting', () => {
  it('gives no page for a blank answer, and none for a blank stretch', () => {
    expect(pagesOf(' \n\n')).toEqual([]);
    expect(pagesOf(`a${'\n'.repeat(500)}b`, 100).map((page) => page.trim())).toEqual(['a', 'b']);
  });

  it('closes a fence and reopens it with its language', () => {
    const yaml = numbered(200, (index) => `    key${index}: <${'value '.repeat(12)}>`).join('\n');
    const pages = pagesOf(`\`\`\`yaml\n${yaml}\n\`\`\``);
    expect(pages.map((page) => [page.slice(0, 8), ...faults(page)])).toEqual([['```yaml\n'], ['```yaml\n']]);
    expect(pages.flatMap((page) => valuesOf(page, 'code')).join('\n')).toBe(yaml);
  });

  it('closes the fence of an answer that stopped inside it', () => {
    expect(new Pager().pages('```py\nx = 1')).toMatchObject([{ markdown: '```py\nx = 1\n```', open: '```py\nx = 1' }]);
  });

  it.each([
    ['many rows', 250, 'a'],
    ['long rows', 60, 'a '.repeat(200)],
  ])('cuts a table of %s between rows and repeats the header', (_, count, note) => {
    const rows = numbered(count, (index) => `| ${index} | ${note} |\n`);
    const pages = pagesOf(HEADER + rows.join(''));
    expect(pages.map((page) => page.slice(0, HEADER.length))).toEqual([HEADER, HEADER, HEADER]);
    expect(pages.map((page) => page.slice(HEADER.length)).join('')).toBe(rows.join(''));
    expect(pages.flatMap((page) => faults(page))).toEqual([]);
  });

  it('keeps a row that is longer than a page', () => {
    const pages = pagesOf(`${HEADER}| a | ${'word '.repeat(3000)}|\n| b | c |`);
    expect(pages.flatMap((page) => faults(page))).toEqual([]);
    expect(pages.join('').match(/word/g)).toHaveLength(3000);
    expect(pages.at(-1)).toContain(`\n\n${HEADER}| b | c |`);
  });

  it('shows a table with too many columns as code', () => {
    const table = ['|a', '|-', '|1'].map((cell) => `${cell.repeat(21)}|`).join('\n');
    expect(pagesOf(`${table}\n\nDone`)).toEqual([`\`\`\`\n${table}\n\`\`\`\n\nDone`]);
  });

  it('counts the blocks that Slack expands Markdown into, and keeps a heading with its text', () => {
    const pages = pagesOf(numbered(50, (index) => `## ${index}\n\nText\n\n`).join(''));
    expect(pages.map((page) => [page.slice(0, 2), ...faults(page)])).toEqual([['##'], ['##'], ['##']]);
  });

  it('prefers the end of a paragraph to the end of a line', () => {
    const [first, second] = [`${'a'.repeat(60)}\n\n`, 'b b b\n'.repeat(10)];
    expect(pagesOf(first + second, 100)).toEqual([first, second]);
  });

  it.each(['`a <b> c d e f g h i j k l`', '[a b c d e f g](https://a.co/b)'])('does not cut %s', (inline) => {
    expect(pagesOf(`${'word '.repeat(15)}${inline} end`, 100)[1]).toBe(`${inline} end`);
  });

  it.each(['👨‍👩‍👧', '🇫🇷', 'e\u0301', '&amp;', '<'])('never cuts %s in half', (unit) => {
    const pages = new Pager(101).pages(unit.repeat(200));
    expect(pages.flatMap((page) => faults(page.markdown, 101))).toEqual([]);
    expect(pages.map((page) => page.source.replaceAll(unit, '')).join('')).toBe('');
    expect(pages.map((page) => page.source).join('')).toBe(unit.repeat(200));
  });

  it('does not let a nested list turn into code at the top of a page', () => {
    const pages = pagesOf(`- a\n  - b\n${'    - item\n'.repeat(30)}`, 100);
    expect(pages.flatMap((page) => valuesOf(page, 'code'))).toEqual([]);
    expect(pages[1]).toMatch(/^- item\n/);
  });
});

describe('cost', () => {
  it('reads each line about once and needs no parser, however long the table', () => {
    const answer = HEADER + numbered(1000, (index) => `| \`<${index}>\` | a < b [c](https://a.co) |\n`).join('');
    vi.clearAllMocks();
    const pager = new Pager();
    for (let end = 0; end < answer.length; end += 200) pager.pages(answer.slice(0, end));
    expect(vi.mocked(readLine).mock.calls.length).toBeGreaterThan(1000);
    expect(vi.mocked(readLine).mock.calls.length).toBeLessThan(1500);
    expect(fromMarkdown).not.toHaveBeenCalled();
  });
});

describe('stablePrefix', () => {
  it.each([
    ['Hi <!chan', 'Hi '],
    ['See <https://a.c', 'See '],
    ['Use `a <b> c', 'Use `a '],
    ['Use `<b>`', 'Use `'],
    ['Smile \ud83d', 'Smile '],
    ['A \\', 'A '],
    ['1. Run\n   ``', '1. Run\n'],
  ])('holds back the end of %j', (answer, expected) => {
    expect(stablePrefix(answer)).toBe(expected);
  });

  it.each(['', 'Hello ', '**bo', 'Use `a b', 'a < b', 'Use `<b>`.', 'a ` <b>\n\nc', '```\nif a <b', '| a | b'])(
    'holds back nothing of %j',
    (answer) => {
      expect(stablePrefix(answer)).toBe(answer);
    },
  );
});
