import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { onTestFinished, vi } from 'vitest';

/** Sends this test's bots through a proxy on loopback. Returns a reader of all that they have sent through it. */
export async function useProxy() {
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
  return () => tunnelled;
}
