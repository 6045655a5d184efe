import { ApiError, invalid, permissionDenied } from './errors.js';
import type { Request, Route } from './route.js';

const STANDARD_QUERY = ['alt', 'fields', 'prettyPrint', 'quotaUser', '$.xgafv'];
const QUOTA_WINDOW_MS = 60_000;

/** What Google checks before a method sees a call: token, permission, quota and parameters. */
export class Gate {
  readonly #spentAtMs = new Map<string, number[]>();

  admit(route: Route, request: Request): void {
    const { google, headers, query, name } = request;
    if (headers.authorization !== `Bearer ${google.token}`) {
      throw new ApiError('UNAUTHENTICATED', 'Request had invalid authentication credentials.');
    }
    const userProject = headers['x-goog-user-project'];
    if (userProject && google.denied.has('serviceusage.services.use')) {
      throw permissionDenied('serviceusage.services.use', `projects/${String(userProject)}`);
    }
    if (route.permission && google.denied.has(route.permission)) throw permissionDenied(route.permission, name);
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
