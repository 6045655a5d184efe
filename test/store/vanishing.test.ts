import { expect, test } from 'vitest';
import { gate } from '../world.js';
import { site, sqlite } from './engine.js';
import { DELETE, devThread, VANISHED, vanishingSuite } from './vanishing.js';

vanishingSuite(sqlite);

async function lostThread(apps = {}) {
  const w = await site(await sqlite(), apps);
  const thread = await devThread(w);
  await w.restartEmpty();
  return { w, thread };
}

test('only its author may answer, and only with an app that they may ask on', async () => {
  const { w, thread } = await lostThread();
  w.slack.say({ text: `@Arc ${DELETE}`, thread, user: 'UOTHER' });
  const question = await w.offering(thread, 'Send to dev');
  expect(w.labels(thread)).toEqual(['Send to dev', 'Don’t send']);
  await w.slack.click(question, 'Send to dev', 'UEDITOR');
  await w.told('UEDITOR', /Only .* can answer this/);
  await w.slack.click(question, 'Don’t send', 'UOTHER');
  await w.shown(thread, /’s message was not sent\./);
  expect([w.sent().length, w.labels(thread)]).toEqual([1, []]);
});

test('the press is checked by the rules as they are then', async () => {
  const { w, thread } = await lostThread();
  w.slack.say({ text: `@Arc ${DELETE}`, thread, user: 'UOTHER' });
  const question = await w.offering(thread, 'Send to dev');
  await w.restart({ ARC_USERS: 'UMEMBER' });
  await w.slack.click(question, 'Send to dev', 'UOTHER');
  await w.told('UOTHER', 'not on the list');
  expect(w.sent()).toHaveLength(1);
});

test('one press sends all of a person’s messages as they read then, and settles the app for the others', async () => {
  const { w, thread } = await lostThread();
  const [first, second] = ['one', 'two', 'three'].map((word) => w.slack.say({ text: `@Arc ${word}`, thread }));
  const own = await w.shown(thread, 'Your 3 messages were not sent yet');
  w.slack.say({ text: '@Arc mine', thread, user: 'UMEMBER' });
  const theirs = await w.shown(thread, 'Your message was not sent yet');
  await w.slack.edit(first!, '@Arc one, corrected');
  await w.slack.delete(second!);
  await w.slack.click(own, 'Send to dev');
  await w.finished(thread, 3);
  await w.slack.click(theirs, 'Send to prod (production)', 'UMEMBER');
  await w.told('UMEMBER', 'has been set to dev since');
  await w.slack.click(theirs, 'Send to dev', 'UMEMBER');
  await w.finished(thread, 4);
  expect(w.sent().slice(1)).toEqual(['one, corrected', 'three', 'mine']);
  expect(w.apps()).not.toContain('prod');
});

test('a home does not answer for a lost thread, and neither a word nor a hint gets round the question', async () => {
  const w = await site(await sqlite(), { prod: { home: 'CGENERAL' } });
  const thread = w.ask(`look at https://ces.cloud.google.com/${w.google.app.name}`);
  await w.finished(thread);
  await w.restartEmpty();
  w.slack.say({ text: '@Arc undo', thread });
  await w.told('UEDITOR', 'lost its record of this thread');
  w.slack.say({ text: '@Arc exprot', thread });
  await w.slack.click(await w.told('UEDITOR', 'looks like a command'), 'Ask Arc anyway');
  await w.offering(thread, 'Send to dev');
  expect(w.apps()).toEqual(['dev']);
});

test('a thread in a DM asks too, and so does a new one until the person has chosen again', async () => {
  const w = await site(await sqlite(), {});
  const dm = w.slack.dm('UMEMBER');
  await w.answer('/arc use dev', 'UMEMBER', dm);
  const thread = w.ask('hello', 'UMEMBER', dm);
  await w.finished(thread);
  await w.restartEmpty();
  w.slack.say({ text: DELETE, thread, user: 'UMEMBER' });
  await w.offering(thread, 'Send to dev');
  await w.shown(w.ask('new', 'UMEMBER', dm), 'which app you use here');
  await w.answer('/arc use dev', 'UMEMBER', dm);
  await w.finished(w.ask('newer', 'UMEMBER', dm));
  expect(w.apps()).toEqual(['dev', 'dev']);
});

test('a channel whose choice may be lost never falls to the default app', async () => {
  const { w } = await lostThread();
  const thread = w.ask('new');
  await w.shown(thread, 'which app this channel uses');
  await w.slack.click(await w.offering(thread, 'Send to dev'), 'Send to dev');
  await w.finished(thread);
  await w.slack.command('/arc a question');
  await expect.poll(() => w.slack.history().at(-1)!.text).toContain('asked: a question');
  await w.offering(w.slack.history().at(-1)!, 'Send to dev');
  for (const command of ['freeze', 'unfreeze', 'changes', 'try hello', 'status', 'apps', 'watch', 'digest'])
    expect(await w.answer(`/arc ${command}`), command).toContain('which app this conversation uses');
  expect(await w.answer('/arc freeze dev')).toContain('Freezing dev');
  expect(w.apps()).not.toContain('prod');
  expect(w.google.calls.filter((call) => JSON.stringify(call).includes('/unknown'))).toEqual([]);
});

test('“use dev” answers the question of which app, and chooses nothing for the channel', async () => {
  const { w } = await lostThread();
  const thread = w.ask('new');
  await w.offering(thread, 'Send to dev');
  w.slack.say({ text: 'use dev', thread });
  await w.shown(thread, 'chose dev for this thread');
  await w.shown(w.ask('newer'), 'which app this channel uses');
});

test('if Slack will not show an old thread, the bot asks', async () => {
  const { w, thread } = await lostThread();
  await w.answer('/arc use prod');
  const mend = w.slack.failNext('conversations.replies', { error: 'missing_scope' });
  w.slack.say({ text: `@Arc ${DELETE}`, thread });
  await w.offering(thread, 'Send to dev');
  mend();
  expect(w.apps()).toEqual(['dev']);
});

test('with one app too, a thread that Slack will not show after a loss does not pass for a new one', async () => {
  const w = await site(await sqlite());
  const thread = w.ask('first');
  await w.finished(thread);
  await w.restartEmpty();
  const mend = w.slack.failNext('conversations.replies', { error: 'missing_scope' });
  w.slack.say({ text: '@Arc second', thread });
  await w.shown(thread, 'shall Arc get your message?');
  mend();
  expect(w.sent()).toEqual(['first']);
});

test('with one app a lost thread says so and goes on, once its session is idle', async () => {
  const end = gate();
  const w = await site(await sqlite(), undefined, {
    google: {
      script: async (turn) => (
        turn.message === 'slow' && (await turn.wait(end.opened)),
        turn.text(`Did ${turn.message}`)
      ),
    },
  });
  const thread = w.ask('first');
  await w.finished(thread);
  w.slack.say({ text: 'slow', thread });
  await expect.poll(w.sent).toHaveLength(2);
  await w.offering(thread, 'Stop');
  await w.restartEmpty({ keepsFolder: false });
  const reads = w.callsTo('sessions.get').length;
  w.slack.say({ text: 'third', thread });
  await w.shown(thread, 'had lost its record of this thread');
  await w.dmed(VANISHED);
  await expect.poll(() => w.callsTo('sessions.get').length).toBeGreaterThan(reads + 1);
  end.open();
  await w.shown(thread, 'Did third');
  expect(w.sent()).toEqual(['first', 'slow', 'third']);
});

test('where others have spoken, a plain reply is still not for the bot', async () => {
  const { w, thread } = await lostThread();
  w.slack.say({ text: 'looks fine', thread, user: 'UMEMBER' });
  w.slack.say({ text: 'thanks', thread });
  await expect.poll(() => w.logs.filter(({ why, lane }) => lane && why === 'not addressed to the bot')).toHaveLength(2);
  expect(w.slack.replies(thread)).toHaveLength(1);
});

test('a first start is no loss, and people’s own old thread is read once', async () => {
  const w = await site(await sqlite(), {}, { stopped: true });
  const thread = w.slack.say({ text: 'lunch?' });
  await w.start();
  for (const text of ['yes', 'where']) w.slack.say({ text, thread });
  await expect.poll(() => w.logs.filter(({ why, lane }) => lane && why === 'not addressed to the bot')).toHaveLength(2);
  expect(w.slack.callsTo('conversations.replies')).toHaveLength(1);
  w.slack.say({ text: '@Arc any ideas?', thread });
  await w.finished(thread);
  expect([w.apps(), w.dms()]).toEqual([['prod'], []]);
});

test.each([
  ['one app', undefined, 1],
  ['several apps', {}, 2],
])('with %s, a new thread costs no call to Slack for this', async (_, apps, readsOfDiscussion) => {
  const w = await site(await sqlite(), apps);
  await w.finished(w.ask('hello'));
  expect(w.slack.callsTo('conversations.replies')).toEqual([]);
  const thread = w.slack.say({ text: 'a discussion' });
  w.slack.say({ text: 'among people', thread });
  w.slack.say({ text: '@Arc help us', thread });
  await w.finished(thread);
  // One is for the background, and the other for a link to an app in the first message.
  expect(w.slack.callsTo('conversations.replies')).toHaveLength(readsOfDiscussion);
});

test('a freeze is forgotten, but Google’s lock stays until an editor lifts it', async () => {
  const w = await site(await sqlite());
  await w.answer('/arc freeze');
  await expect.poll(() => w.slack.history().at(-1)?.text).toContain('Google has locked it');
  await w.restartEmpty();
  expect(await w.answer('/arc status')).toContain('is locked in CX Agent Studio');
  await w.slack.command('/arc unfreeze');
  await w.slack.click(await w.told('UEDITOR', 'not frozen from Slack'), 'Lift the lock');
  await expect.poll(() => w.slack.history().at(-1)?.text).toContain('lifted Google’s lock');
});
