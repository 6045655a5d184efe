import { expect, test } from 'vitest';
import { visitWithoutBot } from './visit.js';

test('reload, Back and Forward keep the person, the place and the thread', async () => {
  const { page, slack, press, button, say, sees, seesNo, reply, posted, box } = await visitWithoutBot();
  await press('Member');
  await press('Arc');
  await say('hello', 'Message Arc');
  await reply(await posted('hello', slack.dm('UMEMBER')), 'An answer');
  await box('Reply in thread').fill('half a thought');

  await page.reload();
  await sees(/Just you and Arc.*An answer/s);
  expect(await button('Member').getAttribute('aria-pressed')).toBe('true');
  expect(await box('Reply in thread').inputValue()).toBe('half a thought');

  await page.goBack();
  await seesNo('An answer');
  await page.goBack();
  await sees('Build your agent');
  await page.goBack();
  await expect.poll(() => button('Editor').getAttribute('aria-pressed')).toBe('true');
  for (let step = 0; step < 3; step++) await page.goForward();
  await sees('An answer');

  await press('Editor');
  await seesNo(/hello|An answer/);
  expect(page.url()).not.toContain('thread');
});

test.each(['?as=nobody&in=nowhere&thread=x', '?thread=CGENERAL-1.0', '?as=constructor'])(
  'the address %s shows #general to Editor',
  async (search) => {
    const { page, url, sees, button, thread } = await visitWithoutBot();
    await page.goto(url + search);
    await sees('Build your agent');
    expect([await button('Editor').getAttribute('aria-pressed'), await thread.count()]).toEqual(['true', 0]);
  },
);

test("somebody else's new thread takes no pane, no focus and no draft", async () => {
  const { slack, say, sees, reply, posted, call, box, thread, focusIsOn } = await visitWithoutBot();
  await say('@Arc mine');
  await reply(slack.say({ text: '@Arc theirs', user: 'UMEMBER' }), 'Their answer');
  await sees('1 reply');
  expect(await thread.count()).toBe(0);

  await reply(await posted('mine'), 'My answer');
  await box('Reply in thread').fill('a draft');
  await reply(await call('chat.postMessage', { channel: 'CGENERAL', text: 'Member asked: Editor?' }), 'Their answer');
  await sees(/Member asked.*1 reply/s);
  expect(await thread.innerText()).toContain('My answer');
  expect(await box('Reply in thread').inputValue()).toBe('a draft');
  await focusIsOn('Reply in thread');
});

test("one's own new thread does not interrupt the next message", async () => {
  const { say, sees, reply, posted, box, thread, focusIsOn } = await visitWithoutBot();
  await say('@Arc first');
  await box().fill('second');
  await reply(await posted('first'), 'An answer');
  await sees('1 reply');
  await focusIsOn('Message #general');
  expect(await thread.count()).toBe(0);
});

test('each person keeps a draft in each place, with its files', async () => {
  const { page, press, box, button } = await visitWithoutBot();
  await box().fill('a draft');
  await page.locator('input[type=file]').setInputFiles({ name: 'a.txt', mimeType: '', buffer: Buffer.from('a') });
  await press('Arc');
  expect(await box('Message Arc').inputValue()).toBe('');
  await press('general');
  await press('Member');
  expect(await box().inputValue()).toBe('');
  await press('Editor');
  expect([await box().inputValue(), await button('Remove a.txt').count()]).toEqual(['a draft', 1]);
});

test('a channel’s name and a link to the DM lead there, in the same tab', async () => {
  const { page, slack, call, sees } = await visitWithoutBot();
  slack.addChannel('CFEED');
  await call('chat.postMessage', { channel: 'CGENERAL', text: 'It goes on in <#CFEED>.' });
  await call('chat.postMessage', {
    channel: 'CFEED',
    text: `<${new URL(`/archives/${slack.dm()}`, slack.apiUrl).href}|your DM>`,
  });
  await page.getByRole('link', { name: '#feed' }).click();
  await page.getByRole('link', { name: 'your DM' }).click();
  await sees('Just you and Arc');
  expect(page.context().pages()).toHaveLength(1);
});
