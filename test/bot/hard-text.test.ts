import { expect, test } from 'vitest';
import { world } from '../world.js';

test.each([
  ['a channel', 'CGENERAL'],
  ['a DM', 'DEDITOR'],
])('in %s, a table shows no tag and a link works, while code stays as it is', async (_, channel) => {
  const w = await world();
  const written = 'refund<br>invoice | [doc](<https://example.com/a b>)';
  const code = '\n\n`a<br>b [doc](<https://example.com/a b>)`';
  w.google.script = (turn) => turn.stream(`| a | b |\n|-|-|\n| ${written} |${code}`, { size: 3, pauseMs: 5 });
  expect(await w.finished(w.ask('go', 'UEDITOR', channel))).toMatchObject([
    { markdown: `| a | b |\n|-|-|\n| refund · invoice | [doc](https://example.com/a%20b) |${code}` },
  ]);
});

test('an answer of 2,000 headings arrives whole in a few messages, and pings nobody', async () => {
  const w = await world();
  w.google.script = (turn) => turn.text('# <!here>\n'.repeat(2000));
  const thread = w.ask('go');
  await w.finished(thread);
  const replies = w.slack.replies(thread);
  expect(replies).toHaveLength(9);
  expect(replies.flatMap((reply) => reply.markdown.match(/!here/g))).toHaveLength(2000);
  expect(w.slack.pings).toEqual([]);
});

test('an app in the EU sends no attachment to the old bucket in the US, and says how to create its own', async () => {
  const app = 'projects/acme/locations/eu/apps/shop';
  const w = await world({ env: { ARC_APP: app } });
  w.google.storage.buckets.delete(w.google.addApp(app, 'Shop').bucket);
  const old = w.google.storage.addBucket('acme-agent-assist-artifacts');
  const thread = w.slack.say({ text: '@Arc look', files: [{ name: 'a.txt', content: 'x' }] });
  await w.shown(thread, 'buckets create gs://acme-agent-assist-artifacts-eu --project=acme --location=eu');
  expect(old.size).toBe(0);
});

test('an attachment keeps the spaces in its name', async () => {
  const w = await world();
  await w.finished(w.slack.say({ text: '@Arc look', files: [{ name: 'call log 2.txt', content: 'x' }] }));
  const stored = w.google.storage.buckets.get(w.google.app.bucket)?.keys() ?? [];
  expect([...stored]).toEqual([expect.stringMatching(/_call log 2\.txt$/)]);
});
