import { expect, test } from 'vitest';
import { openPage, visit } from './visit.js';

test('#feed reports a console edit, Arc is asked why, and a freeze reaches it', async () => {
  const { page, press, say, sees, picture, closeUp } = await visit();
  await press('feed');
  await sees(/Colleague, outside Slack\s+• Updated agent “Disputes”.*A bad release/s);
  const item = page.getByRole('main').locator('.message', { hasText: 'Disputes' });
  await item.getByRole('button', { name: 'Ask Arc why' }).click();
  await item.getByRole('button', { name: /^\d repl/ }).click();
  await sees(/Editor asked: Why.*The feed gave me these facts/s);
  await picture('feed');
  await press('Close thread');

  await press('production');
  await say('/arc freeze callers are cut off', 'Message #production');
  await press('Freeze prod');
  await sees('Google has locked it');
  await press('feed');
  await sees('Editor froze prod (production): “callers are cut off”');
  await say('/arc unfreeze', 'Message #feed');
  await sees('It can be changed again');
  await say('/arc digest', 'Message #feed');
  await sees(/The last seven days of prod.*What is deployed.*Handed to a person/s);
  await closeUp('digest', 'The last seven days', 'The last seven days', 1000);
});

test('on prod Arc’s card leads to a release, whose item does not take over the visitor’s pane', async () => {
  const { url, page, press, sees, thread } = await visit();
  await press('production');
  await press('Release to the phone line');
  await sees('This card cannot be approved');
  await press('Release…');
  await sees('I will leave it to the release');
  await press('Phone line');
  await press('Evaluate');
  await sees('5 of 5 evaluations passed on this version');
  const lead = await openPage(`${url}?as=lead&in=approvals`);
  await lead.press('Approve');
  await lead.press('feed');
  await lead.sees(/Release by Editor.*\d repl/s);
  await sees('Roll back');
  expect(page.url()).toContain('thread=CPRODUCTION');
  expect(await thread.innerText()).toContain('Approved by Lead');
});
