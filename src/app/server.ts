import { once } from 'node:events';
import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http';
import { SetupError } from '../process/setup-error.js';
import { CALLBACK_PATH } from './config-identity.js';

export interface Routes {
  /** In HTTP mode. */
  slackEvents?: RequestListener;
  /** With ARC_IDENTITY=personal. */
  googleCallback?: RequestListener;
  /** What keeps the bot from taking work now. */
  problems(): Promise<string[]>;
  metrics(): Promise<string>;
}

async function answer(path: string, routes: Routes): Promise<[status: number, body: string]> {
  if (path === '/healthz') return [200, 'ok\n'];
  if (path === '/metrics') return [200, await routes.metrics()];
  if (path !== '/readyz') return [404, 'not found\n'];
  const problems = await routes.problems();
  return problems.length > 0 ? [503, `${problems.join('\n')}\n`] : [200, 'ready\n'];
}

function send(response: ServerResponse, [status, body]: [number, string]): void {
  response.writeHead(status, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }).end(body);
}

/** For a bot that cannot take work yet. Slack sends an event again that is answered so. */
export function whileStarting(problem: string, metrics: Routes['metrics']): Routes {
  const later: RequestListener = (request, response) => {
    request.resume();
    send(response, [503, 'The bot is starting. Try again in a moment.\n']);
  };
  return { slackEvents: later, googleCallback: later, problems: () => Promise.resolve([problem]), metrics };
}

export async function serve(port: number, host: string | undefined, current: () => Routes): Promise<Server> {
  const server = createServer((request, response) => {
    const routes = current();
    const [path = ''] = (request.url ?? '').split('?');
    if (routes.slackEvents && path === '/slack/events' && request.method === 'POST')
      return routes.slackEvents(request, response);
    if (routes.googleCallback && path === CALLBACK_PATH) return routes.googleCallback(request, response);
    return void answer(path, routes).then(
      (result) => send(response, result),
      () => send(response, [500, 'error\n']),
    );
  });
  // Longer than a load balancer's, which would otherwise reuse a connection that we are closing.
  server.keepAliveTimeout = 620_000;
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw new SetupError(`Port ${port} cannot be used (${error.code}). Set PORT to another.`);
  });
  return server;
}
