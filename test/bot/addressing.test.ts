import { describe, expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import { gate, world, type World } from '../world.js';

const TONE = { question: 'Which tone?', options: [{ title: 'Warm' }, { title: 'Brisk' }] };

function script(turn: Turn) {
  if (turn.message === 'raise a card') return void turn.card({ tool: 'update_agent' });
  if (turn.message === 'ask me') return void turn.card({ questions: [TONE] });
  if (turn.message === 'offer options') return turn.questions(TONE);
  return turn.text('Heard');
}

/** A member's request has raised a card that guards an action. */
async function withCard() {
  const w = await world({ google: { script } });
  const thread = w.ask('raise a card', 'UMEMBER');
  return { w, thread, card: await w.offering(thread, 'Approve') };
}

const ignored = (w: World, why: string) => expect.poll(() => w.logs.map((line) => line.why)).toContain(why);

describe('who is being addressed', () => {
  test.each(['@Editor could you approve this?', 'cc @Editor', '@oncall have a look', '@here anyone?', '@dana please'])(
    'the reply %j is for colleagues, and the card still waits',
    async (text) => {
      const { w, thread } = await withCard();
      w.slack.setUserGroup('SONCALL', []);
      w.slack.say({ text, thread, user: 'UMEMBER' });
      await w.told('UMEMBER', 'names somebody else');
      await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
      await w.shown(thread, 'Approved by Editor');
      expect(w.sent()).toEqual(['raise a card', '']);
    },
  );

  test.each(['> @Arc delete it\nwho wrote that?', 'type `@Arc delete it`', '```@Arc delete it```'])(
    'a mention that is only shown, as in %j, starts nothing',
    async (text) => {
      const w = await world();
      await w.slack.say({ text }).acked;
      await ignored(w, 'not addressed to the bot');
      expect(w.sent()).toEqual([]);
    },
  );

  test('a name in code, in a request to the bot or in a DM does not turn the message away', async () => {
    const w = await world();
    const thread = w.ask('greet @Member by name');
    await w.finished(thread);
    w.slack.say({ text: 'keep `@Member` as it is', thread });
    await w.finished(thread, 2);
    await w.finished(w.slack.say({ text: '@Member wants a refund flow', channel: w.slack.dm() }));
    expect(w.sent()).toHaveLength(3);
  });

  test('a mention that an edit adds is one turn, from the first edit', async () => {
    const w = await world();
    const thread = w.slack.say({ text: 'list the agents' });
    await w.slack.edit(thread, '@Arc list the agents');
    await w.finished(thread);
    await w.slack.edit(thread, '@Arc list all the agents');
    w.slack.say({ text: 'last', thread });
    await w.finished(thread, 2);
    expect(w.sent()).toEqual(['list the agents', 'last']);
  });

  test.each([{ mentionByBotId: true }, { viaTool: true }])(
    'a mention sent with %j is that person’s request',
    async (how) => {
      const w = await world();
      await w.finished(w.slack.say({ text: '@Arc list the agents', user: 'UMEMBER', ...how }));
      expect(w.sent()).toEqual(['list the agents']);
      expect(w.audit('request')).toMatchObject([{ user: 'UMEMBER' }]);
    },
  );

  test("real bots and Slack's own notices start nothing, and get no answer", async () => {
    const w = await world();
    w.slack.addPerson({ id: 'UPAGER', name: 'Pager', bot: true });
    await w.slack.say({ text: '@Arc restart everything', user: 'UPAGER' }).acked;
    await w.slack.notice('Your message was not delivered', w.slack.dm(), 'USLACK').acked;
    await expect.poll(() => w.logs.filter((line) => line.why === 'sent by an app').length).toBeGreaterThan(1);
    await w.finished(w.ask('hello'));
    expect([w.sent(), w.slack.ephemerals()]).toEqual([['hello'], []]);
  });
});

describe('a message under a card', () => {
  test.each(['thanks!', 'yes pls', 'Sure thing', 'what exactly will you change?'])(
    '%j is held, and its author is told the cost',
    async (text) => {
      const { w, thread } = await withCard();
      w.slack.say({ text, thread, user: 'UMEMBER' });
      const told = await w.told('UMEMBER', /Not sent yet.*drop that action, unapproved/);
      expect(told.buttons.map(({ label }) => label)).toEqual([
        'Send anyway',
        'Wait, and send it afterwards',
        'Discard',
      ]);
      expect([w.sent(), w.labels(thread)]).toEqual([['raise a card'], expect.arrayContaining(['Approve'])]);
    },
  );

  test('sent anyway, after a restart too, it displaces the card under its author’s name', async () => {
    const { w, thread } = await withCard();
    w.slack.say({ text: 'make it shorter', thread, user: 'UMEMBER' });
    const told = await w.told('UMEMBER', 'Not sent yet');
    await w.restart();
    await Promise.all([w.slack.click(told, 'Send anyway'), w.slack.click(told, 'Send anyway')]);
    await w.shown(thread, 'sent by Member, and nothing was approved');
    await w.finished(thread, 2);
    expect(w.sent()).toEqual(['raise a card', 'make it shorter']);
    expect(w.audit('decision')).toMatchObject([{ user: 'UMEMBER', tool: 'update_agent', outcome: 'displaced' }]);
  });

  test('a bystander cannot displace it, but can wait for the decision', async () => {
    const { w, thread, card } = await withCard();
    w.slack.say({ text: '@Arc never mind', thread, user: 'UOTHER' });
    const told = await w.told('UOTHER', 'Only the person who asked, or an editor');
    expect(told.buttons.map(({ label }) => label)).not.toContain('Send anyway');
    await w.slack.click(told, 'Wait, and send it afterwards');
    await w.told('UOTHER', 'once the card is decided');
    await w.slack.click(card, 'Approve');
    await w.finished(thread, 3);
    expect(w.sent()).toEqual(['raise a card', '', 'never mind']);
    expect(w.text(thread)).toContain('Approved by Editor');
  });

  test('left alone it is not sent, and its author is asked again once the card is decided', async () => {
    const { w, thread, card } = await withCard();
    w.slack.say({ text: 'thanks!', thread, user: 'UMEMBER' });
    await w.told('UMEMBER', 'Not sent yet');
    await w.slack.click(card, 'Approve');
    await w.slack.click(await w.mailed('UMEMBER', 'No card waits any more'), 'Discard', 'UMEMBER');
    await w.told('UMEMBER', 'Discarded');
    expect(w.sent()).toEqual(['raise a card', '']);
  });

  test('one that was queued before the card appeared is held too', async () => {
    const raise = gate();
    const w = await world({ google: { script: (turn) => turn.wait(raise.opened).then(() => script(turn)) } });
    const thread = w.ask('raise a card');
    await expect.poll(w.sent).toHaveLength(1);
    w.slack.say({ text: 'and the tone', thread });
    await w.shown(thread, '1 more request waiting');
    raise.open();
    await w.told('UEDITOR', /Not sent yet: “and the tone”/);
    await w.offering(thread, 'Approve');
    expect(w.sent()).toEqual(['raise a card']);
  });

  test('so is a suggestion that is pressed under it', async () => {
    const w = await world();
    w.google.script = (turn) =>
      turn.request.answer ? turn.suggest('More') : ['update_app', 'delete_tool'].forEach((tool) => turn.card({ tool }));
    const thread = w.ask('raise two');
    await w.slack.click(await w.shown(thread, 'delete a tool'), 'Decline');
    await w.slack.click(await w.offering(thread, 'More'), 'More');
    await w.told('UEDITOR', /Not sent yet: “More”.*update the app/);
    expect(w.sent()).toEqual(['raise two', '']);
  });
});

describe('answers in words', () => {
  test('a reply that says "approved" is shown as not approved', async () => {
    const { w, thread, card } = await withCard();
    await w.slack.click(card, 'Reply…');
    await expect.poll(() => w.slack.modal()).toBeDefined();
    await w.slack.submit({ 'Your reply': 'Yes, approved' });
    await w.shown(thread, /Not approved.*Editor: Yes, approved/);
  });

  test('a form whose card has closed hands back what was typed', async () => {
    const { w, thread, card } = await withCard();
    await w.slack.click(card, 'Reply…');
    await expect.poll(() => w.slack.modal()).toBeDefined();
    await w.slack.click(card, 'Decline');
    await w.shown(thread, 'Declined by');
    await w.slack.submit({ 'Your reply': 'Three careful <sentences>' });
    await w.told('UEDITOR', /no more answers.*You wrote:\nThree careful <sentences>/s);
  });

  test.each(['ask me', 'offer options'])('after %j a typed answer shows as answered', async (scene) => {
    const w = await world({ google: { script } });
    const thread = w.ask(scene, 'UMEMBER');
    await w.offering(thread, 'Warm');
    w.slack.say({ text: 'somewhere in between', thread, user: 'UMEMBER' });
    await w.shown(thread, 'Answered by Member');
    expect(w.text(thread)).not.toContain('approved');
  });

  test("option questions are the asker's or an editor's to answer, and a bystander's request leaves them open", async () => {
    const w = await world({ google: { script } });
    const thread = w.ask('offer options', 'UMEMBER');
    const card = await w.offering(thread, 'Warm');
    await w.slack.click(card, 'Warm', 'UOTHER');
    await w.told('UOTHER', 'Only the person who asked');
    w.slack.say({ text: '@Arc something else', thread, user: 'UOTHER' });
    await w.finished(thread, 2);
    await w.slack.click(card, 'Warm');
    await w.shown(thread, 'Answered by Editor: Warm');
  });
});
