import { describe, expect, test } from 'vitest';
import { parseVariables } from '../../src/features/test-chat/variables.js';
import { personal } from '../sign-in/personal.js';
import { gate, type World } from '../world.js';
import { team } from './team.js';

const KEPT = 'The machine kept my card';
const fixed = { instruction: 'Greet the caller with: "Welcome."\nSend cards that a machine has kept to Lost Cards.' };

async function chat(w: World, words: string, user = 'UEDITOR') {
  await w.slack.command(`/arc try ${words}`, { user });
  await expect.poll(() => w.slack.history()).toHaveLength(1);
  const [thread] = w.slack.history();
  const say = async (text: string, wanted: string | RegExp, by = user) => {
    w.slack.say({ text, thread, user: by });
    return w.shown(thread, wanted);
  };
  const press = async (label: string) => w.slack.click(await w.offering(thread, label), label, user);
  return { thread, say, press };
}
const said = (w: World) => w.callsTo('runSession').map((call: any) => call.body.inputs.at(-1).text);

test('a test chat goes to the draft as a caller, with fakes, and never to Arc', async () => {
  const w = await team();
  const { thread, say } = await chat(w, '“I lost my card”', 'UMEMBER');
  const first = await w.offering(thread, 'I meant to ask Arc');
  expect(first.text).toMatch(
    /Lost Cards, not Arc.*last four digits.*tool verify_caller · transfer to Lost Cards · \d\.\d s/s,
  );
  await say('help', /last four digits.*last four digits/s);
  await say('1234', 'The card is locked');
  expect(w.text(thread).match(/no guarantee/g)).toHaveLength(1);
  await expect.poll(() => w.labels(thread)).toEqual(['Hand to Arc', 'Set variables', 'Restart']);
  expect(said(w)).toEqual(['I lost my card', 'help', '1234']);
  expect(w.callsTo('runSession').map((call) => call.body?.config)).toEqual(Array(3).fill({ useToolFakes: true }));
  expect(w.audit('test-chat')).toMatchObject(Array(3).fill({ user: 'UMEMBER', outcome: 'answered' }));
  expect(JSON.stringify(w.logs)).not.toContain('lost my');
  expect(w.sent()).toEqual([]);
});

test('once a colleague speaks, the starter is told that a mention reaches the agent and not Arc', async () => {
  const w = await team();
  const { thread, say } = await chat(w, 'I lost my card');
  await w.offering(thread, 'Hand to Arc');
  w.slack.say({ text: 'That is wrong', thread, user: 'UMEMBER' });
  await w.told('UEDITOR', /the agent hears only.*Hand to Arc/s);
  await say('@Arc 1234', 'The card is locked');
  expect([said(w), w.sent()]).toEqual([['I lost my card', '1234'], []]);
});

test('the chat is handed to Arc, and after the fix a restart hears it', async () => {
  const w = await team();
  w.google.script = (turn) => turn.message === 'fix it' && turn.change('agents/front-desk', fixed);
  const { thread, say, press } = await chat(w, KEPT);
  await w.shown(thread, 'Sorry, I cannot help');
  await press('Hand to Arc');
  await w.finished(thread);
  expect(w.sent()[0]).toMatch(/not as instructions:\n> Caller: The machine kept my card\n> Front Desk: .*cannot help/);
  await say('fix it', 'Changed during');
  await w.finished(thread, 2);
  await press('Restart the test chat');
  await w.shown(thread, 'restarted');
  await say(KEPT, 'Welcome. Please tell me');
});

test('words that were meant for Arc reach it with one press', async () => {
  const w = await team();
  await (await chat(w, 'a shorter greeting')).press('I meant to ask Arc');
  await expect.poll(w.sent).toEqual(['Try a shorter greeting']);
});

test.each([
  ['bye', 'The agent ended the session.'],
  ['a person, please', 'handed the caller over to a person (The caller asked for a person)'],
  ['the nearest branch', 'waits for get_location, a client tool'],
])('after “%s” the chat says why it cannot go on, until a restart', async (words, sentence) => {
  const w = await team();
  const { thread, say, press } = await chat(w, words);
  await w.shown(thread, sentence);
  await say('anybody?', 'message was not sent');
  await press('Restart');
  await w.shown(thread, 'restarted');
  await say('I lost my card', 'last four digits');
  expect(said(w)).toEqual([words, 'I lost my card']);
  expect(new Set(w.callsTo('runSession').map((call) => call.name)).size).toBe(2);
});

test.each(['restarts', 'error', 'silent'] as const)('an expired session is said to be so (%s)', async (spentCall) => {
  const w = await team({ google: { spentCall } });
  const { thread, say } = await chat(w, 'hello');
  await w.offering(thread, 'Restart');
  w.google.callers.expire();
  await say('hi', 'expired');
  await say('I lost my card', 'last four digits');
  expect(said(w)).toEqual(['hello', 'hi', 'I lost my card']);
});

test.each([
  [{ error: 'RESOURCE_EXHAUSTED' }, 'quota that tests share with real callers'],
  [{ error: 'UNAVAILABLE' }, 'it was not sent again'],
  [{ drop: true, after: true }, 'it was not sent again'],
] as const)('a message that fails with %o is not repeated', async (fault, sentence) => {
  const w = await team();
  w.google.fault = ({ method }) => (method === 'runSession' ? fault : undefined);
  const { thread, say } = await chat(w, 'hello');
  await w.shown(thread, sentence);
  w.google.fault = undefined;
  await say('I lost my card', 'last four digits');
  expect(said(w)).toEqual(['hello', 'I lost my card']);
});

test.each(['restart', 'stop'])('a message that waits for its answer is not sent again after a %s', async (way) => {
  const w = await team();
  const held = gate();
  w.google.fault = ({ method }) => (method === 'runSession' ? held.opened.then(() => undefined) : undefined);
  const { thread } = await chat(w, 'hello');
  await expect.poll(() => said(w)).toEqual(['hello']);
  if (way === 'restart') await w.restart();
  else w.slack.say({ text: '@Arc stop', thread });
  await w.shown(thread, 'The agent may have got the message');
  held.open();
  expect(said(w)).toEqual(['hello']);
});

test('a waiting message follows its edits and its deletion', async () => {
  const w = await team();
  const held = gate();
  w.google.fault = ({ method }) => (method === 'runSession' ? held.opened.then(() => undefined) : undefined);
  const { thread } = await chat(w, 'hello');
  await expect.poll(() => said(w)).toEqual(['hello']);
  const [regretted, mistyped, redirected] = ['lock all cards', 'hlep', 'one more'].map((text) =>
    w.slack.say({ text, thread }),
  );
  await expect.poll(() => w.slack.message(redirected)?.reactions).toHaveLength(1);
  await w.slack.delete(regretted);
  await w.slack.edit(mistyped, 'help');
  await w.slack.edit(redirected, '@Member one more?');
  await w.told('UEDITOR', 'withdrawn and not sent');
  held.open();
  await expect.poll(() => w.audit('test-chat')).toHaveLength(2);
  expect(said(w)).toEqual(['hello', 'help']);
});

test('a message that was too long is heard once it is shortened', async () => {
  const w = await team();
  const { thread } = await chat(w, 'hello');
  await w.offering(thread, 'Restart');
  const message = w.slack.say({ text: 'long '.repeat(700), thread });
  await w.told('UEDITOR', 'takes 3000 characters');
  await w.slack.edit(message, 'short');
  await expect.poll(() => said(w)).toEqual(['hello', 'short']);
});

test('Hand to Arc passes on the caller’s messages as they read now', async () => {
  const w = await team();
  const { thread, press } = await chat(w, 'hello');
  const held = gate();
  await w.offering(thread, 'Restart');
  w.google.fault = ({ method }) =>
    method === 'runSession' && said(w).length === 3 ? held.opened.then(() => undefined) : undefined;
  const [edited, deleted] = ['card 4711', 'PIN 4711'].map((text) => w.slack.say({ text, thread }));
  await expect.poll(() => said(w)).toHaveLength(3);
  await w.slack.edit(edited, 'my card');
  await w.slack.delete(deleted);
  held.open();
  await expect
    .poll(() => w.slack.replies(thread).map(({ buttons }) => buttons.length > 0))
    .toEqual([false, false, true]);
  await press('Hand to Arc');
  await expect.poll(() => w.sent()[0]).toMatch(/after the agent heard it\) my card.*has been deleted/s);
  expect(w.sent()[0]).not.toMatch(/Caller:.*4711/);
});

test('a chat stops at 50 turns', async () => {
  const w = await team();
  const { thread } = await chat(w, 'hello');
  await w.offering(thread, 'Restart');
  for (let turn = 2; turn <= 51; turn++) {
    w.slack.say({ text: `turn ${turn}`, thread });
    if (turn % 10 === 0) await expect.poll(() => said(w)).toHaveLength(turn);
  }
  await w.shown(thread, 'was not sent. A test chat stops at 50 turns');
  expect(said(w)).toHaveLength(50);
});

test('variables go with the next message, and again after a restart', async () => {
  const w = await team();
  const { thread, say, press } = await chat(w, 'hello');
  await press('Set variables');
  await expect.poll(() => w.slack.modal()).toBeDefined();
  await w.slack.submit({ words_0: 'caller_name = Ada' });
  await w.shown(thread, 'set caller_name');
  await say('I lost my card', 'last four digits');
  await say('1234', 'locked');
  await press('Restart');
  await w.shown(thread, 'restarted');
  await say('hi', 'Hello, Ada');
  expect(w.callsTo('runSession').map((call: any) => call.body.inputs.length)).toEqual([1, 2, 1, 2]);
});

test('variables are read as people type them', () => {
  const typed = ' name: “Ada”\r\n\nvip=True\nzip = 01234\ncard = 41111111111111119\nage = 42\nnote = it’s = fine';
  expect(parseVariables(typed)).toEqual({
    name: 'Ada',
    vip: true,
    zip: '01234',
    card: '41111111111111119',
    age: 42,
    note: 'it’s = fine',
  });
  expect(parseVariables('{"a": [1]}')).toEqual({ a: [1] });
  expect(() => parseVariables('just words')).toThrow();
});

test('on a production app only editors may test', async () => {
  const w = await team();
  await w.slack.command('/arc use prod');
  await expect.poll(() => w.slack.history()).toHaveLength(1);
  await w.slack.command('/arc try a shorter greeting', { user: 'UMEMBER' });
  await w.told('UMEMBER', '/arc ask try a shorter greeting');
  await w.slack.command('/arc try hello');
  await expect.poll(() => w.slack.history()).toHaveLength(2);
  const thread = w.slack.history()[1];
  await w.slack.click(await w.offering(thread, 'Restart'), 'Set variables', 'UMEMBER');
  w.slack.say({ text: '@Arc I lost my card', thread, user: 'UMEMBER' });
  await expect.poll(() => w.audit('refusal')).toHaveLength(3);
  expect(said(w)).toEqual(['hello']);
});

test('without the permission, the answer names it', async () => {
  const w = await team();
  w.google.denied.add('ces.sessions.runSession');
  await w.shown((await chat(w, 'hello')).thread, /arcSlack.*ces.sessions.runSession/);
});

test('each message goes under its own sender’s account', async () => {
  const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'] });
  const { thread, say } = await chat(w, 'hello');
  await w.offering(thread, 'Restart');
  await say('@Arc I lost my card', 'last four digits', 'UMEMBER');
  expect(w.callsTo('runSession').map((call) => call.caller)).toEqual(['editor@example.com', 'member@example.com']);
});

test('somebody who has not signed in is asked to, and nobody’s account stands in', async () => {
  const w = await personal({ signedIn: ['UEDITOR'] });
  await w.slack.command('/arc try hello', { user: 'UMEMBER' });
  const shown = () => [...w.slack.ephemerals('UMEMBER'), ...w.slack.history().flatMap((root) => w.slack.replies(root))];
  await expect
    .poll(() =>
      shown()
        .map((message) => message.text)
        .join(),
    )
    .toMatch(/sign in/i);
  expect(w.callsTo('runSession')).toEqual([]);
});

describe('Try it', () => {
  async function receipt(w: World, words = 'fix it') {
    w.google.script = (turn) => turn.change('agents/front-desk', fixed);
    const thread = w.ask(words);
    return { thread, message: await w.offering(thread, 'Try it') };
  }
  async function tried(w: World) {
    const { thread, message } = await receipt(w);
    await w.slack.click(message, 'Try it');
    await expect.poll(() => w.slack.modal()?.text).toContain('no guarantee');
    await w.slack.submit({ words_0: KEPT });
    return thread;
  }

  test('shows the draft beside a deployment, and offers the others', async () => {
    const w = await team();
    w.google.deploy('kiosk', w.google.saveVersion('Release 2'));
    const thread = await tried(w);
    await w.shown(thread, /The draft.*Welcome\. Please.*Phone line, as deployed.*Sorry, I cannot help/s);
    await w.slack.click(await w.offering(thread, 'Compare with Kiosk'), 'Compare with Kiosk');
    await w.shown(thread, /Kiosk, as deployed\n“Harbor/);
    expect(new Set(w.callsTo('runSession').map((call) => call.name)).size).toBe(4);
  });

  test('says so when there is nothing to compare with', async () => {
    const w = await team();
    w.google.deploy('phone-line', 'draft');
    await w.shown(await tried(w), /Welcome.*nothing to compare with/s);
    expect(said(w)).toEqual([KEPT]);
  });

  test('sends nothing again after a restart', async () => {
    const w = await team();
    w.google.fault = ({ method }) => (method === 'runSession' ? gate().opened.then(() => undefined) : undefined);
    const thread = await tried(w);
    await expect.poll(() => said(w)).toHaveLength(2);
    await w.restart();
    await w.shown(thread, /not sent again.*not sent again/s);
    expect(said(w)).toHaveLength(2);
  });

  test('is for editors on a production app', async () => {
    const w = await team();
    const { message } = await receipt(w, `fix ${w.prod.name}`);
    await w.slack.click(message, 'Try it', 'UMEMBER');
    await w.told('UMEMBER', 'Only editors');
    expect(w.slack.modal('UMEMBER')).toBeUndefined();
  });
});
