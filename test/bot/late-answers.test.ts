import { describe, expect, test } from 'vitest';
import { DEFAULT_APP, type Script } from '../../src/sandbox/google/index.js';
import { arcYml } from '../arc-yml.js';
import { ago, answer, isRead } from '../bad-calls/listing.js';
import { DAY_MS, later } from '../clock.js';
import { gate, world, type World, type WorldOptions } from '../world.js';

const MINUTE_MS = 60_000;
const dms = (w: World, user: string) => w.slack.history(w.slack.dm(user));
const linkTo = ({ channel, ts }: { channel: string; ts: string }) => `archives/${channel}/p${ts.replace('.', '')}`;

const carding: Script = (turn) =>
  turn.message === 'raise a card' ? turn.card({ tool: 'update_agent' }) : turn.text('Fine.');

/** Member's message is held back by the card of their own request, and they leave. */
async function held(options: WorldOptions = {}, channel = 'CGENERAL') {
  const w = await world({ ...options, google: { script: carding } });
  if (channel !== 'CGENERAL') w.slack.addChannel(channel, { kind: 'group' });
  const thread = w.ask('raise a card', 'UMEMBER', channel);
  const card = await w.offering(thread, 'Approve');
  w.slack.say({ text: 'and the tone', thread, user: 'UMEMBER' });
  await w.told('UMEMBER', 'Not sent yet');
  w.slack.goAway('UMEMBER');
  return { w, thread, card };
}

describe('an answer to what a person has just done', () => {
  test('is private, and is lost on somebody who is away or reloads', async () => {
    const w = await world();
    await w.slack.command('/arc status');
    await w.told('UEDITOR', 'Nothing is running');
    w.slack.reload('UEDITOR');
    w.slack.goAway('UMEMBER');
    await w.slack.command('/arc status', { user: 'UMEMBER' });
    await w.slack.command('/arc status', { user: 'UOTHER' });
    await w.told('UOTHER', 'Nothing is running');
    w.slack.comeBack('UMEMBER');
    expect(w.slack.ephemerals().map(({ onlyFor }) => onlyFor)).toEqual(['UOTHER']);
    expect([dms(w, 'UEDITOR'), dms(w, 'UMEMBER')]).toEqual([[], []]);
  });

  test('shows in the channel while its thread has no reply', async () => {
    const w = await world({ timing: { lookupCacheMs: 1 } });
    // The command is let in, and its thread then turns the question away.
    w.slack.onCall(({ method }) => {
      if (method !== 'chat.postMessage') return undefined;
      w.slack.people.get('UMEMBER')!.guest = true;
      return { delayMs: 20 };
    });
    await w.slack.command('/arc what is this', { user: 'UMEMBER' });
    expect((await w.told('UMEMBER', 'not open to guests')).threadTs).toBeUndefined();
  });
});

describe('what comes later goes to the DM', () => {
  test('a waiting request that is refused when its time comes, once and with a link', async () => {
    const w = await world({ timing: { lookupCacheMs: 1 } });
    const { open, opened } = gate();
    w.google.script = (turn) => turn.wait(opened).then(() => turn.text('Done.'));
    const thread = w.ask('first');
    await expect.poll(w.sent).toHaveLength(1);
    w.slack.say({ text: '@Arc second', thread, user: 'UMEMBER' });
    await w.shown(thread, '1 more request waiting');
    w.slack.goAway('UMEMBER');
    await w.slack.changePerson('UMEMBER', { guest: true });
    later(2 * MINUTE_MS);
    open();
    const told = await w.mailed('UMEMBER', 'not open to guests');
    expect(JSON.stringify(told.blocks)).toContain(linkTo(thread));
    await w.restart();
    await w.finished(w.ask('hello'));
    expect([dms(w, 'UMEMBER').length, w.sent()]).toEqual([1, ['first', 'hello']]);
  });

  test('an answer that an outage of Slack held up, across a restart', async () => {
    const w = await world();
    const mend = w.slack.onCall(({ method }) => (method === 'chat.postEphemeral' ? { status: 503 } : undefined));
    w.ask('status');
    await expect.poll(() => w.slack.callsTo('chat.postEphemeral')).not.toEqual([]);
    await w.stop();
    mend();
    later(MINUTE_MS);
    await w.start();
    await w.mailed('UEDITOR', 'Nothing is running');
    expect(w.slack.ephemerals()).toEqual([]);
  });

  test('an answer that Slack has not taken while its person can be expected to look', async () => {
    const w = await world({ timing: { presentMs: 300 } });
    w.slack.failNext('chat.postEphemeral', { status: 503 }, Infinity);
    w.ask('status');
    await w.mailed('UEDITOR', 'Nothing is running');
  });

  test('the end of a slow list, without the lists on the way', async () => {
    const w = await world({ timing: { firstRowsMs: 50 } });
    w.google.callers.record(w.google.app, { at: ago(20), signs: ['tool'] });
    const slow = gate();
    w.google.fault = (call) => (isRead(call) ? slow.opened.then(() => undefined) : undefined);
    await answer(w);
    later(MINUTE_MS);
    slow.open();
    const list = await w.mailed('UEDITOR', 'the only call');
    await w.told('UEDITOR', 'in your DM');
    await w.slack.click(list, 'Ask Arc why');
    await expect.poll(() => w.slack.history('CGENERAL')[0]?.text).toContain('Editor asked why');
    expect(dms(w, 'UEDITOR')).toHaveLength(1);
  });

  test('a held message that is given up after a day', async () => {
    const { w, thread } = await held();
    await w.stop();
    later(DAY_MS + MINUTE_MS);
    await w.start();
    const told = await w.mailed('UMEMBER', /Not sent to Arc: “and the tone”/);
    expect(JSON.stringify(told.blocks)).toContain(linkTo(thread));
  });
});

describe('a DM after a colleague’s decision', () => {
  test('has buttons that act in the thread, although the app takes no DMs', async () => {
    const env = { ARC_CONFIG: arcYml({ apps: { dev: { app: DEFAULT_APP, channels: ['CGENERAL'] } } }) };
    const { w, thread, card } = await held({ env });
    await w.slack.click(card, 'Approve');
    const told = await w.mailed('UMEMBER', 'No card waits any more');
    w.slack.comeBack('UMEMBER');
    await w.slack.click(told, 'Send now', 'UMEMBER');
    expect((await w.told('UMEMBER', 'Sent to Arc')).channel).toBe(told.channel);
    await expect.poll(w.sent).toEqual(['raise a card', '', 'and the tone']);
    expect(w.audit('request').at(0)).toMatchObject({ thread: thread.ts });
  });

  test('reaches no private channel that its reader has left', async () => {
    const { w, card } = await held({}, 'GSECRET');
    await w.slack.click(card, 'Approve');
    const told = await w.mailed('UMEMBER', 'No card waits any more');
    w.slack.channels.get('GSECRET')!.members.delete('UMEMBER');
    w.slack.comeBack('UMEMBER');
    await w.slack.click(told, 'Send now', 'UMEMBER');
    await w.told('UMEMBER', 'no longer active');
    expect(w.sent()).toEqual(['raise a card', '']);
  });

  test('starts no session, and a reply under it is a question like any other', async () => {
    const { w, card } = await held();
    await w.slack.click(card, 'Approve');
    const told = await w.mailed('UMEMBER', 'No card waits any more');
    expect([w.google.app.sessions.size, w.slack.replies(told)]).toEqual([1, []]);
    w.slack.say({ text: 'what does that mean', thread: told, channel: told.channel, user: 'UMEMBER' });
    await w.shown(told, 'Fine.');
    expect([w.google.app.sessions.size, w.sent().at(-1)]).toEqual([2, 'what does that mean']);
  });
});

test('a starter who has left hears that mentions are needed when a reply of theirs goes unheard', async () => {
  const w = await world();
  const thread = w.ask('hello');
  await w.finished(thread);
  w.slack.goAway('UEDITOR');
  later(MINUTE_MS);
  w.slack.say({ text: '@Arc me too', thread, user: 'UMEMBER' });
  await w.finished(thread, 2);
  w.slack.comeBack('UEDITOR');
  for (const text of ['and now?', 'anybody?', '@Arc and now?']) w.slack.say({ text, thread });
  await w.finished(thread, 3);
  expect((await w.told('UEDITOR', 'Others are talking')).threadTs).toBe(thread.ts);
  expect([w.slack.ephemerals().length, dms(w, 'UEDITOR')]).toEqual([1, []]);
});
