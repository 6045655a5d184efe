import { expect, test } from 'vitest';
import { approving } from './approving.js';

test("Try it on a receipt from somebody's DM answers where it was pressed", async () => {
  const w = await approving();
  const thread = w.inDm('ask first');
  await w.slack.click(await w.offering(thread, 'Ask for approval'), 'Ask for approval', 'UMEMBER');
  await w.slack.click(await w.copy(), 'Approve');
  await w.slack.click(await w.copy('Try it'), 'Try it');
  await expect.poll(() => w.slack.modal('UEDITOR')).toBeDefined();
  await w.slack.submit({ 'What does the caller say?': 'I lost my card' }, 'UEDITOR');
  await w.heard(/I lost my card.*last four digits/s);
  expect(w.callsTo('runSession')).toHaveLength(1);
});
