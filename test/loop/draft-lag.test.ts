import { describe, expect, test } from 'vitest';
import { personal } from '../sign-in/personal.js';
import { gate, type World, type WorldOptions } from '../world.js';
import { team } from './team.js';

const KEPT = 'The machine kept my card';
const fixed = { instruction: 'Greet the caller with: "Welcome."\nSend cards that a machine has kept to Lost Cards.' };
const LAG_MS = 180_000;
const OLD = 'This may be the old agent';

const late = (google?: WorldOptions['google']) =>
  team({ timing: { draftLagMs: LAG_MS }, google: { draftDelayMs: LAG_MS, ...google } });
const said = (w: World) => w.callsTo('runSession').map((call: any) => call.body.inputs.at(-1).text);
const editInConsole = (w: World) => w.google.app.change('agents/front-desk', fixed, 'dana@example.com');

/** Has every edit so far arrive, by ending the lag on both sides. */
async function arrive(w: World) {
  w.google.behaviour.draftDelayMs = 0;
  await w.restart({}, { draftLagMs: 0 });
}

async function chat(w: World, words: string) {
  const before = w.slack.history().length;
  await w.slack.command(`/arc try ${words}`);
  await expect.poll(() => w.slack.history()).toHaveLength(before + 1);
  const thread = w.slack.history()[before];
  return { thread, answer: await w.offering(thread, 'Restart') };
}

async function receipt(w: World) {
  w.google.script = (turn) => turn.change('agents/front-desk', fixed);
  const thread = w.ask('fix it');
  await w.offering(thread, 'Try it');
  return thread;
}

async function tried(w: World) {
  const thread = await receipt(w);
  await w.slack.click(await w.offering(thread, 'Try it'), 'Try it');
  await expect.poll(() => w.slack.modal()).toBeDefined();
  await w.slack.submit({ words_0: KEPT });
  return { thread, message: await w.offering(thread, 'Ask again') };
}

describe('Try it', () => {
  test('on a fresh receipt says that the answer may be old, and one press asks the draft again', async () => {
    const w = await late();
    const { thread, message } = await tried(w);
    expect(message.text).toMatch(/perhaps without the last edit\n“Harbor.*cannot help.*This may be the old agent/s);
    expect(message.text).not.toContain('as it is now');

    await w.slack.click(message, 'Ask again');
    await w.shown(thread, /old agent.*Editor asked the draft again/s);
    await arrive(w);
    await w.slack.click(await w.offering(thread, 'Ask again'), 'Ask again', 'UMEMBER');
    const fresh = await w.shown(thread, /as it is now\n“Welcome.*as deployed\n“Harbor.*Member asked the draft again/s);
    expect([fresh.ts, fresh.buttons, fresh.text.includes(OLD)]).toEqual([message.ts, [], false]);
    expect(w.callsTo('runSession').filter((call: any) => call.body.config.deployment)).toHaveLength(1);
    expect(new Set(w.callsTo('runSession').map((call) => call.name)).size).toBe(4);
    expect(w.audit('test-chat').at(-1)).toMatchObject({ user: 'UEDITOR', pressedBy: 'UMEMBER' });
  });

  test('two presses at once ask once, and one that was stopped can be made again', async () => {
    const w = await late();
    const { thread, message } = await tried(w);
    const held = gate();
    w.google.fault = ({ method }) => (method === 'runSession' ? held.opened.then(() => undefined) : undefined);
    await Promise.all(['UEDITOR', 'UMEMBER'].map((user) => w.slack.click(message, 'Ask again', user)));
    await expect.poll(() => [...w.slack.ephemerals('UEDITOR'), ...w.slack.ephemerals('UMEMBER')]).toHaveLength(1);
    await expect.poll(() => said(w)).toHaveLength(3);
    w.slack.say({ text: '@Arc stop', thread });
    await w.shown(thread, 'The waiting was stopped');
    held.open();
    await w.slack.click(await w.offering(thread, 'Ask again'), 'Ask again');
    await w.shown(thread, /old agent.*try 3/s);
    expect(said(w)).toHaveLength(4);
  });

  test('a 400 just after the edit is put down to it', async () => {
    const w = await late();
    w.google.callers.afterPatch = { ms: 60_000, status: 'INVALID_ARGUMENT' };
    const { message } = await tried(w);
    expect(message.text).toMatch(/did not take the message.*just edited, and Google can refuse messages for a minute/s);
  });
});

describe('a test chat', () => {
  test('says nothing of edits when there was none, whatever else the changelog holds', async () => {
    const w = await late();
    w.google.deploy('kiosk', w.google.saveVersion('Release 2'));
    const { thread, answer } = await chat(w, KEPT);
    expect(answer.text).not.toContain('⚠️');
    expect(w.labels(thread)).not.toContain('Ask again');
  });

  test.each([0, 360_000, -360_000])(
    'counts an edit in the console, with Google’s clock %i ms ahead',
    async (clockOffsetMs) => {
      const w = await late({ clockOffsetMs });
      const editedAt = Date.parse(editInConsole(w).createTime) + clockOffsetMs;
      // It is on the second page.
      for (let count = 0; count < 25; count++) w.google.saveVersion(`v${count}`);
      const { answer } = await chat(w, KEPT);
      expect(answer.text).toMatch(/cannot help.*This may be the old agent/s);
      const by = Number(/date\^(\d+)/.exec(JSON.stringify(answer.blocks))?.[1]) * 1000;
      expect(by - editedAt).toBeGreaterThan(LAG_MS - 2_000);
      expect(by - editedAt).toBeLessThan(LAG_MS + 62_000);
    },
  );

  test('takes an edit for arrived once its time is over, by Google’s clock', async () => {
    const w = await late({ clockOffsetMs: 360_000 });
    editInConsole(w).createTime = new Date(Date.now() - LAG_MS - 5_000).toISOString();
    expect((await chat(w, KEPT)).answer.text).not.toContain('⚠️');
  });

  test('counts an Undo that Google does not log', async () => {
    const w = await late({ restoreLog: 'none' });
    const thread = await receipt(w);
    await w.slack.click(await w.offering(thread, 'Undo'), 'Undo');
    await w.slack.click(await w.offering(thread, 'Restore'), 'Restore');
    await expect.poll(() => w.audit('undo')).toHaveLength(1);
    for (const entry of w.google.app.changelogs) entry.createTime = new Date(0).toISOString();
    expect((await chat(w, KEPT)).answer.text).toContain(OLD);
  });

  test('counts a turn’s edit that the changelog does not list yet', async () => {
    const w = await late({ changelogDelayMs: 60_000 });
    w.google.script = (turn) => turn.change('agents/front-desk', fixed);
    await w.finished(w.ask('fix it'));
    expect((await chat(w, KEPT)).answer.text).toContain(OLD);
  });

  test('does not take a changelog that it cannot read for an unchanged draft', async () => {
    const w = await late();
    w.google.denied.add('ces.changelogs.list');
    const { thread, answer } = await chat(w, KEPT);
    expect(answer.text).toMatch(/cannot help.*could not tell whether the draft was just edited/s);
    expect(w.labels(thread)).toContain('Ask again');
  });

  test('doubts a session that began before an edit, and asks again in a new one with the words as they read now', async () => {
    const w = await team();
    w.google.callers.followsEdits = false;
    const { thread } = await chat(w, 'hello');
    editInConsole(w);
    const message = w.slack.say({ text: 'The machine kept my crad', thread });
    await w.shown(thread, /cannot help.*session began before the last edit/s);
    await w.slack.edit(message, KEPT);
    await w.slack.click(await w.offering(thread, 'Ask again'), 'Ask again', 'UMEMBER');
    const fresh = await w.shown(thread, /Asked again, in a new session: “The machine kept my card”.*Welcome/s);
    expect(fresh.text).not.toContain('⚠️');
    expect(w.audit('test-chat').at(-1)).toMatchObject({ user: 'UEDITOR', pressedBy: 'UMEMBER' });
    await expect.poll(() => w.labels(thread)).toEqual(['Hand to Arc', 'Set variables', 'Restart']);
  });

  test('does not say a deleted message again, and tells Arc which answers may be old', async () => {
    const w = await late();
    const { thread } = await chat(w, 'hello');
    editInConsole(w);
    const message = w.slack.say({ text: KEPT, thread });
    const answer = await w.offering(thread, 'Ask again');
    await w.slack.delete(message);
    await w.slack.click(answer, 'Ask again');
    await w.told('UEDITOR', 'nothing was sent to the agent');
    expect(said(w)).toEqual(['hello', KEPT]);
    await w.slack.click(answer, 'Hand to Arc');
    await expect
      .poll(() => w.sent()[0])
      .toMatch(/cannot help with that.\n> \(This answer may come from the agent as it was/);
    expect(w.sent()[0]!.match(/may come from/g)).toHaveLength(1);
  });

  test('keeps its session through a 400 that follows an edit', async () => {
    const w = await late();
    const { thread } = await chat(w, 'I lost my card');
    w.google.callers.afterPatch = { ms: 60_000, status: 'FAILED_PRECONDITION' };
    editInConsole(w);
    w.slack.say({ text: '1234', thread });
    expect((await w.shown(thread, 'can refuse messages for a minute')).text).not.toContain('expired');
    w.google.callers.afterPatch = undefined;
    w.slack.say({ text: '1234', thread });
    await w.shown(thread, 'The card is locked');
  });

  test('with personal sign-in, only the author can have the words said again', async () => {
    const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'], timing: { draftLagMs: LAG_MS } });
    editInConsole(w);
    const { thread, answer } = await chat(w, KEPT);
    const before = w.slack.ephemerals('UMEMBER').length;
    await w.slack.click(answer, 'Ask again', 'UMEMBER');
    await expect.poll(() => w.slack.ephemerals('UMEMBER')).toHaveLength(before + 1);
    await w.slack.click(answer, 'Ask again');
    await w.shown(thread, /Asked again.*Welcome/s);
    expect(w.callsTo('runSession').map((call) => call.caller)).toEqual(Array(2).fill('editor@example.com'));
  });
});
