import type { Readable } from 'node:stream';
import { request, type Dispatcher } from 'undici';
import type { Metrics } from '../process/metrics.js';
import { networkFault, type Network } from '../process/network.js';
import type { Timing } from '../process/timing.js';
import { backoffMs, sleep } from '../process/wait.js';
import type { GoogleClock } from './clock.js';
import type { Credentials } from './credentials.js';
import { errorBody, GoogleError, httpError, tooLarge } from './error.js';
import { isJson, tryJson, type Json } from './json.js';
import { methodName } from './method-name.js';
import type { Housekeeping, Permit } from './permit.js';
import { Reader } from './reader.js';
import { typeOf } from './survey.js';

const CALL_TIMEOUT_MS = 60_000;
const RETRIES = 3;
/** If Google asks for a longer wait than this, the caller gets the error and decides. */
const LONGEST_PAUSE_MS = 10_000;
const MOST_JSON_BYTES = 32 * 2 ** 20;
const MOST_ERROR_BYTES = 2 ** 20;

/** Anything but a GET needs a permit, or else to say that it only reads. */
export type Method =
  | { method: 'GET'; permit?: undefined }
  | { method: 'POST' | 'PATCH' | 'DELETE'; permit: Permit | Housekeeping }
  | { method: 'POST'; permit?: undefined; onlyReads: true };

export type Call = Method & CallDetails;

export type Query = Record<string, string | number | string[] | undefined>;

export interface CallDetails {
  url: string;
  project: string;
  query?: Query;
  body?: object;
  upload?: { bytes: Readable; contentType: string };
  signal?: AbortSignal;
  silenceMs?: number;
  /** The answer is given up past this. */
  mostBytes?: number;
  /** Each try waits for this. */
  admit?: () => Promise<void>;
}

export interface Sized {
  body: Json;
  bytes: number;
}

/** The one place where calls to Google leave. Every failure is a GoogleError, unless the caller's signal aborted. */
export class GoogleClient {
  constructor(
    private readonly credentials: Credentials,
    private readonly network: Network,
    private readonly timing: Timing,
    private readonly clock?: GoogleClock,
    readonly reader = new Reader(),
    private readonly metrics?: Pick<Metrics, 'googleCalls' | 'googleSeconds'>,
  ) {}

  /** Resolves at the answer's headers, and is timed up to there, so that a stream's length does not count. */
  async open(call: Call): Promise<Dispatcher.ResponseData> {
    const method = methodName(call);
    const stop = this.metrics?.googleSeconds.startTimer({ method });
    let outcome = 'ok';
    try {
      return await this.#open(call);
    } catch (error) {
      outcome = call.signal?.aborted || !(error instanceof GoogleError) ? 'aborted' : error.fault.status;
      throw error;
    } finally {
      stop?.();
      this.metrics?.googleCalls.inc({ method, outcome });
    }
  }

  async #open(call: Call): Promise<Dispatcher.ResponseData> {
    const headers = {
      ...(await this.credentials(call.project)),
      'user-agent': 'arc-slack',
      ...(hasBody(call) && { 'content-type': call.upload?.contentType ?? 'application/json; charset=utf-8' }),
    };
    const text = JSON.stringify(call.body);
    const { permit } = call;
    const held = permit?.kind === 'write' ? heldBody(text, permit) : undefined;
    if (!held) await permit?.beforeSend();
    try {
      const sentAt = Date.now();
      const response = await request(call.url, {
        method: call.method,
        query: call.query && Object.fromEntries(Object.entries(call.query).filter(([, value]) => value)),
        headers: { ...headers, ...(held && { 'content-length': String(Buffer.byteLength(text)) }) },
        body: call.upload?.bytes ?? held ?? text,
        signal: call.signal,
        dispatcher: held ? this.network.fresh : this.network.pooled,
        headersTimeout: call.silenceMs ?? CALL_TIMEOUT_MS,
        bodyTimeout: call.silenceMs ?? CALL_TIMEOUT_MS,
      });
      if (response.statusCode === 401) this.credentials.refused?.();
      else this.credentials.person?.accepted();
      if (response.statusCode < 300) {
        // An error may be a proxy's, with a clock of its own.
        this.clock?.observe(String(response.headers.date), sentAt, Date.now());
        return response;
      }
      const said = (await readBytes(response.body, MOST_ERROR_BYTES))?.toString() ?? '';
      const body = tryJson(said);
      if (body !== undefined) this.reader.survey('failure', errorBody, [body].flat()[0]);
      // Cloud Storage refuses a download in plain words.
      else if (said && call.query?.alt !== 'media') this.reader.note('unreadable', 'failure', 'not JSON');
      const failure = httpError(
        response.statusCode,
        body,
        [response.headers['retry-after']].flat()[0],
        this.clock?.now(),
      );
      throw await this.#forPerson(failure, headers);
    } catch (error) {
      throw asGoogleError(error, call.signal);
    }
  }

  async json(call: Call): Promise<Json> {
    return (await this.sized(call)).body;
  }

  /** Reads and deletes are retried after a passing fault; posts and patches never are. */
  async sized(call: Call): Promise<Sized> {
    for (let attempt = 0; ; attempt++) {
      await call.admit?.();
      try {
        const bytes = await readBytes((await this.open(call)).body, call.mostBytes ?? MOST_JSON_BYTES);
        if (bytes === undefined) break;
        // An empty list is `{}`, so a read with no body at all has told nothing.
        const body = tryJson(new TextDecoder().decode(bytes) || (call.method === 'GET' ? '' : '{}'));
        if (isJson(body)) return { body, bytes: bytes.length };
        this.reader.note('unreadable', methodName(call), body === undefined ? 'not JSON' : typeOf(body));
        throw new GoogleError('unknown', { status: 'UNKNOWN', reason: 'not_json' });
      } catch (error) {
        const failure = asGoogleError(error, call.signal);
        const passing = failure instanceof GoogleError && failure.passing;
        if (!passing || hasBody(call) || attempt === RETRIES) throw failure;
        const pauseMs = Math.max(failure.retryAfterMs ?? 0, backoffMs(attempt, this.timing.retryMs, LONGEST_PAUSE_MS));
        if (pauseMs > LONGEST_PAUSE_MS) throw failure;
        await sleep(pauseMs, call.signal);
      }
    }
    throw tooLarge(call.method === 'GET' ? 'refused' : 'unknown');
  }

  /** A call whose token was rejected had no effect, so with a new token it counts as not yet sent. */
  async #forPerson(failure: GoogleError, headers: Record<string, string>): Promise<GoogleError> {
    const { person } = this.credentials;
    if (!person) return failure;
    const hasNewToken = failure.fault.status === 'UNAUTHENTICATED' && (await person.rejected(headers));
    const fault = { ...failure.fault, personal: true };
    return new GoogleError(hasNewToken ? 'unsent' : failure.outcome, fault, failure.retryAfterMs);
  }
}

/**
 * undici writes nothing before a body's first chunk. So the permit is asked once the connection stands, and a crash
 * during the handshake leaves no doubt about delivery.
 */
function heldBody(text: string, permit: Permit): Readable {
  async function* release(): AsyncGenerator<Buffer> {
    await permit.beforeSend();
    yield Buffer.from(text);
  }
  // undici takes any async iterable, though its types name only streams.
  return release() as unknown as Readable;
}

function hasBody({ method }: Call): boolean {
  return method === 'POST' || method === 'PATCH';
}

/** Undefined for a body of more than `mostBytes`, whose connection is then closed. */
async function readBytes(body: AsyncIterable<Uint8Array>, mostBytes: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > mostBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function asGoogleError(error: unknown, signal?: AbortSignal): unknown {
  if (error instanceof GoogleError || signal?.aborted) return error;
  const { outcome, code } = networkFault(error);
  return new GoogleError(outcome, { status: 'UNREACHABLE', reason: code });
}
