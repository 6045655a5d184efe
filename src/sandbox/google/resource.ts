import { isDeepStrictEqual } from 'node:util';
import type { Json } from './wire.js';

// A path is `app` for an app's settings, or relative to the app, such as `agents/front-desk`.

export interface Resource extends Json {
  name: string;
  displayName: string;
}

/** Fields to merge in, a function from the old resource to such fields, or null to delete it. */
export type Patch = Json | ((resource: Resource) => Json) | null;

export const VERSIONED = ['agents', 'tools', 'toolsets', 'examples', 'guardrails'] as const;

export const collectionOf = (path: string): string => path.split('/')[0] ?? '';
export const isVersioned = (path: string): boolean =>
  path === 'app' || VERSIONED.some((each) => each === collectionOf(path));

export function typeOf(path: string): string {
  const collection = collectionOf(path);
  if (collection === 'versions') return 'AppVersion';
  return collection.charAt(0).toUpperCase() + collection.slice(1).replace(/s$/, '');
}

export function withFields(resource: Resource, fields: Json): Resource {
  const kept = Object.entries({ ...resource, ...fields }).filter(([, value]) => value !== undefined);
  return { ...Object.fromEntries(kept), name: resource.name, displayName: resource.displayName };
}

export function changedFields(before: Json, after: Json): string[] {
  return Object.keys({ ...before, ...after }).filter((field) => !isDeepStrictEqual(before[field], after[field]));
}

export function blank(app: string, path: string): Resource {
  return { name: path === 'app' ? app : `${app}/${path}`, displayName: path.split('/').at(-1) ?? '' };
}
