import fc from 'fast-check';

export const runs = (count: number): { seed: number; numRuns: number } => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: count * Number(process.env.FUZZ_SCALE ?? 1),
});
const joined = (part: fc.Arbitrary<string>, separator: string, maxLength: number): fc.Arbitrary<string> =>
  fc.array(part, { minLength: 1, maxLength, size: 'max' }).map((parts) => parts.join(separator));

// prettier-ignore
export const soup = joined(fc.constantFrom(
  '\n', '\n', '\n', '\n\n', '\r\n', '\r', ' ', ' ', '  ', '    ', '\t', '`', '`', '``', '```', '\n```\n', '```js', '~~~',
  '> ', '- ', '1. ', '2. ', '# ', '---', '=', '|', '\n|-|-|\n', '|a|b|', '\\', '*', '[', ']', '](', ')', '"', ']:', '[^',
  '<', '>', '<@U1>', '<!here>', '`<@U2>`', '<div>', '<!--', '<https://a.co>', '<https://a.co|b>', 'https://a.co/',
  '<br>', '](<https://a.co/b c>)', '![',
  '**', '：', '語', '&amp;', 'word', 'é', '😀', '👨‍👩‍👧', '\u00a0', 'x'.repeat(70), ' '.repeat(70), '`'.repeat(30),
), '', 70);

// Short texts, dense in what decides whether a mention is code: within a line, and from line to line.
// prettier-ignore
const inline = joined(fc.constantFrom(
  '`', '`', '``', '`<@U1>`', '`<@U1>`', '<@U1>', ' ', '\n', '[', ']', '](', ')', '(', '"', ' "', '[a](https://a.co)', '](<https://a b>)',
  'www.a.co', '<https://a.co', '>', '\\', '[^', '][', ']:', '!', '|', '<br>', '\n\n[`]: b\n\n', '\n|-|\n',
), '', 14);
const lead = fc.constantFrom('', '', '', '> ', '- ', '-', '1. ', '2. ', '  ', '    ', '\t', '# ', '[^a]: ', '[a]: ');
const body = fc.constantFrom('`', '`<@U1>`', '` <@U1>', 'a', '', '-|-', ':-', 'a|b', '|', '`|`<@U1>`', '---', '<div>`');
const line = fc.tuple(lead, lead, body).map((parts) => parts.join(''));
export const nearCode = fc.oneof(inline, joined(line, '\n', 6));

// Each § becomes a number of its own, so that a lost, repeated or moved word shows.
// prettier-ignore
const sentence = joined(fc.constantFrom(
  'w§', 'w§', '**w§ w§**', 'は**「w§」**です', '`：**語`', '`<w§>`', '`w§ <@U1>`', '<@U1>', '<!channel>', 'a < b', '[w§](https://a.co/?a&b)',
  '<https://a.co/w§>', '<https://a.co|w§>', '😀', '&amp;', '\\<w§>', '[w§](<https://a.co/b c>)', '[w§](https://a.co "a b")', '[w§]:',
), ' ', 8).map((text) => `A ${text}`);
const code = joined(fc.constantFrom('w§: <@U1>', '  - w§ &amp; *x*', 'w§\n\nw§', 'if (a<b) `w§`'), '\n', 10);
const fence = code.map((text) => `\`\`\`yaml\n${text}\n\`\`\``);
const indent = (text: string, prefix: string): string => text.replace(/^/gm, prefix);
export const ordinary = joined(
  fc.oneof(
    joined(sentence, '\n', 3),
    fc.constantFrom('## w§ `<b>`', '---'),
    fence,
    code.map((text) => `Run:\n\n${indent(text, '    ')}`),
    fence.map((text) => indent(text, '> ')),
    joined(sentence, '\n- ', 4).map((text) => `- ${text}`),
    fc.tuple(sentence, fence).map(([a, b]) => `1. w§\n   - ${a}\n${indent(b, '     ')}\n     w§\n2. w§`),
    joined(fc.constantFrom('| w§ | `<w§>` |', '| <@U1> | w§ |', '| w§<br>a | a <br /> w§<br> |'), '\n', 12).map(
      (rows) => `| a | b |\n|:-|-:|\n${rows}`,
    ),
  ),
  '\n\n',
  6,
).map((text) => text.replace(/§/g, (_, offset: number) => String(offset)));
