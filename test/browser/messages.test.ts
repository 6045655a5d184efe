import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import type { SlackSandbox } from '../../src/sandbox/slack/index.js';
import { buttonBlocks, visitWithoutBot } from './visit.js';

/** Acknowledges each press and each form, and hands it to the test. */
async function playApp(slack: SlackSandbox, handle: (payload: any) => unknown) {
  const app = createServer((request, response) => {
    void text(request).then((body) => {
      response.end();
      const payload = new URLSearchParams(body).get('payload');
      return payload && handle(JSON.parse(payload));
    });
  });
  await once(app.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void app.close());
  slack.configure({ requestUrls: [`http://127.0.0.1:${(app.address() as AddressInfo).port}/`] });
}

test("people edit their own messages as they typed them, and nobody else's", async () => {
  const { slack, press, button, say, sees, seesNo, box } = await visitWithoutBot();
  const typed = '@Member is 1 < 2 & https://example.com/?a=1&b=2 up? @here';
  await say(typed);
  await press('Edit message');
  expect(await box('Edit message').inputValue()).toBe(typed);
  await box('Edit message').fill('dropped');
  await box('Edit message').press('Escape');
  await press('Edit message');
  await say('', 'Edit message');
  await sees('Delete it instead');
  await say('@Arc corrected', 'Edit message');
  await sees(/\(edited\)\s+@Arc corrected/);
  expect(slack.history()).toMatchObject([{ fallback: '<@UARC> corrected' }]);

  await press('Member');
  await button('Forward message').waitFor();
  expect([await button('Edit message').count(), await button('Delete message').count()]).toEqual([0, 0]);
  await seesNo('dropped');
});

test('a deleted message goes, or leaves a placeholder above its replies', async () => {
  const { slack, press, sees, seesNo, reply } = await visitWithoutBot();
  await reply(slack.say({ text: 'answered' }), 'An answer');
  slack.say({ text: 'unanswered' });
  await sees('unanswered');
  await press('Delete message');
  await press('Delete');
  await seesNo('unanswered');
  await press('Delete message');
  await press('Delete');
  await sees(/This message was deleted.*1 reply/s);
  expect(slack.history()).toHaveLength(1);
});

test('a message that is being edited stays in view while others arrive', async () => {
  const { page, slack, press, say, sees, box } = await visitWithoutBot();
  await say('mine');
  await press('Edit message');
  for (let count = 1; count <= 20; count++) slack.say({ text: `theirs ${count}`, user: 'UMEMBER' });
  await sees('theirs 20');
  // A screenshot waits for the frame in which the list would have scrolled.
  await page.screenshot();
  expect((await box('Edit message').boundingBox())!.y).toBeGreaterThan(0);
});

test('a forwarded message shows as a quote, also when it is forwarded again', async () => {
  const { press, say, sees } = await visitWithoutBot();
  await press('A forwarded message');
  await sees('Which agent');
  await press('Forward message');
  await say('Seen this?', 'Add a message');
  await sees(/Just you and Arc.*Seen this\?.*Editor.*Which agent.*Colleague.*details twice/s);
});

test('people mention each other by keyboard and by mouse, anywhere in a message', async () => {
  const { page, slack, press, box } = await visitWithoutBot();
  await box().fill('please look');
  await page.keyboard.press('Home');
  await page.keyboard.type('@m');
  await page.keyboard.press('Tab');
  await page.keyboard.type('@');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await press('Mention somebody');
  await page.getByRole('option', { name: '@Colleague' }).click();
  await page.keyboard.type('me@a or @Guest');
  await page.keyboard.press('Enter');
  await expect
    .poll(() => slack.history()[0]?.fallback)
    .toBe('<@UMEMBER> <@UEDITOR> please look <@UOTHER> me@a or <@UGUEST>');
});

test('the buttons of a private message work, and the bot can replace or remove it', async () => {
  const { slack, press, sees, seesNo, call } = await visitWithoutBot();
  await playApp(slack, async ({ actions, response_url: url }) => {
    const answer =
      actions[0].action_id === 'Send anyway'
        ? { replace_original: true, text: 'Sent', blocks: buttonBlocks('Hide') }
        : { delete_original: true };
    await fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(answer) });
  });

  const blocks = buttonBlocks('Send anyway');
  await call('chat.postEphemeral', { channel: 'CGENERAL', user: 'UEDITOR', text: 'Held', blocks });
  await press('Send anyway');
  await sees(/Only visible to you.*Hide/s);
  await seesNo('Send anyway');
  await press('Hide');
  await seesNo('Only visible to you');
});

test('a group is mentioned by its handle, and a time is in the reader’s zone', async () => {
  const { slack, call, sees } = await visitWithoutBot({ timezoneId: 'Asia/Tokyo' });
  slack.setUserGroup('S123', ['UEDITOR'], 'editors');
  const said = '<!subteam^S123> can decide until *<!date^1700000000^{date_short_pretty} {time}|2023-11-14 22:13 UTC>*';
  await call('chat.postMessage', { channel: 'CGENERAL', text: said });
  await sees(/@editors can decide until Nov 15\b.* 7:13\sAM/);
});

test('a button in App Home opens a blank form, which is filled where it stands and can be sent', async () => {
  const { page, slack, call, press, sees, box, focusIsOn } = await visitWithoutBot();
  const plain = (words: string) => ({ type: 'plain_text', text: words });
  const blank = {
    type: 'modal',
    external_id: 'form',
    title: plain('Arc'),
    blocks: [{ type: 'section', text: plain('One moment…') }],
  };
  let sent: unknown;
  await playApp(slack, ({ type, trigger_id, view }) => {
    if (type === 'view_submission') sent = view.state.values;
    return type === 'block_actions' && call('views.open', { trigger_id, view: blank });
  });
  await call('views.publish', { user_id: 'UEDITOR', view: { type: 'home', blocks: buttonBlocks('Start') } });
  await press('App Home');
  await press('Start');
  await sees('One moment…');

  const element = { type: 'plain_text_input', action_id: 'words', initial_value: 'Hello' };
  const blocks = [{ type: 'input', block_id: 'question', label: plain('Question'), element }];
  await call('views.update', {
    external_id: 'form',
    view: { ...blank, title: plain('Ask'), submit: plain('Go'), blocks },
  });
  expect(await box('Question').inputValue()).toBe('Hello');
  expect(await page.getByRole('dialog', { name: 'Ask' }).innerText()).not.toContain('One moment');
  await press('Go');
  await expect.poll(() => sent).toMatchObject({ question: { words: { value: 'Hello' } } });
  await focusIsOn('Start');
});
