import { expect, test } from 'vitest';
import { openPage, visit } from './visit.js';

test('on a phone the help fits the screen, and a task from App Home leads to its answer', async () => {
  const { url } = await visit();
  const { page, say, sees, press } = await openPage(url, { viewport: { width: 390, height: 844 } });
  await say('/arc help');
  await sees('All commands');
  expect((await page.locator('.message').last().boundingBox())!.height).toBeLessThan(500);
  await press('App Home');
  await press('See what changed');
  await page.getByRole('link', { name: 'your DM with Arc' }).click();
  await sees('Created deployment “Phone line”');
});
