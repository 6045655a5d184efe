import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Delivery } from './delivery.js';
import type { FrontDoor } from './front-door.js';
import type { Workspace } from './workspace.js';

/** Idle connections are the client's to close: closing them here races with its next request. */
function serverFor(door: FrontDoor): Server {
  return createServer({ keepAliveTimeout: 0 }, (request, response) => void door.handle(request, response));
}

async function originOf(server: Server): Promise<string> {
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** The sandbox's two ports: Slack's own, and the one to which Enterprise Grid redirects downloads. */
export class Servers {
  readonly #main: Server;
  readonly #grid: Server;

  constructor(
    private readonly workspace: Workspace,
    door: FrontDoor,
    delivery: Delivery,
  ) {
    this.#main = serverFor(door).on('upgrade', (request, stream, head) =>
      delivery.sockets.upgrade(request, stream, head),
    );
    this.#grid = serverFor(door);
  }

  async listen(): Promise<void> {
    this.workspace.origin = await originOf(this.#main);
    this.workspace.gridOrigin = await originOf(this.#grid);
  }

  async close(): Promise<void> {
    for (const server of [this.#main, this.#grid]) {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    }
  }
}
