import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';
import type { SlackSandbox } from '../slack/index.js';
import { pageState, type Viewpoint } from './page-state.js';
import { perform } from './perform.js';
import { actSchema, type Prompt } from './protocol.js';
import { watch } from './watch.js';

export interface DemoOptions {
  slack: SlackSandbox;
  /** 0 picks a free one. */
  port: number;
  prompts: Prompt[];
  /** The bot runs with ARC_TRANSPORT=poll. */
  polling?: boolean;
}

export interface Demo {
  url: string;
  close(): Promise<void>;
}

// The same folder from src/ and from dist/.
const PAGE = new URL('../../../dist/sandbox/page/', import.meta.url);
const ASSETS = new Map([
  ['/', { name: 'index.html', type: 'text/html; charset=utf-8' }],
  ['/main.js', { name: 'main.js', type: 'text/javascript; charset=utf-8' }],
  ['/main.css', { name: 'main.css', type: 'text/css; charset=utf-8' }],
  ['/icon.svg', { name: 'icon.svg', type: 'image/svg+xml' }],
]);
const TEXT = 'text/plain; charset=utf-8';
const BODY_BYTES = 64 * 2 ** 20;
const HEADERS = new Map([
  [
    'content-security-policy',
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  ],
  ['cross-origin-resource-policy', 'same-origin'],
  ['x-content-type-options', 'nosniff'],
  ['referrer-policy', 'same-origin'],
  ['cache-control', 'no-store'],
]);

/** Any site can make a browser call loopback, by its address or by a name that resolves to it. Any port, for tunnels. */
function isLocal({ headers: { host = '', origin } }: IncomingMessage): boolean {
  return /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host) && (origin === undefined || origin === `http://${host}`);
}

function send(response: ServerResponse, status: number, body: string | Buffer, type = TEXT): void {
  response.writeHead(status, { 'content-type': type }).end(body);
}

/** Whose state a request for a WebSocket asks for. Undefined if it is to be refused. */
function viewpointOf(slack: SlackSandbox, request: IncomingMessage): Viewpoint | undefined {
  if (!isLocal(request) || !request.url?.startsWith('/state?')) return undefined;
  const query = new URL(request.url, 'http://localhost').searchParams;
  const viewpoint = { user: query.get('user') ?? '', channel: query.get('channel') ?? '', ts: query.get('ts') ?? '' };
  return slack.people.has(viewpoint.user) ? viewpoint : undefined;
}

async function handle(options: DemoOptions, request: IncomingMessage, response: ServerResponse): Promise<void> {
  response.setHeaders(HEADERS);
  if (!isLocal(request)) return send(response, 403, 'The demo answers only its own page, on this machine.');
  const { pathname } = new URL(request.url ?? '/', 'http://localhost');
  if (request.method === 'POST' && pathname === '/act') {
    if (!(Number(request.headers['content-length']) <= BODY_BYTES)) return send(response, 413, 'That is too large.');
    const act = actSchema.safeParse(await json(request)).data;
    if (!act) return send(response, 400, 'The demo cannot do that.');
    return send(response, 200, JSON.stringify(await perform(options.slack, act)), 'application/json');
  }
  if (request.method !== 'GET') return send(response, 405, 'Method not allowed');

  const file = options.slack.file(/^\/files\/(\w+)$/.exec(pathname)?.[1] ?? '');
  // Anything but a bitmap goes as text, so that an HTML or SVG file never runs.
  if (file)
    return send(response, 200, file.bytes, /^image\/(png|jpeg|gif|webp)$/.test(file.mimetype) ? file.mimetype : TEXT);

  const asset = ASSETS.get(pathname);
  if (!asset) return send(response, 404, 'Not found');
  const body = await readFile(new URL(asset.name, PAGE)).catch(() => undefined);
  if (body) send(response, 200, body, asset.type);
  else send(response, 500, 'The demo page is not built. Run: npm run build');
}

/** Serves a chat page for the sandbox, on loopback. */
export async function serveDemo(options: DemoOptions): Promise<Demo> {
  const server = createServer((request, response) => {
    handle(options, request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else send(response, 400, error instanceof Error ? error.message : 'That did not work.');
    });
  });
  const { slack, prompts, polling = false } = options;
  // A tab only listens. What the visitor does goes to /act.
  const tabs = new WebSocketServer({ noServer: true, maxPayload: 1 });
  server.on('upgrade', (request, stream, head) => {
    const viewpoint = viewpointOf(slack, request);
    if (!viewpoint) stream.destroy();
    else
      tabs.handleUpgrade(request, stream, head, (socket) =>
        watch(slack, socket, () => pageState(slack, viewpoint, { prompts, polling })),
      );
  });
  await once(server.listen(options.port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      for (const socket of tabs.clients) socket.terminate();
      await closed;
    },
  };
}
