import { describe, expect, it, vi } from 'vitest';
import { inForm } from '../../src/slack/fallback.js';
import { readLine } from '../../src/ui/markdown/lines.js';
import { Pager } from '../../src/ui/markdown/pager.js';
import { stablePrefix } from '../../src/ui/markdown/stable.js';
import { faults, parse, valuesOf } from './markdown-oracle.js';

vi.mock('../../src/ui/markdown/lines.js', { spy: true });

const pagesOf = (answer: string, maxChars?: number): string[] =>
  new Pager(maxChars).pages(answer).map((page) => page.markdown);
const numbered = (count: number, line: (index: number) => string): string[] =>
  Array.from({ length: count }, (_, index) => line(index));
const HEADER = '| Name | Note |\n|---|---|\n';

describe('emphasis in a script without spaces', () => {
  const emphasised = (answer: string): string[] =>
    parse(pagesOf(answer).join(''))
      .filter(({ type }) => ['strong', 'emphasis', 'delete'].includes(type))
      .map((node: any) => JSON.stringify(node, ['children', 'value']).replace(/children|value|[\u200b"{}[\]:,]/g, ''));

  it.each([
    ['**原因：**転送先が未設定です。', ['原因：']],
    ['これは**「重要」**です。**対策：**設定する', ['「重要」', '対策：']],
    ['- **API(키)**를 확인', ['API(키)']],
    ['**`lock_card`**を呼び、**[文書](https://a.co)**を読む', ['lock_card', '文書']],
    ['*注意！*次と~~古い。~~新しい', ['注意！', '古い。']],
    [`${HEADER}| **原因：**転送 | <@U1> |`, ['原因：']],
    ['و**«مهم»**جدا', ['«مهم»']],
  ])('holds in %j', (answer, expected) => {
    expect(emphasised(answer)).toEqual(expected);
  });

  it.each([
    '、**重要**です',
    '**原因：** 転送',
    'é 2**3 + (4)**2',
    '`**原因：**転送`',
    '```\n**原因：**転送\n```',
    '\\*注：\\*語',
    'https://a.co/語*(1)',
  ])('adds nothing to %j', (answer) => {
    expect(pagesOf(answer)).toEqual([answer]);
  });
});

describe('escaping', () => {
  it.each([
    ['<!channel> <@U1> <!subteam^S1>', '&lt;!channel> &lt;@U1> &lt;!subteam^S1>'],
    ['<https://evil.example|bank.example>', '&lt;https://evil.example|bank.example>'],
    ['\\<@U1> \\`<@U1>`', '&lt;@U1> \\`&lt;@U1>`'],
    ['a ` b\nc `<@U1>`', 'a ` b\nc `&lt;@U1>`'],
    ['https://a.co/`<@U1>`', 'https://a.co/`&lt;@U1>`'],
    [`${HEADER}| \`a | <@U1>\` |`, `${HEADER}| \`a | &lt;@U1>\` |`],
    ['[a``<@U1>]:b``', '[a``&lt;@U1>]:b``'],
    ['\ufeff```\n`<@U1>`', '\u2060```\n`<@U1>`'],
    ['<div>\n`<b>`', '&lt;div>\n`<b>`'],
  ])('disarms %j', (answer, expected) => {
    expect(pagesOf(answer)).toEqual([expected]);
  });

  it.each([
    '[a](b "`") <@U1> `',
    '[a]: `<@U1>`',
    '\u00a0|`\n-|\n`<@U1>`',
    '[a]:b\n-\n=\n\t`<@U1>`',
    '![`<@U1>`](a)',
    '[a][`] <@U1> `\n\n[`]: b',
    '[^a]: # `\n<@U1>`',
    '`a\n<div> <@U1>`',
    '`\n    `<@U1>`\n:-',
    '|\n:-\n`|`<@U1>`',
    'a\n> 2. `\n> 3. `<@U1>`',
  ])('takes what only looks like code in %j for prose', (answer) => {
    expect(pagesOf(answer)).toEqual([answer.replaceAll('<', '&lt;')]);
  });

  it.each([
    '[docs](https://a.co/?a=1&b=2), <https://a.co/x> and R&D',
    '`<@U1>`, ``a ` <b>`` and `a|<b>`',
    '42.',
    '- [High]: `agent` lacks `<constraints>`\n- [Low]: `tool` (old) lacks `<a>`',
    '[`a`](https://a.co/b_(c) "Title") and [d](https://a.co),`<b>`',
    '1. a\n    - a stray `\n    - `<b>`',
    '|a|b|\n|-|-|\n|`|`<b>`|\n|https://a.co|`<b>`|',
    'https://a.co/`id`\n\n`<b>`',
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

describe('HTML that Slack would show as typed', () => {
  it.each([
    ['refund<br>invoice', 'refund · invoice'],
    ['refund <BR/> invoice<br /><br />fee', 'refund · invoice · fee'],
    ['• refund<br>• invoice', '• refund • invoice'],
    ['`a`<br>`<br>`', '`a` · `<br>`'],
    ['refund<br>', 'refund\u00a0'],
    ['\\<br>', '&lt;br>'],
  ])('shows the cell %j as %j', (cell, shown) => {
    expect(pagesOf(`${HEADER}|a|${cell}|`)).toEqual([`${HEADER}|a|${shown}|`]);
  });

  it('parts the lines of a header too, but leaves the tag in a sentence', () => {
    expect(pagesOf('Use <br> here\n\na<br>b | c\n-|-')).toEqual(['Use &lt;br> here\n\na · b | c\n-|-']);
  });

  it.each([
    ['[doc](<https://example.com/a b>)', 'https://example.com/a%20b'],
    ['[doc](<https://example.com/a) b?c&d> "Title")', 'https://example.com/a%29%20b?c&d'],
    [`${HEADER}| a | [doc](<https://example.com/a b>) |`, 'https://example.com/a%20b'],
  ])('keeps the link in %j', (answer, url) => {
    const [page = ''] = pagesOf(answer);
    expect(parse(page).filter(({ type }) => type === 'link')).toMatchObject([{ url, children: [{ value: 'doc' }] }]);
    expect(page).not.toMatch(/<|&lt;/);
  });

  it('changes neither in code', () => {
    const both = 'a<br>b [doc](<https://example.com/a b>)';
    const answer = `${HEADER}| a | \`${both}\` |\n\n\`${both}\`\n\n\`\`\`\n| ${both} |\n\`\`\``;
    expect(pagesOf(answer)).toEqual([answer]);
  });

  it('leaves room on the page for a target that grows', () => {
    const pages = pagesOf(`[a](<https://a.co/${'b '.repeat(10)}>)\n`.repeat(20), 200);
    expect(pages.flatMap((page) => faults(page, 200))).toEqual([]);
  });
});

describe('past the bounds', () => {
  it('shows what follows 6,000 lines as code', () => {
    const pages = pagesOf(`${'a\n'.repeat(6000)}**<@U1>**\n\`\`\`\n<!here>`);
    expect(pages.slice(0, -1).join('')).toBe('a\n'.repeat(6000));
    expect(pages.at(-1)).toBe('```\n**<@U1>**\n\u200b```\n<!here>\n```');
  });

  it('does not turn 20,000 headings into 500 messages', () => {
    const pages = pagesOf('# <a\n'.repeat(20_000));
    expect(pages).toHaveLength(16);
    expect(pages.join('').match(/# (?:<|&lt;)a\n/g)).toHaveLength(20_000);
    expect(pages.flatMap((page) => faults(page))).toEqual([]);
  });

  it('leaves the longest ordinary report formatted', () => {
    const section = `## Agent\n\n${'It greets the caller. '.repeat(6)}\n\n${'- Checks\n  - `<a>` is set, and holds a number\n'.repeat(3)}\n`;
    const answer = section.repeat(Math.floor(100_000 / section.length));
    expect(pagesOf(answer).join('')).toBe(answer);
  });
});

describe('the form of last resort', () => {
  it('cuts by bytes, as Slack counts the text of an edit', () => {
    const source = '界😀&'.repeat(1000);
    const texts = inForm('text', [{ text: '', blocks: [{ type: 'markdown', text: source }], source }]).map(
      ({ text }) => text,
    );
    expect(texts.map((text) => Buffer.byteLength(text))).toEqual([3900, 3900, 3900, 300]);
    expect(texts.join('')).toBe('界😀&amp;'.repeat(1000));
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
  it('reads each line about once to page it and once to escape it, however long the table', () => {
    const answer = HEADER + numbered(1000, (index) => `| \`<${index}>\` | a < b [c](https://a.co) |\n`).join('');
    vi.clearAllMocks();
    const pager = new Pager();
    for (let end = 0; end < answer.length; end += 200) pager.pages(answer.slice(0, end));
    expect(vi.mocked(readLine).mock.calls.length).toBeGreaterThan(1000);
    expect(vi.mocked(readLine).mock.calls.length).toBeLessThan(3000);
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
    ['[a](<https://a.co/b c', '[a]('],
    ['| a<br> <br /', '| a'],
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
