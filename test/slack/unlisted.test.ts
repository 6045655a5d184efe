import { expect, test } from 'vitest';
import { SlackError } from '../../src/slack/error.js';
import { UnlistedCodes } from '../../src/slack/unlisted.js';

test('a few stray answers are no refusal, however far apart, and a run of them is', async () => {
  const codes = new UnlistedCodes(-1, () => Promise.resolve(true));
  const error = Object.defineProperty(new SlackError('chat.update', 'limited', 'new_code'), 'isUnfamiliar', {
    value: true,
  });
  const isRefusal = [];
  for (let count = 0; count < 4; count++) isRefusal.push((await codes.judge(error, {})).outcome === 'refused');
  expect(isRefusal).toEqual([false, false, false, true]);
});
