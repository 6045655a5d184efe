import { describe, expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import { gate, world } from '../world.js';

const TONE = {
  question: 'Which tone?',
  options: [{ title: 'Warm', details: 'Friendly', submitText: 'Use a warm tone' }, { title: 'Brisk' }],
};
const LANGUAGE = { question: 'Which language?', options: [{ title: 'English' }, { title: 'Spanish' }] };

function raising(...cards: Parameters<Turn['card']>[0][]) {
  return (turn: Turn) => {
    if (turn.message !== 'change it') return turn.text('Heard');
    turn.think('Finalizing the update', 'I will add the variable.');
    return cards.forEach((card) => turn.card(card));
  };
}
const bare = raising({ tool: 'update_app' });

test('a bare card is worded from its tool and the last thought, and claims no more', async () => {
  const w = await world({ google: { script: bare } });
  const thread = w.ask('change it');
  const card = await w.offering(thread, 'Approve');
  expect(card.text).toMatch(/Arc wants to update the app.*update_app.*I will add the variable.*does not say exactly/s);
  await expect.poll(() => w.slack.session(thread)?.status).toBe('suspended');
});

test("a full card shows its context, targets and Arc's labels", async () => {
  const targets = [{ resource: 'x/agents/a', displayName: 'Disputes', action: 'DELETE' }];
  const w = await world({
    google: {
      script: raising({
        tool: 'delete_agent',
        context: '*Sure* <!here>?',
        positiveLabel: 'Delete it',
        negativeLabel: 'Keep',
        targets,
      }),
    },
  });
  const card = await w.offering(w.ask('change it'), 'Delete it');
  expect(card.text).toMatch(/delete an agent.*\*Sure\* <!here>\?.*delete Disputes/s);
  expect(card.buttons.map((button) => button.label)).toEqual(['Delete it', 'Keep', 'Reply…', 'Withdraw']);
});

test.each([
  ['Approve', true, 'Approved by Editor'],
  ['Decline', false, 'Declined by Editor'],
])(
  '%s counts once, after a restart too, and shows only when Arc has accepted it',
  async (label, confirmed, outcome) => {
    const w = await world({ google: { script: bare } });
    const thread = w.ask('change it', 'UMEMBER');
    const card = await w.offering(thread, label);
    await w.restart();
    const arrive = gate();
    w.google.fault = (call) => (call.body?.confirmationResponse ? arrive.opened : undefined);
    await Promise.all([w.slack.click(card, label), w.slack.click(card, label)]);
    await w.shown(thread, 'Sending the answer of Editor');
    await w.told('UEDITOR', 'takes no more answers');
    arrive.open();
    await w.shown(thread, outcome);
    await w.shown(thread, 'Heard');
    expect(w.google.turns.map((turn) => turn.request.answer?.confirmed)).toEqual([undefined, confirmed]);
    expect(w.audit('decision')).toMatchObject([
      { user: 'UEDITOR', tool: 'update_app', outcome: outcome.split(' ')[0].toLowerCase() },
    ]);
    await expect.poll(() => w.slack.session(thread)?.status).toBe('active');
  },
);

test.each([
  ['UEDITOR', 'Ask an editor: @UEDITOR'],
  [undefined, 'Nobody is an editor yet'],
])('with editors %s a member is told who can, and the card stays usable', async (editors, answer) => {
  const w = await world({ google: { script: bare }, env: { ARC_EDITORS: editors } });
  const thread = w.ask('change it', 'UMEMBER');
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve', 'UMEMBER');
  await w.told('UMEMBER', answer);
  expect(w.labels(thread)).toContain('Approve');
  expect(w.google.turns).toHaveLength(1);
});

test('a reply in words goes as the answer, never as an approval', async () => {
  const w = await world({ google: { script: bare } });
  const thread = w.ask('change it');
  await w.slack.click(await w.offering(thread, 'Reply…'), 'Reply…');
  await expect.poll(() => w.slack.modal()).toBeDefined();
  await w.slack.submit({ 'Your reply': 'Use a <b> & c' });
  await w.shown(thread, 'Answered by Editor: Use a <b> & c');
  expect(w.google.turns[1].request.answer).toEqual({
    confirmationId: 'step-idx-12',
    answerText: 'Use a <b> & c',
    card: expect.anything(),
  });
});

test('several cards wait at once, and the same id in another session is another card', async () => {
  const w = await world({ google: { script: raising({ tool: 'update_app' }, { tool: 'delete_tool' }) } });
  const [first, second] = [w.ask('change it'), w.ask('change it')];
  await w.shown(second, 'delete a tool');
  await w.slack.click(await w.shown(first, 'delete a tool'), 'Decline');
  await w.slack.click(await w.shown(first, 'update the app'), 'Approve');
  await w.finished(first, 3);
  expect(w.google.turns.slice(2).map(({ request }) => [request.answer?.card.tool, request.answer?.confirmed])).toEqual([
    ['delete_tool', false],
    ['update_app', true],
  ]);
  expect(w.labels(second).filter((label) => label === 'Approve')).toHaveLength(2);
});

test.each(['yes', 'Yes!', 'ok, go ahead', ':+1:'])('a typed %j is held back with a hint', async (text) => {
  const w = await world({ google: { script: bare } });
  const thread = w.ask('change it');
  await w.offering(thread, 'Approve');
  w.slack.say({ text, thread });
  await w.shown(thread, 'does not approve');
  expect(w.google.turns).toHaveLength(1);
  expect(w.labels(thread)).toContain('Approve');
});

test('a message that is sent anyway consumes the cards, and they say so', async () => {
  const w = await world({ google: { script: bare } });
  const thread = w.ask('change it');
  await w.offering(thread, 'Approve');
  w.slack.say({ text: 'yes, but call it marker', thread });
  await w.slack.click(await w.told('UEDITOR', 'Not sent yet'), 'Send anyway');
  await w.shown(thread, 'a later message took its place, sent by Editor');
  await w.finished(thread, 2);
  expect(w.labels(thread)).toEqual([]);
});

test('a card says when it has expired', async () => {
  const w = await world();
  w.google.script = (turn) => turn.card({ tool: 'update_app', expireTime: new Date(Date.now() + 300).toISOString() });
  const thread = w.ask('change it');
  await w.shown(thread, 'This card has expired');
  expect(w.labels(thread)).toEqual([]);
});

test.each(['http', 'status', 'empty'] as const)(
  'an answer that Arc no longer waits for is not shown as approved (%s)',
  async (unknownCard) => {
    const w = await world({
      google: {
        unknownCard,
        script: (turn) => turn.emit({ confirmationRequest: { confirmationId: 'x', tool: 'update_app' } } as never),
      },
    });
    const thread = w.ask('change it');
    const card = await w.offering(thread, 'Approve');
    w.google.fault = (call) => {
      Object.assign(call.body?.confirmationResponse ?? {}, { confirmationId: 'gone' });
      return undefined;
    };
    await w.slack.click(card, 'Approve');
    await w.shown(thread, 'This card has expired');
    expect(w.text(thread)).not.toMatch(/Approved|app is wrong/);
  },
);

test('an approval that Google refuses leaves the card usable', async () => {
  const w = await world({ google: { script: bare } });
  const thread = w.ask('change it');
  const card = await w.offering(thread, 'Approve');
  w.google.fault = (call) => (call.body?.confirmationResponse ? { error: 'RESOURCE_EXHAUSTED' } : undefined);
  await w.slack.click(card, 'Approve');
  const again = await w.shown(thread, 'You can answer again');
  w.google.fault = undefined;
  await w.slack.click(again, 'Approve');
  await w.shown(thread, 'Approved by Editor');
  expect(w.google.turns).toHaveLength(2);
});

describe('questions', () => {
  const asking =
    (...questions: (typeof TONE | typeof LANGUAGE)[]) =>
    (turn: Turn) =>
      turn.message === 'go' ? turn.questions(...questions) : turn.text('Heard');

  test('a card that only asks may be answered by the asker, and by no other member', async () => {
    const w = await world({ google: { script: raising({ questions: [TONE] }) } });
    const thread = w.ask('change it', 'UMEMBER');
    const card = await w.offering(thread, 'Warm');
    await w.slack.click(card, 'Warm', 'UOTHER');
    await w.told('UOTHER', 'Only the person who asked');
    await w.slack.click(card, 'Warm', 'UMEMBER');
    await w.shown(thread, 'Answered by Member: Warm');
    expect(w.google.turns[1].request.answer?.answerText).toBe('> Which tone?\nUse a warm tone');
  });

  test('one option question has buttons and details', async () => {
    const w = await world({ google: { script: asking(TONE) } });
    const thread = w.ask('go');
    const card = await w.offering(thread, 'Brisk');
    expect(card.text).toContain('Warm: Friendly');
    await w.slack.click(card, 'Brisk');
    await w.shown(thread, 'Answered by Editor: Brisk');
    expect(w.sent()[1]).toBe('> Which tone?\nBrisk');
  });

  test('several have a form, with free text and skipping', async () => {
    const many = {
      question: 'Which queue?',
      options: Array.from({ length: 12 }, (_, n) => ({ title: `Queue ${n} ${'x'.repeat(90)}` })),
    };
    const w = await world({ google: { script: asking(TONE, LANGUAGE, many) } });
    const thread = w.ask('go');
    await w.slack.click(await w.offering(thread, 'Answer…'), 'Answer…');
    await expect.poll(() => w.slack.modal()).toBeDefined();
    await w.slack.submit({ 'Which tone?': 'Warm', words_1: 'Welsh' });
    await w.finished(thread, 2);
    expect(w.sent()[1]).toBe('> Which tone?\nUse a warm tone\n\n> Which language?\nWelsh\n\n> Which queue?\n(skipped)');
  });

  test('a form that is sent empty shows as skipped', async () => {
    const w = await world({ google: { script: asking(TONE, LANGUAGE) } });
    const thread = w.ask('go');
    await w.slack.click(await w.offering(thread, 'Answer…'), 'Answer…');
    await expect.poll(() => w.slack.modal()).toBeDefined();
    await w.slack.submit({ words_1: '  ' });
    await w.shown(thread, 'Skipped by Editor.');
    expect(w.sent()[1]).toBe('> Which tone?\n(skipped)\n\n> Which language?\n(skipped)');
  });

  test('they can be skipped altogether', async () => {
    const w = await world({ google: { script: asking(TONE, LANGUAGE) } });
    const thread = w.ask('go');
    await w.slack.click(await w.offering(thread, 'Skip'), 'Skip');
    await w.shown(thread, 'Skipped by Editor');
    expect(w.sent()[1]).toMatch(/^Skip these questions/);
  });
});

test('a yes in any usual words is held back, and a yes with a condition is a reply', async () => {
  const w = await world({
    google: { script: (turn) => (turn.message === 'start' ? void turn.card() : turn.text('ok')) },
  });
  const thread = w.ask('start');
  await w.offering(thread, 'Approve');
  const yeses = [
    'yes please do',
    'Yes, go for it',
    'sounds good',
    ':+1::skin-tone-3:',
    'yes thank you',
    'approve it',
    'Yes - go ahead',
  ];
  for (const text of [...yeses, 'yes, but only the greeting']) w.slack.say({ text, thread });
  await w.slack.click(await w.told('UEDITOR', 'only the greeting'), 'Send anyway');
  await w.finished(thread, 2);
  expect(w.text(thread).match(/does not approve/g)).toHaveLength(yeses.length);
  expect(w.sent()).toEqual(['start', 'yes, but only the greeting']);
});
