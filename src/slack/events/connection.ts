import type { Duplex } from 'node:stream';
import type { SocketModeClient as Client } from '@slack/socket-mode';
import type { Dispatcher } from 'undici';
import { z } from 'zod';
import { within } from '../../process/wait.js';
import { SlackError } from '../error.js';

const HELLO_MS = 20_000;
/** The SDK waits a second for the other side's goodbye. */
const GOODBYE_MS = 1_500;

/** Makes an SDK client that hands its events to the bot, and that does not reconnect by itself. */
export type ClientMaker = (dispatcher: Dispatcher) => Client;

const frameSchema = z.object({
  type: z.string(),
  reason: z.string().optional(),
  num_connections: z.number().optional(),
});

export function parseFrame(frame: unknown): z.infer<typeof frameSchema> | undefined {
  try {
    return frameSchema.parse(JSON.parse(String(frame)));
  } catch {
    return undefined;
  }
}

/** The same way out, proxy included, that also shows the TCP socket of each WebSocket. */
function showingSockets(dispatcher: Dispatcher, show: (socket: Duplex) => void): Dispatcher {
  return dispatcher.compose((dispatch) => (options, handler) => {
    const upgrade = handler.onRequestUpgrade?.bind(handler);
    handler.onRequestUpgrade = (controller, status, headers, socket) => {
      show(socket);
      upgrade?.(controller, status, headers, socket);
    };
    return dispatch(options, handler);
  });
}

/**
 * One Socket Mode connection, from its opening to its end. The SDK speaks the protocol, pings, and gives up on a socket
 * that has gone deaf. This adds two things that it does not do with a dispatcher and without its own reconnection:
 * the TCP socket is destroyed at the end, and a request to reconnect leaves the connection serving.
 */
export class Connection {
  /** `retiring`: Slack has asked for a new connection, and still uses this one. */
  state: 'opening' | 'open' | 'retiring' | 'closed' = 'opening';
  /** How many connections the app had when Slack greeted this one, itself included. */
  counted = 1;
  readonly #client: Client;
  #tcp?: Duplex;
  #whyClosed = 'no_greeting';

  constructor(
    makeClient: ClientMaker,
    dispatcher: Dispatcher,
    private readonly onChange: () => void,
  ) {
    const client = makeClient(showingSockets(dispatcher, (socket) => (this.#tcp = socket)));
    const sdkReaders = client.listeners('ws_message');
    client.removeAllListeners('ws_message');
    client.on('ws_message', (frame: unknown, ...rest: unknown[]) => {
      if (this.#read(frame) === 'for the SDK') for (const read of sdkReaders) read(frame, ...rest);
    });
    client.on('disconnected', () => this.#end());
    this.#client = client;
  }

  get isServing(): boolean {
    return this.state === 'open' || this.state === 'retiring';
  }

  /** Resolves once Slack has greeted it. */
  async open(): Promise<void> {
    try {
      await within(HELLO_MS, this.#client.start());
    } catch (error) {
      // The SDK rejects with nothing when the socket closes before the greeting.
      if (error) throw error;
    } finally {
      if (!this.isServing) await this.close();
    }
    if (!this.isServing) throw new SlackError('apps.connections.open', 'unsent', this.#whyClosed);
  }

  async close(): Promise<void> {
    if (this.state !== 'closed') await within(GOODBYE_MS, this.#client.disconnect());
    this.#end();
  }

  #read(text: unknown): 'for the SDK' | 'done' {
    const frame = parseFrame(text);
    if (!frame) return 'done';
    if (frame.type === 'hello' && this.state === 'opening') {
      this.counted = frame.num_connections ?? 1;
      this.state = 'open';
    }
    if (frame.type !== 'disconnect') return 'for the SDK';
    this.#whyClosed = frame.reason ?? 'disconnect';
    if (!this.isServing || (frame.reason !== 'warning' && frame.reason !== 'refresh_requested')) return 'for the SDK';
    this.state = 'retiring';
    this.onChange();
    return 'done';
  }

  /** A socket that was left open would count against Slack's ten, and swallow its share of the clicks. */
  #end(): void {
    this.#tcp?.destroy();
    this.state = 'closed';
    this.onChange();
  }
}
