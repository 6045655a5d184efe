import type { Readable } from 'node:stream';
import { request, type Dispatcher } from 'undici';
import { networkFault, type Network } from '../network.js';
import type { Timing } from '../timing.js';
import { backoffMs, sleep } from '../wait.js';
import type { Credentials } from './credentials.js';
import { GoogleError, httpError } from './error.js';
import { HeldBody } from './held-body.js';
import { isJson, tryJson, type Json } from './json.js';

const CALL_TIMEOUT_MS = 60_000;
const RETRIES = 3;

export interface Call {
  method: 'GET' | 'POST' | 'DELETE';
  url: string;
  project: string;
  query?: Record<string, string | number | string[] | undefined>;
  body?: object;
  upload?: { bytes: Readable; contentType: string };
  signal?: AbortSignal;
  /** For a request that must not be repeated: runs at the last moment before it leaves. */
  beforeSend?: () => Promise<void>;
  silenceMs?: number;
}

/** The one place where calls to Google leave. Every failure is a GoogleError, unless the caller's signal aborted. */
export class GoogleClient {
  constructor(
    private readonly credentials: Credentials,
    private readonly network: Network,
    private readonly timing: Timing,
  ) {}

  async open(call: Call): Promise<Dispatcher.ResponseData> {
    const headers = {
      ...(await this.credentials(call.project)),
      'user-agent': 'arc-slack',
      ...(call.method === 'POST' && { 'content-type': call.upload?.contentType ?? 'application/json; charset=utf-8' }),
    };
    const text = JSON.stringify(call.body);
    const held = call.beforeSend && new HeldBody(text, call.beforeSend);
    try {
      const response = await request(call.url, {
        method: call.method,
        query: call.query && Object.fromEntries(Object.entries(call.query).filter(([, value]) => value)),
        headers: { ...headers, ...(held && { 'content-length': String(Buffer.byteLength(text)) }) },
        body: call.upload?.bytes ?? held?.stream ?? text,
        signal: call.signal,
        dispatcher: call.beforeSend ? this.network.fresh : this.network.pooled,
        headersTimeout: call.silenceMs ?? CALL_TIMEOUT_MS,
        bodyTimeout: call.silenceMs ?? CALL_TIMEOUT_MS,
      });
      if (response.statusCode < 300) return response;
      throw httpError(response.statusCode, tryJson(await response.body.text()));
    } catch (error) {
      throw held?.explain(error) ?? asGoogleError(error, call.signal);
    }
  }

  /** Reads and deletes are retried after a passing fault; posts never are. */
  async json(call: Call): Promise<Json> {
    for (let attempt = 0; ; attempt++) {
      try {
        const body = tryJson((await (await this.open(call)).body.text()) || '{}');
        if (isJson(body)) return body;
        throw new GoogleError('unknown', { status: 'UNKNOWN', reason: 'not_json' });
      } catch (error) {
        const failure = asGoogleError(error, call.signal);
        const passing = failure instanceof GoogleError && failure.passing;
        if (!passing || call.method === 'POST' || attempt === RETRIES) throw failure;
        await sleep(backoffMs(attempt, this.timing.retryMs, 10_000), call.signal);
      }
    }
  }
}

export function asGoogleError(error: unknown, signal?: AbortSignal): unknown {
  if (error instanceof GoogleError || signal?.aborted) return error;
  const { outcome, code } = networkFault(error);
  return new GoogleError(outcome, { status: 'UNREACHABLE', reason: code });
}
