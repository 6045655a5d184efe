import { createHash } from 'node:crypto';
import { pipeline } from 'node:stream/promises';
import { ApiError, invalid, permissionDenied } from './errors.js';
import type { Request, Route } from './route.js';
import type { StoredObject } from './storage.js';
import type { Json } from './wire.js';

const OBJECT = /^\/storage\/v1\/b\/([^/]+)\/o\/([^/]+)$/;

function objectsOf({ google, name }: Request): Map<string, StoredObject> {
  const objects = google.storage.buckets.get(name);
  if (!objects) throw new ApiError('NOT_FOUND', 'The specified bucket does not exist.');
  return objects;
}

function objectOf({ google, name }: Request): StoredObject {
  const object = google.storage.get(`gs://${name}`);
  if (!object) throw new ApiError('NOT_FOUND', `No such object: ${name}`);
  return object;
}

function metadata({ bucket, name, contentType, bytes, sizeBytes, timeCreated }: StoredObject): Json {
  const md5Hash = bytes.length === sizeBytes ? createHash('md5').update(bytes).digest('base64') : undefined;
  return { kind: 'storage#object', bucket, name, contentType, size: String(sizeBytes), md5Hash, timeCreated };
}

function* content({ bytes, sizeBytes }: StoredObject): Generator<Buffer> {
  yield bytes;
  for (let left = sizeBytes - bytes.length; left > 0; left -= 65_536) yield Buffer.alloc(Math.min(left, 65_536));
}

export const storageRoutes: Route[] = [
  {
    method: 'storage.upload',
    verb: 'POST',
    path: /^\/upload\/storage\/v1\/b\/([^/]+)\/o$/,
    permission: 'storage.objects.create',
    query: ['uploadType', 'name', 'ifGenerationMatch'],
    handle(request) {
      const { google, query, headers, bytes } = request;
      const name = query.get('name');
      if (query.get('uploadType') !== 'media') throw invalid('uploadType must be media.');
      if (!name || /[\r\n]/.test(name) || Buffer.byteLength(name) > 1024) throw invalid('Invalid object name.');
      const uri = `gs://${request.name}/${name}`;
      if (objectsOf(request).has(name)) {
        if (query.get('ifGenerationMatch') === '0') {
          throw new ApiError('FAILED_PRECONDITION', 'A pre-condition that you specified did not hold.', undefined, 412);
        }
        // Overwriting counts as deleting.
        if (request.caller.lacks('storage.objects.delete')) throw permissionDenied('storage.objects.delete', uri);
      }
      return metadata(google.storage.put(uri, bytes, headers['content-type'] ?? 'application/octet-stream'));
    },
  },
  {
    method: 'storage.get',
    verb: 'GET',
    path: OBJECT,
    permission: 'storage.objects.get',
    handle(request) {
      const object = objectOf(request);
      if (request.query.get('alt') !== 'media') return metadata(object);
      return async (response) => {
        response.writeHead(200, { 'content-type': object.contentType, 'content-length': object.sizeBytes });
        // A client may hang up once it has seen the size.
        await pipeline(content(object), response).catch(() => {});
      };
    },
  },
  {
    method: 'storage.list',
    verb: 'GET',
    path: /^\/storage\/v1\/b\/([^/]+)\/o$/,
    permission: 'storage.objects.list',
    query: ['prefix', 'maxResults', 'pageToken'],
    handle(request) {
      const { google, query } = request;
      const prefix = query.get('prefix') ?? '';
      const after = Buffer.from(query.get('pageToken') ?? '', 'base64url').toString();
      const size = Math.min(Number(query.get('maxResults')) || 1000, google.behaviour.maxPageSize);
      const found = [...objectsOf(request).values()]
        .filter(({ name }) => name.startsWith(prefix) && name > after)
        .toSorted((a, b) => (a.name < b.name ? -1 : 1));
      const last = found.length > size ? found[size - 1] : undefined;
      return {
        kind: 'storage#objects',
        items: found.slice(0, size).map(metadata),
        nextPageToken: last && Buffer.from(last.name).toString('base64url'),
      };
    },
  },
  {
    method: 'storage.testIamPermissions',
    verb: 'GET',
    path: /^\/storage\/v1\/b\/([^/]+)\/iam\/testPermissions$/,
    query: ['permissions'],
    handle(request) {
      objectsOf(request);
      const asked = request.query.getAll('permissions');
      if (asked.length === 0 || asked.some((name) => !/^storage\.\w+\.\w+$/.test(name))) {
        throw invalid('Give each Cloud Storage permission in a permissions parameter of its own.');
      }
      const permissions = asked.filter((name) => !request.caller.lacks(name));
      return { kind: 'storage#testIamPermissionsResponse', permissions };
    },
  },
];
