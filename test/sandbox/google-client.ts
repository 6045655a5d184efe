import { afterEach, expect } from 'vitest';
import { DEFAULT_APP, GoogleSandbox, type GoogleSandboxOptions } from '../../src/sandbox/google/index.js';

// The tests look at the wire as it is, so its JSON stays untyped.
export type Wire = any;

export const SESSION = `${DEFAULT_APP}/assistantSessions/one`;
const clientCapabilities = ['CONFIRMATION_CARDS', 'CLIENT_MANAGED_LRO'];

const started: GoogleSandbox[] = [];
afterEach(async () => {
  for (const google of started.splice(0)) {
    await google.close();
    expect(google.errors).toEqual([]);
  }
});

export const eventsIn = (body: string): Wire[] =>
  [...body.matchAll(/^data: (.*)$/gm)].map(([, json = '']) => JSON.parse(json));

export const textIn = (events: Wire[]): string => events.map((event) => event.textChunk ?? '').join('');

/** A sandbox, and a bare HTTP client for it. */
export async function start(options?: GoogleSandboxOptions) {
  const google = await GoogleSandbox.start(options);
  started.push(google);

  const send = (method: string, path: string, body?: object | string): Promise<Response> =>
    fetch(google.url + (path.startsWith('/') ? path : `/v1beta/${path}`), {
      method,
      headers: { authorization: 'Bearer sandbox-token', 'content-type': 'application/json' },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
  const get = async (path: string): Promise<Wire> => (await send('GET', path)).json();
  const post = async (path: string, body: object | string = {}): Promise<Wire> =>
    (await send('POST', path, body)).json();
  const open = (body: object, session = SESSION): Promise<Response> =>
    send('POST', `${session}:streamChatAiAssistant?alt=sse`, { clientCapabilities, ...body });
  const chat = async (body: object, session = SESSION): Promise<Wire[]> =>
    eventsIn(await (await open(body, session)).text());
  const run = (interactionType: string, text?: string): Promise<Wire> =>
    post(`${DEFAULT_APP}:runAssistant`, {
      assistantSession: SESSION,
      interactionType,
      message: { role: 'user', eventTime: new Date().toISOString(), chunks: text ? [{ text }] : [] },
    });
  return { google, send, get, post, open, chat, run };
}
