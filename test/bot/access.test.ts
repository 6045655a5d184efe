import { describe, expect, test } from 'vitest';
import { world } from '../world.js';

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
  const w = await world({ google: { script: (turn) => turn.suggest('More') } });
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
