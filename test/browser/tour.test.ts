import { expect, test } from 'vitest';
import { consent, openPage, visit } from './visit.js';

type Visit = Awaited<ReturnType<typeof visit>>;

const TOUR = 'Tour: from a bad call to a release';

function isInView(element: any) {
  return element.getBoundingClientRect().bottom <= element.closest('.scroller').getBoundingClientRect().bottom;
}

async function askWhy({ page, sees }: Visit) {
  await sees(/Bad calls of prod.*of the 200 read.*Tour, 1 of 10/s);
  const row = page.getByRole('main').locator('.section', { hasText: /Handed to a person.*Front Desk/ });
  await row.getByRole('button', { name: 'Ask Arc why' }).click();
}

async function fixInDev({ thread, press, sees }: Visit) {
  await press('Send “Make this a regression test”');
  await sees('conversation text left out');
  expect(await thread.innerText()).not.toContain('kept my card');
  await press('Send “Fix it”');
  await sees(/Changed during.*Changed during.*Tour, 4 of 10/s);
}

async function tryIt({ page, press, sees }: Visit) {
  await press('Try it');
  await page.getByRole('dialog').getByRole('textbox').fill('The cash machine kept my card');
  await page.getByRole('dialog').getByRole('button', { name: 'Send' }).click();
  await sees(/The draft.*last four digits.*Phone line.*Sorry, I cannot help/s);
}

async function compare({ press, sees }: Visit) {
  await press('Send “/arc diff dev prod”');
  await sees(/differ in 2 resources.*Stage settings.*disputes\.test.*Tour, 5 of 10/s);
}

async function carryOver({ page, press, sees }: Visit) {
  await press('Carry over');
  await page.getByRole('checkbox', { name: /Lost Cards/ }).uncheck();
  await page.getByRole('dialog').getByRole('button', { name: 'Send' }).click();
  await press('Act as Lead');
  await press('Approve');
  await sees(/1 of 1 difference arrived.*Tour, 7 of 10/s);
  await press('Act as Editor');
}

/** The request has the fix and the colleague's edit, and nothing of the bad release. */
async function askForRelease({ thread, press, sees }: Visit) {
  await press('Send “release phone line”');
  await sees(/Editor asks to release.*\+ Send cards that a cash machine.*Tour, 8 of 10/s);
  await sees(/asks to release.*Disputes.*outside Slack.*\+ Say that a case/s);
  await press('Evaluate');
  await sees(/asks to release.*5 of 5 evaluations passed on this version.*Sent to.*Tour, 9 of 10/s);
  expect(await thread.innerText()).not.toMatch(/visit a branch|- Offer a replacement/);
}

async function approve({ press, sees }: Visit) {
  await press('Act as Lead');
  await press('Approve');
  await sees(/Editor released.*5 of 5.*Approved by Lead, and put live on “Phone line”.*Roll back.*Tour, 10 of 10/s);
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
  await sees('of the 200 read');
  await closeUp('calls', 'Bad calls of', 'Bad calls of', 1000);
  await closeUp('calls-phone', 'Bad calls of', 'Bad calls of', 390);
  await askWhy(visitor);
  await sees(/cash machine.*Arc was given call .*“Release 1”.*works on dev.*Tour, 2 of 10/s);
  await closeUp('call', 'asked why', 'Arc was given');
  await fixInDev(visitor);
  await tryIt(visitor);
  await closeUp('try-it', 'Updated agent', 'as a caller');
  await compare(visitor);
  await closeUp('stages', 'The drafts of', 'The drafts of', 1000);
  await carryOver(visitor);
  await askForRelease(visitor);
  await expect.poll(() => thread.getByRole('button', { name: 'Approve' }).evaluate(isInView)).toBe(true);

  const lead = await openPage(`${url}?as=lead&in=approvals`);
  await lead.sees(/@Lead.*Editor asks to release.*5 of 5/s);
  await lead.closeUp('release', 'asks to release', 'asks to release', 860);
  await lead.closeUp('release-phone', 'asks to release', 'asks to release', 390);
  await approve(visitor);
  await sees(/against the day before.*Handed to a person: \d+ of \d+/s);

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
  await sees('this goes on by itself');
  await consent(page, 'editor@example.com');
  await press(TOUR);
  await askWhy(visitor);
  await fixInDev(visitor);
  await compare(visitor);
  await carryOver(visitor);
  await askForRelease(visitor);
  await approve(visitor);
}, 150_000);

test('the second tour catches a bad version at 10%, and rolls it back', async () => {
  const { url, page, thread, press, say, sees, closeUp } = await visit();
  await press('Tour: catch a bad version at 10%');
  await press('Send “release phone line”');
  await sees(/asks to release.*\+ Check every answer twice.*Second tour, 2 of 6/s);
  await press('Evaluate');
  await sees('5 of 5 evaluations passed on this version');
  await press('Act as Lead');
  await press('Start with 10%');
  await sees(/for 10% of callers.*Widen to 50%/s);
  await thread.getByText('does worse on real calls').waitFor({ timeout: 60_000 });
  await sees(/old version: worse.*Waited over 3 s: [^\n]*worse.*@Editor.*does worse.*Second tour, 5 of 6/s);
  await closeUp('rollout', 'released', 'does worse');
  await closeUp('rollout-phone', 'released', 'does worse', 390);
  const lead = await openPage(`${url}?as=lead&in=approvals`);
  await lead.sees(/@Lead.*does worse on real calls/s);

  await press('Bad calls');
  await sees(/Bad calls of prod.*Waited over 3 s in Disputes/s);
  await thread.locator('.message', { hasText: 'does worse' }).getByRole('button', { name: 'Roll back' }).click();
  await sees(/Roll back “Phone line”.*- Check every answer twice/s);
  await press('Roll back');
  await sees(/Rolled back by Lead.*Second tour, 6 of 6/s);
  await expect.poll(() => page.getByRole('button', { name: /Widen to 50%|Finish/ }).count()).toBe(0);
  await say('/arc status', 'Message #production');
  await sees(/Phone line[^\n]*Release 1/);
}, 150_000);

test('a failing evaluation has its reason, Arc mends it, and it passes when run again', async () => {
  const { press, sees, closeUp } = await visit();
  await press('Run the evaluations');
  await sees(/[1-4] of 5/);
  await sees(/Newly failing.*Order a replacement.*expected.*got/s);
  await closeUp('evaluation', 'Newly failing');
  await sees(/Arc’s comment/s);
  await press('Have Arc fix them');
  await sees('Changed during');
  await press('Run the failures again');
  await sees(/1 of 1 passed.*Newly passing/s);
}, 120_000);
