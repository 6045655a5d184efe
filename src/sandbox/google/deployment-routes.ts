import { isDeepStrictEqual } from 'node:util';
import type { Resource } from './resource.js';
import { bodies, parseBody } from './bodies.js';
import { draftOf } from './deployments.js';
import { ApiError, invalid } from './errors.js';
import { APP, appOf, found, list, v1beta, type Request, type Route } from './route.js';
import { etagOf, type Json } from './wire.js';

const DEPLOYMENT = `${APP}/deployments/[^/:]+`;
const WRITABLE = ['displayName', 'appVersion', 'channelProfile', 'experimentConfig'] as const;

const pathOf = (request: Request): string => request.name.slice(appOf(request).name.length + 1);
const deploymentOf = (request: Request): Resource => found(appOf(request).get(pathOf(request)), request.name);

function deploymentJson(request: Request, deployment: Resource): Json {
  const { revision, ...times } = appOf(request).stampOf(deployment.name);
  const etag = etagOf({ ...deployment, revision });
  return { ...deployment, ...(request.google.behaviour.deploymentTimes && times), etag };
}

function checkSplit(request: Request, shares: { appVersion: string; trafficPercentage?: number }[]): void {
  const app = appOf(request);
  if (new Set(shares.map(({ appVersion }) => appVersion)).size < Math.max(2, shares.length))
    throw invalid('A version release needs at least two versions, each named once.');
  if (shares.reduce((sum, { trafficPercentage = 0 }) => sum + trafficPercentage, 0) !== 100)
    throw invalid('The traffic percentages must sum to 100.');
  for (const { appVersion } of shares) {
    if (appVersion !== draftOf(app)) found(app.versions.get(appVersion), appVersion);
    else if (request.google.behaviour.splitDraft === 'refuse') throw invalid(`Invalid app version: ${appVersion}`);
  }
}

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
  if (body.etag && body.etag !== deploymentJson(request, before).etag && behaviour.staleEtag === 'refuse')
    throw new ApiError('ABORTED', 'The deployment was changed by another request.');
  if (masked.includes('appVersion')) {
    const { appVersion = '' } = body;
    if (appVersion !== draftOf(app)) found(app.versions.get(appVersion), appVersion);
    else if (behaviour.deployDraft === 'refuse') throw invalid(`Invalid app version: ${appVersion}`);
  }
  const split = body.experimentConfig?.versionRelease;
  if (split && masked.includes('experimentConfig')) checkSplit(request, split.trafficAllocations);
  const fields: Json = Object.fromEntries(masked.map((field) => [field, body[field]]));
  // An empty configuration ends a split.
  if (isDeepStrictEqual(fields.experimentConfig, {})) fields.experimentConfig = undefined;
  if (behaviour.deploymentPatch === 'applies')
    app.change(pathOf(request), fields, request.caller.email, { kind: 'call' });
  return deploymentJson(request, deploymentOf(request));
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
      return { deployments: page.map((each) => deploymentJson(request, each)), nextPageToken };
    },
  },
  {
    method: 'deployments.get',
    verb: 'GET',
    path: v1beta(DEPLOYMENT),
    permission: 'ces.deployments.get',
    quota: 'reads',
    handle: (request) => deploymentJson(request, deploymentOf(request)),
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
