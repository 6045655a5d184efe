import { Redis, type RedisOptions } from 'ioredis';
import { StoreSetupError, type ErrorListener } from '../errors.js';
import { keepingImages } from './images.js';

/** Inside the time that Slack allows for an acknowledgement. */
const DEADLINE_MS = 2000;
const REPORT_INTERVAL_MS = 10_000;

const OPTIONS = {
  protocol: 2,
  connectTimeout: 5000,
  // A peer that vanishes sends no reset, and only its silence shows it.
  socketTimeout: 5000,
  disconnectTimeout: 100,
  maxRetriesPerRequest: null,
  // Soon enough that a quick restart of Redis costs no lease.
  retryStrategy: (attempt: number) => Math.min(attempt * 50, 500),
  // After a failover the old primary stays connected, as a replica.
  reconnectOnError: (error: Error) => error.message.startsWith('READONLY'),
} satisfies RedisOptions;

export type Argument = string | number;
type Script = (keyCount: number, ...rest: Argument[]) => Promise<unknown>;

/** The way to Redis: commands that settle in bounded time, with errors that are safe to log. */
export class Connection {
  /** Host and port, without the credentials. */
  readonly address: string;
  readonly client: Redis;
  readonly #url: string;
  readonly #onError: ErrorListener;
  readonly #scripts = new Map<string, Script>();
  readonly #awaitingReady = new Set<() => void>();
  readonly #reportedAt = new Map<string, number>();
  readonly #patientClients: Redis[] = [];
  #closed = false;

  constructor(url: string, onError: ErrorListener) {
    this.#url = url;
    this.#onError = onError;
    this.address = addressOf(url);
    // A write that was reported as failed must not be sent later, on top of a newer one.
    this.client = new Redis(url, {
      ...OPTIONS,
      lazyConnect: true,
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
    });
    this.client.on('ready', () => {
      for (const send of this.#awaitingReady) send();
      this.#awaitingReady.clear();
    });
  }

  async connect(): Promise<void> {
    // The cause comes as an event; the rejection only says that the connection closed.
    let cause: unknown;
    const remember = (error: unknown): void => void (cause ??= error);
    this.client.on('error', remember);
    await this.client.connect().catch(remember);
    // A database number that Redis refuses does not fail the connection, which would go on in database 0.
    if (cause) throw this.#sanitize(cause);
    this.client.off('error', remember).on('error', (error) => this.report(error, 'connecting to Redis'));
  }

  /** A further client for background work, whose commands wait out an outage. It closes with the rest. */
  patientClient(): Redis {
    const client = new Redis(this.#url, { ...OPTIONS, autoResubscribe: false });
    // BullMQ makes its blocking client this way, and that one has to be closed here too.
    client.duplicate = (() => this.patientClient()) as Redis['duplicate'];
    this.#patientClients.push(client);
    return client.on('error', (error) => this.report(error, 'connecting to Redis'));
  }

  /** Rides out a brief reconnection, and rejects at the deadline. */
  call<Result>(command: (client: Redis) => Promise<Result>): Promise<Result> {
    if (this.#closed) return Promise.reject(new Error('The store is closed'));
    return new Promise((resolve, reject) => {
      const deadline = setTimeout(() => {
        this.#awaitingReady.delete(send);
        reject(new Error(`Redis at ${this.address} did not answer in time`));
      }, DEADLINE_MS);
      const send = (): void => {
        void command(this.client)
          .then(resolve, (error: unknown) => reject(this.#sanitize(error)))
          .finally(() => clearTimeout(deadline));
      };
      if (this.client.status === 'ready') send();
      else this.#awaitingReady.add(send);
    });
  }

  run<Result>(lua: string, keys: string[], ...values: Argument[]): Promise<Result> {
    const script = this.#scripts.get(lua) ?? this.#define(lua);
    return this.call(() => script(keys.length, ...keys, ...values) as Promise<Result>);
  }

  /** An outage fails every lane and every retry alike, so each kind of fault is passed on only now and then. */
  report(error: unknown, context: string): void {
    const now = performance.now();
    if (this.#closed || now - (this.#reportedAt.get(context) ?? -Infinity) < REPORT_INTERVAL_MS) return;
    this.#reportedAt.set(context, now);
    this.#onError(this.#sanitize(error), context);
  }

  close(): void {
    this.#closed = true;
    for (const client of [this.client, ...this.#patientClients]) {
      // A BullMQ worker that is closed during an outage reconnects afterwards, and would keep the process alive.
      client.connect = () => Promise.reject(new Error('The store is closed'));
      client.disconnect();
    }
  }

  /** ioredis sends a defined script once per connection and its hash after that. */
  #define(lua: string): Script {
    const name = `arcSlack${this.#scripts.size}`;
    this.client.defineCommand(name, { lua: keepingImages(lua) });
    const script = (Reflect.get(this.client, name) as Script).bind(this.client);
    this.#scripts.set(lua, script);
    return script;
  }

  /** ioredis hangs a command's arguments on its errors, and those can be a password or a person's message. */
  #sanitize(error: unknown): Error {
    const first: unknown = error instanceof AggregateError ? error.errors[0] : error;
    const message = first instanceof Error ? first.message : String(first);
    const { password } = this.client.options;
    return new Error(password ? message.replaceAll(password, '***') : message);
  }
}

function addressOf(url: string): string {
  try {
    const { protocol, hostname, port, pathname, password, username } = new URL(url);
    // ioredis decodes these, and throws on a stray percent sign.
    decodeURIComponent(username + password);
    if (/^rediss?:$/.test(protocol) && hostname && /^\/?\d*$/.test(pathname)) return `${hostname}:${port || 6379}`;
  } catch {
    // The parser's error quotes the URL, password and all.
  }
  throw new StoreSetupError(
    'unusable',
    'REDIS_URL is not a Redis URL. Write it as redis://user:password@host:6379/0, or rediss:// for TLS, ' +
      'and percent-encode any special characters in the password.',
  );
}
