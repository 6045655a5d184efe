import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { optional } from './arguments.js';
import { CANVAS } from './documents.js';
import { refusalFor } from './block-kit.js';
import { RateLimits } from './rate-limits.js';
import { Refusal } from './refusal.js';
import { useResponseUrl } from './response-url.js';
import type { Call, Fault, FaultHook, Json } from './types.js';
import { callMethod, rateLimited, refused, type Answer } from './web-api.js';
import { BOT_TOKEN, type Workspace } from './workspace.js';

const LOGIN_PAGE = '<!DOCTYPE html><html lang="en"><title>Slack</title><h1>Sign in to your workspace</h1></html>';

const httpError = (status: number): Answer => ({ outcome: `http_${status}`, status, body: `HTTP ${status}` });

const htmlPage = (status: number): Answer => ({
  outcome: `html_${status}`,
  status,
  body: '<!DOCTYPE html><html lang="en"><title>Unavailable</title><h1>Something is not right</h1></html>',
  headers: { 'content-type': 'text/html; charset=utf-8' },
});

async function formOf(body: Buffer, type: string): Promise<Json> {
  return Object.fromEntries(await new Response(body, { headers: { 'content-type': type } }).formData());
}

async function argumentsOf(body: Buffer, type: string): Promise<Json> {
  if (type.startsWith('multipart/')) return formOf(body, type);
  if (type.includes('json')) return { ...(JSON.parse(body.toString() || '{}') as Json) };
  return Object.fromEntries(new URLSearchParams(body.toString()));
}

async function uploadedBytes(body: Buffer, type: string): Promise<Buffer> {
  if (!type.startsWith('multipart/')) return body;
  const part = Object.values(await formOf(body, type)).find((value) => value instanceof Blob);
  return part ? Buffer.from(await part.arrayBuffer()) : Buffer.alloc(0);
}

/** Every HTTP request from the app comes through here, to be logged, spoiled by a fault, or answered. */
export class FrontDoor {
  readonly calls: Call[] = [];
  readonly hooks = new Set<FaultHook>();
  readonly #limits: RateLimits;

  constructor(private readonly workspace: Workspace) {
    this.#limits = new RateLimits(workspace);
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const [method, args, apply] = await this.#route(request);
      const call: Call = { method, args, at: Date.now(), outcome: 'pending' };
      if (this.workspace.settings.log) this.calls.push(call);
      const answer = await this.#answer(call, apply);
      Object.assign(call, { outcome: answer?.outcome ?? 'dropped' }, answer?.detail && { detail: answer.detail });
      this.workspace.events.emit('call', call);
      if (answer) send(response, answer);
      else response.destroy();
    } catch (error) {
      send(response, { ...httpError(error instanceof SyntaxError ? 400 : 500), body: String(error) });
    }
  }

  async #route(request: IncomingMessage): Promise<[method: string, args: Json, apply: () => Answer]> {
    const url = new URL(request.url ?? '/', this.workspace.origin);
    const [, area, id = ''] = url.pathname.split('/');
    const type = request.headers['content-type'] ?? '';
    const bearer = /^Bearer (.+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const body = await buffer(request);
    if (area === 'upload') {
      const bytes = await uploadedBytes(body, type);
      return ['upload', { file: id }, () => this.#upload(id, bytes)];
    }
    if (area === 'files-pri') {
      const { settings, gridOrigin } = this.workspace;
      const redirect = settings.grid && `http://${request.headers.host}` !== gridOrigin;
      return [
        'download',
        { file: id },
        () => this.#download(id, bearer, redirect ? gridOrigin + request.url : undefined),
      ];
    }
    const { token, ...args } = { ...Object.fromEntries(url.searchParams), ...(await argumentsOf(body, type)) } as Json;
    if (area === 'respond') return ['response_url', args, () => useResponseUrl(this.workspace, id, args)];
    if (area !== 'api') return [url.pathname, args, () => httpError(404)];
    return [id, args, () => callMethod(this.workspace, this.#limits, id, args, bearer ?? optional({ token }, 'token'))];
  }

  /** Nothing means that the connection is cut. */
  async #answer(call: Call, apply: () => Answer): Promise<Answer | undefined> {
    if (this.workspace.outage) return httpError(503);
    let fault: Fault | undefined;
    for (const hook of this.hooks) fault ??= await hook(call);
    if (!fault) return apply();
    const { delayMs } = fault;
    if (delayMs) await new Promise<void>((resolve) => this.workspace.after(delayMs, resolve));
    if (fault.retryAfterSeconds !== undefined) return rateLimited(fault.retryAfterSeconds);
    if (fault.dropReply || (fault.apply && (fault.error ?? fault.status ?? fault.html))) apply();
    if (fault.dropReply) return undefined;
    if (fault.html) return htmlPage(fault.status ?? 200);
    if (fault.error && fault.bare) return { outcome: fault.error, status: 400, body: fault.error };
    if (fault.error) return refused(fault.faults ? refusalFor(fault.error, fault.faults) : new Refusal(fault.error));
    return fault.status ? httpError(fault.status) : apply();
  }

  #upload(id: string, bytes: Buffer): Answer {
    const file = this.workspace.files.get(id);
    if (file?.stage !== 'reserved') return httpError(404);
    if (bytes.length !== file.length) return httpError(400);
    Object.assign(file, { bytes, stage: 'uploaded' });
    return { outcome: 'ok', status: 200, body: `OK - ${bytes.length}` };
  }

  #download(id: string, token: string | undefined, location: string | undefined): Answer {
    const { files, settings, tokenError } = this.workspace;
    if (token !== BOT_TOKEN || tokenError || !settings.scopes.includes('files:read')) {
      return { outcome: 'login_page', status: 200, body: LOGIN_PAGE, headers: { 'content-type': 'text/html' } };
    }
    if (location) return { ...httpError(302), headers: { location } };
    const file = files.get(id);
    if (file?.stage !== 'complete') return httpError(404);
    const type = file.mimetype === CANVAS ? 'text/html' : file.mimetype;
    return { outcome: 'ok', status: 200, body: file.bytes, headers: { 'content-type': type } };
  }
}

function send(response: ServerResponse, { status, headers, body }: Answer): void {
  const raw = typeof body === 'string' || Buffer.isBuffer(body);
  const payload = raw ? body : JSON.stringify(body);
  const type = raw ? 'text/plain' : 'application/json; charset=utf-8';
  response.writeHead(status, { 'content-type': type, 'content-length': Buffer.byteLength(payload), ...headers });
  response.end(payload);
}
