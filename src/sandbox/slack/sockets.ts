import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import type { Json } from './types.js';
import { APP, type Workspace } from './workspace.js';

const MOST_CONNECTIONS = 10;
const REFRESH_GRACE_MS = 10_000;

/** The app's Socket Mode connections. */
export class Sockets {
  readonly #server = new WebSocketServer({ noServer: true, autoPong: false });
  /** Each with its TCP socket, for as long as that is open. */
  readonly #open = new Map<WebSocket, Duplex>();
  /** Asked to reconnect: given payloads only while there is no other. */
  readonly #retiring = new WeakSet<WebSocket>();
  readonly #deaf = new WeakSet<WebSocket>();
  readonly #awaitingAck = new Map<string, (body: Json) => void>();
  #turn = 0;
  gaps = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly onConnect: () => void,
  ) {}

  get count(): number {
    return this.#open.size;
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    if (this.workspace.outage || request.url?.split('?')[0]?.replace(/\/$/, '') !== '/link') stream.destroy();
    else this.#server.handleUpgrade(request, stream, head, (socket) => this.#greet(socket, stream));
  }

  /** Sends to the next connection in turn. Resolves with the ack's payload, or with nothing if none comes in time. */
  send(envelope: Json): Promise<Json | undefined> {
    const all = [...this.#open.keys()];
    const fresh = all.filter((socket) => !this.#retiring.has(socket));
    const candidates = fresh.length > 0 ? fresh : all;
    const socket = candidates[this.#turn++ % candidates.length];
    if (!socket) return Promise.resolve(undefined);
    const id = randomUUID();
    return new Promise((resolve) => {
      const settle = (body?: Json): void => {
        cancel();
        this.#awaitingAck.delete(id);
        resolve(body);
      };
      const cancel = this.workspace.after(this.workspace.settings.ackTimeoutMs, settle);
      this.#awaitingAck.set(id, settle);
      this.#write(socket, { envelope_id: id, ...envelope });
    });
  }

  refresh(reason: string): void {
    for (const socket of this.#open.keys()) {
      this.#retiring.add(socket);
      this.#write(socket, { type: 'disconnect', reason });
      this.workspace.after(REFRESH_GRACE_MS, () => socket.close());
    }
  }

  deafen(): void {
    for (const [socket, stream] of this.#open) {
      this.#deaf.add(socket);
      // No frame is read, not even a close frame. The end of the TCP socket is still seen.
      stream.removeAllListeners('data').resume();
    }
  }

  drop(): void {
    for (const socket of this.#server.clients) socket.terminate();
    for (const socket of this.#open.keys()) this.#forget(socket);
  }

  /** Says goodbye first, so that a client that is closing too logs no error. */
  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    for (const socket of this.#server.clients) socket.close();
    const timer = setTimeout(() => this.drop(), 200);
    await closed;
    clearTimeout(timer);
  }

  #greet(socket: WebSocket, stream: Duplex): void {
    socket.on('error', () => socket.terminate());
    if (this.#open.size >= MOST_CONNECTIONS) {
      this.#write(socket, { type: 'disconnect', reason: 'too_many_websockets' });
      return socket.close();
    }
    this.#open.set(socket, stream);
    // `ws` answers a close frame through this method.
    const close = socket.close.bind(socket);
    socket.close = (...reason) => {
      if (!this.workspace.settings.socketsLinger && !this.#deaf.has(socket)) close(...reason);
    };
    const pings = setInterval(() => this.#deaf.has(socket) || socket.ping(), this.workspace.settings.pingIntervalMs);
    socket.on('ping', (data) => this.#deaf.has(socket) || socket.pong(data));
    socket.on('message', (data: Buffer) => this.#deaf.has(socket) || this.#read(data));
    socket.on('close', () => {
      clearInterval(pings);
      this.#forget(socket);
    });
    this.#write(socket, {
      type: 'hello',
      num_connections: this.#open.size,
      connection_info: { app_id: APP },
      debug_info: { approximate_connection_time: 18_060 },
    });
    this.onConnect();
  }

  #forget(socket: WebSocket): void {
    if (this.#open.delete(socket) && this.#open.size === 0) this.gaps++;
  }

  #read(data: Buffer): void {
    try {
      const ack = JSON.parse(data.toString()) as { envelope_id: string; payload?: Json };
      this.#awaitingAck.get(ack.envelope_id)?.(ack.payload ?? {});
    } catch {
      // A frame that is not an ack is ignored, and its envelope times out.
    }
  }

  #write(socket: WebSocket, frame: Json): void {
    if (!this.#deaf.has(socket)) socket.send(JSON.stringify(frame));
  }
}
