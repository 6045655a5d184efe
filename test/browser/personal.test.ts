import { expect, test } from 'vitest';
import { consent, openPage, visit } from './visit.js';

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

test('on a phone the sign-in link stays in sight, and the thread opens once the request runs', async () => {
  const { url } = await visit('--personal');
  const { page, thread, say, sees } = await openPage(`${url}?as=member`, { viewport: { width: 390, height: 844 } });
  await say('@Arc Change the greeting to something warmer');
  await sees('Your request waits');
  await sees('⏳');
  expect(await consent(page, 'member@example.com')).toContain('You are signed in');
  await thread.getByRole('button', { name: 'Approve', exact: true }).waitFor();
});
