import { test } from 'vitest';
import { buttonBlocks, visitWithoutBot } from './visit.js';

test('focus enters a thread, outlives a button that goes, and returns when the thread closes', async () => {
  const { page, slack, press, button, reply, call, focusIsOn } = await visitWithoutBot();
  const { channel, ts } = await reply(slack.say({ text: 'A question' }), 'An answer', buttonBlocks('A suggestion'));
  await press('1 reply');
  await focusIsOn('Reply in thread');
  await button('A suggestion').focus();
  await call('chat.update', { channel, ts, text: 'Chosen' });
  await focusIsOn('Reply in thread');
  await press('Close thread');
  await focusIsOn('1 reply');
  await page.keyboard.press('Enter');
  await focusIsOn('Reply in thread');
  await press('1 reply');
  await focusIsOn('Reply in thread');
  await page.goBack();
  await focusIsOn('1 reply');
});

test('focus stays at hand after attaching, sending, viewing, editing and deleting', async () => {
  const { page, press, focusIsOn } = await visitWithoutBot();
  const files = ['a.txt', 'b.txt'].map((name) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(name) }));
  await page.locator('input[type=file]').setInputFiles(files);
  await focusIsOn('Message #general');
  await press('Remove b.txt');
  await focusIsOn('Message #general');
  await press('Send');
  await focusIsOn('Message #general');
  await press('Open a.txt');
  await page.keyboard.press('Escape');
  await focusIsOn('Open a.txt');
  await press('Edit message');
  await focusIsOn('Edit message');
  await press('Cancel');
  await focusIsOn('Message #general');
  await press('Delete message');
  await press('Delete');
  await focusIsOn('Message #general');
});

test('on a touch screen an opened thread raises no keyboard, and a tap brings up the tools', async () => {
  const { slack, thread, button, reply, focusIsOn } = await visitWithoutBot({
    hasTouch: true,
    isMobile: true,
    viewport: { width: 320, height: 568 },
  });
  await reply(slack.say({ text: 'A question' }), 'An answer');
  await button('1 reply').tap();
  await focusIsOn('Messages in the thread');
  await thread.getByText('A question').tap();
  await button('Edit message').tap();
  await focusIsOn('Edit message');
});
