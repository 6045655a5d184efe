import { expect, test } from 'vitest';
import { demoPrompts } from '../../src/sandbox/google/scenes/prompts.js';
import { buttonBlocks, visitWithoutBot } from './visit.js';

test.each([
  [320, 568],
  [568, 320],
  [844, 390],
  [1280, 860],
])('at %i by %i messages get most of the height, and nothing scrolls sideways', async (width, height) => {
  const { page, slack, press, button, reply, sees } = await visitWithoutBot({ viewport: { width, height } });
  const overflow = (selector: string) =>
    page.locator(selector).evaluateAll((all) => Math.max(...all.map((it) => it.scrollWidth - it.clientWidth)));
  const expectRoom = async (label: string) => {
    expect((await page.getByRole('log', { name: label }).boundingBox())!.height).toBeGreaterThan(height * 0.55);
    expect(await overflow('html, .workspace, [role=log]')).toBe(0);
  };
  const root = slack.say({ text: 'word'.repeat(100), files: [{ name: `${'long'.repeat(40)}.txt`, content: 'a' }] });
  await reply(root, 'An answer', [
    { type: 'markdown', text: `|${' a_wide_column |'.repeat(12)}\n|${'-|'.repeat(12)}` },
    ...buttonBlocks('A suggestion that is much too long for one line of a narrow screen'),
  ]);
  await sees('1 reply');
  await expectRoom('Messages in #general');

  await press('A failure');
  await sees('quota failure');
  await press('1 reply');
  await sees('A suggestion');
  await expectRoom('Messages in the thread');

  await press('Forward message');
  const { y, height: tall } = (await button('Forward').boundingBox())!;
  expect(y + tall).toBeLessThan(height);
  expect(await overflow('dialog')).toBe(0);
});

test.each([
  [320, 568, 2],
  [390, 844, 2],
  [568, 320, 1],
  [1280, 860, 3],
])('at %i by %i every place is in sight, and all prompts but %i are a press away', async (width, height, chips) => {
  const { page, slack, press, sees } = await visitWithoutBot({ viewport: { width, height } });
  for (const id of ['CPRODUCTION', 'CAPPROVALS', 'CFEED']) slack.addChannel(id);
  slack.say({ text: 'Hello' });
  await sees('approvals');
  const inSight = (selector: string) =>
    page.locator(`${selector} button:visible`).evaluateAll((all) =>
      all
        .filter((it) => {
          const { top, left, right, bottom } = it.getBoundingClientRect();
          const { innerWidth, innerHeight } = it.ownerDocument.defaultView!;
          return Math.min(top, left, innerWidth - right, innerHeight - bottom) >= 0 && it.scrollWidth <= it.clientWidth;
        })
        .map((it) => it.ariaLabel ?? it.textContent),
    );
  const prompts = demoPrompts('stream').map(({ label }) => label);
  expect(await inSight('nav')).toEqual(['general', 'production', 'approvals', 'feed', 'Arc', 'App Home']);
  expect(await inSight('.chips')).toEqual([...prompts.slice(0, chips), 'More prompts']);
  await press('More prompts');
  expect(await page.locator('dialog strong').allInnerTexts()).toEqual(prompts);
  await press('A failure');
  await sees('@Arc Show me a quota failure');
  expect(await page.getByRole('dialog').count()).toBe(0);
});
