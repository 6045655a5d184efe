import { expect, test } from 'vitest';
import { context, plain, utcTime, withTimes } from '../../src/ui/blocks.js';
import { inForm } from '../../src/slack/fallback.js';
import { world } from '../world.js';

const AT = Date.UTC(2026, 6, 1, 9, 30);
const TEXT = `*a* <!channel> 2026-01-01 00:00 UTC, at ${utcTime(AT)}.`;

test('the bot’s own times go into the reader’s zone, and all else stays text', () => {
  expect(withTimes(TEXT, [undefined, AT])).toMatchObject({
    elements: [
      {
        elements: [
          { type: 'text', text: '*a* <!channel> 2026-01-01 00:00 UTC, at ' },
          { type: 'date', timestamp: AT / 1000, fallback: '2026-07-01 09:30 UTC' },
          { type: 'text', text: '.' },
        ],
      },
    ],
  });
  expect(withTimes('No time', [AT, NaN], context)).toEqual(context(plain('No time')));
});

test('where Slack takes no blocks, the time says UTC', () => {
  const [message] = inForm('text', [{ text: '', blocks: [withTimes(TEXT, [AT])] }]);
  expect(message.text).toBe('*a* &lt;!channel&gt; 2026-01-01 00:00 UTC, at 2026-07-01 09:30 UTC.');
});

test('a recap has its time in the reader’s zone', async () => {
  const w = await world();
  w.google.seedSession({ id: 'c1', title: 'Refunds', messages: ['Design *refunds*', 'Done'] });
  await w.slack.command('/arc resume c1');
  await expect.poll(() => w.slack.history()).toHaveLength(1);
  const recap = await w.shown(w.slack.history()[0], /last used .* UTC\.\n• Design \*refunds\*/);
  expect(JSON.stringify(recap.blocks)).toContain('"type":"date"');
});
