import { describe, expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import { approving } from '../bot/approving.js';
import { personal } from '../sign-in/personal.js';
import { gate, world, type World } from '../world.js';

// Words count as their author's, whoever presses the button that sends them, and a press that sends nothing uses nothing up.

const MEANT = 'I meant to ask Arc';

async function chat(w: World, words = 'to change the greeting') {
  await w.slack.command(`/arc try ${words}`);
  await expect.poll(() => w.slack.history()).toHaveLength(1);
  const [thread] = w.slack.history();
  return { thread, answer: await w.offering(thread, MEANT) };
}

describe('I meant to ask Arc', () => {
  const script = (turn: Turn) => turn.card({ tool: 'update_agent' });

  test('counts as its author’s when a member presses it', async () => {
    const w = await world({ google: { script } });
    const { thread, answer } = await chat(w);
    await w.slack.click(answer, MEANT, 'UMEMBER');
    await w.slack.click(await w.offering(thread, 'Withdraw'), 'Withdraw', 'UMEMBER');
    await w.told('UMEMBER', 'Only the person who asked');
    expect(w.audit('request')).toMatchObject([{ user: 'UEDITOR', pressedBy: 'UMEMBER' }]);
  });

  test('on a production app is not for a member, and does not let its author approve', async () => {
    const w = await approving({}, { google: { script } });
    const { thread, answer } = await chat(w);
    for (const label of [MEANT, 'Hand to Arc']) await w.slack.click(answer, label, 'UMEMBER');
    await expect.poll(() => w.audit('refusal').map(({ outcome }) => outcome)).toEqual(['not-editor', 'not-editor']);
    await w.slack.click(answer, MEANT, 'ULEAD');
    await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
    await w.told('UEDITOR', 'You asked for this');
    expect(w.sent()).toEqual(['Try to change the greeting']);
  });

  test('with personal sign-in is for its author alone', async () => {
    const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'] });
    const { thread, answer } = await chat(w);
    await w.slack.click(answer, MEANT, 'UMEMBER');
    await w.told('UMEMBER', 'Only Editor can send this');
    await w.slack.click(answer, MEANT);
    await w.shown(thread, 'You said: Try to change');
    expect(w.callers('streamChatAiAssistant')).toEqual(['editor@example.com']);
  });

  test('that cannot be sent leaves the chat as it was', async () => {
    const w = await world();
    const { thread, answer } = await chat(w);
    w.google.fault = (call) => (call.body?.message ? { error: 'PERMISSION_DENIED' } : undefined);
    await w.slack.click(answer, MEANT);
    await w.offering(thread, 'Retry');
    expect(w.labels(thread)).toContain(MEANT);
    w.slack.say({ text: 'I lost my card', thread });
    await w.shown(thread, 'last four digits');
  });
});

test('the words of somebody who may no longer ask are not sent by another’s Retry', async () => {
  const w = await world();
  w.google.fault = (call) => (call.body?.message ? { error: 'PERMISSION_DENIED' } : undefined);
  const failed = await w.offering(w.ask('delete it', 'UMEMBER'), 'Retry');
  w.google.fault = undefined;
  await w.restart({ ARC_USERS: 'UOTHER' });
  await w.slack.click(failed, 'Retry');
  await w.told('UEDITOR', 'These are Member’s words');
  expect(w.sent()).toEqual([]);
});

test('with personal sign-in, a request that was set aside waits for its own author’s press', async () => {
  const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'] });
  const held = gate();
  w.google.fault = (call) => (call.body?.message ? held.opened.then(() => ({ error: 'INVALID_ARGUMENT' })) : undefined);
  const thread = w.ask('first');
  await w.shown(thread, 'Working');
  w.slack.say({ text: '@Arc second', thread, user: 'UMEMBER' });
  await w.shown(thread, '1 more request');
  held.open();
  const failed = await w.offering(thread, 'Send only the rest');
  w.google.fault = undefined;
  await w.slack.click(failed, 'Send only the rest');
  await w.told('UEDITOR', 'Only Member can send this');
  await w.slack.click(failed, 'Retry');
  await w.shown(thread, 'You said: first');
  expect(w.sent()).toEqual(['first']);
  await w.slack.click(failed, 'Send only the rest', 'UMEMBER');
  await expect.poll(w.sent).toEqual(['first', 'second']);
});

test('with personal sign-in, only its author has a tried sentence compared', async () => {
  const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'] });
  for (const id of ['kiosk', 'web']) w.google.deploy(id, w.google.saveVersion(id));
  w.google.script = (turn) => turn.change('agents/front-desk', { instruction: 'New' });
  const thread = w.ask('change');
  await w.slack.click(await w.offering(thread, 'Try it'), 'Try it');
  await expect.poll(() => w.slack.modal()).toBeDefined();
  await w.slack.submit({ words_0: 'Hello' });
  const trial = await w.shown(thread, 'as deployed');
  await expect.poll(() => w.labels(thread).join()).toContain('Compare with');
  await w.slack.click(w.slack.message(trial)!, w.labels(thread).at(-1)!, 'UMEMBER');
  await w.told('UMEMBER', 'Only Editor can send this');
  expect(w.callsTo('runSession')).toHaveLength(2);
});

test.each([
  ['edited', 'export the agents as a table', ['hello', 'export the agents as a table']],
  ['deleted', undefined, ['hello']],
])('Ask Arc anyway sends a message that was %s as it reads now', async (_, text, sent) => {
  const w = await world();
  const thread = w.ask('hello');
  await w.finished(thread);
  const slip = w.slack.say({ text: '@Arc exprot', thread });
  const hint = await w.told('UEDITOR', 'looks like a command');
  await (text ? w.slack.edit(slip, `@Arc ${text}`) : w.slack.delete(slip));
  await w.slack.click(hint, 'Ask Arc anyway');
  await (text ? w.finished(thread, 2) : w.told('UEDITOR', 'has been deleted'));
  expect(w.sent()).toEqual(sent);
});

describe('Have Arc fix them', () => {
  const FIX = 'Have Arc fix them';
  const fixes = (w: World) => w.sent().filter((text) => text.includes('Find out why'));

  async function result(w: World) {
    w.google.script = async (turn) => {
      if (turn.message === 'run') await turn.runEvaluations({ stepMs: 1, outcomes: { 'lock-lost-card': 'fail' } });
      turn.text('Noted.');
    };
    const thread = w.ask('run');
    await w.finished(thread, 2);
    return { thread, message: await w.offering(thread, FIX) };
  }

  test('stays for its starter where Google keeps a colleague out of the session', async () => {
    const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'], google: { othersSessions: 'denied' } });
    const { thread, message } = await result(w);
    await w.slack.click(message, FIX, 'UMEMBER');
    await w.shown(thread, 'Not sent');
    expect(w.text(thread)).not.toContain('asked Arc to fix');
    await w.slack.click(await w.offering(thread, FIX), FIX);
    await w.shown(thread, 'Editor asked Arc to fix them');
    expect(fixes(w)).toHaveLength(1);
  });

  test('stays while a colleague’s press waits for their sign-in, and still counts once', async () => {
    const w = await personal({ signedIn: ['UEDITOR'] });
    const { thread, message } = await result(w);
    await w.slack.click(message, FIX, 'UMEMBER');
    await expect.poll(() => w.links('UMEMBER')).toHaveLength(1);
    await w.slack.click(await w.offering(thread, FIX), FIX);
    await w.shown(thread, 'Editor asked Arc to fix them');
    await w.signIn('UMEMBER');
    w.slack.say({ text: '@Arc next', thread, user: 'UMEMBER' });
    await expect.poll(() => w.sent().at(-1)).toBe('next');
    expect(fixes(w)).toHaveLength(1);
  });

  test('stays after a refusal, and takes that reply’s Retry along once it is sent', async () => {
    const w = await world();
    const { thread, message } = await result(w);
    w.google.fault = (call) => (call.body?.message ? { error: 'PERMISSION_DENIED' } : undefined);
    await w.slack.click(message, FIX, 'UMEMBER');
    await w.offering(thread, 'Retry');
    w.google.fault = undefined;
    await w.slack.click(await w.offering(thread, FIX), FIX);
    await w.shown(thread, 'Editor asked Arc to fix them');
    await expect.poll(() => w.labels(thread)).not.toContain('Retry');
  });
});

test('suggestions stay where the chosen one could not be sent', async () => {
  const w = await world({ google: { script: (turn) => (turn.text('Done'), turn.suggest('One', 'Two')) } });
  const thread = w.ask('go');
  const reply = await w.offering(thread, 'One');
  w.google.fault = (call) => (call.body?.message ? { error: 'PERMISSION_DENIED' } : undefined);
  await w.slack.click(reply, 'One');
  await w.offering(thread, 'Retry');
  expect(w.labels(thread)).toEqual(['One', 'Two', 'Retry']);
  expect(w.text(thread)).not.toContain('chose');
});

test('a member cannot end an editor’s chat on production with Retry', async () => {
  const w = await approving();
  const { thread, answer } = await chat(w);
  w.google.fault = (call) => (call.body?.message ? { error: 'PERMISSION_DENIED' } : undefined);
  await w.slack.click(answer, 'Hand to Arc');
  const failed = await w.offering(thread, 'Retry');
  w.google.fault = undefined;
  await w.slack.click(failed, 'Retry', 'UMEMBER');
  await w.told('UMEMBER', /editors/);
  await w.slack.click(failed, 'Retry', 'ULEAD');
  await w.shown(thread, 'Lead handed this test chat to Arc');
});

test('Ask Arc why stays until it is sent, and then counts once', async () => {
  const w = await personal({ signedIn: ['UEDITOR'], timing: { feedMs: 50, burstMs: 50 } });
  await w.slack.command('/arc watch');
  await expect.poll(() => w.slack.history().at(-1)?.text).toContain('to follow');
  w.google.change('agents/front-desk', { instruction: 'x' }, 'ann@example.com');
  const item = () => w.slack.history().find(({ text }) => text.includes('ann@example.com'))!;
  await expect.poll(item).toBeDefined();
  const offered = item();
  await w.slack.click(offered, 'Ask Arc why', 'UMEMBER');
  await w.told('UMEMBER', /sign in/i);
  expect(item().buttons.map(({ label }) => label)).toContain('Ask Arc why');
  await Promise.all([w.slack.click(offered, 'Ask Arc why'), w.slack.click(offered, 'Ask Arc why')]);
  await expect.poll(() => item().text).toContain('Editor asked Arc why');
  await w.told('UEDITOR', /already (pressed|asked)/);
  expect(w.sent()).toHaveLength(1);
});
