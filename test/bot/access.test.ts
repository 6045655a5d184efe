import { describe, expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import { world, type World } from '../world.js';

const PEOPLE = {
  editor: 'UEDITOR',
  grouped: 'UGROUPED',
  asker: 'UMEMBER',
  member: 'UOTHER',
  unlisted: 'UUNLISTED',
  guest: 'UGUEST',
  outsider: 'UEXTERNAL',
};
type Kind = keyof typeof PEOPLE;
const EDITORS: Kind[] = ['editor', 'grouped'];
const OWNERS: Kind[] = [...EDITORS, 'asker'];
const USERS: Kind[] = [...OWNERS, 'member'];

function script(turn: Turn) {
  const scenes: Record<string, () => unknown> = {
    slow: () => turn.wait(),
    card: () => turn.card({ tool: 'update_app' }),
    question: () => turn.card({ questions: [{ question: 'Tone?', options: [{ title: 'Warm' }] }] }),
    change: () => turn.change('tools/lock-card', { description: crypto.randomUUID() }),
    suggest: () => turn.suggest('More'),
  };
  return scenes[turn.message]?.();
}

/** Sets a scene as the asker, acts as `user`, and returns a test of whether the action took effect. */
type Entry = (w: World, user: string) => Promise<() => boolean>;

function pressing(scene: string, label: string, effect: RegExp): Entry {
  return async (w, user) => {
    const thread = w.ask(scene, PEOPLE.asker);
    await w.slack.click(await w.offering(thread, label), label, user);
    return () => effect.test(w.text(thread));
  };
}

function typing(scene: string, text: string, effect: RegExp): Entry {
  return async (w, user) => {
    const thread = w.ask(scene, PEOPLE.asker);
    await w.shown(thread, scene === 'slow' ? 'Working' : 'Worked');
    w.slack.say({ text, thread, user });
    return () => effect.test(w.text(thread));
  };
}

function commanding(line: string, effect: RegExp): Entry {
  return async (w, user) => {
    await w.slack.command(line, { user });
    return () => effect.test([...w.slack.ephemerals(user).map((message) => message.text), ...w.sent()].at(-1) ?? '');
  };
}

const ENTRIES: [string, Kind[], Entry][] = [
  ['mention', USERS, (w, user) => Promise.resolve(w.ask(user, user)).then(() => () => w.sent().includes(user))],
  [
    'DM',
    USERS,
    (w, user) =>
      Promise.resolve(w.slack.say({ text: user, user, channel: w.slack.dm(user) })).then(
        () => () => w.sent().includes(user),
      ),
  ],
  [
    'command with a question',
    USERS,
    (w, user) => w.slack.command(`/arc ${user}`, { user }).then(() => () => w.sent().includes(user)),
  ],
  ['command that lists', USERS, commanding('/arc changes', /Recent changes/)],
  ['rebinding', EDITORS, commanding('/arc use card-support', /now use/)],
  [
    'shortcut',
    USERS,
    (w, user) =>
      w.slack.shortcut(w.slack.say({ text: 'x' }), 'ask_about', user).then(() => () => !!w.slack.modal(user)),
  ],
  [
    'App Home',
    USERS,
    (w, user) => w.slack.openTab('home', user).then(() => () => !!w.slack.home(user)?.text.includes('Card Support')),
  ],
  ['suggestion', USERS, pressing('suggest', 'More', /chose/)],
  ['Approve', EDITORS, pressing('card', 'Approve', /Approved by/)],
  ['question card', OWNERS, pressing('question', 'Warm', /Answered by/)],
  ['Undo', EDITORS, pressing('change', 'Undo', /Undo: restore/)],
  ['Stop button', OWNERS, pressing('slow', 'Stop', /Stopped by/)],
  ['typed stop', OWNERS, typing('slow', '@Arc stop', /Stopped by/)],
  ['forget', OWNERS, typing('hi', '@Arc forget', /Forget this session/)],
  [
    'native Stop',
    OWNERS,
    async (w, user) => {
      const thread = w.ask('slow', PEOPLE.asker);
      await w.offering(thread, 'Stop');
      await w.slack.emit({ type: 'agent_session_stopped', channel: thread.channel, thread_ts: thread.ts, user });
      return () => w.text(thread).includes('Stopped by');
    },
  ],
  [
    'form',
    EDITORS,
    async (w, user) => {
      const thread = w.ask('card', PEOPLE.asker);
      const [{ value }] = (await w.offering(thread, 'Approve')).buttons;
      const state = { values: { words_0: { value: { type: 'plain_text_input', value: 'do so' } } } };
      const view = {
        id: `V${user}`,
        type: 'modal',
        callback_id: 'arc_answer',
        private_metadata: `CGENERAL ${value}`,
        state,
      };
      await w.slack.interact({ type: 'view_submission', team: { id: 'T1' }, user: { id: user }, view });
      return () => w.text(thread).includes('Answered by');
    },
  ],
];

test.each(ENTRIES)('%s is open to %j and to nobody else', async (_, allowed, act) => {
  const w = await world({ google: { script }, env: { ARC_EDITORS: 'UEDITOR, SLEADS', ARC_USERS: 'UMEMBER SSTAFF' } });
  for (const id of [PEOPLE.grouped, PEOPLE.unlisted]) w.slack.addPerson({ id, name: id });
  w.slack.setUserGroup('SLEADS', [PEOPLE.grouped, PEOPLE.guest]);
  w.slack.setUserGroup('SSTAFF', [PEOPLE.member, PEOPLE.guest, PEOPLE.outsider]);
  for (const user of Object.values(PEOPLE)) w.slack.channels.get('CGENERAL')!.members.add(user);
  const admitted = [];
  for (const [kind, user] of Object.entries(PEOPLE)) {
    const tookEffect = await act(w, user);
    const wasTold = () =>
      /Only|not open|only open|not on the list/.test(
        [...w.slack.ephemerals(user), w.slack.home(user)].map((seen) => seen?.text).join(),
      );
    const wasRefused = () => w.audit('refusal').some((record) => record.user === user) && wasTold();
    await expect.poll(() => tookEffect() || wasRefused(), { message: kind }).toBe(true);
    if (tookEffect()) admitted.push(kind);
  }
  expect(admitted).toEqual(allowed);
});

describe('places', () => {
  test.each([
    [{}, 'CSHARED', 'shared with another organisation'],
    [{ ARC_CHANNELS: 'CSHARED' }, 'CGENERAL', 'does not answer here'],
    [{ ARC_CHANNELS: 'CGENERAL' }, 'DEDITOR', 'does not answer here'],
  ])('with %j, %s is refused for messages and commands', async (env, channel, why) => {
    const w = await world({ env });
    const thread = w.ask('hi', 'UEDITOR', channel);
    await w.slack.command('/arc hi', { channel });
    await expect.poll(() => w.slack.ephemerals().filter((message) => message.text.includes(why))).toHaveLength(2);
    expect([w.sent(), w.slack.replies(thread)]).toEqual([[], []]);
  });

  test('a guest or a shared channel gets in when named', async () => {
    const w = await world({ env: { ARC_CHANNELS: 'CSHARED,dm', ARC_USERS: '*,UGUEST' } });
    await w.finished(w.ask('one', 'UMEMBER', 'CSHARED'));
    await w.finished(w.ask('two', 'UGUEST', w.slack.dm('UGUEST')));
    expect(w.sent()).toEqual(['one', 'two']);
  });
});

test('a look-up that fails admits nobody: it is retried, and in the end says why', async () => {
  const w = await world();
  w.slack.failNext('users.info', { status: 503 }, 3);
  await w.finished(w.ask('patient'));
  w.slack.failNext('users.info', { error: 'missing_scope' }, 99);
  w.ask('unknown', 'UMEMBER');
  await w.told('UMEMBER', 'would not tell the bot who you are');
  expect(w.sent()).toEqual(['patient']);
});

test('look-ups are cached, but only briefly', async () => {
  const w = await world({ timing: { lookupCacheMs: 1_500 } });
  await Promise.all([w.finished(w.ask('one', 'UMEMBER')), w.finished(w.ask('two', 'UMEMBER'))]);
  expect(w.slack.callsTo('users.info')).toHaveLength(1);
  w.slack.addPerson({ id: 'UMEMBER', name: 'Member', guest: true });
  await expect
    .poll(() => w.slack.command('/arc help', { user: 'UMEMBER' }).then(() => w.slack.ephemerals().at(-1)?.text), {
      interval: 200,
    })
    .toContain('not open to guests');
});

test("a click's payload decides nothing: another channel, a made-up index or label changes no request", async () => {
  const w = await world({ google: { script } });
  const thread = w.ask('suggest', 'UMEMBER', 'DMEMBER');
  const [{ value }] = (await w.offering(thread, 'More')).buttons;
  const forge = (channel: string, action_id: string) =>
    w.slack.interact({
      type: 'block_actions',
      team: { id: 'T1' },
      user: { id: 'UMEMBER' },
      channel: { id: channel },
      trigger_id: crypto.randomUUID(),
      actions: [
        { type: 'button', action_id, block_id: 'b', value, text: { type: 'plain_text', text: 'delete everything' } },
      ],
    });
  await forge('CGENERAL', 'arc_suggest_0');
  await forge('DMEMBER', 'arc_suggest_7');
  await forge('DMEMBER', 'arc_suggest_0');
  await w.finished(thread, 2);
  expect(w.sent()).toEqual(['suggest', 'More']);
});

test('each request leaves one audit record, without its text', async () => {
  const w = await world();
  const thread = w.ask('secret words', 'UMEMBER');
  await w.finished(thread);
  expect(w.audit('request')).toEqual([
    {
      kind: 'request',
      user: 'UMEMBER',
      channel: 'CGENERAL',
      thread: thread.ts,
      app: w.google.app.name,
      session: w.google.turns[0].session,
      reference: expect.any(String),
      outcome: 'completed',
    },
  ]);
});
