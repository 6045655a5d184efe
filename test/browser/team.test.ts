import { expect, test } from 'vitest';
import { openPage, visit } from './visit.js';

test('#production uses the production app, and every channel and person fits a phone', async () => {
  const { url, press, sees } = await visit();
  await press('production');
  await sees('use prod (production), chosen by Lead');
  await press('Explain the app');
  await sees(/prod.*production/s);

  const phone = await openPage(url, { viewport: { width: 320, height: 568 } });
  await phone.press('Guest');
  await phone.press('approvals');
  await phone.sees('Where the editors of prod decide');
  expect(await phone.page.locator('html').evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
});

test("from a member's DM to a second person's approval, the receipt and Undo", async () => {
  const { page, press, say, sees, seesNo, picture } = await visit();
  await press('Member');
  await press('Arc');
  await say('/arc use prod', 'Message Arc');
  await sees('now use prod (production)');
  await press('Change the greeting');
  await sees('“Ask for approval” shares this card');
  await press('Ask for approval');
  await sees(/Sent to\s+#\s*approvals/);

  await press('approvals');
  await press('Approve');
  await sees('Only editors of prod may do this');
  await press('Lead');
  await sees(/Member asks for approval from a private conversation.*something warmer.*production/s);
  await press('Approve');
  await sees(/Approved by Lead.*Changed during.*Asked by Member · approved by Lead/s);
  await seesNo('has a new greeting');
  await picture('approvals-receipt');

  await press('Member');
  await press('Arc');
  await page.getByRole('button', { name: /^\d+ replies/ }).click();
  await sees(/Lead approved your request/);
  await sees(/has a new greeting.*Changed during/s);

  await press('Lead');
  await press('approvals');
  await press('Undo');
  await press('Restore');
  await sees('Restored by Lead');
});

test('on a phone a member, who is a listener of prod, asks why callers were handed over', async () => {
  const { url } = await visit();
  const { page, press, sees } = await openPage(`${url}?as=member&in=production`, {
    viewport: { width: 390, height: 844 },
  });
  await press('Tour: from a bad call to a release');
  await sees(/Bad calls of prod.*of the 200 read.*Tour, 1 of 10/s);
  await page
    .locator('.section', { hasText: /Handed to a person.*Disputes/ })
    .getByRole('button', { name: 'Ask Arc why' })
    .click();
  await sees(/asked for a person.*Arc was given call.*works on dev/s);
});
