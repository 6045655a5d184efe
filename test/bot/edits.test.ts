import { describe, expect, test } from 'vitest';
import type { MessageRef } from '../../src/sandbox/slack/index.js';
import { later } from '../clock.js';
import { gate, world, type World } from '../world.js';
import { approving } from './approving.js';
import { busy } from './busy.js';

/** `waiting` sends a message that has to wait behind the running turn. */
async function queueing() {
  const { w, thread, end } = await busy();
  const waiting = async (text: string) => {
    const message = w.slack.say({ text, thread });
    await w.shown(thread, '1 more request');
    return message;
  };
  return { w, thread, end, waiting };
}

/** The last line of each request that Arc has had, once a further one has shown that nothing else is on its way. */
async function allSent(w: World, thread: MessageRef) {
  const asked = () => w.sent().map((text) => text.split('\n').at(-1));
  w.slack.say({ text: '@Arc the end', thread });
  await expect.poll(asked).toContain('the end');
  return asked().slice(0, -1);
}

/** The event of an edit, made `at` seconds after its message, for a test to deliver when it likes. */
function change({ channel, ts }: MessageRef, root: MessageRef, at: number, before: string, text: string) {
  const message = { type: 'message', user: 'UEDITOR', ts, thread_ts: root.ts };
  return {
    type: 'message',
    subtype: 'message_changed',
    channel,
    ts: (Number(ts) + at).toFixed(6),
    message: { ...message, text },
    previous_message: { ...message, text: before },
  };
}

describe('a message that got a hint', () => {
  async function hinted(where: 'thread' | 'top') {
    const w = await world();
    const thread = w.ask(where === 'top' ? 'exprot' : 'hello');
    if (where === 'thread') await w.finished(thread);
    const slip = where === 'top' ? thread : w.slack.say({ text: '@Arc exprot', thread });
    await expect.poll(() => w.slack.ephemerals('UEDITOR')[0]?.buttons[0]?.label).toBe('Ask Arc anyway');
    return { w, thread, slip, hint: w.slack.ephemerals('UEDITOR')[0] };
  }

  test('runs the command that it is corrected to, once', async () => {
    const { w, thread, slip, hint } = await hinted('thread');
    await w.slack.edit(slip, '@Arc export');
    await expect.poll(() => w.slack.files(thread)).toHaveLength(1);
    await w.slack.edit(slip, '@Arc export please');
    await w.slack.click(hint, 'Ask Arc anyway');
    await w.told('UEDITOR', 'sent nothing more');
    expect(await allSent(w, thread)).toEqual(['hello']);
    expect(w.slack.files(thread)).toHaveLength(1);
  });

  test.each(['thread', 'top'] as const)(
    'is asked once corrected to a question, after a restart (%s)',
    async (where) => {
      const { w, thread, slip, hint } = await hinted(where);
      await w.stop();
      later(3_600_000);
      await w.start();
      await w.slack.edit(slip, '@Arc how do I export?');
      await w.shown(thread, 'You said: how do I export?');
      await w.slack.click(hint, 'Ask Arc anyway');
      await w.told('UEDITOR', 'sent nothing more');
      expect((await allSent(w, thread)).filter((text) => text !== 'hello')).toEqual(['how do I export?']);
    },
  );

  test('is not asked again by an edit after Ask Arc anyway', async () => {
    const { w, thread, slip, hint } = await hinted('thread');
    await w.slack.click(hint, 'Ask Arc anyway');
    await w.finished(thread, 2);
    await w.slack.edit(slip, '@Arc how do I export?');
    expect(await allSent(w, thread)).toEqual(['hello', 'exprot']);
  });

  test('is not sent once it is deleted, at the top of a channel either', async () => {
    const { w, slip, hint } = await hinted('top');
    await w.slack.delete(slip);
    await w.slack.click(hint, 'Ask Arc anyway');
    await w.told('UEDITOR', 'has been deleted');
    expect(w.sent()).toEqual([]);
  });
});

test.each([
  ['edited', '@Arc freeze the wording of the greeting', ['freeze the wording of the greeting']],
  ['deleted', undefined, []],
])('a command that came as a mention and was %s goes to Arc instead as it reads now', async (_, text, sent) => {
  const w = await world();
  const message = w.ask('freeze: the greeting');
  const offer = await w.told('UEDITOR', 'the greeting');
  await (text ? w.slack.edit(message, text) : w.slack.delete(message));
  await w.slack.click(offer, offer.buttons.find(({ label }) => /ask/i.test(label))!.label);
  await w.told('UEDITOR', text ? 'Sent to Arc' : 'has been deleted');
  await expect.poll(w.sent).toEqual(sent);
});

test('a mention that was sent too early is asked once its question is added', async () => {
  const w = await world();
  const thread = w.ask('');
  await expect.poll(() => w.slack.ephemerals('UEDITOR')).toHaveLength(1);
  await w.slack.edit(thread, '@Arc list the agents');
  await w.finished(thread);
  expect(w.sent()).toEqual(['list the agents']);
});

describe('a waiting message', () => {
  test('that was withdrawn by naming a colleague runs when an edit adds the mention, once', async () => {
    const { w, thread, end, waiting } = await queueing();
    const message = await waiting('is this safe?');
    await w.slack.edit(message, 'is this safe? cc @Member');
    await w.told('UEDITOR', /withdrawn.*Add @Arc/);
    await w.slack.edit(message, 'never mind');
    await w.slack.edit(message, '@Arc is this safe? cc @Member');
    await w.slack.edit(message, '@Arc is this really safe? cc @Member');
    end.open();
    await w.finished(thread, 2);
    await w.slack.edit(message, 'cc @Member');
    await w.slack.edit(message, '@Arc again');
    expect(await allSent(w, thread)).toEqual(['slow', 'is this really safe? cc @Member']);
    expect(w.slack.ephemerals('UEDITOR')).toHaveLength(1);
  });

  test('in a shared thread is not sent once it has no mention', async () => {
    const { w, thread, end, waiting } = await queueing();
    const message = await waiting('@Arc remove the billing agent');
    await w.slack.say({ text: 'hm', user: 'UMEMBER', thread }).acked;
    await w.slack.edit(message, 'never mind');
    await w.told('UEDITOR', 'withdrawn');
    end.open();
    expect(await allSent(w, thread)).toEqual(['slow']);
  });

  test('gives way to the command that it is edited to', async () => {
    const { w, thread, end, waiting } = await queueing();
    await w.slack.edit(await waiting('what is going on?'), '@Arc status');
    await w.told('UEDITOR', 'Running for');
    end.open();
    expect(await allSent(w, thread)).toEqual(['slow']);
  });

  test('that an edit brings back is covered by a Stop which overtakes that edit', async () => {
    const { w, thread, waiting } = await queueing();
    const message = await waiting('is this safe?');
    await w.slack.edit(message, 'cc @Member');
    await w.told('UEDITOR', 'withdrawn');
    const lookUp = gate();
    w.slack.onCall((call) => (call.args.user === 'UOTHER' ? lookUp.opened.then(() => undefined) : undefined));
    await w.slack.edit(message, '@Arc is this safe, @Colleague?');
    await w.slack.click(await w.offering(thread, 'Stop'), 'Stop');
    await w.shown(thread, 'Dropped 1 waiting request');
    lookUp.open();
    expect(await allSent(w, thread)).toEqual(['slow']);
  });

  test('keeps its latest form when Slack delivers its edits late or twice', async () => {
    const { w, thread, end, waiting } = await queueing();
    const message = await waiting('one');
    const [second, third] = [
      change(message, thread, 1, 'one', 'two <@UMEMBER>'),
      change(message, thread, 2, 'two <@UMEMBER>', 'three'),
    ];
    for (const event of [third, second, third]) await w.slack.emit(event);
    end.open();
    expect(await allSent(w, thread)).toEqual(['slow', 'three']);
  });

  test('is not brought back by an edit that Slack delivers after its deletion', async () => {
    const { w, thread, end, waiting } = await queueing();
    const message = await waiting('one');
    await w.slack.edit(message, 'one @Member');
    await w.slack.delete(message);
    await w.slack.emit(change(message, thread, 9, 'one <@UMEMBER>', '<@UARC> one'));
    end.open();
    expect(await allSent(w, thread)).toEqual(['slow']);
  });
});

test('a message that Slack delivers after the edit which took its mention away is not sent', async () => {
  const w = await world();
  const thread = w.ask('hello');
  await w.finished(thread);
  w.slack.configure({ events: [] });
  const message = w.slack.say({ text: 'over to you, @Member', thread });
  w.slack.configure({ events: ['message.channels', 'app_mention'] });
  const edit = change(message, thread, 1, '<@UARC> delete it', 'over to you, <@UMEMBER>');
  await w.slack.emit(edit);
  await w.slack.emit({ ...edit.previous_message, channel: thread.channel });
  expect(await allSent(w, thread)).toEqual(['hello']);
});

describe('the Retry of a request that Arc has had', () => {
  async function failing(edit?: string) {
    const end = gate();
    const w = await world();
    w.google.script = async (turn) => {
      await turn.wait(end.opened);
      if (w.sent().length === 1) turn.error('INTERNAL', 'broke');
    };
    const thread = w.ask('frist');
    await expect.poll(w.sent).toHaveLength(1);
    if (edit) await w.slack.edit(thread, edit);
    end.open();
    return { w, thread, reply: await w.offering(thread, 'Retry') };
  }

  test('sends the words of an edit that was made while it ran', async () => {
    const { w, reply } = await failing('@Arc first');
    await w.slack.click(reply, 'Retry');
    await expect.poll(w.sent).toEqual(['frist', 'first']);
  });

  test('goes with the mention, and no edit sends it again', async () => {
    const { w, thread } = await failing();
    await w.slack.edit(thread, 'for @Member');
    await expect.poll(() => w.labels(thread)).toEqual([]);
    await w.slack.edit(thread, '@Arc first');
    expect(await allSent(w, thread)).toEqual(['frist']);
  });
});

describe('what quotes a message', () => {
  test('Stop’s Dropped line follows its edit and its deletion, after a restart too', async () => {
    const { w, thread, waiting } = await queueing();
    const message = await waiting('the password is hunter2');
    w.slack.say({ text: 'stop', thread });
    await w.shown(thread, /Dropped.*hunter2/);
    await w.restart();
    await w.slack.edit(message, 'the password is $& secret');
    await w.shown(thread, 'Dropped 1 waiting request: “the password is $& secret” from Editor.');
    await w.slack.delete(message);
    await w.shown(thread, 'Dropped 1 waiting request: a deleted message from Editor.');
    expect(JSON.stringify(w.slack.replies(thread))).not.toContain('password');
    expect(w.sent()).toEqual(['slow']);
  });

  test('a notice forgets the one that is deleted, however long ago it was posted', async () => {
    const { w, thread, end } = await queueing();
    const [first] = ['secret', 'harmless'].map((text) =>
      w.slack.say({ text: `@Arc ${text}`, user: 'UMEMBER', thread }),
    );
    await w.shown(thread, '2 more requests');
    w.slack.say({ text: 'stop', user: 'UMEMBER', thread });
    await w.shown(thread, /withdrew.*secret/);
    end.open();
    await w.shown(thread, 'Done');
    await w.stop();
    later(3 * 3_600_000);
    await w.start();
    await w.slack.delete(first);
    await w.shown(thread, 'a deleted message from Member; “harmless” from Member');
  });

  test('a title follows an edit, and Arc’s own does not come back after a deletion', async () => {
    const w = await world();
    w.google.script = (turn) => turn.title('About the secret plan');
    const thread = w.slack.say({ text: 'secret plan', channel: w.slack.dm() });
    const title = () => w.slack.session(thread)?.title;
    await expect.poll(title).toBe('About the secret plan');
    await w.slack.edit(thread, 'a plan');
    await expect.poll(title).toBe('a plan');
    await w.slack.delete(thread);
    await expect.poll(title).toBe('Untitled');
    w.slack.say({ text: 'go on', thread });
    await w.finished(thread, 2);
    await w.slack.command('/arc sessions');
    expect((await w.told('UEDITOR', 'go on')).text).not.toContain('secret');
    expect(title()).toBe('go on');
  });

  test('a card’s copy shows an edit as one, and drops the words of a deletion after it was decided', async () => {
    const w = await approving();
    const thread = w.ask('account 4711\nask first', 'UMEMBER');
    await w.copy();
    await w.slack.edit(thread, '@Arc ask first, politely');
    await w.heard('edited since Arc read it');
    expect(w.posts().join()).toContain('politely');
    expect(w.posts().join()).not.toContain('4711');
    await w.slack.click(await w.copy(), 'Approve');
    await w.offering(thread, 'Undo');
    await w.restart();
    await w.slack.delete(thread);
    await expect.poll(() => w.posts().join()).not.toContain('politely');
  });

  test('a card’s copy does not get what is written in a DM after it was sent on', async () => {
    const w = await approving();
    const thread = w.inDm('ask first');
    await w.slack.click(await w.offering(thread, 'Ask for approval'), 'Ask for approval', 'UMEMBER');
    await w.copy();
    await w.slack.edit(thread, 'between us');
    await w.heard('edited since Arc read it');
    expect(w.posts().join()).not.toMatch(/between us|ask first/);
  });
});
