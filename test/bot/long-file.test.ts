import { expect, test } from 'vitest';
import { world } from '../world.js';

test('the reply names each text file that Arc reads only in part, counting characters and not bytes', async () => {
  const w = await world();
  const files = [
    { name: 'long.log', content: 'a'.repeat(262_145), mimetype: 'text/plain' },
    { name: 'fits.txt', content: 'é🎉'.repeat(131_072), mimetype: 'text/plain' },
    { name: 'whole.pdf', content: 'a'.repeat(300_000), mimetype: 'application/pdf' },
  ];
  const thread = w.slack.say({ text: '@Arc look', files });
  await w.finished(thread);
  expect(w.google.turns[0].request.attachments).toHaveLength(3);
  expect(w.text(thread).match(/Arc reads only the first 262,144 characters of \S+/g)).toEqual([
    'Arc reads only the first 262,144 characters of long.log.',
  ]);
});
