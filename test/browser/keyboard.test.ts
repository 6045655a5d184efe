import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { buttonBlocks, visitWithoutBot } from './visit.js';

async function type(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

async function tabsToBox(page: Page) {
  let presses = 0;
  for (; presses < 20 && (await page.locator('.composer textarea:focus').count()) === 0; presses++)
    await page.keyboard.press('Tab');
  return presses;
}

test.each([0, 60])('with %i messages the message box is five presses of Tab away', async (count) => {
  const { page, slack } = await visitWithoutBot();
  for (let index = 0; index < count; index++) slack.say({ text: `https://example.com/${index}` });
  await expect.poll(() => page.getByRole('article').count()).toBe(count);
  expect(await tabsToBox(page)).toBe(5);
});

test('arrow keys reach every person, place, prompt and message, and Tab a message’s controls', async () => {
  const { page, slack, call, sees, focusIsOn } = await visitWithoutBot();
  await call('chat.postMessage', { channel: 'CGENERAL', text: 'A card', blocks: buttonBlocks('Yes', 'No') });
  for (let index = 0; index < 30; index++) slack.say({ text: `later ${index}` });
  await sees('later 29');

  await type(page, 'Tab', 'ArrowRight', 'ArrowRight', 'Enter');
  await sees('Arrow keys move here');
  await type(page, 'Tab', 'End', 'Enter');
  await sees('Nothing here yet');
  expect(page.url()).toContain('as=member&in=home');
  await type(page, 'Home', 'Enter');
  await sees('later 29');

  await type(page, 'Tab', 'ArrowUp', 'ArrowUp');
  expect(await page.locator(':focus').innerText()).toContain('later 28');
  await type(page, 'Home', 'ArrowDown');
  for (const control of ['Yes', 'No', 'Open thread', 'Forward message', 'Ask Arc about this', 'Tour: from']) {
    await type(page, 'Tab');
    await focusIsOn(control);
  }
  await type(page, 'End', 'Enter');
  await sees('Prompts to try');
  await type(page, 'Tab', 'End', 'Enter');
  await sees('@Arc Show me a quota failure');
  await focusIsOn('More prompts');
  expect(await tabsToBox(page)).toBe(1);
});

test('Shift and Tab lead from a thread’s box to its newest buttons', async () => {
  const { page, slack, press, reply, focusIsOn } = await visitWithoutBot();
  await reply(slack.say({ text: 'A question' }), 'A card', buttonBlocks('Approve'));
  await press('1 reply');
  await focusIsOn('Reply in thread');
  await type(page, 'Shift+Tab', 'Shift+Tab', 'Shift+Tab');
  await focusIsOn('Approve');
});

test('Escape closes a list, a dialog or an editor before the thread, whose draft stays', async () => {
  const { page, slack, thread, press, button, box, reply, focusIsOn } = await visitWithoutBot();
  const escapes = async (closing: string) => {
    await page.locator(closing).waitFor();
    await page.keyboard.press('Escape');
    await page.locator(closing).waitFor({ state: 'detached' });
    expect(await thread.count()).toBe(1);
  };
  await reply(slack.say({ text: 'A question' }), 'An answer');
  await press('1 reply');
  await box('Reply in thread').pressSequentially('ask @');
  await escapes('[role=listbox]');
  await press('Forward message');
  await page.keyboard.type('@');
  await escapes('[role=listbox]');
  await escapes('dialog');
  for (const focused of [box('Edit message'), button('Save'), box('Reply in thread')]) {
    await press('Edit message');
    await focused.focus();
    if (await page.getByRole('listbox').count()) await escapes('[role=listbox]');
    await escapes('.editor');
  }

  await page.keyboard.press('Escape');
  await focusIsOn('1 reply');
  expect([await thread.count(), page.url().includes('thread')]).toEqual([0, false]);
  await page.keyboard.press('Enter');
  expect(await box('Reply in thread').inputValue()).toBe('ask @');
});

test.each([1280, 390])('at a width of %i Escape returns to the box whose message opened the thread', async (width) => {
  const { page, say, reply, posted, focusIsOn } = await visitWithoutBot({ viewport: { width, height: 844 } });
  await say('@Arc hello');
  await reply(await posted('hello'), 'An answer');
  await focusIsOn('Reply in thread');
  await page.keyboard.press('Escape');
  await focusIsOn('Message #general');
});
