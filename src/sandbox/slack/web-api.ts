import { agentMethods } from './methods/agents.js';
import { optional } from './arguments.js';
import { chatMethods } from './methods/chat.js';
import { directoryMethods } from './methods/directory.js';
import { fileMethods } from './methods/files.js';
import { streamMethods } from './methods/streams.js';
import { viewMethods } from './methods/views.js';
import type { RateLimits } from './rate-limits.js';
import { refuse, Refusal } from './refusal.js';
import type { Json } from './types.js';
import { APP_TOKEN, BOT_TOKEN, type Workspace } from './workspace.js';

export interface Answer {
  outcome: string;
  status: number;
  body: Json | string | Buffer;
  headers?: Record<string, string>;
  detail?: string[];
}

const METHODS = new Map(
  [agentMethods, chatMethods, directoryMethods, fileMethods, streamMethods, viewMethods].flatMap((methods) =>
    Object.entries(methods),
  ),
);

export function refused({ code, extra, faults }: Refusal, status = 200): Answer {
  const detail = faults ?? (extra.errors as unknown[] | undefined)?.map((it) => JSON.stringify(it));
  return { outcome: code, status, body: { ok: false, error: code, ...extra }, detail };
}

export function rateLimited(seconds: number): Answer {
  return { ...refused(new Refusal('ratelimited'), 429), headers: { 'retry-after': String(seconds) } };
}

function authenticate(workspace: Workspace, name: string, token: string | undefined): void {
  if (!token) refuse('not_authed');
  if (token !== BOT_TOKEN && token !== APP_TOKEN) refuse('invalid_auth');
  if (name === 'auth.test' && token === APP_TOKEN) return;
  if ((token === APP_TOKEN) !== (name === 'apps.connections.open')) refuse('not_allowed_token_type');
  if (token === BOT_TOKEN && workspace.tokenError) refuse(workspace.tokenError);
}

export function callMethod(workspace: Workspace, limits: RateLimits, name: string, args: Json, token?: string): Answer {
  try {
    const method = METHODS.get(name) ?? refuse('unknown_method');
    authenticate(workspace, name, token);
    if (method.scope) workspace.needScope(method.scope);
    const waitSeconds = limits.take(name, method.perMinute, optional(args, 'channel') ?? '');
    if (waitSeconds > 0) return rateLimited(waitSeconds);
    const headers = { 'x-oauth-scopes': workspace.settings.scopes.join(',') };
    return { outcome: 'ok', status: 200, headers, body: { ok: true, ...method.run(workspace, args) } };
  } catch (error) {
    if (error instanceof Refusal) return refused(error);
    throw error;
  }
}
