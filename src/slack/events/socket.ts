import type { Dispatcher } from 'undici';
import type { Log } from '../../process/log.js';
import { SetupError } from '../../process/setup-error.js';
import type { Timing } from '../../process/timing.js';
import { backoffMs, Bell, sleep } from '../../process/wait.js';
import { asSlackError, SlackError } from '../error.js';
import { explainRefusal } from '../refusals.js';
import { Connection, parseFrame, type ClientMaker } from './connection.js';

/** How many connections the app has, if this frame is Slack's greeting. */
export function connectionsIn(frame: unknown): number | undefined {
  return parseFrame(frame)?.num_connections;
}

function failureOf(cause: unknown): SlackError {
  return cause instanceof SlackError ? cause : asSlackError('apps.connections.open', cause);
}

const NO_FREE_SOCKET = 'too_many_websockets';

/** `link_disabled` is what a socket is told when Socket Mode has been turned off. */
function isRefusal({ outcome, code }: SlackError): boolean {
  return outcome === 'refused' || code === 'link_disabled';
}

/** Undefined if Slack gave no reason. The table's remedies for a token are for the bot's, and this is the app's. */
export function explainSocketRefusal({ code, reason, advice }: SlackError): string | undefined {
  const remedy = 'Turn Socket Mode on, and make an app-level token with connections:write.';
  if (code === 'link_disabled') return `Socket Mode is off (${code}). ${remedy}`;
  return reason === 'token' || reason === 'feature' ? explainRefusal(code, remedy) : advice;
}

function adviceFor(error: SlackError): string {
  if (error.code === NO_FREE_SOCKET)
    return 'SLACK_APP_TOKEN already has the ten sockets that Slack allows. Stop the other processes that use it.';
  const refusal = explainSocketRefusal(error);
  return refusal
    ? `Slack refused SLACK_APP_TOKEN. ${refusal}`
    : `Slack's socket could not be opened (${error.code}). Check the network and HTTPS_PROXY.`;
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

  /**
   * Resolves once the first connection is open, however long Slack is unwell. A lasting refusal rejects with a
   * SetupError, or goes to `onRefused` if it comes later. Either way there are no more tries.
   */
  async open(onRefused?: (error: unknown) => void): Promise<void> {
    // An eleventh process has no place. A running one waits for its own: a renewal takes two for a moment.
    const first = await this.#connectPatiently(0, (error) => isRefusal(error) || error.code === NO_FREE_SOCKET);
    this.#keepOpen(first).catch((error: unknown) => this.#closing.signal.aborted || onRefused?.(error));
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
      this.log.info('reopening the socket to Slack');
      current = await this.#connectPatiently(failures, isRefusal);
      // What Slack has just sent on the old one may still be on its way, and is acknowledged there.
      if (old.isServing) await this.#changed.wait(signal, this.timing.socketOverlapMs);
      await old.close();
    }
  }

  async #connectPatiently(failuresBefore: number, isFinal: (error: SlackError) => boolean): Promise<Connection> {
    const { signal } = this.#closing;
    const { retryMs } = this.timing;
    for (let failures = failuresBefore, leastMs = 0; ; failures++) {
      if (failures > 0) await sleep(Math.max(leastMs, backoffMs(failures - 1, retryMs, retryMs * 60)), signal);
      signal.throwIfAborted();
      try {
        return await this.#connect();
      } catch (cause) {
        signal.throwIfAborted();
        const error = failureOf(cause);
        if (isFinal(error)) throw new SetupError(adviceFor(error));
        this.log.error({ err: error }, `${adviceFor(error)} The bot keeps trying.`);
        leastMs = error.retryAfterMs;
      }
    }
  }
}
