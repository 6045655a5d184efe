import { expect, test } from 'vitest';
import { openPage, visit } from './visit.js';

test('a visitor types, reads a table, presses a suggestion and opens a file', async () => {
  const { page, press, say, sees, picture, focusIsOn } = await visit();
  await sees(/scripted/);
  await say('@Arc explain this app');
  await page.getByRole('button', { name: 'Change the greeting to something warmer' }).waitFor();
  expect(await page.getByRole('table').count()).toBe(1);
  await picture('answer');
  await press('Change the greeting to something warmer');
  await sees('Editor chose:');
  await focusIsOn('Reply in thread');
  await press('Write a design document');
  await page.getByRole('button', { name: /^Open .*\.md$/ }).click();
  await expect.poll(() => page.getByRole('dialog').innerText()).toMatch(/travel/i);
});

test.each(['general', 'Arc'])('an answer in %s grows, and Stop keeps it', async (place) => {
  const { page, press, sees } = await visit();
  if (place === 'Arc') await press('Arc');
  await press('A long answer to stop');
  await sees(/front desk/i);
  const { length } = await page.locator('body').innerText();
  await expect.poll(async () => (await page.locator('body').innerText()).length).toBeGreaterThan(length + 200);
  await press('Stop');
  await sees(/front desk.*Stopped by Editor/is);
});

test('request, approval, receipt and Undo, as a guest, a member and an editor', async () => {
  const { press, sees, button, picture } = await visit();
  await press('Guest');
  await press('Change the greeting');
  await sees('not open to guests');
  await press('Member');
  await press('Change the greeting');
  await press('Approve');
  await sees('Only editors of dev may do this');
  await picture('card');
  await press('Editor');
  await press('Approve');
  await sees(/Changed during Member’s turn.*Asked by Member · approved by Editor/s);
  await press('Undo');
  await button('Restore').waitFor();
  await press('Restore');
  await sees('Restored by Editor');
});

test('questions are answered in a form, and App Home lists the thread', async () => {
  const { page, press, sees } = await visit();
  await press('Several questions');
  await press('Answer…');
  await page.getByRole('radio').first().check();
  await page.getByRole('dialog').getByRole('button', { name: 'Send' }).click();
  await sees('Answered by Editor');
  await press('App Home');
  await sees(/Your recent threads.*dev/s);
});

test('a question by command opens its thread for the asker alone', async () => {
  const { url, say, sees } = await visit();
  const member = await openPage(`${url}?as=member`);
  await member.say('/arc help');
  await member.sees('Only visible to you');
  await say('/arc tell Member about this app');
  await sees('answers a bank');
  await member.sees('1 reply');
  expect(await member.thread.count()).toBe(0);
});

test('the shortcut asks about a message, and opens its thread', async () => {
  const { page, press, say, sees } = await visit();
  await say('A dispute went unanswered');
  await press('Ask Arc about this');
  await page.getByRole('dialog').getByRole('textbox').fill('Explain this');
  await page.getByRole('dialog').getByRole('button', { name: 'Send' }).click();
  await sees(/You passed on this from Editor.*begin with Disputes/s);
});

test('a session from the console is resumed, with its document', async () => {
  const { say, sees } = await visit();
  await say('/arc sessions');
  await sees('from-the-console');
  await say('/arc resume from-the-console');
  await sees(/Recap.*travel_notices\.md/s);
});
