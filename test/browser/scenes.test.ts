import { test } from 'vitest';
import { visit } from './visit.js';

test('Retry after the quota failure succeeds', async () => {
  const { press, sees } = await visit();
  await press('A failure');
  await press('Retry');
  await sees(/This time the quota held/s);
});

test('a multi-choice card is answered in a form', async () => {
  const { page, press, sees, focusIsOn } = await visit();
  await press('A multi-choice card');
  await press('Answer…');
  await page.getByRole('radio', { name: 'The fraud desk' }).check();
  await page.getByRole('dialog').getByRole('button', { name: 'Send' }).click();
  await sees(/This is the handover rule.*The fraud desk.*my default/s);
  await focusIsOn('Reply in thread');
});

test('a detached job is followed to its report', async () => {
  const { press, sees } = await visit();
  await press('A detached job');
  await sees('Running in the background');
  await sees('The audit is done');
});

test('Arc reads a forwarded message, and names a file whether attached or forwarded', async () => {
  const { page, press, say, sees, box } = await visit();
  await press('A forwarded message');
  await sees(/You passed on this from Colleague.*details twice.*begin with Lost Cards/s);

  await press('Close thread');
  const file = { name: 'calls.csv', mimeType: 'text/csv', buffer: Buffer.from('a,b') };
  await page.locator('input[type=file]').setInputFiles(file);
  await say('@Arc see this');
  await sees(/\ncalls\.csv\s+text\/csv/);

  await page.getByRole('main').getByRole('button', { name: 'Forward message' }).last().click();
  await box('Add a message').press('Enter');
  await sees(/Just you and Arc.*\ncalls\.csv\s+text\/csv/s);
});

test('structured data is in the export', async () => {
  const { page, press, say, sees } = await visit();
  await press('Structured data');
  await sees('agents: 3');
  await say('@Arc export', 'Reply in thread');
  await page.getByRole('button', { name: /^Open .*\.md$/ }).click();
  await sees(/Inventory\s+\{\s+"agents": 3/);
});
