import { describe, expect, test } from 'vitest';
import { approving } from './approving.js';

describe('a card from a public channel', () => {
  test('is copied with who asked, their words and a link, and needs no other message', async () => {
    const w = await approving();
    const thread = w.ask('ask first', 'UMEMBER');
    const copy = await w.copy();
    expect(copy.text).toMatch(/Member.* asks for approval in .*their thread.*“ask first”.*update_agent.*production/s);
    expect(JSON.stringify(copy.blocks)).toContain(thread.ts.replace('.', ''));
    expect(copy.buttons.map(({ label }) => label)).toEqual(['Approve', 'Decline', 'Reply…']);
    await w.shown(thread, 'Sent to');
    await expect.poll(() => w.slack.replies(thread)).toHaveLength(1);
  });

  test('sets its mentions off from the asker’s name, and answers a typed verdict with what to do', async () => {
    const w = await approving();
    w.ask('ask first', 'UMEMBER');
    const copy = await w.copy();
    expect(copy.fallback).toMatch(/^<@UEDITOR> <@ULEAD> · Member asks/);
    expect(JSON.stringify(copy.blocks)).toContain('<@ULEAD> · *Member*');
    const notice = w.slack.say({ text: 'help', user: 'ULEAD', channel: w.slack.dm('ULEAD') });
    await w.told('ULEAD', 'What you can do');
    const hints = () =>
      w.slack.ephemerals('ULEAD').filter(({ text }) => text.includes('Press a button on the request'));
    for (const [index, said] of [
      { text: '@Arc approve', thread: copy },
      { text: '@Arc *No*, thanks', thread: copy },
      { text: '@Arc :+1:', channel: 'CAPPROVALS' },
      { text: 'yes', thread: notice },
    ].entries()) {
      w.slack.say({ ...said, user: 'ULEAD' });
      await expect.poll(hints).toHaveLength(index + 1);
    }
    expect([w.sent(), w.answers()]).toEqual([['ask first'], []]);
    await w.finished(w.ask('yes'));
    await w.slack.click(hints()[0], 'Ask Arc anyway');
    await expect.poll(() => w.sent().at(-1)).toMatch(/approve$/);
  });

  test('is decided once by two presses at once, and both show the outcome', async () => {
    const w = await approving();
    const thread = w.ask('ask first', 'UMEMBER');
    const [card, copy] = [await w.offering(thread, 'Approve'), await w.copy()];
    await Promise.all([w.slack.click(copy, 'Approve', 'ULEAD'), w.slack.click(card, 'Approve')]);
    await w.offering(thread, 'Undo');
    const outcome = /Approved by \w+/.exec(w.text(thread))![0];
    await w.heard(outcome);
    expect(w.answers()).toEqual([true]);
    expect(w.slack.history('CAPPROVALS')).toMatchObject([{ buttons: [] }]);
    await w.shown(thread, /@(Member|UMEMBER)>? · \w+ approved your request/);
  });

  test('is answered from the copy after a restart', async () => {
    const w = await approving();
    const thread = w.ask('ask first', 'UMEMBER');
    const copy = await w.copy();
    await w.restart();
    await w.slack.click(copy, 'Decline', 'ULEAD');
    await w.heard('Declined by Lead');
    await w.shown(thread, 'Lead declined your request');
    expect(w.answers()).toEqual([false]);
    expect(w.posts()).toHaveLength(1);
  });

  test('gets one reminder, which pings those who can approve', async () => {
    const w = await approving({}, { timing: { reminderMs: 150 } });
    w.ask('ask first', 'UEDITOR');
    await w.heard('has waited');
    await w.restart();
    await w.slack.click(await w.copy(), 'Approve', 'ULEAD');
    await w.heard('Approved by Lead');
    const reminders = w.slack.history('CAPPROVALS').filter(({ text }) => text.includes('has waited'));
    expect(reminders.map(({ blocks }) => JSON.stringify(blocks).match(/<@\w+>/g))).toEqual([['<@ULEAD>']]);
  });

  test('says so when the approvals channel will not take it, and can be sent again', async () => {
    const w = await approving();
    await w.slack.removeBot('CAPPROVALS');
    const thread = w.ask('ask first', 'UMEMBER');
    await w.shown(thread, /could not be sent.*\/invite @Arc/);
    await w.slack.invite('CAPPROVALS');
    await w.slack.click(await w.offering(thread, 'Ask for approval'), 'Ask for approval', 'UMEMBER');
    await w.slack.click(await w.copy(), 'Approve');
    await w.offering(thread, 'Undo');
  });

  test('says so when its request is deleted, and the copy drops the words', async () => {
    const w = await approving();
    const thread = w.ask('ask first', 'UMEMBER');
    await w.copy();
    await w.slack.delete(thread);
    await w.heard('has been deleted');
    expect(w.posts().join()).not.toContain('ask first');
  });

  test('is not copied into the channel that it is in', async () => {
    const w = await approving();
    const thread = w.ask('ask first', 'UMEMBER', 'CAPPROVALS');
    await w.offering(thread, 'Approve');
    expect(w.labels(thread)).toEqual(['Approve', 'Decline', 'Reply…', 'Withdraw']);
    expect(w.posts().join()).not.toContain('asks for approval');
  });
});

describe('a card from a private place', () => {
  test('goes nowhere until its asker sends it, and the receipt follows so that an editor can undo', async () => {
    const w = await approving();
    const thread = w.inDm('my secret plan');
    await w.finished(thread);
    w.slack.say({ text: 'ask first', user: 'UMEMBER', thread });
    const card = await w.offering(thread, 'Ask for approval');
    expect(card.text).toContain('“Ask for approval” shares this card, the words of the request and later the receipt');
    expect(card.buttons[0]?.label).toBe('Ask for approval');
    expect(w.posts()).toEqual([]);

    await w.slack.click(card, 'Ask for approval', 'UMEMBER');
    await w.slack.click(card, 'Ask for approval', 'UMEMBER');
    const copy = await w.copy();
    expect(copy.text).toMatch(/from a private conversation.*“ask first”/s);
    await w.slack.click(copy, 'Approve', 'ULEAD');
    await w.slack.click(await w.copy('Try it'), 'Try it', 'ULEAD');
    await expect.poll(() => w.slack.modal('ULEAD')).toBeDefined();
    await w.slack.submit({ 'What does the caller say?': 'good morning' }, 'ULEAD');
    await w.heard('good morning');
    await w.slack.click(await w.copy('Undo'), 'Undo', 'ULEAD');
    await w.slack.click(await w.copy('Restore'), 'Restore', 'ULEAD');
    await w.shown(thread, /Restored/);
    await w.heard(/Restored/);
    expect(w.callsTo('versions.restore')).toHaveLength(1);
    expect(w.posts().filter((text) => text.includes('asks for approval'))).toHaveLength(1);
    expect(JSON.stringify(w.slack.history('CAPPROVALS'))).not.toContain('secret');

    await w.slack.command('/arc sessions', { user: 'ULEAD' });
    expect((await w.told('ULEAD', /session/i)).text).not.toContain('secret');
  });

  test('shows the words that would go, and sends neither edited ones nor a private reply', async () => {
    const w = await approving();
    const thread = w.inDm('account 4711\nask first');
    await w.shown(thread, 'The words: “account 4711');
    await w.slack.edit(thread, 'ask first');
    await expect.poll(() => w.text(thread)).not.toContain('4711');
    const card = await w.offering(thread, 'Ask for approval');
    await w.slack.click(card, 'Ask for approval', 'UMEMBER');
    await w.copy();
    expect(w.posts().join()).not.toContain('4711');

    const own = w.inDm('ask first', 'UEDITOR');
    await w.slack.click(await w.offering(own, 'Ask for approval'), 'Ask for approval');
    await w.heard('Editor asks for approval');
    await w.slack.click(await w.offering(own, 'Reply…'), 'Reply…');
    await expect.poll(() => w.slack.modal()).toBeDefined();
    await w.slack.submit({ 'Your reply': 'between us' });
    await w.heard('Answered by Editor');
    expect(w.posts().join()).not.toContain('between us');
  });

  test('is sent on by nobody but its asker', async () => {
    const w = await approving();
    w.slack.addChannel('CSECRET', { kind: 'group', members: ['UMEMBER', 'UEDITOR', 'UARC'] });
    const card = await w.offering(w.ask('ask first', 'UMEMBER', 'CSECRET'), 'Ask for approval');
    await w.slack.click(card, 'Ask for approval');
    await w.told('UEDITOR', 'Only Member, who asked');
    expect(w.posts()).toEqual([]);
  });

  test('goes to an editor whom the asker picks, where there is no approvals channel', async () => {
    const w = await approving({ approvals: undefined });
    const thread = w.inDm('ask first');
    await w.slack.click(await w.offering(thread, 'Ask for approval'), 'Ask for approval', 'UMEMBER');
    const picker = await w.told('UMEMBER', 'Whom do you want to ask?');
    expect(picker.buttons.map(({ label }) => label)).toEqual(['Editor', 'Lead']);
    await w.slack.click(picker, 'Lead', 'UMEMBER');
    const dm = w.slack.dm('ULEAD');
    await w.slack.click(await w.copy('Approve', dm), 'Approve', 'ULEAD');
    await w.shown(thread, 'Lead approved your request');
    await w.copy('Undo', dm);
    expect(w.posts(w.slack.dm('UEDITOR'))).toEqual([]);
  });

  test('can be sent although the editors could not be looked up when the card was raised', async () => {
    const w = await approving({ approvals: undefined, editors: ['SLEADS'] }, { timing: { lookupCacheMs: 1 } });
    w.slack.setUserGroup('SLEADS', ['UEDITOR', 'ULEAD']);
    w.google.script = (turn) => {
      w.slack.failNext('usergroups.users.list', { error: 'missing_scope' });
      return turn.card({ tool: 'update_agent' });
    };
    const card = await w.offering(w.inDm('ask first'), 'Ask for approval');
    expect(card.text).not.toContain('Lead');
    await w.slack.click(card, 'Ask for approval', 'UMEMBER');
    const picker = await w.told('UMEMBER', 'Whom do you want to ask?');
    expect(picker.buttons.map(({ label }) => label)).toEqual(['Editor', 'Lead']);
  });

  test('is not decided in their DM by somebody who has since ceased to be an editor', async () => {
    const w = await approving({ approvals: undefined, editors: ['SLEADS'] }, { timing: { lookupCacheMs: 1 } });
    w.slack.setUserGroup('SLEADS', ['UEDITOR', 'UOTHER']);
    await w.slack.click(await w.offering(w.inDm('ask first'), 'Ask for approval'), 'Ask for approval', 'UMEMBER');
    await w.slack.click(await w.told('UMEMBER', 'Whom do you want to ask?'), 'Colleague', 'UMEMBER');
    const copy = await w.copy('Approve', w.slack.dm('UOTHER'));
    w.slack.setUserGroup('SLEADS', ['UEDITOR']);
    await w.slack.click(copy, 'Approve', 'UOTHER');
    await w.told('UOTHER', 'Only');
    expect(w.answers()).toEqual([]);
  });

  test("goes to somebody from Slack's menu where everybody is an editor, but only if they can approve", async () => {
    const w = await approving({ approvals: undefined, editors: ['*'] });
    const thread = w.inDm('ask first');
    await w.slack.click(await w.offering(thread, 'Ask for approval'), 'Ask for approval', 'UMEMBER');
    const picker = await w.told('UMEMBER', 'Whom do you want to ask?');
    async function choose(person: string, answer: string) {
      await w.slack.click(picker, 'Choose somebody…', 'UMEMBER');
      await expect.poll(() => w.slack.modal('UMEMBER')).toBeDefined();
      await w.slack.submit({ person_0: person }, 'UMEMBER');
      await w.told('UMEMBER', answer);
    }
    await choose('UGUEST', 'not an editor of the app');
    await choose('UMEMBER', 'has had a hand in this');
    await choose('ULEAD', 'Asking Lead');
    await w.slack.click(await w.copy('Approve', w.slack.dm('ULEAD')), 'Approve', 'ULEAD');
    await w.shown(thread, 'Lead approved your request');
    expect(w.posts(w.slack.dm('UGUEST'))).toEqual([]);
  });
});

test('only its asker can withdraw a card, which declines it in both places', async () => {
  const w = await approving();
  const thread = w.ask('ask first', 'UMEMBER');
  const card = await w.offering(thread, 'Withdraw');
  await w.slack.click(card, 'Withdraw');
  await w.told('UEDITOR', 'Only Member, who asked, can withdraw');
  await w.slack.click(card, 'Withdraw', 'UMEMBER');
  await w.heard('Withdrawn by Member');
  expect(w.answers()).toEqual([false]);
});

test('App Home lists what an editor can decide and see, with who asked', async () => {
  const w = await approving();
  w.slack.addChannel('CSECRET', { kind: 'group', members: ['UMEMBER', 'ULEAD', 'UARC'] });
  await w.offering(w.ask('ask first', 'UMEMBER', 'CSECRET'), 'Approve');
  const home = async (user: string) => (await w.slack.openTab('home', user)) && w.slack.home(user)?.text;
  await expect.poll(() => home('ULEAD')).toMatch(/ask first.*asked by Member/s);
  await expect.poll(() => home('UEDITOR')).toContain('Nothing waits for you');
});
