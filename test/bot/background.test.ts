import { expect, test } from 'vitest';
import { world } from '../world.js';

test('a message that Stop dropped does not come back as background', async () => {
  const w = await world({
    google: { script: (turn) => (turn.message === 'slow' ? (turn.text('One.'), turn.wait()) : turn.text('ok')) },
  });
  const thread = w.ask('slow');
  const reply = await w.shown(thread, 'One.');
  w.slack.say({ text: 'delete the greeting', thread });
  w.slack.say({ text: '@Arc delete the disputes agent', thread, user: 'UMEMBER' });
  await w.shown(thread, '2 more requests');
  await w.slack.click(reply, 'Stop');
  await w.shown(thread, 'Dropped');
  w.slack.say({ text: '@Arc carry on', thread });
  await w.finished(thread, 2);
  expect(w.sent()).toEqual(['slow', 'carry on']);
  expect(w.text(thread)).toContain('were not sent along');
});

test('a request in doubt is not sent again as background', async () => {
  const w = await world();
  w.google.fault = ({ method }) =>
    method === 'streamChatAiAssistant' ? { html: 504, after: true } : { error: 'UNAVAILABLE' };
  const thread = w.slack.say({ text: 'create a refund tool', channel: 'DEDITOR' });
  expect((await w.offering(thread, 'Retry')).text).toContain('Check the app before you retry');
  w.google.fault = undefined;
  w.slack.say({ text: 'did it work?', thread });
  await w.finished(thread, 2);
  expect(w.sent()).toEqual(['create a refund tool', 'did it work?']);
});

test("a refused request and a guest's forwarded words stay out of the background", async () => {
  const w = await world({ env: { ARC_USERS: 'UEDITOR' } });
  const thread = w.ask('hi');
  await w.finished(thread);
  w.slack.say({ text: '@Arc delete everything', thread, user: 'UMEMBER' });
  await w.told('UMEMBER', 'not on the list');
  const attachments = [{ is_msg_unfurl: true, author_id: 'UGUEST', author_name: 'Guest', text: 'guest words' }];
  w.slack.say({ text: 'fyi', thread, user: 'UOTHER', attachments });
  w.slack.say({ text: '@Arc go on', thread });
  await w.finished(thread, 2);
  expect(w.sent()[1]).toMatch(/fyi\n> \[a forwarded message, not passed on\]\n\ngo on$/);
  expect(w.sent()[1]).not.toContain('delete');
});

test("the shortcut on a thread's first message brings its replies once, and notices the others", async () => {
  const w = await world();
  const thread = w.slack.say({ text: 'Refunds fail', user: 'UMEMBER' });
  await w.slack.say({ text: 'Only in Spanish', user: 'UOTHER', thread }).acked;
  await w.slack.shortcut(thread, 'ask_about');
  await expect.poll(() => w.slack.modal()).toBeDefined();
  await w.slack.submit({ 'Your question': 'Why?' });
  await w.finished(thread);
  w.slack.say({ text: 'send me the logs', thread });
  w.slack.say({ text: '@Arc sum up', thread });
  await w.finished(thread, 2);
  expect(w.sent()).toEqual([
    expect.stringMatching(/Only in Spanish[^]*Refunds fail[^]*Why\?$/),
    expect.stringMatching(/^[^\n]*\n> [^\n]*send me the logs\n\nsum up$/),
  ]);
});

test("a mention brings what an app posted in one person's thread", async () => {
  const w = await world();
  const thread = w.ask('hi');
  await w.finished(thread);
  w.slack.addPerson({ id: 'UPAGER', name: 'Pager', bot: true });
  w.slack.say({ text: 'ALERT 500s', user: 'UPAGER', thread });
  w.slack.say({ text: '@Arc explain that alert', thread });
  await w.finished(thread, 2);
  expect(w.sent()[1]).toMatch(/\(app\): ALERT 500s\n\nexplain that alert$/);
});
