import { VERSIONED, type Resource } from './resource.js';
import type { App } from './app.js';
import { APP, ORDERED, appOf, list, v1beta, type Route } from './route.js';
import { etagOf, type Json } from './wire.js';

/** With the fields that Google sets, which the same resource lacks in a snapshot. */
function resourceJson(app: App, resource: Resource): Json {
  const { createTime, updateTime, revision } = app.stampOf(resource.name);
  return { ...resource, createTime, updateTime, etag: etagOf({ name: resource.name, revision }) };
}

/** The lists of the draft's agents, tools, toolsets, examples and guardrails. */
export const draftRoutes: Route[] = VERSIONED.map((collection) => ({
  method: `${collection}.list`,
  verb: 'GET',
  path: v1beta(APP, `/${collection}`),
  permission: `ces.${collection}.list`,
  quota: 'reads',
  query: ORDERED,
  handle(request) {
    const app = appOf(request);
    const { page, nextPageToken } = list<Resource>(request, {
      items: app.list(collection),
      filters: {
        name: ({ name }) => name,
        display_name: ({ displayName }) => displayName,
        create_time: ({ name }) => app.stampOf(name).createTime,
      },
      orders: { name: ({ name }) => name },
    });
    return { [collection]: page.map((resource) => resourceJson(app, resource)), nextPageToken };
  },
}));
