import { once } from 'node:events';
import { request } from 'node:http';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { WebSocket } from 'ws';
import type { PageState } from '../../src/sandbox/demo/protocol.js';
import { serveDemo, type Demo } from '../../src/sandbox/demo/server.js';
import { SlackSandbox } from '../../src/sandbox/slack/index.js';

let slack: SlackSandbox;
let demo: Demo;

beforeEach(async () => {
  slack = await SlackSandbox.start();
  demo = await serveDemo({ slack, port: 0, prompts: [{ label: 'Explain', text: 'Explain this app' }] });
});
afterEach(async () => {
  await demo.close();
  await slack.close();
});

const saying = { type: 'say', user: 'UEDITOR', channel: 'CGENERAL', text: '@Arc hello', files: [] };
const act = (body: object): Promise<Response> =>
  fetch(`${demo.url}act`, { method: 'POST', body: JSON.stringify(body) });

const connect = (query: Record<string, string>, headers = {}): WebSocket =>
  new WebSocket(`${demo.url}state?${new URLSearchParams(query).toString()}`, { headers });

function watch(query: Record<string, string>): PageState[] {
  const states: PageState[] = [];
  connect(query).on('message', (data: Buffer) => states.push(JSON.parse(data.toString()) as PageState));
  return states;
}

it.each([
  { host: 'example.com' },
  { host: 'localhost.example.com' },
  { origin: 'https://example.com' },
  { origin: 'null' },
])('refuses a request with %o', async (headers) => {
  const status = await new Promise((resolve) => {
    request(`${demo.url}act`, { method: 'POST', headers }, (response) => resolve(response.resume().statusCode)).end(
      JSON.stringify(saying),
    );
  });
  expect(status).toBe(403);
  expect(slack.history()).toEqual([]);
  await expect(once(connect({ user: 'UEDITOR' }, headers), 'message')).rejects.toThrow('socket hang up');
});

it('sends no state for somebody unknown', async () => {
  await expect(once(connect({ user: 'UNOBODY' }), 'message')).rejects.toThrow('socket hang up');
});

it('stops watching for a tab that has closed', async () => {
  const before = slack.events.listenerCount('change');
  const socket = connect({ user: 'UEDITOR' });
  await once(socket, 'message');
  expect(slack.events.listenerCount('change')).toBe(before + 1);
  socket.close();
  await expect.poll(() => slack.events.listenerCount('change')).toBe(before);
});

it('sends a new state after the visitor speaks', async () => {
  const states = watch({ user: 'UMEMBER' });
  await expect.poll(() => states[0]?.prompts).toHaveLength(1);
  await act(saying);
  await expect.poll(() => states.at(-1)?.channels.CGENERAL).toMatchObject([{ fallback: '<@UARC> hello' }]);
});

it("shows nobody another person's DM or ephemerals", async () => {
  const { channel, ts } = slack.say({ text: 'private', channel: slack.dm() });
  const body = new URLSearchParams({ token: slack.botToken, channel: 'CGENERAL', user: 'UEDITOR', text: 'private' });
  await fetch(`${slack.apiUrl}chat.postEphemeral`, { method: 'POST', body });
  const [editor, member] = [watch({ user: 'UEDITOR', channel, ts }), watch({ user: 'UMEMBER', channel, ts })];
  await expect.poll(() => editor.length > 0 && member.length > 0).toBe(true);
  expect(editor[0]).toMatchObject({ thread: [{ ts }], channels: { CGENERAL: [{ onlyFor: 'UEDITOR' }] } });
  expect(JSON.stringify(member)).not.toContain('private');
});

it('serves an HTML file as text', async () => {
  await act({ ...saying, files: [{ name: 'a.html', base64: btoa('<b>a</b>') }] });
  const response = await fetch(`${demo.url}files/${slack.history()[0]?.files[0]?.id}`);
  expect(response.headers.get('content-type')).toContain('text/plain');
  expect(response.headers.get('content-security-policy')).toContain("default-src 'none'");
  expect(await response.text()).toBe('<b>a</b>');
});

it.each([
  [{ text: '/arc help', threadTs: '1.0' }, 'in threads'],
  [{ text: '/arc help' }, 'did not respond'],
  [{ text: '/other' }, 'not a command'],
  [{ user: 'UNOBODY' }, 'no such person'],
  [{ type: 'other' }, 'cannot do that'],
])('says why %o did not work', async (change, reason) => {
  const response = await act({ ...saying, ...change });
  expect([response.status, await response.text()]).toEqual([400, expect.stringContaining(reason)]);
});

it.each([
  [{ type: 'edit', user: 'UMEMBER', text: 'other' }, 'only your own'],
  [{ type: 'delete', user: 'UMEMBER' }, 'only your own'],
  [{ type: 'edit', text: ' ' }, 'Delete it instead'],
  [{ type: 'delete', on: { channel: 'CGENERAL', ts: '1.0' } }, 'gone'],
])('leaves a message as it is after %o', async (change, reason) => {
  const { channel, ts } = slack.say({ text: 'mine' });
  expect(await (await act({ user: 'UEDITOR', on: { channel, ts }, ...change })).text()).toContain(reason);
  expect(slack.history()).toMatchObject([{ text: 'mine', edited: false }]);
});

it("forwards a message from one's own DM, and not from somebody else's", async () => {
  const { channel, ts } = slack.say({ text: 'private', channel: slack.dm() });
  const forwarding = { type: 'forward', on: { channel, ts }, channel: 'CGENERAL', text: '' };
  expect((await act({ ...forwarding, user: 'UMEMBER' })).status).toBe(400);
  await act({ ...forwarding, user: 'UEDITOR' });
  expect(slack.history()).toMatchObject([{ attachments: [{ is_share: true, author_id: 'UEDITOR', text: 'private' }] }]);
});
