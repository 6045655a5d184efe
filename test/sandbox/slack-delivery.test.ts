import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { App, LogLevel, type BlockAction } from '@slack/bolt';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { SlackSandbox } from '../../src/sandbox/slack/index.js';

const plain = (text: string) => ({ type: 'plain_text' as const, text });
let slack: SlackSandbox;

beforeEach(async () => {
  slack = await SlackSandbox.start({ rateLimits: false });
});
afterEach(() => slack.close());

describe.each(['socket', 'http'])('Bolt over %s', (mode) => {
  let app: App;

  beforeEach(async () => {
    app = new App({
      token: slack.botToken,
      clientOptions: { slackApiUrl: slack.apiUrl, retryConfig: { retries: 0 } },
      logLevel: LogLevel.ERROR,
      ...(mode === 'socket' ? { socketMode: true, appToken: slack.appToken } : { signingSecret: slack.signingSecret }),
    });
    if (mode === 'socket') {
      await app.start();
      return;
    }
    const server = (await app.start({ port: 0, host: '127.0.0.1' })) as Server;
    slack.configure({ requestUrls: [`http://127.0.0.1:${(server.address() as AddressInfo).port}/slack/events`] });
  });
  afterEach(() => app.stop());

  it('delivers a mention twice, and nothing from a channel without the bot', async () => {
    const texts: string[] = [];
    app.event('app_mention', async ({ event }) => void texts.push(event.text));
    const said = slack.say({ text: '@Arc a < b' });
    expect(await said.acked).toMatchObject([
      { type: 'app_mention', ok: true },
      { type: 'message', ok: true },
    ]);
    expect(await slack.redeliver(said)).toMatchObject([{ attempt: 1 }, { attempt: 1 }]);
    await expect.poll(() => texts).toEqual(['<@UARC> a &lt; b', '<@UARC> a &lt; b']);
    expect(await slack.say({ text: '@Arc', channel: 'CNOBOT' }).acked).toEqual([]);
  });

  it('serves sayStream', async () => {
    app.event('app_mention', async ({ sayStream }) => {
      const stream = sayStream();
      await stream.append({ markdown_text: 'Good ' });
      await stream.stop({ markdown_text: 'morning' });
    });
    const said = slack.say({ text: '@Arc hi' });
    await expect.poll(() => slack.replies(said)).toMatchObject([{ text: 'Good morning', stream: 'stopped' }]);
  });

  it('allows five answers to a command', async () => {
    app.command('/arc', async ({ ack, respond }) => {
      await ack('first');
      await Promise.allSettled(Array.from({ length: 6 }, () => respond('more')));
    });
    await slack.command('/arc help', { channel: 'CNOBOT' });
    await expect.poll(() => slack.callsTo('response_url').map((call) => call.outcome)).toContain('used_url');
    expect(slack.ephemerals('UEDITOR')).toHaveLength(6);
  });

  it('goes from a stale click through a form', async () => {
    let state: unknown;
    app.action<BlockAction>('open', async ({ ack, body, client }) => {
      await ack();
      const element = { type: 'radio_buttons', action_id: 'pick', options: [{ text: plain('Red'), value: 'r' }] };
      const blocks = [{ type: 'input', block_id: 'colour', label: plain('Colour'), element }];
      const view = { type: 'modal' as const, callback_id: 'form', title: plain('Pick'), submit: plain('Go'), blocks };
      await Promise.allSettled([1, 2].map(() => client.views.open({ trigger_id: body.trigger_id, view })));
    });
    app.view('form', async ({ ack, view }) => {
      state = view.state.values;
      await ack();
    });
    const blocks = [{ type: 'actions', elements: [{ type: 'button', action_id: 'open', text: plain('Open') }] }];
    const { ts = '' } = await app.client.chat.postMessage({ channel: 'CGENERAL', text: 'x', blocks });
    const [stale] = slack.history();
    await app.client.chat.update({ channel: 'CGENERAL', ts, text: 'gone' });
    await expect(slack.click({ channel: 'CGENERAL', ts }, 'Open')).rejects.toThrow('There is no "Open"');
    await slack.click(stale, 'Open');
    await expect
      .poll(() =>
        slack
          .callsTo('views.open')
          .map((call) => call.outcome)
          .toSorted(),
      )
      .toEqual(['exchanged_trigger_id', 'ok']);
    await expect(slack.submit()).rejects.toThrow('not complete');
    await slack.submit({ Colour: 'Red' });
    expect(state).toMatchObject({ colour: { pick: { selected_option: { value: 'r' } } } });
    expect(slack.modal()).toBeUndefined();
  });
});

describe('sockets', () => {
  function connect(): { socket: WebSocket; frames: Record<string, unknown>[] } {
    const socket = new WebSocket(new URL('/link', slack.apiUrl.replace('http', 'ws')));
    const frames: Record<string, unknown>[] = [];
    socket.on('message', (data: Buffer) => frames.push(JSON.parse(data.toString()) as Record<string, unknown>));
    return { socket, frames };
  }

  it('keeps an event for the next connection and retries it while it is not acknowledged', async () => {
    slack.configure({ ackTimeoutMs: 10, retryDelaysMs: [0, 0] });
    const said = slack.say({ text: 'hello' });
    const { frames } = connect();
    expect(await said.acked).toMatchObject([{ ok: false, attempt: 2 }]);
    await expect.poll(() => frames.map((frame) => frame.retry_attempt ?? frame.type)).toEqual(['hello', 0, 1, 2]);
  });

  it('passes nothing over a deaf connection, and greets a new one', async () => {
    slack.configure({ ackTimeoutMs: 10, retryDelaysMs: [] });
    const deaf = connect();
    await once(deaf.socket, 'message');
    slack.deafenSockets();
    await slack.say({ text: 'hello' }).acked;
    const fresh = connect();
    await expect.poll(() => fresh.frames).toMatchObject([{ type: 'hello', num_connections: 2 }]);
    expect(deaf.frames).toHaveLength(1);
    deaf.socket.terminate();
    await expect.poll(() => slack.connections).toBe(1);
  });
});
