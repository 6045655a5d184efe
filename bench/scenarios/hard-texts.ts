const fill = (unit: string, chars: number): string => unit.repeat(Math.ceil(chars / unit.length)).slice(0, chars);

export type Text = (chars: number) => string;

export const PLAIN: Text = (chars) => fill('- High: the agent lacks constraints, so it may stray.\n', chars);
export const FINDINGS: Text = (chars) => fill('- [High]: `agent` lacks `<constraints>`\n', chars);
export const HEADINGS: Text = (chars) => fill('# <\n', chars);
export const ASTERISKS: Text = (chars) =>
  `\`<a>\` [b](https://a.co "c") ${'*'.repeat(chars / 2 - 15)}x${'*'.repeat(chars / 2 - 14)}`;

/** Shapes that are known to cost a Markdown parser, a regular expression or the pager more than their length. */
export const HARD: Record<string, Text> = {
  findings: FINDINGS,
  asterisks: ASTERISKS,
  'blank lines in a deep list': (chars) => `${'- '.repeat(32)}<a${'\n'.repeat(chars - 67)}a`,
  'short lines': (chars) => fill('`<`\n', chars),
  headings: HEADINGS,
  'angle brackets': (chars) => fill('<', chars),
  fences: (chars) => `${fill('```\n', chars - 2)} <`,
  'a long header over short rows': (chars) => `|${'a'.repeat(4000)}|\n|-|\n${fill('|<\n', chars - 4007)}`,
  'one row of many cells': (chars) => `a|b\n-|-\n${fill('<|', chars - 8)}`,
  'a run of backticks': (chars) => `${'`'.repeat(chars / 2)}a\`${'<'.repeat(chars / 2 - 2)}`,
  'backticks of every length': (chars) =>
    fill(Array.from({ length: 140 }, (_, n) => '`'.repeat(n + 1)).join('<'), chars),
  'words in one code span after another': (chars) => fill('`< a b`', chars),
  'open links': (chars) => fill('[a](<`', chars),
  flags: (chars) => fill('🇫🇷', chars),
  'one letter with endless accents': (chars) => `e${'\u0301'.repeat(chars - 1)}`,
};

// prettier-ignore
const PIECES = [
  '\n', '\n', '\n\n', '\r', ' ', ' ', '    ', '\t', '`', '``', '```', '~~~', '> ', '- ', '1. ', '# ', '-', '=', '|', '|-', ':', '\\',
  '*', '_', '[', ']', '](', '(', ')', '"', "'", ']:', '[^', '![', '<', '>', '<@U1>', '<br>', '](<https://a', 'https://', 'www.',
  '&', '&amp;', 'a', '😀', '\u200d', '\u0301',
];

/** The same `count` texts in every run: a random start and end around one or two short patterns, repeated. */
export function randomTexts(count: number): Record<string, Text> {
  let state = 1;
  const below = (limit: number): number => (state = (state * 48_271) % 2_147_483_647) % limit;
  const some = (least: number): string =>
    Array.from({ length: least + below(4) }, () => PIECES[below(PIECES.length)]).join('');
  return Object.fromEntries(
    Array.from({ length: count }, () => {
      const [start, first, end] = [some(0), some(1), some(0)];
      const second = below(2) ? first : some(1);
      const text: Text = (chars) =>
        start + fill(first, chars / 2) + fill(second, chars / 2 - start.length - end.length) + end;
      return [JSON.stringify([start, first, second, end]), text];
    }),
  );
}
