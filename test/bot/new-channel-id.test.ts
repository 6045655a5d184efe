import { describe, expect, onTestFinished, test } from 'vitest';
import { Agent } from 'undici';
import { createLog } from '../../src/process/log.js';
import { Metrics } from '../../src/process/metrics.js';
import { TIMING } from '../../src/process/timing.js';
import { SlackApi } from '../../src/slack/api.js';
import { Budget } from '../../src/slack/budget.js';
import { createWebClient } from '../../src/slack/web-client.js';
import { MemoryLedger } from '../../src/store/sqlite/memory-ledger.js';
import { ChannelIds, type Move } from '../../src/slack/channel-ids.js';
import { item, quick, watch } from '../feed/watching.js';
import { gate, world, type World, type WorldOptions } from '../world.js';
import { approving } from './approving.js';

const BILLING = 'projects/demo-project/locations/us/apps/billing';
const [OLD, NEW] = [
  { user: 'UEDITOR', channel: 'G07' },
  { user: 'UEDITOR', channel: 'C07' },
];

async function withChannel(options?: WorldOptions) {
  const w = await world(options);
  w.slack.addChannel('G07', { kind: 'group' });
  return w;
}

function convert({ slack }: World, { shared = false } = {}) {
  slack.channels.get('G07')!.shared = shared;
  return slack.changeChannelId('G07', 'C07');
}

const editInConsole = (w: World) => w.google.change('tools/lock-card', { description: 'New' }, 'kim@example.com');

/** A turn in G07 that has shown "One.", and ends when the test says so. */
async function halfway() {
  const { open, opened } = gate();
  const w = await withChannel({
    google: { script: async (turn) => (turn.text('One.'), await turn.wait(opened), turn.text(' Two.')) },
  });
  const thread = w.ask('go', 'UEDITOR', 'G07');
  await w.shown(thread, 'One.');
  return { w, open, moved: { channel: 'C07', ts: thread.ts } };
}

test('a feed goes on, also after a restart, and /arc unwatch ends it', async () => {
  const w = await withChannel(quick());
  await watch(w, '/arc watch', OLD);
  await convert(w);
  await w.restart();
  editInConsole(w);
  await item(w, 'kim@example.com', 'C07');
  await w.slack.command('/arc unwatch', NEW);
  await item(w, 'stopped this channel’s feed', 'C07');
  expect(w.audit('watch').map(({ channel }) => channel)).toEqual(['G07', 'C07']);
});

test('a channel keeps its app, and a thread its session and its one row in the lists, through two changes', async () => {
  const w = await withChannel({ env: { ARC_APPS: BILLING } });
  w.google.addApp(BILLING, 'Billing');
  await w.slack.command('/arc use billing', OLD);
  await w.announced('now use', OLD.channel);
  const { ts } = w.ask('before', 'UEDITOR', 'G07');
  await w.finished({ channel: 'G07', ts });
  await convert(w);
  await w.slack.changeChannelId('C07', 'C08');
  const thread = { channel: 'C08', ts };
  w.slack.say({ text: 'after', thread });
  await w.shown(thread, 'You said: after');
  await w.slack.openTab('home');
  const links = () => JSON.stringify(w.slack.home()?.blocks ?? []).match(/archives\/\w+/g);
  await expect.poll(links).toEqual(['archives/C08']);
  await w.finished(w.ask('fresh', 'UEDITOR', 'C08'));
  const [before, after, fresh] = w.google.turns.map((turn) => turn.session);
  expect([after, fresh]).toEqual([before, expect.stringContaining(BILLING)]);
});

test('a turn that is running ends in its own message', async () => {
  const { w, open, moved } = await halfway();
  await convert(w);
  open();
  await expect.poll(() => w.slack.replies(moved)).toMatchObject([{ markdown: 'One. Two.', buttons: [] }]);
});

test('an answer that was refused before the news came is written then', async () => {
  const { w, open, moved } = await halfway();
  w.slack.configure({ events: [] });
  await convert(w);
  open();
  await item(w, 'can no longer write', 'DEDITOR');
  await w.slack.emit({ type: 'channel_id_changed', old_channel_id: 'G07', new_channel_id: 'C07' });
  await w.shown(moved, 'One. Two.');
});

test('a thread that began before the news came keeps its session', async () => {
  const w = await withChannel();
  w.slack.configure({ events: ['app_mention', 'message.groups'] });
  await convert(w);
  const thread = w.ask('early', 'UEDITOR', 'C07');
  await w.finished(thread);
  await w.slack.emit({ type: 'channel_id_changed', old_channel_id: 'G07', new_channel_id: 'C07' });
  w.slack.say({ text: 'later', thread });
  await w.shown(thread, 'You said: later');
  expect(new Set(w.google.turns.map(({ session }) => session)).size).toBe(1);
});

test.each(['G07', 'C07'])('settings that name %s hold for the channel, with its open card', async (id) => {
  const w = await approving({ channels: ['G07', id] }, { env: { ARC_CHANNELS: 'G07' } });
  w.slack.addChannel('G07', { kind: 'group' });
  const { ts } = w.ask('ask first', 'UMEMBER', 'G07');
  await w.offering({ channel: 'G07', ts }, 'Approve');
  await convert(w);
  await w.restart({ ARC_CHANNELS: id });
  const thread = { channel: 'C07', ts };
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  await w.offering(thread, 'Undo');
  expect(w.answers()).toEqual([true]);
});

test('an approvals channel keeps its copies and their buttons, and gets new ones', async () => {
  const w = await approving({ approvals: 'G07' });
  w.slack.addChannel('G07', { kind: 'group' });
  const thread = w.ask('ask first', 'UMEMBER');
  await w.copy('Approve', 'G07');
  await convert(w);
  await w.slack.click(await w.copy('Decline', 'C07'), 'Decline', 'ULEAD');
  await w.heard('Declined by Lead', 'C07');
  await w.shown(thread, 'Declined by Lead');
  await w.shown(w.ask('ask first', 'UMEMBER'), 'Sent to #C07');
  await w.copy('Approve', 'C07');
});

describe('once it is shared with another organisation', () => {
  test('the bot answers there only if the settings name its new id', async () => {
    const w = await withChannel({ env: { ARC_CHANNELS: 'G07' } });
    await convert(w, { shared: true });
    w.ask('hello', 'UEDITOR', 'C07');
    await w.told('UEDITOR', 'shared with another organisation');
    expect(w.logs).toContainEqual(expect.objectContaining({ severity: 'WARNING', from: 'G07', to: 'C07' }));
    await w.restart({ ARC_CHANNELS: 'C07' });
    await w.finished(w.ask('again', 'UEDITOR', 'C07'));
    expect(w.sent()).toEqual(['again']);
  });

  test('no card is copied there, and the card says why', async () => {
    const w = await approving({ approvals: 'G07' });
    w.slack.addChannel('G07', { kind: 'group' });
    await convert(w, { shared: true });
    await w.shown(w.ask('ask first', 'UMEMBER'), /not be sent to #C07.*is shared with another organisation/);
    expect(w.posts('C07')).toEqual([]);
  });

  test('its feed ends, and the setter is told why', async () => {
    const w = await withChannel(quick());
    await watch(w, '/arc watch', OLD);
    await convert(w, { shared: true });
    editInConsole(w);
    await item(w, 'has ended. Arc cannot post in #C07. The channel has a new id', 'DEDITOR');
    expect(w.slack.history('C07')).toHaveLength(1);
  });
});

describe('a replica that did not get the event', () => {
  function replica() {
    const moves: Move[] = [];
    const ids = new ChannelIds({ read: async () => moves, learnt: () => undefined, isExposed: async () => false });
    return { ids, move: () => moves.push({ from: 'G07', to: 'C07' }) };
  }

  test('learns of it at the first event under the new id', async () => {
    const { ids, move } = replica();
    const joined = (channel: string) => ids.incoming({ kind: 'membership', id: 'Ev', channel, isIn: true });
    await joined('G07');
    move();
    expect(await joined('C07')).toMatchObject({ channel: 'G07' });
  });

  test('learns of it when Slack no longer knows the old id', async () => {
    const w = await withChannel({ stopped: true, slack: { events: [] } });
    const { ids, move } = replica();
    const [dispatcher, log] = [new Agent(), createLog('silent')];
    onTestFinished(() => dispatcher.destroy());
    const client = createWebClient(w.slack.botToken, w.slack.apiUrl.slice(0, -1), dispatcher, log);
    const api = new SlackApi(client, new Budget(new MemoryLedger(), 'T1', 1000), TIMING, new Metrics(), log, ids);
    await convert(w);
    move();
    await api.send('chat.postMessage', { channel: 'G07', text: 'Hello' });
    expect(w.slack.history('C07')).toMatchObject([{ text: 'Hello' }]);
  });
});
