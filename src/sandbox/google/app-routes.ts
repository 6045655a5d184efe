import type { App } from './app.js';
import type { Changelog } from './history.js';
import { bodies, parseBody } from './bodies.js';
import { isShown, type EvaluationRun } from './runs.js';
import type { Job } from './job.js';
import { appJson, lockRoute } from './lock-routes.js';
import { evaluationJson } from './result-routes.js';
import { APP, LOCATION, ORDERED, appOf, found, list, v1beta, type Request, type Route } from './route.js';

const OPERATION = `${LOCATION}/operations/[^/:]+`;

const jobOf = ({ google, name }: Request): Job => found(google.jobs.get(name), name);

export const appRoutes: Route[] = [
  lockRoute,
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
        direction: request.google.behaviour.changelogOrder ? undefined : 'oldestFirst',
      });
      return { changelogs: page, nextPageToken };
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
        visible: isShown,
        filters: {
          state: (run) => run.state,
          initiated_by: (run) => run.initiatedBy,
          create_time: (run) => run.createTime,
        },
        orders: { name: (run) => run.name, update_time: (run) => run.createTime },
        direction: 'newestFirst',
        refusesDirection: request.google.behaviour.runsDescending === 'refuse',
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
      return evaluationJson(found(app.get(request.name.slice(app.name.length + 1)), request.name));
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
