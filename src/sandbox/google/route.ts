import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import type { App } from './app.js';
import type { Quota } from './behaviour.js';
import type { Caller } from './caller.js';
import { notFound } from './errors.js';
import { listPage, type Listing } from './listing.js';
import type { Method } from './records.js';
import type { Service } from './service.js';
import type { Json } from './wire.js';

export interface Request {
  google: Service;
  caller: Caller;
  /** The resource that the path names. */
  name: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: unknown;
  bytes: Buffer;
}

/** Writes a response that is not plain JSON. It is separate so that a fault can apply a call and lose its answer. */
export type Responder = (response: ServerResponse) => void | Promise<void>;

export interface Route {
  method: Method;
  verb: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** Its groups, joined by a slash, are the resource's name. */
  path: RegExp;
  permission?: string;
  quota?: Quota;
  /** Query parameters besides the standard ones. */
  query?: string[];
  handle(request: Request): Json | Responder | Promise<Json>;
}

export const LOCATION = 'projects/[^/]+/locations/[^/]+';
export const APP = `${LOCATION}/apps/[^/:]+`;
export const SESSION = `${APP}/assistantSessions/[^/:]+`;
export const PAGING = ['pageSize', 'pageToken', 'filter'];
export const ORDERED = [...PAGING, 'orderBy'];

export function v1beta(resource: string, suffix = ''): RegExp {
  return new RegExp(`^/v1beta/(${resource})${suffix}$`);
}

export function appNameOf(resource: string): string {
  return resource.split('/', 6).join('/');
}

export function appOf({ google, name }: Pick<Request, 'google' | 'name'>): App {
  const app = google.apps.get(appNameOf(name));
  if (!app) throw notFound(appNameOf(name));
  return app;
}

export function found<T>(value: T | undefined, name: string): T {
  if (value === undefined) throw notFound(name);
  return value;
}

export function list<T>({ google, query }: Request, listing: Listing<T>): { page: T[]; nextPageToken?: string } {
  return listPage(listing, query, google.behaviour.maxPageSize);
}
