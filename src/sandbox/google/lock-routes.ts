import { z } from 'zod';
import type { App } from './app.js';
import { parseBody } from './bodies.js';
import { ApiError, invalid } from './errors.js';
import { APP, appOf, v1beta, type Request, type Route } from './route.js';
import { etagOf, type Json } from './wire.js';

const lockBody = z.strictObject({ locked: z.boolean().optional(), etag: z.string().optional() });

export function appJson(app: App): Json {
  const fields = { ...app.get('app'), locked: app.locked };
  return { ...fields, etag: etagOf(fields) };
}

/** Of all that a PATCH of an app can do, only the lock is played. */
function patch(request: Request): Json {
  const { behaviour } = request.google;
  const app = appOf(request);
  const { locked = false, etag } = parseBody(lockBody, request.body);
  if (request.query.get('updateMask') !== 'locked') throw invalid('This would overwrite other fields of the app.');
  if (etag && etag !== appJson(app).etag && behaviour.staleEtag === 'refuse')
    throw new ApiError('ABORTED', 'The app was changed by another request.');
  if (behaviour.lockPatch === 'onlyLocks') app.assertUnlocked();
  if (behaviour.lockPatch !== 'nothing') app.setLock(locked, request.caller.email, { kind: 'call' });
  return appJson(app);
}

export const lockRoute: Route = {
  method: 'apps.patch',
  verb: 'PATCH',
  path: v1beta(APP),
  permission: 'ces.apps.update',
  quota: 'mutations',
  query: ['updateMask'],
  handle: patch,
};
