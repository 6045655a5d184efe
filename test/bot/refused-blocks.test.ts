import { describe, expect, test } from 'vitest';
import { refusingBlocks, type Fault } from '../../src/sandbox/slack/index.js';
import { releasing } from '../releases/releasing.js';
import { personal } from '../sign-in/personal.js';
import { world, type World } from '../world.js';
import { approving } from './approving.js';
import { FORMS, replying } from './form-scenes.js';

const refusing = (refused: string) => refusingBlocks(({ type }) => type === refused && `unsupported type: ${type}`);
const refusals = (w: World) => w.logs.filter(({ message }) => message === 'Slack refused what the bot sent');
const noted = (w: World) => w.logs.filter(({ kind }) => kind === 'refused').map(({ path, type }) => `${path} ${type}`);

describe('the log', () => {
  test('has the pointer and the rule, and nothing that Slack quotes', async () => {
    const w = await world({ google: { script: (turn) => turn.text('Mrs Okafor owes 4711') } });
    w.slack.onCall(refusingBlocks(({ type, text }) => type === 'markdown' && `${text as string} cannot be drawn`));
    await w.finished(w.ask('go'));
    expect(refusals(w)[0]).toMatchObject({
      severity: 'WARNING',
      code: 'invalid_blocks',
      faults: [{ pointer: '/blocks/0', rule: expect.stringMatching(/^… cannot.* drawn$/), block: 'markdown' }],
    });
    expect(JSON.stringify(w.logs)).not.toMatch(/Okafor|owes 4711/);
    expect(noted(w)).toContainEqual(expect.stringMatching(/^chat\.\w+\.blocks\[\] invalid_blocks$/));
    expect(await (await w.get('/metrics')).text()).toMatch(/from="slack",kind="refused"} [1-9]/);
  });

  test('has that of a stream, whose reply comes by edits', async () => {
    const w = await world({ google: { script: async (turn) => (await turn.wait(refused), turn.text('All done')) } });
    w.slack.onCall(refusing('task_update'));
    const refused = expect
      .poll(() => noted(w))
      .toEqual(['chat.startStream.chunks[] invalid_chunks'])
      .then(() => undefined);
    await w.shown(w.slack.say({ text: 'go', channel: w.slack.dm() }), 'All done');
    await refused;
  });
});

describe('a card', () => {
  test('in plain sections says all that it said, and can be approved', async () => {
    const w = await approving();
    const usual = await w.offering(w.ask('ask first', 'UMEMBER'), 'Approve');
    w.slack.onCall(refusing('context'));
    const thread = w.ask('ask first', 'UMEMBER');
    const card = await w.offering(thread, 'Approve');
    expect(card.text).toContain('Tool: ');
    for (const { text } of usual.blocks
      .flatMap((block) => block.elements ?? [])
      .filter(({ type }) => type === 'plain_text'))
      expect(card.text).toContain(text);
    await w.slack.click(card, 'Approve');
    await w.shown(thread, 'Approved by Editor');
  });

  test.each(['section', 'button'])('without any %s has no button, and says which are missing', async (type) => {
    const w = await approving();
    w.slack.onCall(refusing(type));
    const thread = w.ask('ask first', 'UMEMBER');
    expect((await w.shown(thread, 'buttons are missing: Approve · Decline')).text).toContain('Arc wants to');
    expect(w.labels(thread)).not.toContain('Approve');
  });
});

test('an open request that Slack will update in no form is taken down, and the thread is told', async () => {
  const w = await releasing();
  await w.edit('New.');
  const { thread, request } = await w.request();
  w.slack.onCall(({ method, args }) =>
    method.startsWith('chat.') && JSON.stringify(args).includes('TICKET-7') ? { error: 'invalid_blocks' } : undefined,
  );
  await w.slack.click(request, 'Add a note…', 'UMEMBER');
  await expect.poll(() => w.slack.modal('UMEMBER')).toBeDefined();
  await w.slack.submit({ words_0: 'TICKET-7' }, 'UMEMBER');
  await w.shown(thread, 'Slack would not show a message here');
  await expect.poll(() => w.slack.message(request)).toBeUndefined();
});

describe('a private answer', () => {
  test.each<[string, Partial<Fault>, string]>([
    ['JSON', {}, 'response_url.blocks[] invalid_blocks'],
    ['a bare code', { bare: true }, 'response_url invalid_blocks'],
  ])('that is refused with %s comes in a plain form, also where the bot is no member', async (_, shape, path) => {
    const w = await world();
    const hook = refusing('context');
    w.slack.onCall(async (call) => {
      const fault = call.method === 'response_url' ? await hook(call) : undefined;
      return fault && { ...fault, ...shape };
    });
    await w.slack.command('/arc status', { channel: 'CNOBOT' });
    await w.told('UEDITOR', 'New threads here use');
    expect(w.slack.ephemerals()).toHaveLength(1);
    expect(noted(w)).toEqual([path]);
  });

  test.each(['here', 'in the DM'])('comes as bare text %s', async (where) => {
    const w = await world({ timing: where === 'here' ? {} : { presentMs: 0 } });
    w.slack.onCall(refusing('section'));
    await w.slack.command('/arc status');
    expect((await (where === 'here' ? w.told : w.mailed)('UEDITOR', 'Nothing is running')).blocks).toEqual([]);
  });

  test('keeps the link of a button', async () => {
    const w = await personal();
    w.slack.onCall(refusing('button'));
    await w.slack.command('/arc login');
    expect((await w.told('UEDITOR', 'Sign in with Google')).fallback).toMatch(
      /<http[^|]+state=[^|]+\|Sign in with Google>/,
    );
  });

  test('that Slack takes in no form leaves a word', async () => {
    const w = await world();
    w.slack.onCall(({ args }) => (JSON.stringify(args).includes('running') ? { error: 'msg_too_long' } : undefined));
    await w.slack.command('/arc status');
    await w.told('UEDITOR', /would not show a message for you.*msg_too_long/);
  });
});

describe('a form', () => {
  const WAYS: Record<string, string> = {
    'Your reply': 'Mention @Arc with your answer',
    'Refunds fail': 'Mention @Arc with your question',
    'Why should it go live': 'needs no form',
    'What does the caller say?': '/arc try',
    'Both days count': 'Choose a period',
    'Make prod like dev': 'in a thread on prod',
    Address: '/arc login and the address',
  };

  test.each(Object.keys(FORMS))('with “%s” that is refused gives the cause and another way', async (name) => {
    const { w, user, press } = await FORMS[name]();
    const pressable = () => w.slack.ephemerals(user).flatMap(({ buttons }) => buttons.map(({ label }) => label));
    const before = pressable();
    w.slack.onCall(refusing('input'));
    await press();
    const { text } = await w.told(user, 'Slack refused the form’s layout (invalid_arguments)');
    expect(text).toContain(WAYS[name] ?? 'its log');
    expect(text).not.toContain('in time');
    expect(pressable()).toEqual(before);
    expect(noted(w)).toEqual(['views.open.view.blocks[] invalid_arguments']);
  });

  test('that opened blank shows the cause in its place', async () => {
    const { w, press } = await replying();
    await w.restart({}, { formWaitMs: 0 });
    w.slack.onCall(async ({ method }) => {
      if (method === 'users.info') await expect.poll(() => w.slack.modal()).toBeDefined();
      return undefined;
    });
    w.slack.onCall(refusing('input'));
    await press();
    await expect.poll(() => w.slack.modal()?.text).toMatch(/refused the form’s layout.*Mention @Arc/);
    expect(noted(w)).toEqual(['views.update.view.blocks[] invalid_arguments']);
  });

  test.each<[Fault, string]>([
    [{ error: 'expired_trigger_id' }, 'The form could not be opened in time. Press the button again.'],
    [{ error: 'view_too_large' }, 'Slack refused the form’s layout (view_too_large)'],
    [{ error: 'invalid_trigger_id' }, 'Slack did not open the form (invalid_trigger_id). Press the button again.'],
    [{ status: 503 }, 'Slack did not open the form (http_503). Press the button again.'],
  ])('that meets %j says: %s', async (fault, sentence) => {
    const { w, press } = await replying();
    w.slack.failNext('views.open', fault);
    await press();
    await w.told('UEDITOR', sentence);
  });
});

test.each([
  ['context', /so this is a plain one\..*Nothing waits for you/s, true],
  ['button', /a plain one without buttons.*Nothing waits for you/s, false],
  ['mrkdwn', /would not show this page \(invalid_arguments\).*\/arc status/s, false],
])('App Home without any %s is a plain page', async (type, text, hasButtons) => {
  const w = await world();
  w.slack.onCall(refusing(type));
  await w.slack.openTab('home');
  await expect.poll(() => w.slack.home()?.text).toMatch(text);
  expect(w.slack.home()!.buttons.length > 0).toBe(hasButtons);
  expect(refusals(w)[0]).toMatchObject({
    method: 'views.publish',
    faults: expect.arrayContaining([expect.objectContaining({ rule: `unsupported type: ${type}` })]),
  });
});
