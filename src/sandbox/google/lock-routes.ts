import { z } from 'zod';
import type { App, AppFields } from './app.js';
import type { Behaviour } from './behaviour.js';
import { parseBody } from './bodies.js';
import { ApiError, invalid } from './errors.js';
import { APP, appOf, v1beta, type Request, type Route } from './route.js';
import { etagOf, type Json } from './wire.js';

const appBody = z.strictObject({
  locked: z.boolean().optional(),
  metadata: z.record(z.string(), z.string()).optional(),
  description: z.string().optional(),
  etag: z.string().optional(),
});

export function appJson(app: App): Json {
  const fields = { ...app.get('app'), locked: app.locked, createTime: app.createTime };
  return { ...fields, updateTime: app.stampOf(app.name).updateTime, etag: etagOf(fields) };
}

/** A field that the mask names and the body lacks is cleared. `metadata` is replaced as a whole. */
function masked(mask: string, { locked = false, metadata = {}, description }: z.output<typeof appBody>): AppFields {
  const fields: AppFields = {};
  for (const field of mask.split(',')) {
    if (field === 'locked') fields.locked = locked;
    else if (field === 'metadata') fields.metadata = Object.keys(metadata).length > 0 ? metadata : undefined;
    else if (field === 'description') fields.description = description || undefined;
    else throw invalid('This would overwrite other fields of the app.');
  }
  return fields;
}

function passesLock(fields: AppFields, { lockPatch, lockedMetadata }: Behaviour): boolean {
  if (lockPatch === 'onlyLocks' || 'description' in fields) return false;
  if (!('metadata' in fields)) return true;
  return lockedMetadata === 'accept' || (lockedMetadata === 'withUnlock' && fields.locked === false);
}

/** Of all that a PATCH of an app can do, only the lock, the metadata and the description are played. */
function patch(request: Request): Json {
  const { behaviour } = request.google;
  const app = appOf(request);
  const body = parseBody(appBody, request.body);
  const fields = masked(request.query.get('updateMask') ?? '', body);
  if (body.etag && body.etag !== appJson(app).etag && behaviour.staleEtag === 'refuse')
    throw new ApiError('ABORTED', 'The app was changed by another request.');
  if (!passesLock(fields, behaviour)) app.assertUnlocked();
  if (behaviour.lockPatch !== 'nothing') app.update(fields, request.caller.email, { kind: 'call' });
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
