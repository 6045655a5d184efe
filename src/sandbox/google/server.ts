import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { appRoutes } from './app-routes.js';
import { callerRoutes } from './caller-routes.js';
import { callerOf } from './caller.js';
import { byGooglesClock, byOwnClock } from './clock.js';
import { deploymentRoutes } from './deployment-routes.js';
import { draftRoutes } from './draft-routes.js';
import { ApiError, invalid } from './errors.js';
import { onlyFields } from './fields.js';
import { Gate } from './gate.js';
import { byId, byNumber } from './project-number.js';
import type { Call, Fault } from './records.js';
import { resultRoutes } from './result-routes.js';
import type { Request, Responder, Route } from './route.js';
import { runRoutes } from './run-routes.js';
import type { Service } from './service.js';
import { sessionRoutes } from './session-routes.js';
import { storageRoutes } from './storage-routes.js';
import { versionRoutes } from './version-routes.js';
import { omitDefaults, type Json } from './wire.js';

const ROUTES = [
  ...sessionRoutes,
  ...appRoutes,
  ...draftRoutes,
  ...runRoutes,
  ...versionRoutes,
  ...deploymentRoutes,
  ...resultRoutes,
  ...callerRoutes,
  ...storageRoutes,
];

function json(status: number, body: unknown, spell = (text: string): string => text): Responder {
  const text = spell(JSON.stringify(body));
  return (response) => void response.writeHead(status, { 'content-type': 'application/json; charset=UTF-8' }).end(text);
}

/** Google's front end answers in HTML. */
function html(status: number): Responder {
  const page = `<!DOCTYPE html>\n<html><title>Error ${status}</title><p>That is an error.</p></html>`;
  return (response) => void response.writeHead(status, { 'content-type': 'text/html; charset=UTF-8' }).end(page);
}

function refusal(error: ApiError, { method, query }: Call): Responder {
  if (method.startsWith('storage.')) return json(error.httpStatus, error.storageBody());
  const inArray = method === 'streamChatAiAssistant' && query.alt !== 'sse';
  return json(error.httpStatus, inArray ? [error.body()] : error.body());
}

function faulty(fault: Fault, call: Call): Responder | undefined {
  if (fault.drop) return (response) => void response.destroy();
  if (fault.html) return html(fault.html);
  const { error, message = 'The call failed.', reason } = fault;
  const details = reason ? [{ '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason }] : undefined;
  return error && refusal(new ApiError(error, message, details), call);
}

function match(verb: string | undefined, path: string): { route: Route; name: string } | undefined {
  for (const route of ROUTES) {
    const groups = route.verb === verb ? route.path.exec(path) : null;
    if (!groups) continue;
    try {
      return { route, name: groups.slice(1).map(decodeURIComponent).join('/') };
    } catch {
      return undefined;
    }
  }
  return undefined;
}

async function readBytes(incoming: IncomingMessage): Promise<Buffer | undefined> {
  try {
    return Buffer.concat(await incoming.toArray());
  } catch {
    // The client gave up half-way, so nothing is applied.
    return undefined;
  }
}

function readJson(text: string): Json | undefined {
  try {
    const value: Json | null = JSON.parse(text);
    return value && typeof value === 'object' && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

async function apply(gate: Gate, route: Route, request: Request, call: Call): Promise<Responder> {
  try {
    gate.admit(route, request);
    if (route.method !== 'storage.upload' && request.bytes.length > 0) {
      const isJson = request.body && request.headers['content-type']?.startsWith('application/json');
      if (!isJson) throw invalid('Invalid JSON payload received. Send an object as application/json.');
    }
    const result = await route.handle(request);
    if (typeof result === 'function') return result;
    const { google, query } = request;
    const { honourFields, clockOffsetMs } = google.behaviour;
    const answer = omitDefaults(onlyFields(result, honourFields ? query.get('fields') : null));
    return json(200, answer, (text) => {
      const sent = byGooglesClock(byNumber(google, text), clockOffsetMs);
      call.answerBytes = Buffer.byteLength(sent);
      return sent;
    });
  } catch (error) {
    if (error instanceof ApiError) return refusal(error, call);
    throw error;
  }
}

async function serve(google: Service, gate: Gate, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  const url = new URL(incoming.url ?? '/', google.url);
  const { pathname, searchParams: query } = url;
  const bytes = await readBytes(incoming);
  if (!bytes) return;
  if (google.signIn.handles(pathname)) return google.signIn.serve(incoming, url, bytes, response);
  const found = match(incoming.method, byId(google, pathname));
  if (!found) return html(404)(response);

  const { route, name } = found;
  const { headers } = incoming;
  const body =
    route.method === 'storage.upload' || bytes.length === 0 ? undefined : readJson(byId(google, bytes.toString()));
  const method = route.method === 'storage.get' && query.get('alt') === 'media' ? 'storage.download' : route.method;
  const caller = callerOf(google, headers);
  const call: Call = {
    method,
    name,
    caller: caller.email,
    query: Object.fromEntries(query),
    headers,
    body,
    atMs: Date.now(),
  };
  if (google.behaviour.logCalls) google.calls.push(call);
  google.emit('call', call);

  const fault = (await google.fault?.(call)) ?? {};
  const delay = async (): Promise<void> => {
    const { delayMs } = fault;
    if (delayMs) await new Promise<void>((resolve) => google.timers.after(delayMs, resolve));
  };
  const filter = query.get('filter');
  if (filter) query.set('filter', byOwnClock(filter, google.behaviour.clockOffsetMs));
  const request: Request = { google, caller, name, query, headers, body, bytes };
  const applied = fault.after ? await apply(gate, route, request, call) : undefined;
  await delay();
  const respond = faulty(fault, call) ?? applied ?? (await apply(gate, route, request, call));
  if (fault.retryAfter !== undefined) response.setHeader('retry-after', fault.retryAfter);
  response.setHeader('date', new Date(Date.now() + google.behaviour.clockOffsetMs).toUTCString());
  const responding = respond(response);
  if (response.headersSent || !fault.drop) call.httpStatus = response.statusCode;
  await responding;
}

export function createGoogleServer(google: Service): Server {
  const gate = new Gate();
  // An idle connection that closes just as it is reused would be a fault that no test asked for.
  return createServer({ keepAliveTimeout: 600_000 }, (incoming, response) => {
    serve(google, gate, incoming, response).catch((error: unknown) => {
      google.errors.push(error);
      if (response.headersSent) response.destroy();
      else void json(500, new ApiError('INTERNAL', `The sandbox failed: ${String(error)}`).body())(response);
    });
  });
}
