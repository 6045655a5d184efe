import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pager } from '../../src/ui/markdown/pager.js';
import { ordinary, runs, soup } from '../ui/markdown-samples.js';
import { world } from '../world.js';

const longAnswer = ordinary.map((text) => `${text}\n\n`.repeat(Math.ceil(12_000 / text.length)));
const answers = fc.record({
  text: fc.oneof(
    ordinary,
    soup.map((text) => `A ${text}`),
    longAnswer,
  ),
  chunks: fc.integer({ min: 1, max: 8 }),
  rewinds: fc.boolean(),
});

test('for any answer, chunking and rewind, both writers write only what Slack takes, and end alike', async () => {
  const samples = fc.sample(answers, runs(12));
  const w = await world({
    google: {
      script: async (turn) => {
        const { text, chunks, rewinds } = samples[Number(turn.message)];
        if (rewinds) {
          const mark = turn.mark();
          turn.text('Taken back.\n');
          await turn.sleep(120);
          await turn.rewind(mark);
        }
        await turn.stream(text, { size: Math.ceil(text.length / chunks), pauseMs: 120 });
      },
    },
  });
  for (const [index, { text }] of samples.entries())
    await Promise.all(
      ['CGENERAL', 'DEDITOR'].map(async (channel) => {
        const thread = w.ask(String(index), 'UEDITOR', channel);
        await w.finished(thread);
        await expect
          .poll(() => w.slack.replies(thread).map((reply) => reply.markdown))
          .toEqual(new Pager().pages(text).map((page) => page.markdown));
      }),
    );
  expect(w.slack.callsTo('chat.appendStream').length).toBeGreaterThan(0);
  expect(w.slack.calls.filter(({ outcome }) => !['ok', 'pending'].includes(outcome))).toEqual([]);
  expect(w.slack.pings).toEqual([]);
}, 90_000);
