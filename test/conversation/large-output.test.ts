import { expect, test } from 'vitest';
import { findPendingWork } from '../../src/conversation/fold/pending-work.js';
import { emptyTurn } from '../../src/conversation/fold/state.js';
import { consoleCardsMarkdown } from '../../src/conversation/reply/extras.js';

test('long work is found at the end of a long log', () => {
  const stdout = `${'job is RUNNING\n{"line":1}\n'.repeat(10_000)}{"status":"PENDING","operation":"operations/a"}`;
  expect(findPendingWork({ stdout })).toMatchObject([{ name: 'operations/a' }]);
});

test.each([
  [200, false],
  [201, true],
])("a card's %i rows that the answer holds are shown again: %s", (count, isShown) => {
  const rows = Array.from({ length: count }, (_, index) => [`Tool ${index}`]);
  const consoleCards = [{ title: 'Tools', summary: '', metrics: [], headers: ['Name'], rows }];
  expect(consoleCardsMarkdown({ ...emptyTurn(), text: rows.join('\n'), consoleCards }) !== '').toBe(isShown);
});
