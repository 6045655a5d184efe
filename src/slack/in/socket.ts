import type { SocketModeReceiver } from '@slack/bolt';
import { SetupError } from '../../config.js';
import type { Log } from '../../log.js';
import type { Timing } from '../../timing.js';
import { backoffMs, Bell, sleep, within } from '../../wait.js';
import { asSlackError } from '../out/error.js';

const HELLO_MS = 20_000;

/** How many connections the app has, if this frame is Slack's greeting. */
export function connectionsIn(frame: unknown): number | undefined {
  const count = typeof frame === 'string' ? /"num_connections":\s*(\d+)/.exec(frame.slice(0, 500))?.[1] : undefined;
  return count ? Number(count) : undefined;
}

/**
 * Keeps one Socket Mode connection open. The SDK's own reconnection gives up on a network error, as an unhandled
 * rejection, so it is off and this loop does the job. The SDK still pings, and closes a socket that has gone deaf.
 */
export class Socket {
  isOpen = false;
  readonly #closing = new AbortController();
  readonly #dropped = new Bell();

  constructor(
    private readonly client: SocketModeReceiver['client'],
    private readonly timing: Timing,
    private readonly log: Log,
    hasReplicas: boolean,
  ) {
    client.on('disconnected', () => {
      this.isOpen = false;
      this.#dropped.ring();
    });
    client.on('ws_message', (frame: unknown) => {
      const connections = connectionsIn(frame) ?? 1;
      if (connections === 1 || hasReplicas) return;
      log.warn({ connections }, 'other processes use this SLACK_APP_TOKEN and take a share of the events; stop them');
    });
  }

  /** Resolves once the first connection is open. */
  async open(): Promise<void> {
    await this.#connect().catch((cause: unknown) => {
      const { outcome, code } = asSlackError('apps.connections.open', cause);
      throw new SetupError(
        outcome === 'refused'
          ? `Slack refused SLACK_APP_TOKEN (${code}). Turn Socket Mode on, and make an app-level token with connections:write.`
          : `Slack's socket could not be opened (${code}). Check the network and HTTPS_PROXY.`,
      );
    });
    // It ends only by being closed.
    this.#keepOpen().catch(() => undefined);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await within(1_500, this.client.disconnect());
  }

  async #connect(): Promise<void> {
    const started = this.client.start().then(() => true);
    if (!(await within(HELLO_MS, started))) {
      await within(1_500, this.client.disconnect());
      throw new Error('Slack sent no greeting');
    }
    this.isOpen = true;
  }

  async #keepOpen(): Promise<void> {
    const { signal } = this.#closing;
    for (let failures = 0; ;) {
      const openedAt = Date.now();
      await this.#dropped.until(() => !this.isOpen, signal);
      // A socket that closes as soon as it opens counts as a failure too.
      failures = Date.now() - openedAt > this.timing.retryMs * 20 ? 0 : failures + 1;
      if (failures > 0) await sleep(backoffMs(failures - 1, this.timing.retryMs, this.timing.retryMs * 60), signal);
      signal.throwIfAborted();
      this.log.info('reopening the socket to Slack');
      await this.#connect().catch((cause: unknown) => {
        this.log.error({ err: asSlackError('apps.connections.open', cause) }, 'the socket could not be reopened');
        failures++;
      });
    }
  }
}
