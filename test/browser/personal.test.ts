import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { visit } from './visit.js';

/** Opens the latest link in its new tab, and agrees as `email`. Resolves to what the bot's own page then says. */
async function consent(page: Page, email: string) {
  const opening = page.context().waitForEvent('page');
  await page.getByRole('link', { name: 'Sign in with Google' }).last().click();
  const tab = await opening;
  await tab.getByLabel(email).check();
  const loaded: string[] = [];
  tab.on('request', (request) => loaded.push(new URL(request.url()).pathname));
  await tab.getByRole('button', { name: 'Continue' }).click();
  await tab.waitForURL(/google\/callback/);
  const text = await tab.getByRole('main').innerText();
  expect(loaded).toEqual(['/auth', '/google/callback']);
  await tab.close();
  return text;
}

test('with --personal a request waits for its sign-in, and a decision goes on in the asker’s session', async () => {
  const { page, press, say, sees } = await visit('--personal');
  const actAs = (name: string) => page.getByRole('group', { name: 'Act as' }).getByRole('button', { name }).click();
  await actAs('Member');
  await say('@Arc Change the greeting to something warmer');
  await sees('Your request waits');
  expect(await consent(page, 'editor@example.com')).toContain('not the account for this link');

  const link = () => page.getByRole('link', { name: 'Sign in with Google' }).last().getAttribute('href');
  const used = await link();
  await press('New link');
  await expect.poll(link).not.toBe(used);
  expect(await consent(page, 'member@example.com')).toContain('You are signed in');
  await sees('Approve');

  await actAs('Lead');
  await press('Approve');
  await sees(/under Member’s Google account.*Undo/s);
});
