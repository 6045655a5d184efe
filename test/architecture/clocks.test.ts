import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

// Every time that the bot parses is Google's, and `Date.now()` is the machine's. They meet only by way of the offset.

const APART = [
  // Its time is the answer's own `Date` header, if there is one.
  'google/error.ts',
  // It gives its own time to `changesSince`, which adds the offset.
  'features/feed/digest/read.ts',
  // It allows a day.
  'features/history/page.ts',
  // Only for an entry that has no time.
  'studio/ledger/change.ts',
  // It only sorts by Google's times.
  'studio/versions/inventory.ts',
];

test('no file reads both clocks without the offset between them', () => {
  const mixed = readdirSync('src', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts') && !file.startsWith('sandbox') && !APART.includes(file))
    .filter((file) => {
      const code = readFileSync(join('src', file), 'utf8').replace(/\/\*[^]*?\*\/|\/\/ .*/g, '');
      return code.includes('Date.parse(') && code.includes('Date.now()') && !/offsetMs|clock\.now\(/.test(code);
    });
  expect(mixed).toEqual([]);
});
