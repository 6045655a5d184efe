import { describe, expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import { BOT_USER } from '../../src/sandbox/slack/workspace.js';
import { world } from '../world.js';

const change = (turn: Turn) => turn.change('tools/lock-card', { description: crypto.randomUUID() });

describe('a near miss', () => {
  test('gets a private hint, and posts nothing', async () => {
    const w = await world();
    const slips = {
      sesions: '/arc sessions',
      'Sesions 2': '/arc sessions',
      undo: '@Arc undo',
      'rol back': '/arc rollback',
      relase: '/arc release',
      'changes prd': '/arc changes [app]”? The bot has no app “prd”',
      'cals card-support': '/arc calls card-support”?',
      'freez card-support': '/arc freeze card-support”?',
      'unfreeze all good now': '/arc unfreeze [app]”?',
      'log in': '/arc login',
      chnages: '/arc changes”?',
      'status prod': '/arc status',
      hlep: '/arc help',
      'resme Travel notice design': '/arc resume',
    };
    for (const [index, [typed, meant]] of Object.entries(slips).entries()) {
      await w.slack.command(`/arc ${typed}`);
      await expect
        .poll(() => w.slack.ephemerals()[index]?.text, { message: typed })
        .toContain(`Did you mean “${meant}`);
    }
    expect(w.slack.ephemerals().filter(({ text }) => text.includes('no app'))).toHaveLength(1);
    expect([w.slack.history(), w.sent()]).toEqual([[], []]);
  });

  test('can be asked anyway, once', async () => {
    const w = await world();
    await w.slack.command('/arc undo');
    const hint = await w.told('UEDITOR', 'looks like a command');
    await Promise.all([w.slack.click(hint, 'Ask Arc anyway'), w.slack.click(hint, 'Ask Arc anyway')]);
    await expect.poll(() => w.slack.history()).toHaveLength(1);
    const [thread] = w.slack.history();
    await w.finished(thread);
    w.slack.say({ text: '@Arc exprot', thread });
    const second = await w.told('UEDITOR', '“@Arc export”');
    await Promise.all([w.slack.click(second, 'Ask Arc anyway'), w.slack.click(second, 'Ask Arc anyway')]);
    w.slack.say({ text: 'last', thread });
    await w.shown(thread, 'You said: last');
    expect(w.sent()).toEqual(['undo', 'exprot', 'last']);
  });

  test('an ordinary word or sentence is none', async () => {
    const w = await world();
    const questions = ['hello', 'fallback', 'change it', 'change', 'undo the greeting change', 'chances of a refund?'];
    questions.push(
      'charges',
      'channels',
      'expert',
      'stats',
      'forgot',
      'try, if you can, a shorter one',
      'unfreeze it?',
    );
    for (const text of questions) await w.slack.command(`/arc ${text}`);
    await expect.poll(() => w.sent().toSorted()).toEqual(questions.toSorted());
  });
});

test('a short answer in a session is for Arc, however like a command it looks', async () => {
  const w = await world();
  const thread = w.ask('hello');
  await w.finished(thread);
  const answers = ['charges', 'channels', 'changes', 'exprot', 'freeze', '@Arc charges', '@Arc revert', '@Arc resume'];
  for (const text of answers) w.slack.say({ text, thread });
  await expect
    .poll(() => w.sent().toSorted())
    .toEqual(['hello', ...answers.map((each) => each.replace('@Arc ', ''))].toSorted());
  expect(w.slack.ephemerals()).toEqual([]);
});

test("@Arc undo opens the preview of the thread's latest receipt", async () => {
  const w = await world();
  const thread = w.ask('hello');
  await w.finished(thread);
  w.slack.say({ text: '@Arc undo', thread });
  await w.told('UEDITOR', 'no receipt to undo');
  w.google.script = change;
  w.slack.say({ text: 'edit the tool', thread });
  await w.offering(thread, 'Undo');
  w.slack.say({ text: '@Arc Undo!', thread });
  await w.offering(thread, 'Restore');
  expect(w.sent()).toEqual(['hello', 'edit the tool']);
});

describe('/arc resume', () => {
  test.each([
    'Travel notice design',
    'travel  NOTICE design',
    '“Travel notice design”',
    'Travel notice design · /arc resume c1',
  ])('takes %j', async (typed) => {
    const w = await world();
    w.google.seedSession({ id: 'c1', title: 'Travel notice design', messages: ['a', 'b'] });
    await w.slack.command(`/arc resume ${typed}`);
    await expect.poll(() => w.slack.history()[0]?.text).toBe('Editor resumed the session “Travel notice design”');
  });

  const LONG = `refunds · ${'a long title '.repeat(12)}`;
  test.each([
    ['alpha · beta pricing', 'alpha · beta pricing'],
    ['alpha · beta pricing', '*alpha · beta pricing* · someone@example.com · Today 10:00'],
    ['why so slow? · 返金', 'why so slow？ · 返金'],
    ['🎉', '🎉'],
    [LONG, 'as listed'],
  ])('takes the title %j as %j', async (title, typed) => {
    const w = await world();
    w.google.seedSession({ id: 'c1', title });
    w.google.seedSession({ id: 'c2', title: 'alpha' });
    await w.slack.command('/arc sessions');
    const listed = /^refunds.*…/m.exec((await w.told('UEDITOR', 'Sessions')).text)?.[0];
    await w.slack.command(`/arc resume ${listed ?? typed}`);
    await expect.poll(() => w.slack.history()[0]?.text).toContain(`resumed the session “${title.slice(0, 40)}`);
  });

  test.each([
    ['DEDITOR', 'in somebody else’s DM'],
    ['CSECRET', 'in a private channel'],
  ])('links to a thread in %s only for those who can open it', async (place, where) => {
    const w = await world({ env: { ARC_EDITORS: 'UEDITOR,UMEMBER' } });
    w.slack.addChannel('CSECRET', { kind: 'group', members: ['UEDITOR', BOT_USER] });
    const channel = place === 'DEDITOR' ? w.slack.dm() : place;
    w.google.seedSession({ id: 'c1', title: 'Refund flow' });
    await w.slack.command('/arc resume c1', { channel });
    await expect.poll(() => w.slack.history(channel)).toHaveLength(1);
    await w.shown(w.slack.history(channel)[0], 'Recap');
    await w.slack.command('/arc resume Refund flow', { user: 'UMEMBER' });
    expect(JSON.stringify((await w.told('UMEMBER', where)).blocks)).not.toContain(channel);
    await w.slack.command('/arc resume c1');
    expect(JSON.stringify((await w.told('UEDITOR', 'already has a thread')).blocks)).toContain(channel);
  });

  test('alone gives its usage, and answers a title that is unknown, shared or has a thread in private', async () => {
    const w = await world();
    for (const id of ['c1', 'c2']) w.google.seedSession({ id, title: 'Refund flow' });
    await w.finished(w.ask('check the greeting'));
    const answers = {
      '': 'Name the session',
      'Travel notes': 'no session by that name',
      'Refund flow': 'Several sessions',
      'check the greeting': 'already has a thread',
    };
    for (const [typed, answer] of Object.entries(answers)) {
      await w.slack.command(`/arc resume ${typed}`);
      await w.told('UEDITOR', answer);
    }
    expect(w.sent()).toEqual(['check the greeting']);
  });
});

test("lists name each thread's channel, and hold the threads in which a person asked", async () => {
  const w = await world();
  const thread = w.ask('check the greeting');
  await w.finished(thread);
  w.slack.say({ text: '@Arc and Spanish', thread, user: 'UMEMBER' });
  await w.finished(thread, 2);
  await w.slack.command('/arc sessions', { user: 'UMEMBER' });
  expect(JSON.stringify((await w.told('UMEMBER', 'check the greeting')).blocks)).toContain('<#CGENERAL>');
});

test('an open App Home follows a stop and an approval', async () => {
  const w = await world();
  w.google.script = (turn) =>
    turn.message === 'slow' ? turn.wait() : turn.request.answer ? turn.text('ok') : turn.card({ tool: 'update_app' });
  await w.slack.openTab('home');
  const [stop, card] = [await w.offering(w.ask('slow'), 'Stop'), await w.offering(w.ask('card', 'UMEMBER'), 'Approve')];
  await expect.poll(() => w.slack.home()?.text).toMatch(/update the app.*running turns\nslow/s);
  await Promise.all([w.slack.click(stop, 'Stop'), w.slack.click(card, 'Approve')]);
  await expect.poll(() => w.slack.home()?.text).toMatch(/Nothing waits for you.*Nothing is running/s);
});

test('a message that is held for a card is listed as not sent, until it runs', async () => {
  const w = await world();
  w.google.script = (turn) => (turn.message === 'card' ? turn.card({ tool: 'update_app' }) : turn.wait());
  await w.slack.openTab('home');
  const thread = w.ask('card');
  await w.offering(thread, 'Approve');
  w.slack.say({ text: 'what exactly will you change?', thread });
  const held = await w.told('UEDITOR', 'Not sent yet');
  await expect.poll(() => w.slack.home()?.text).toMatch(/running turns\ncard.*not sent yet.*recent threads/s);
  await w.slack.click(held, 'Send anyway');
  await expect.poll(() => w.slack.home()?.text).toMatch(/running turns\ncard(?!.*not sent yet)/s);
});

describe('forget', () => {
  test('keeps the link through a passing fault, and says "deleted" only when it is', async () => {
    const w = await world();
    const thread = w.ask('hello');
    await w.finished(thread);
    const [{ session }] = w.google.turns;
    w.google.fault = ({ method }) => (method === 'sessions.delete' ? { error: 'UNAVAILABLE' } : undefined);
    w.slack.say({ text: '@Arc forget', thread });
    await w.slack.click(await w.offering(thread, 'Forget'), 'Forget');
    const again = await w.shown(thread, 'nothing was forgotten');
    w.google.fault = undefined;
    await w.slack.click(again, 'Forget');
    await w.shown(thread, 'Editor deleted this session');
    expect(w.google.session(session)).toBeUndefined();
    w.slack.say({ text: '@Arc forget', thread });
    await w.told('UEDITOR', 'nothing to forget');
  });

  test('takes the old title and Retry with it', async () => {
    const w = await world();
    w.google.script = (turn) => (turn.title('Old topic'), turn.error('INTERNAL', 'Oops'));
    const thread = w.slack.say({ text: 'hello', channel: w.slack.dm() });
    await w.offering(thread, 'Retry');
    await expect.poll(() => w.slack.session(thread)?.title).toBe('Old topic');
    w.slack.say({ text: 'forget', thread });
    await w.slack.click(await w.offering(thread, 'Forget'), 'Forget');
    await expect.poll(() => [w.labels(thread), w.slack.session(thread)?.title]).toEqual([[], 'Untitled']);
  });
});

test('an export names who asked and who decided, the real tools, and the receipts', async () => {
  const w = await world();
  w.google.script = (turn) => {
    if (!turn.request.answer) return void turn.card({ tool: 'update_tool' });
    change(turn);
    return turn.text('Done');
  };
  const thread = w.ask('edit the tool', 'UMEMBER');
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  await w.offering(thread, 'Undo');
  w.slack.say({ text: '@Arc export', thread });
  await expect.poll(() => w.slack.files(thread)).toHaveLength(1);
  const text = String(w.slack.files(thread)[0].bytes);
  expect(text).toMatch(
    /Request by Member.*Card for update\\_tool.*Decision by Editor.*Approved: update\\_tool.*Tool: update\\_tool.*```diff/s,
  );
  expect(text).not.toMatch(/PENDING|kestrel/);
});
