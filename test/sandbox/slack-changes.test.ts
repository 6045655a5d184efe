import { once } from 'node:events';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { SlackSandbox } from '../../src/sandbox/slack/index.js';

const channel = 'CGENERAL';
let slack: SlackSandbox;
let payloads: any[];

async function connect() {
  const socket = new WebSocket(new URL('/link', slack.apiUrl.replace('http', 'ws')));
  socket.on('message', (data: Buffer) => {
    const { envelope_id, payload } = JSON.parse(data.toString());
    if (!envelope_id) return;
    payloads.push(payload.event ?? payload);
    socket.send(JSON.stringify({ envelope_id }));
  });
  const [first] = await once(socket, 'message');
  return { socket, first: JSON.parse(String(first)) };
}

const send = (url: string, body: object) =>
  fetch(url, {
    method: 'POST',
    headers: { authorization: `Bearer ${slack.botToken}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
const call = async (method: string, args: object): Promise<any> => (await send(slack.apiUrl + method, args)).json();

beforeEach(async () => {
  slack = await SlackSandbox.start({ rateLimits: false, echo: 'none' });
  payloads = [];
  await connect();
});
afterEach(() => slack.close());

describe('typed messages', () => {
  it('gives lists, quotes, code and mentions their rich text', async () => {
    slack.setUserGroup('SONCALL', []);
    await slack.say({ text: '@oncall @here *now*\n1. one\n    a. sub\n2. two\n> said\n```@Arc```' }).acked;
    const item = (text: string) => [{ elements: [{ text }] }];
    expect(payloads).toHaveLength(1);
    expect(payloads[0].text).toContain('<!subteam^SONCALL|@oncall> <!here> *now*\n1. one\n    a. sub');
    expect(payloads[0].blocks[0].elements).toMatchObject([
      { elements: [{ usergroup_id: 'SONCALL' }, {}, { range: 'here' }, {}, { style: { bold: true } }, {}] },
      { type: 'rich_text_list', style: 'ordered', indent: 0, elements: item('one') },
      { type: 'rich_text_list', style: 'ordered', indent: 1, elements: item('sub') },
      { type: 'rich_text_list', offset: 1, elements: item('two') },
      { type: 'rich_text_quote', elements: [{ text: 'said' }] },
      { type: 'rich_text_preformatted', elements: [{ text: '@Arc' }] },
    ]);
  });

  it("writes a phone's mention, a tool's post and Slack's notice", async () => {
    await slack.say({ text: '@Arc hi', mentionByBotId: true }).acked;
    await slack.say({ text: 'hi', viaTool: true }).acked;
    await slack.notice('hi', slack.dm()).acked;
    expect(payloads.map(({ type, user, bot_id, text }) => [type, user, bot_id, text])).toEqual([
      ['message', 'UEDITOR', undefined, '<@BARC> hi'],
      ['message', 'UEDITOR', 'BTOOL', 'hi'],
      ['message', 'USLACK', undefined, 'hi'],
    ]);
  });

  it('repeats the mention on an edit, and leaves a tombstone over replies', async () => {
    const root = slack.say({ text: 'hi' });
    const reply = slack.say({ text: 'more', thread: root });
    await slack.edit(root, '@Arc hi');
    await slack.delete(root);
    await slack.delete(reply);
    expect(payloads.slice(2)).toMatchObject([
      { subtype: 'message_changed', message: { edited: {} }, previous_message: { text: 'hi' } },
      { type: 'app_mention', ts: root.ts, edited: {} },
      { subtype: 'message_changed', message: { subtype: 'tombstone', ts: root.ts } },
      { subtype: 'message_deleted', deleted_ts: reply.ts, previous_message: { thread_ts: root.ts } },
    ]);
  });

  it('drops or refuses the thread of a deleted message', async () => {
    const root = slack.say({ text: 'hi' });
    await slack.delete(root);
    const post = () => call('chat.postMessage', { channel, thread_ts: root.ts, text: 'late' });
    expect((await post()).message).not.toHaveProperty('thread_ts');
    expect(slack.history()).toMatchObject([{ text: 'late' }]);
    slack.configure({ deletedThread: 'refuse' });
    expect(await post()).toMatchObject({ error: 'cannot_reply_to_message' });
  });
});

describe('channels', () => {
  it('removes the bot with or without a word, and lets it back in', async () => {
    slack.addChannel('G07', { kind: 'group' });
    await slack.removeBot('G07');
    await slack.removeBot(channel, { withhold: true });
    expect(await call('chat.postMessage', { channel, text: 'x' })).toMatchObject({ error: 'not_in_channel' });
    expect(await call('chat.postMessage', { channel: 'G07', text: 'x' })).toMatchObject({ error: 'channel_not_found' });
    await slack.invite(channel);
    expect(payloads).toMatchObject([
      { type: 'group_left', channel: 'G07' },
      { type: 'member_joined_channel', user: 'UARC', channel },
    ]);
  });

  it("keeps a channel's threads under its new id", async () => {
    slack.addChannel('G07', { kind: 'group' });
    const { ts } = slack.say({ text: 'hi', channel: 'G07' });
    await slack.changeChannelId('G07', 'C07');
    expect(payloads.at(-1)).toMatchObject({ old_channel_id: 'G07', new_channel_id: 'C07' });
    expect(await call('conversations.replies', { channel: 'G07', ts })).toMatchObject({ error: 'channel_not_found' });
    expect(await call('conversations.replies', { channel: 'C07', ts })).toMatchObject({ messages: [{ text: 'hi' }] });
  });

  it('refuses sessions in one channel alone', async () => {
    slack.refuseSessions(channel);
    const outcomes = [];
    for (const { channel: channel_id, ts } of [channel, 'CSHARED'].map((it) => slack.say({ text: 'x', channel: it })))
      outcomes.push(await call('agents.sessions.setStatus', { channel_id, thread_ts: ts, status: 'processing' }));
    expect(outcomes).toMatchObject([{ error: 'not_authorized' }, { ok: true }]);
  });
});

describe('answers', () => {
  it('gives an HTML page under any status', async () => {
    slack.failAll({ html: true, status: 403 });
    const response = await send(`${slack.apiUrl}auth.test`, {});
    expect([response.status, await response.text()]).toEqual([403, expect.stringContaining('<html')]);
  });

  it("counts an edit's text in bytes", async () => {
    const { ts } = await call('chat.postMessage', { channel, text: 'x' });
    expect(await call('chat.update', { channel, ts, text: 'é'.repeat(2000) })).toMatchObject({ ok: true });
    expect(await call('chat.update', { channel, ts, text: 'é'.repeat(2001) })).toMatchObject({ error: 'msg_too_long' });
  });

  it('validates blocks without showing them', async () => {
    const section = (text: string) => ({ blocks: [{ type: 'section', text: { type: 'mrkdwn', text } }] });
    expect(await call('blocks.validate', section('a'))).toEqual({ ok: true });
    expect(await call('blocks.validate', section(''))).toMatchObject({
      error: 'invalid_blocks',
      errors: [{ pointer: '/blocks/0/text/text' }],
    });
  });

  it("replaces and deletes an ephemeral through its button's response URL", async () => {
    const blocks = [{ type: 'actions', elements: [{ type: 'button', text: { type: 'plain_text', text: 'Send' } }] }];
    await call('chat.postEphemeral', { channel, user: 'UMEMBER', text: 'x', blocks });
    await slack.click(slack.ephemerals()[0], 'Send');
    expect(payloads).toMatchObject([{ user: { id: 'UMEMBER' }, container: { is_ephemeral: true } }]);
    await send(payloads[0].response_url, { replace_original: true, text: 'Sent' });
    expect(slack.ephemerals()).toMatchObject([{ text: 'Sent', buttons: [], onlyFor: 'UMEMBER' }]);
    await send(payloads[0].response_url, { delete_original: true });
    expect(slack.ephemerals()).toEqual([]);
  });
});

it('counts a socket that never finishes closing against the ten, until it is destroyed', async () => {
  slack.configure({ socketsLinger: true });
  const others = await Promise.all(Array.from({ length: 9 }, connect));
  for (const { socket } of others) socket.close();
  expect((await connect()).first).toMatchObject({ reason: 'too_many_websockets' });
  for (const { socket } of others) socket.terminate();
  await expect.poll(() => slack.connections).toBe(1);
});
