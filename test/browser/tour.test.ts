import { expect, test } from 'vitest';
import { visit } from './visit.js';

function isInView(element: any) {
  return element.getBoundingClientRect().bottom <= element.closest('.scroller').getBoundingClientRect().bottom;
}

test('the tour leads from a bad call through the fix, Try it, evaluations and a second person to a release', async () => {
  const { page, thread, press, say, sees, closeUp } = await visit();
  const step = (number: number) => sees(`Tour, ${number} of 8.`);
  const send = (text: string) => press(`Send “${text}”`);
  await press('Tour: from a bad call to a release');
  await step(2);
  await sees(/Arc was given call f3a91c07 .*“Release 1”.*Make this a regression test/s);
  await closeUp('call', 'got no help', 'Arc was given');
  await send('Make this a regression test');
  await sees('conversation text left out');
  expect(await thread.innerText()).not.toContain('kept my card');
  await send('Fix it');
  await step(4);
  await press('Try it');
  await page.getByRole('dialog').getByRole('textbox').fill('The cash machine kept my card');
  await page.getByRole('dialog').getByRole('button', { name: 'Send' }).click();
  await sees(/The draft.*last four digits.*Phone line.*Sorry, I cannot help/s);
  await closeUp('try-it', 'Updated agent', 'as a caller');
  await send('Run the evaluations');
  await sees(/6 of 6 passed.*speaks against a release.*Worked for/s);
  await send('Release the draft to the phone line');
  await sees(/Phone line serves “Release 1”. Changed since: 1 edit \(Front Desk\).*6 of 6.*has not changed after it/s);
  await step(7);
  await expect.poll(() => thread.getByRole('button', { name: 'Approve' }).evaluate(isInView)).toBe(true);
  await closeUp('release', 'Live now');
  await press('Lead');
  await press('Approve');
  await sees(/Approved by Lead.*Roll back.*Tour, 8 of 8/s);

  await press('Editor');
  await press('production');
  await say('/arc try The cash machine kept my card', 'Message #production');
  await sees(/Lost Cards, not Arc.*last four digits/s);
}, 120_000);

test('a failing evaluation has its reason, Arc mends it, and it passes when run again', async () => {
  const { press, sees, closeUp } = await visit();
  await press('Run the evaluations');
  await sees(/[1-4] of 5/);
  await sees(/Newly failing.*Order a replacement.*expected.*got/s);
  await closeUp('evaluation', 'Newly failing');
  await sees(/Arc’s comment.*Worked for/s);
  await press('Have Arc fix them');
  await sees('Changed during');
  await press('Run the failures again');
  await sees(/1 of 1 passed.*Newly passing/s);
}, 120_000);
