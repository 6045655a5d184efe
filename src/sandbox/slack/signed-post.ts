import { createHmac } from 'node:crypto';
import { request, type Agent } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Json } from './types.js';
import { SIGNING_SECRET } from './workspace.js';

export type Attempt = { ok: true; body: Json } | { ok: false; reason: string; final?: boolean };

function bodyOf(answer: string): Json {
  try {
    return JSON.parse(answer || '{}') as Json;
  } catch {
    return { text: answer };
  }
}

/** One signed request, as Slack makes it in HTTP mode. */
export function signedPost(
  url: string,
  body: string,
  options: { headers: Record<string, string>; timeoutMs: number; agent: Agent },
): Promise<Attempt> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', SIGNING_SECRET).update(`v0:${timestamp}:${body}`).digest('hex');
  const headers = {
    ...options.headers,
    'x-slack-request-timestamp': timestamp,
    'x-slack-signature': `v0=${signature}`,
  };
  const signal = AbortSignal.timeout(options.timeoutMs);
  return new Promise((resolve) => {
    const fail = (): void => resolve({ ok: false, reason: signal.aborted ? 'http_timeout' : 'connection_failed' });
    request(url, { method: 'POST', headers, signal, agent: options.agent }, (response) => {
      text(response).then((answer) => {
        if ((response.statusCode ?? 500) < 300) resolve({ ok: true, body: bodyOf(answer) });
        else resolve({ ok: false, reason: 'http_error', final: response.headers['x-slack-no-retry'] === '1' });
      }, fail);
    })
      .on('error', fail)
      .end(body);
  });
}
