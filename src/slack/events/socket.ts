import type { Dispatcher } from 'undici';
import type { Log } from '../../process/log.js';
import { SetupError } from '../../process/setup-error.js';
import type { Timing } from '../../process/timing.js';
import { backoffMs, Bell, sleep } from '../../process/wait.js';
import { asSlackError, SlackError } from '../error.js';
import { Connection, parseFrame, type ClientMaker } from './connection.js';

/** How many connections the app has, if this frame is Slack's greeting. */
export function connectionsIn(frame: unknown): number | undefined {
  return parseFrame(frame)?.num_connections;
}

function failureOf(cause: unknown): SlackError {
  return cause instanceof SlackError ? cause : asSlackError('apps.connections.open', cause);
}

function adviceFor({ outcome, code }: SlackError): string {
  if (code === 'too_many_websockets')
    return 'SLACK_APP_TOKEN already has the ten sockets that Slack allows. Stop the other processes that use it.';
  return outcome === 'refused'
    ? `Slack refused SLACK_APP_TOKEN (${code}). Turn Socket Mode on, and make an app-level token with connections:write.`
    : `Slack's socket could not be opened (${code}). Check the network and HTTPS_PROXY.`;
}

/**
 * Keeps one Socket Mode connection open, and two for a moment when Slack asks for a new one. The SDK's own reconnection
 * gives up on a network error, as an unhandled rejection, so it is off and this loop does the job.
 */
export class Socket {
  readonly #connections = new Set<Connection>();
  readonly #closing = new AbortController();
  readonly #changed = new Bell();

  constructor(
    private readonly makeClient: ClientMaker,
    private readonly dispatcher: Dispatcher,
    private readonly timing: Timing,
    private readonly log: Log,
    private readonly hasReplicas: boolean,
  ) {}

  get isOpen(): boolean {
    return [...this.#connections].some((connection) => connection.isServing);
  }

  /** Resolves once the first connection is open. */
  async open(): Promise<void> {
    const first = await this.#connect().catch((cause: unknown) => {
      throw new SetupError(adviceFor(failureOf(cause)));
    });
    // It ends only by being closed.
    this.#keepOpen(first).catch(() => undefined);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#connections].map((connection) => connection.close()));
  }

  async #connect(): Promise<Connection> {
    const connection: Connection = new Connection(this.makeClient, this.dispatcher, () => {
      if (connection.state === 'closed') this.#connections.delete(connection);
      this.#changed.ring();
    });
    this.#connections.add(connection);
    const own = this.#connections.size;
    await connection.open();
    if (connection.counted > own && !this.hasReplicas) {
      const message = 'other processes use this SLACK_APP_TOKEN and take a share of the events; stop them';
      this.log.warn({ connections: connection.counted }, message);
    }
    return connection;
  }

  async #keepOpen(first: Connection): Promise<void> {
    const { signal } = this.#closing;
    for (let current = first, failures = 0; ;) {
      const old = current;
      const openedAt = performance.now();
      await this.#changed.until(() => old.state !== 'open', signal);
      // A socket that closes as soon as it opens counts as a failure too.
      failures = performance.now() - openedAt > this.timing.retryMs * 20 ? 0 : failures + 1;
      current = await this.#reconnect(failures);
      // What Slack has just sent on the old one may still be on its way, and is acknowledged there.
      if (old.isServing) await this.#changed.wait(signal, this.timing.socketOverlapMs);
      await old.close();
    }
  }

  async #reconnect(failuresBefore: number): Promise<Connection> {
    const { signal } = this.#closing;
    const { retryMs } = this.timing;
    for (let failures = failuresBefore, leastMs = 0; ; failures++) {
      if (failures > 0) await sleep(Math.max(leastMs, backoffMs(failures - 1, retryMs, retryMs * 60)), signal);
      signal.throwIfAborted();
      this.log.info('reopening the socket to Slack');
      try {
        return await this.#connect();
      } catch (cause) {
        signal.throwIfAborted();
        const error = failureOf(cause);
        this.log.error({ err: error }, 'the socket could not be reopened');
        leastMs = error.retryAfterMs;
      }
    }
  }
}
