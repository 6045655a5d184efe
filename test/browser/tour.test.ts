import { expect, test } from 'vitest';
import { consent, openPage, visit } from './visit.js';

type Visit = Awaited<ReturnType<typeof visit>>;

const TOUR = 'Tour: from a bad call to a release';

function isInView(element: any) {
  return element.getBoundingClientRect().bottom <= element.closest('.scroller').getBoundingClientRect().bottom;
}

async function tryIt({ page, press, sees }: Visit) {
  await sees('Tour, 4 of 8.');
  await press('Try it');
  await page.getByRole('dialog').getByRole('textbox').fill('The cash machine kept my card');
  await page.getByRole('dialog').getByRole('button', { name: 'Send' }).click();
  await sees(/The draft.*last four digits.*Phone line.*Sorry, I cannot help/s);
}

/** The request has the fix and the colleague's edit, and nothing of the bad release. */
async function askForRelease({ thread, press, sees }: Visit) {
  await press('Send “Run the evaluations”');
  await sees(/6 of 6 passed.*speaks against a release.*Worked for.*Tour, 6 of 8/s);
  await press('Release…');
  await press('Phone line');
  await sees(/Editor asks to release.*\+ Send cards that a cash machine.*Tour, 7 of 8/s);
  await sees(/asks to release.*Disputes.*outside Slack.*\+ Say that a case/s);
  await sees(/asks to release.*6 of 6 evaluations passed on this version.*Lead can approve/s);
  expect(await thread.innerText()).not.toMatch(/visit a branch|lock_card before/);
}

async function approve({ press, sees }: Visit) {
  await press('Lead');
  await press('Approve');
  await sees(/Editor released.*6 of 6.*Approved by Lead, and put live on “Phone line”.*Roll back.*Tour, 8 of 8/s);
}

async function previewRollBack({ page, press, sees }: Visit) {
  await press('feed');
  await sees('A bad release.');
  const item = page.getByRole('main').locator('.message', { hasText: 'Shorter chats' });
  await item.getByRole('button', { name: 'Roll back' }).click();
  await press('Open the preview');
  await sees(/Roll back “Web chat”.*“Shorter chats” back to “Release 1”.*\+ Lock it with lock_card/s);
}

async function confirmRollBack({ press, sees, seesNo }: Visit) {
  await press('Roll back');
  await sees(/Rolled back by.*serves “Release 1” again/s);
  await seesNo('A bad release.');
}

test('the tour leads from a bad call to a release, and on to the Roll back of a release from the console', async () => {
  const visitor = await visit();
  const { url, thread, press, say, sees, closeUp } = visitor;
  await press(TOUR);
  await sees(/Arc was given call f3a91c07 .*“Release 1”.*Make this a regression test.*Tour, 2 of 8/s);
  await closeUp('call', 'got no help', 'Arc was given');
  await press('Send “Make this a regression test”');
  await sees('conversation text left out');
  expect(await thread.innerText()).not.toContain('kept my card');
  await press('Send “Fix it”');
  await tryIt(visitor);
  await closeUp('try-it', 'Updated agent', 'as a caller');
  await askForRelease(visitor);
  await expect.poll(() => thread.getByRole('button', { name: 'Approve' }).evaluate(isInView)).toBe(true);

  const lead = await openPage(`${url}?as=lead&in=approvals`);
  await lead.sees(/Editor asks to release.*6 of 6.*@Lead can approve/s);
  await lead.closeUp('release', 'asks to release', 'asks to release', 860);
  await lead.closeUp('release-phone', 'asks to release', 'asks to release', 390);
  await approve(visitor);

  await press('Editor');
  await press('production');
  await say('/arc try The cash machine kept my card', 'Message #production');
  await sees(/Lost Cards, not Arc.*last four digits/s);
  await previewRollBack(visitor);
  await closeUp('rollback', 'outside Slack', 'Roll back “Web chat”');
  await confirmRollBack(visitor);
}, 150_000);

test('with --personal, and after the Roll back, the tour ends in the same release', async () => {
  const visitor = await visit('--personal');
  const { page, press, sees } = visitor;
  await sees('In #feed, a bad release');
  await press('Lead');
  await previewRollBack(visitor);
  await confirmRollBack(visitor);

  await press('Editor');
  await press('general');
  await press(TOUR);
  await sees('Your request waits');
  await consent(page, 'editor@example.com');
  await press('Send “Make this a regression test”');
  await press('Send “Fix it”');
  await tryIt(visitor);
  await askForRelease(visitor);
  await approve(visitor);
}, 150_000);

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
