import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { world } from './world.js';

test('Slack, its socket and Google are all reached through the proxy', async () => {
  let tunnelled = '';
  const proxy = createServer().on('connect', (request, client) => {
    const upstream = connect(Number(request.url!.split(':')[1]), '127.0.0.1');
    client.on('data', (bytes) => (tunnelled += String(bytes))).write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(client, upstream, client, () => undefined);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  vi.stubEnv('http_proxy', `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
  vi.stubEnv('no_proxy', 'nothing.invalid');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    proxy.close();
  });
  const w = await world({ google: { script: (turn) => turn.artifact('a.md', 'the-artifact') } });
  const thread = w.ask('hello');
  await expect.poll(() => w.slack.files(thread)).toHaveLength(1);
  for (const trace of [/upgrade: websocket/i, /chat\.postMessage/, /streamChatAiAssistant/, /the-artifact/])
    expect(tunnelled).toMatch(trace);
});
