import { VERSIONED } from './resource.js';
import type { Version } from './version.js';
import { bodies, parseBody } from './bodies.js';
import { isDeployed } from './deployments.js';
import { ApiError, invalid } from './errors.js';
import { operationName } from './job.js';
import { APP, ORDERED, appOf, found, list, v1beta, type Request, type Route } from './route.js';
import { etagOf, type Json } from './wire.js';

const VERSION = `${APP}/versions/[^/:]+`;
const LABELS = ['displayName', 'description'] as const;

const UNLISTED = new WeakSet<Version>();

/** Has the list omit a version that GET still finds, like one that an evaluation left. */
export function unlist(version: Version): Version {
  UNLISTED.add(version);
  return version;
}

const versionOf = (request: Request): Version => found(appOf(request).versions.get(request.name), request.name);

function summaryJson({ name, displayName, description, creator, createTime, updateTime, revision }: Version): Json {
  const fields = { name, displayName, description, creator, createTime };
  return { ...fields, updateTime, etag: etagOf({ ...fields, revision }) };
}

function versionJson({ google }: Request, version: Version): Json {
  const { snapshots } = google.behaviour;
  if (snapshots === 'none') return summaryJson(version);
  const { resources } = version;
  const snapshot: Json = { app: resources.get('app') };
  for (const collection of VERSIONED) {
    if (collection === 'tools' && snapshots === 'withoutTools') continue;
    snapshot[collection] = [...resources].filter(([path]) => path.startsWith(`${collection}/`)).map(([, item]) => item);
  }
  return { ...summaryJson(version), snapshot };
}

function create(request: Request): Json {
  const { google, query, body } = request;
  const { unchangedCreate, maxVersions } = google.behaviour;
  const labels = parseBody(bodies.version, body);
  const app = appOf(request);
  const id = query.get('appVersionId') || undefined;
  if (id && app.versions.has(`${app.name}/versions/${id}`)) {
    throw new ApiError('ALREADY_EXISTS', `The version '${id}' already exists.`);
  }
  app.assertUnlocked();
  const last = unchangedCreate === 'saves' ? undefined : app.savedDraft;
  if (last) return versionJson(request, last);
  if (app.versions.size >= maxVersions) {
    throw new ApiError('RESOURCE_EXHAUSTED', 'The app holds the largest number of versions allowed.');
  }
  return versionJson(request, app.saveVersion(request.caller.email, labels, { kind: 'call' }, id));
}

function patch(request: Request): Json {
  const version = versionOf(request);
  const body = parseBody(bodies.versionPatch, request.body);
  const mask: readonly string[] = request.query.get('updateMask')?.split(',') ?? LABELS;
  const masked = LABELS.filter((field) => mask.includes(field));
  if (masked.length < mask.length) throw invalid(`Invalid update_mask: ${mask.join(',')}`);
  if (body.etag && body.etag !== summaryJson(version).etag) throw new ApiError('ABORTED', 'The version has changed.');
  const labels = Object.fromEntries(masked.map((field) => [field, body[field]]));
  appOf(request).relabelVersion(version, labels, request.caller.email, { kind: 'call' });
  return versionJson(request, version);
}

function remove(request: Request): Json {
  const { google, query } = request;
  const app = appOf(request);
  const version = versionOf(request);
  const etag = query.get('etag');
  if (etag && etag !== summaryJson(version).etag) throw new ApiError('ABORTED', 'The version has changed.');
  if (google.behaviour.deleteUsedVersion === 'refuse' && isDeployed(app, version.name))
    throw new ApiError('FAILED_PRECONDITION', 'A deployment uses this version.');
  app.deleteVersion(version, request.caller.email, { kind: 'call' });
  return {};
}

function restore(request: Request): Json {
  const { google, name, body } = request;
  parseBody(bodies.empty, body);
  const app = appOf(request);
  const version = versionOf(request);
  const { restoreMs, lockedRestore } = google.behaviour;
  if (lockedRestore === 'refuse') app.assertUnlocked();
  const isHeld = app.locked && lockedRestore !== 'accept';
  const job = google.addOperation(operationName(app.parent), {
    stepMs: restoreMs === 'manual' ? undefined : restoreMs,
    metadata: { target: name, verb: 'restore' },
    onStep: () => (isHeld ? undefined : app.restore(version, request.caller.email)),
  });
  if (isHeld && lockedRestore === 'fails') job.fail();
  return job.toOperation();
}

export const versionRoutes: Route[] = [
  {
    method: 'versions.create',
    verb: 'POST',
    path: v1beta(APP, '/versions'),
    permission: 'ces.appVersions.create',
    quota: 'mutations',
    query: ['appVersionId'],
    handle: create,
  },
  {
    method: 'versions.list',
    verb: 'GET',
    path: v1beta(APP, '/versions'),
    permission: 'ces.appVersions.list',
    quota: 'reads',
    query: ORDERED,
    handle(request) {
      const { page, nextPageToken } = list<Version>(request, {
        items: [...appOf(request).versions.values()],
        visible: (version) => !UNLISTED.has(version),
        direction: request.query.get('orderBy') ? undefined : 'newestFirst',
        filters: { create_time: (version) => version.createTime },
        orders: { name: (version) => version.name },
      });
      return {
        appVersions: page.map((each) =>
          request.google.behaviour.listSnapshots ? versionJson(request, each) : summaryJson(each),
        ),
        nextPageToken,
      };
    },
  },
  {
    method: 'versions.get',
    verb: 'GET',
    path: v1beta(VERSION),
    permission: 'ces.appVersions.get',
    quota: 'reads',
    handle: (request) => versionJson(request, versionOf(request)),
  },
  {
    method: 'versions.patch',
    verb: 'PATCH',
    path: v1beta(VERSION),
    permission: 'ces.appVersions.update',
    quota: 'mutations',
    query: ['updateMask'],
    handle: patch,
  },
  {
    method: 'versions.delete',
    verb: 'DELETE',
    path: v1beta(VERSION),
    permission: 'ces.appVersions.delete',
    quota: 'mutations',
    query: ['etag'],
    handle: remove,
  },
  {
    method: 'versions.restore',
    verb: 'POST',
    path: v1beta(VERSION, ':restore'),
    permission: 'ces.appVersions.restore',
    quota: 'mutations',
    handle: restore,
  },
];
