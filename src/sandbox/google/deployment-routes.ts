import type { Resource } from './app.js';
import { bodies, parseBody } from './bodies.js';
import { draftOf } from './deployments.js';
import { ApiError, invalid } from './errors.js';
import { APP, appOf, found, list, v1beta, type Request, type Route } from './route.js';
import { etagOf, type Json } from './wire.js';

const DEPLOYMENT = `${APP}/deployments/[^/:]+`;
const WRITABLE = ['displayName', 'appVersion', 'channelProfile', 'experimentConfig'] as const;

const deploymentJson = (deployment: Resource): Json => ({ ...deployment, etag: etagOf(deployment) });
const pathOf = (request: Request): string => request.name.slice(appOf(request).name.length + 1);
const deploymentOf = (request: Request): Resource => found(appOf(request).get(pathOf(request)), request.name);

function patch(request: Request): Json {
  const { google, query } = request;
  const { behaviour } = google;
  const app = appOf(request);
  const before = deploymentOf(request);
  const body = parseBody(bodies.deployment, request.body);
  // Without a mask every field is overwritten, those that the body leaves out too.
  const mask: readonly string[] = query.get('updateMask')?.split(',') ?? WRITABLE;
  const masked = WRITABLE.filter((field) => mask.includes(field));
  if (masked.length < mask.length) throw invalid(`Invalid update_mask: ${mask.join(',')}`);
  if (body.etag && body.etag !== etagOf(before) && behaviour.staleEtag === 'refuse')
    throw new ApiError('ABORTED', 'The deployment was changed by another request.');
  if (masked.includes('appVersion')) {
    const { appVersion = '' } = body;
    if (appVersion !== draftOf(app)) found(app.versions.get(appVersion), appVersion);
    else if (behaviour.deployDraft === 'refuse') throw invalid(`Invalid app version: ${appVersion}`);
  }
  const fields = Object.fromEntries(masked.map((field) => [field, body[field]]));
  if (behaviour.deploymentPatch === 'applies')
    app.change(pathOf(request), fields, request.caller.email, { kind: 'call' });
  return deploymentJson(deploymentOf(request));
}

export const deploymentRoutes: Route[] = [
  {
    method: 'deployments.list',
    verb: 'GET',
    path: v1beta(APP, '/deployments'),
    permission: 'ces.deployments.list',
    quota: 'reads',
    query: ['pageSize', 'pageToken', 'orderBy'],
    handle(request) {
      const { page, nextPageToken } = list<Resource>(request, {
        items: appOf(request).list('deployments'),
        filters: {},
        orders: { name: (deployment) => deployment.name },
      });
      return { deployments: page.map(deploymentJson), nextPageToken };
    },
  },
  {
    method: 'deployments.get',
    verb: 'GET',
    path: v1beta(DEPLOYMENT),
    permission: 'ces.deployments.get',
    quota: 'reads',
    handle: (request) => deploymentJson(deploymentOf(request)),
  },
  {
    method: 'deployments.patch',
    verb: 'PATCH',
    path: v1beta(DEPLOYMENT),
    permission: 'ces.deployments.update',
    quota: 'mutations',
    query: ['updateMask'],
    handle: patch,
  },
];
