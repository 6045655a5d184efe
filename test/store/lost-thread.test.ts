import { expect, test } from 'vitest';
import { site, sqlite, type Site } from './engine.js';
import { DELETE, devThread } from './vanishing.js';

/** A thread whose first message is the bot's. */
async function begunBy(w: Site, command: string, shown?: string) {
  await w.slack.command(command);
  await expect.poll(() => w.slack.history()).toHaveLength(1);
  const thread = w.slack.history()[0];
  await (shown ? w.shown(thread, shown) : w.finished(thread));
  await w.restartEmpty();
  return thread;
}

async function questioned() {
  const w = await site(await sqlite(), {});
  const thread = await devThread(w);
  await w.restartEmpty();
  const message = w.slack.say({ text: DELETE, thread });
  return { w, thread, message, question: await w.offering(thread, 'Send to dev') };
}

const ignored = (w: Site, count: number) =>
  expect.poll(() => w.logs.filter(({ why, lane }) => lane && why === 'not addressed to the bot')).toHaveLength(count);

test('a lost thread that a command began hears its starter’s plain reply', async () => {
  const w = await site(await sqlite());
  const thread = await begunBy(w, '/arc what is this app for');
  w.slack.say({ text: 'and then?', thread });
  await w.finished(thread, 2);
  expect(w.sent().at(-1)).toBe('and then?');
});

test('a lost thread whose answer has a summary, and no mark of its end, goes on too', async () => {
  const w = await site(await sqlite());
  const thread = w.ask('what is this app for');
  const [{ channel, ts }] = await w.finished(thread);
  await w.stop();
  const summary = {
    type: 'context',
    block_id: 'arc:1a:2b:3c',
    elements: [{ type: 'plain_text', text: 'Worked for 1 s' }],
  };
  await fetch(`${w.slack.apiUrl}chat.update`, {
    method: 'POST',
    headers: { authorization: `Bearer ${w.slack.botToken}`, 'content-type': 'application/json' },
    body: JSON.stringify({ channel, ts, text: 'Cards', blocks: [{ type: 'markdown', text: 'Cards' }, summary] }),
  });
  await w.shown(thread, 'Worked for 1 s');
  await w.restartEmpty();
  w.slack.say({ text: 'and then?', thread });
  await w.finished(thread, 2);
  expect(w.sent().at(-1)).toBe('and then?');
});

test('a colleague who speaks first in such a thread is not taken for its starter', async () => {
  const w = await site(await sqlite());
  const thread = await begunBy(w, '/arc what is this app for');
  w.slack.say({ text: 'interesting', thread, user: 'UMEMBER' });
  await ignored(w, 1);
  w.slack.say({ text: '@Arc tell me more', thread, user: 'UMEMBER' });
  await w.finished(thread, 2);
  w.slack.say({ text: 'what do you think?', thread, user: 'UMEMBER' });
  await ignored(w, 2);
});

test('a lost test chat answers its caller, and says who would get the words', async () => {
  const w = await site(await sqlite());
  const thread = await begunBy(w, '/arc try hello', 'not Arc');
  w.slack.say({ text: 'Cancel my card', thread });
  await w.shown(thread, /shall Arc get your message.*test chat has ended/s);
  expect(w.sent()).toEqual([]);
});

test('while a new thread waits for its app, its starter’s plain replies are kept, until somebody else speaks', async () => {
  const { w } = await questioned();
  const thread = w.ask('delete the billing agent');
  await w.offering(thread, 'Send to dev');
  w.slack.say({ text: 'I mean the old one', thread });
  const question = await w.shown(thread, 'Your 2 messages');
  w.slack.say({ text: 'are you sure?', thread, user: 'UMEMBER' });
  w.slack.say({ text: 'yes I am', thread });
  await ignored(w, 2);
  await w.slack.click(question, 'Send to dev');
  await w.finished(thread, 2);
  expect(w.sent().at(-1)).toMatch(/I mean the old one$/);
});

test.each(['stop', 'cancel'])('“%s” takes back what waits for its app', async (text) => {
  const { w, thread, question } = await questioned();
  w.slack.say({ text, thread });
  await w.shown(thread, '’s message was not sent.');
  await w.slack.click(question, 'Send to dev');
  await w.told('UEDITOR', 'no longer active');
  expect(w.sent()).toHaveLength(1);
});

test('a deleted message leaves the question, and the last one ends it', async () => {
  const { w, thread, message } = await questioned();
  const second = w.slack.say({ text: 'and its tools', thread });
  await w.shown(thread, 'Your 2 messages');
  await w.slack.delete(message);
  await w.shown(thread, 'Your message was not sent yet');
  await w.slack.delete(second);
  await w.shown(thread, '’s message was not sent.');
});

test('the app’s name, typed, answers the question and is no request', async () => {
  const { w, thread } = await questioned();
  w.slack.say({ text: 'Dev.', thread });
  await w.finished(thread, 2);
  expect([w.sent().slice(1), w.apps()]).toEqual([[DELETE], ['dev', 'dev']]);
  expect(w.text(thread)).toContain('chose dev for this thread');
});

test.each([
  ['one app', undefined],
  ['several apps', {}],
])('with %s, a stop in a lost thread does not claim that nothing runs', async (_, apps) => {
  const w = await site(await sqlite(), apps);
  const thread = w.ask('hello');
  await w.finished(thread);
  await w.restartEmpty();
  for (const [index, text] of ['@Arc stop', 'stop'].entries()) {
    w.slack.say({ text, thread });
    await expect.poll(() => w.slack.ephemerals('UEDITOR')[index]?.text).toBeDefined();
    expect(w.slack.ephemerals('UEDITOR')[index].text).toContain('cannot tell whether Arc is at work');
  }
});
