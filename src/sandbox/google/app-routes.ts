import { VERSIONED, type App, type Changelog, type Version } from './app.js';
import { bodies, parseBody } from './bodies.js';
import { ApiError, notFound } from './errors.js';
import type { EvaluationRun } from './evaluation.js';
import { operationName, type Job } from './job.js';
import { listPage, type Listing } from './listing.js';
import { APP, LOCATION, PAGING, appOf, v1beta, type Request, type Route } from './route.js';
import type { Json } from './wire.js';

const OPERATION = `${LOCATION}/operations/[^/:]+`;
const ORDERED = [...PAGING, 'orderBy'];

const appJson = (app: App): Json => ({ ...app.get('app'), locked: app.locked });

function versionJson({ resources, ...version }: Version): Json {
  const snapshot: Json = { app: resources.get('app') };
  for (const collection of VERSIONED) {
    snapshot[collection] = [...resources].filter(([path]) => path.startsWith(`${collection}/`)).map(([, item]) => item);
  }
  return { ...version, snapshot };
}

function found<T>(value: T | undefined, name: string): T {
  if (value === undefined) throw notFound(name);
  return value;
}

const jobOf = ({ google, name }: Request): Job => found(google.jobs.get(name), name);

function list<T>({ google, query }: Request, listing: Listing<T>): { page: T[]; nextPageToken?: string } {
  return listPage(listing, query, google.behaviour.maxPageSize);
}

export const appRoutes: Route[] = [
  {
    method: 'apps.get',
    verb: 'GET',
    path: v1beta(APP),
    permission: 'ces.apps.get',
    quota: 'reads',
    handle: (request) => appJson(appOf(request)),
  },
  {
    method: 'apps.list',
    verb: 'GET',
    path: v1beta(LOCATION, '/apps'),
    permission: 'ces.apps.list',
    quota: 'reads',
    query: ORDERED,
    handle(request) {
      const { page, nextPageToken } = list<App>(request, {
        items: [...request.google.apps.values()].filter((app) => app.parent === request.name),
        filters: { name: (app) => app.name, display_name: (app) => app.displayName },
        orders: { name: (app) => app.name },
      });
      return { apps: page.map(appJson), nextPageToken };
    },
  },
  {
    method: 'changelogs.list',
    verb: 'GET',
    path: v1beta(APP, '/changelogs'),
    permission: 'ces.changelogs.list',
    quota: 'reads',
    query: ORDERED,
    handle(request) {
      const app = appOf(request);
      const { page, nextPageToken } = list<Changelog>(request, {
        items: app.changelogs,
        visible: (entry) => app.isListed(entry),
        filters: {
          action: (entry) => entry.action,
          resource_type: (entry) => entry.resourceType,
          resource_name: (entry) => entry.resource,
          author: (entry) => entry.author,
          create_time: (entry) => entry.createTime,
        },
        orders: { name: (entry) => entry.name },
      });
      return { changelogs: page, nextPageToken };
    },
  },
  {
    method: 'versions.create',
    verb: 'POST',
    path: v1beta(APP, '/versions'),
    permission: 'ces.appVersions.create',
    quota: 'mutations',
    query: ['appVersionId'],
    handle(request) {
      const { google, query, body } = request;
      const labels = parseBody(bodies.version, body);
      const app = appOf(request);
      const id = query.get('appVersionId') || undefined;
      if (id && app.versions.has(`${app.name}/versions/${id}`)) {
        throw new ApiError('ALREADY_EXISTS', `The version '${id}' already exists.`);
      }
      if (app.versions.size >= google.behaviour.maxVersions) {
        throw new ApiError('RESOURCE_EXHAUSTED', 'The app holds the largest number of versions allowed.');
      }
      return versionJson(app.saveVersion(google.principal, labels, id));
    },
  },
  {
    method: 'versions.restore',
    verb: 'POST',
    path: v1beta(`${APP}/versions/[^/:]+`, ':restore'),
    permission: 'ces.appVersions.restore',
    quota: 'mutations',
    handle(request) {
      const { google, name, body } = request;
      parseBody(bodies.empty, body);
      const app = appOf(request);
      const version = found(app.versions.get(name), name);
      app.assertUnlocked();
      const { restoreMs } = google.behaviour;
      const job = google.addOperation(operationName(app.parent), {
        stepMs: restoreMs === 'manual' ? undefined : restoreMs,
        metadata: { target: name, verb: 'restore' },
        onStep: () => app.restore(version, google.principal),
      });
      return job.toOperation();
    },
  },
  {
    method: 'evaluationRuns.list',
    verb: 'GET',
    path: v1beta(APP, '/evaluationRuns'),
    permission: 'ces.evaluationRuns.list',
    quota: 'reads',
    query: ORDERED,
    handle(request) {
      const { page, nextPageToken } = list<EvaluationRun>(request, {
        items: [...appOf(request).runs.values()],
        filters: {
          state: (run) => run.state,
          initiated_by: (run) => run.initiatedBy,
          create_time: (run) => run.createTime,
        },
        orders: { name: (run) => run.name },
      });
      return { evaluationRuns: page, nextPageToken };
    },
  },
  {
    method: 'evaluationRuns.get',
    verb: 'GET',
    path: v1beta(`${APP}/evaluationRuns/[^/:]+`),
    permission: 'ces.evaluationRuns.get',
    quota: 'reads',
    handle: (request) => ({ ...found(appOf(request).runs.get(request.name), request.name) }),
  },
  {
    method: 'evaluations.get',
    verb: 'GET',
    path: v1beta(`${APP}/evaluations/[^/:]+`),
    permission: 'ces.evaluations.get',
    quota: 'reads',
    handle(request) {
      const app = appOf(request);
      return found(app.get(request.name.slice(app.name.length + 1)), request.name);
    },
  },
  {
    method: 'operations.get',
    verb: 'GET',
    path: v1beta(OPERATION),
    permission: 'ces.operations.get',
    handle: (request) => jobOf(request).toOperation(),
  },
  {
    method: 'operations.cancel',
    verb: 'POST',
    path: v1beta(OPERATION, ':cancel'),
    permission: 'ces.operations.cancel',
    handle(request) {
      parseBody(bodies.empty, request.body);
      jobOf(request).cancel();
      return {};
    },
  },
];
