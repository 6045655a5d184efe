import { LogLevel, WebClient, type FetchFunction, type Logger, type WebClientOptions } from '@slack/web-api';
import { request, type Dispatcher } from 'undici';
import type { Log } from '../process/log.js';

const TIMEOUT_MS = 15_000;

/** The SDK's debug lines hold whole payloads and its warnings quote requests, so only a line's first clause is kept. */
export function sdkLogger(log: Log): Logger {
  const warn = (line: unknown): void => log.warn(`Slack SDK: ${String(line).split(/[:{\n]/, 1)[0]}`);
  const drop = (): void => undefined;
  return { debug: drop, info: drop, warn, error: warn, setLevel: drop, setName: drop, getLevel: () => LogLevel.WARN };
}

/** undici's `request` in the shape that the SDK wants: it honours proxies, and costs far less than `fetch`. */
function fetchThrough(dispatcher: Dispatcher): FetchFunction {
  return async (url, init) => {
    const body = typeof init?.body === 'string' ? init.body : undefined;
    const timeouts = { headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS };
    const response = await request(url, { method: 'POST', headers: init?.headers, body, dispatcher, ...timeouts });
    const text = await response.body.text();
    const headers = new Map(Object.entries(response.headers).map(([name, value]) => [name, String(value)]));
    return {
      ok: response.statusCode < 300,
      status: response.statusCode,
      statusText: response.statusText,
      url: String(url),
      headers: { get: (name) => headers.get(name.toLowerCase()) ?? null, entries: () => headers.entries() },
      text: () => Promise.resolve(text),
      json: () => Promise.resolve(JSON.parse(text)),
      arrayBuffer: () => new Blob([text]).arrayBuffer(),
    };
  };
}

/** The SDK's own retries would repeat posts, and its pause after a 429 would stop every method. */
export function clientOptions(apiUrl: string, dispatcher: Dispatcher): WebClientOptions {
  return {
    slackApiUrl: `${apiUrl}/`,
    fetch: fetchThrough(dispatcher),
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
  };
}

export function createWebClient(token: string, apiUrl: string, dispatcher: Dispatcher, log: Log): WebClient {
  // This client repeats Slack's own lines, which may quote a message anywhere. `SlackApi` logs their faults without that.
  const logger = sdkLogger(log);
  function onlyCodes(line: unknown): void {
    if (/^[a-z]+(_[a-z]+)+$/.test(String(line))) logger.warn(line);
  }
  return new WebClient(token, {
    ...clientOptions(apiUrl, dispatcher),
    logger: { ...logger, warn: onlyCodes, error: onlyCodes },
  });
}
