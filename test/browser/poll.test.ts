import { expect, test } from 'vitest';
import { visit } from './visit.js';

test('with --poll nothing that needs a card is offered, and structured data shows', async () => {
  const { page, press, sees } = await visit('--poll');
  await sees('only editors may ask');
  await press('Arc');
  await page.getByRole('group', { name: 'Arc suggests' }).waitFor();
  await press('Explain the app');
  await page.getByRole('button', { name: /^Write a design document for/ }).waitFor();
  expect((await page.getByRole('button').allInnerTexts()).join()).not.toMatch(/greeting|question|multi-choice/i);

  await press('Structured data');
  await sees(/Inventory.*agents: 3.*Agents\.json/s);
  await press('Dismiss');
  await sees('Dismissed by Editor');
});

test('with --poll a release needs no card', async () => {
  const { press, say, sees } = await visit('--poll');
  await say('/arc release phone-line');
  await sees('Editor asks to release');
  await press('Withdraw');
  await sees('Withdrawn by Editor');
});

test('with --poll a failure is retried, and a long answer is stopped', async () => {
  const { press, sees } = await visit('--poll');
  await press('A failure');
  await press('Retry');
  await sees('This time the quota held');
  await press('A long answer to stop');
  await sees(/front desk/i);
  await press('Stop');
  await sees('Stopped by Editor');
});
