import { ApiError, invalid, notFound, permissionDenied } from './errors.js';
import type { Request, Route } from './route.js';
import { CES_SCOPE, STORAGE_SCOPE } from './sign-in/index.js';

const STANDARD_QUERY = ['alt', 'fields', 'prettyPrint', 'quotaUser', '$.xgafv'];
const QUOTA_WINDOW_MS = 60_000;

/** Keeps the caller out of somebody else's session, as far as `othersSessions` says. */
function guardSession({ verb }: Route, { google, caller, name, body }: Request): void {
  const { othersSessions } = google.behaviour;
  const named = (body as { assistantSession?: unknown } | undefined)?.assistantSession;
  const session = google.session(typeof named === 'string' ? named : name);
  if (!session || session.requestor === caller.email || othersSessions === 'open') return;
  if (othersSessions === 'hidden') throw notFound(session.name);
  if (othersSessions === 'denied' || verb !== 'GET')
    throw new ApiError('PERMISSION_DENIED', 'The caller does not have permission');
}

/** What Google checks before a method sees a call: token, permission, quota and parameters. */
export class Gate {
  readonly #spentAtMs = new Map<string, number[]>();

  admit(route: Route, request: Request): void {
    const { caller, headers, query, name } = request;
    if (!caller.works) {
      throw new ApiError('UNAUTHENTICATED', 'Request had invalid authentication credentials.');
    }
    if (caller.scopes?.includes(route.method.startsWith('storage.') ? STORAGE_SCOPE : CES_SCOPE) === false) {
      throw new ApiError('PERMISSION_DENIED', 'Request had insufficient authentication scopes.');
    }
    const userProject = headers['x-goog-user-project'];
    if (userProject && caller.lacks('serviceusage.services.use')) {
      throw permissionDenied('serviceusage.services.use', `projects/${String(userProject)}`);
    }
    if (route.permission && caller.lacks(route.permission)) throw permissionDenied(route.permission, name);
    guardSession(route, request);
    for (const key of query.keys()) {
      if (STANDARD_QUERY.includes(key) || route.query?.includes(key)) continue;
      throw invalid(`Invalid JSON payload received. Unknown name "${key}": Cannot bind query parameter.`);
    }
    this.#spend(route, request);
  }

  #spend({ quota }: Route, { google, name }: Request): void {
    const limit = quota && google.behaviour.quotas[quota];
    if (limit === undefined) return;
    const region = name.split('/', 4).join('/');
    const key = `${quota} ${region}`;
    const times = this.#spentAtMs.get(key) ?? [];
    this.#spentAtMs.set(key, times);
    const now = Date.now();
    while ((times[0] ?? now) <= now - QUOTA_WINDOW_MS) times.shift();
    if (times.length >= limit) {
      const message = `Quota exceeded for '${quota} per minute' of service 'ces.googleapis.com' in '${region}'.`;
      throw new ApiError('RESOURCE_EXHAUSTED', message, [
        { '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason: 'RATE_LIMIT_EXCEEDED' },
      ]);
    }
    times.push(now);
  }
}
