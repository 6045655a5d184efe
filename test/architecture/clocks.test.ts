import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

// Every time that the bot parses is Google's, and `Date.now()` is the machine's. They meet only by way of the offset.

test('no file reads both clocks without the offset between them', () => {
  const mixed = readdirSync('src', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts') && !file.startsWith('sandbox'))
    .filter((file) => {
      const code = readFileSync(join('src', file), 'utf8').replace(/\/\*[^]*?\*\/|\/\/ .*/g, '');
      return code.includes('Date.parse(') && code.includes('Date.now()') && !/offsetMs|clock\.now\(/.test(code);
    });
  expect(mixed).toEqual([]);
});
