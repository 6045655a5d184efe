import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { SetupError } from '../process/setup-error.js';
import { CALLBACK_PATH } from './config-identity.js';

export interface Routes {
  /** In HTTP mode. */
  slackEvents?: RequestListener;
  /** With ARC_IDENTITY=personal. */
  googleCallback?: RequestListener;
  /** What keeps the bot from taking work now. */
  problems(): Promise<string[]>;
}

/** Gives the text of /metrics, which names the projects. */
export type Scrape = () => Promise<string>;

type Reply = [status: number, body: string];

const NOT_FOUND: Reply = [404, 'not found\n'];

async function answer(path: string, routes: Routes, scrape?: Scrape): Promise<Reply> {
  if (path === '/healthz') return [200, 'ok\n'];
  if (path === '/metrics' && scrape) return [200, await scrape()];
  if (path !== '/readyz') return NOT_FOUND;
  const problems = await routes.problems();
  return problems.length > 0 ? [503, `${problems.join('\n')}\n`] : [200, 'ready\n'];
}

function send(response: ServerResponse, [status, body]: Reply): void {
  response.writeHead(status, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }).end(body);
}

/** For a bot that cannot take work yet. Slack sends an event again that is answered so. */
export function whileStarting(problem: string): Routes {
  const later: RequestListener = (request, response) => {
    request.resume();
    send(response, [503, 'The bot is starting. Try again in a moment.\n']);
  };
  return { slackEvents: later, googleCallback: later, problems: () => Promise.resolve([problem]) };
}

function pathOf({ url = '' }: IncomingMessage): string {
  return url.replace(/\?.*/s, '');
}

function sendWhenKnown(response: ServerResponse, reply: Promise<Reply>): void {
  void reply.then(
    (result) => send(response, result),
    () => send(response, [500, 'error\n']),
  );
}

/** For PORT. Without `scrape` it has no /metrics. */
export function mainRoutes(current: () => Routes, scrape?: Scrape): RequestListener {
  return (request, response) => {
    const routes = current();
    const path = pathOf(request);
    if (routes.slackEvents && path === '/slack/events' && request.method === 'POST')
      return routes.slackEvents(request, response);
    if (routes.googleCallback && path === CALLBACK_PATH) return routes.googleCallback(request, response);
    return sendWhenKnown(response, answer(path, routes, scrape));
  };
}

/** For METRICS_PORT. */
export function metricsRoute(scrape: Scrape): RequestListener {
  const reply = async (path: string): Promise<Reply> => (path === '/metrics' ? [200, await scrape()] : NOT_FOUND);
  return (request, response) => sendWhenKnown(response, reply(pathOf(request)));
}

export async function serve(
  setting: 'PORT' | 'METRICS_PORT',
  port: number,
  host: string | undefined,
  listener: RequestListener,
): Promise<{ port: number; close(): void }> {
  const server = createServer(listener);
  // Longer than a load balancer's, which would otherwise reuse a connection that we are closing.
  server.keepAliveTimeout = 620_000;
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw new SetupError(`Port ${port} cannot be used (${error.code}). Set ${setting} to another.`);
  });
  return { port: (server.address() as AddressInfo).port, close: () => server.close().closeIdleConnections() };
}
