import { createHash } from 'node:crypto';
import { isJson, type Json } from '../../google/json.js';
import { withoutMark } from '../../google/restore-mark.js';

/** Google sets these itself, or they are no part of what callers meet, so a restore need not bring them back. */
const UNRESTORED = new Set(['@type', 'etag', 'createTime', 'updateTime']);
const UNRESTORED_ON_TOP = new Set([
  'deploymentCount',
  'validationErrors',
  'predefinedVariableDeclarations',
  'generatedSummary',
  'locked',
  'metadata',
  'pinned',
]);

const APP_PREFIX = /projects\/[^/"\s]+\/locations\/[^/"\s]+\/apps\/[^/"\s]+\/?/g;

/** In one order, and without the defaults that Google writes out in some places and not in others. */
function canonical(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(canonical);
  if (!isJson(value)) return value;
  const fields = Object.entries(value).filter(
    ([key, field]) => !UNRESTORED.has(key) && field && !(Array.isArray(field) && field.length === 0),
  );
  return Object.fromEntries(
    fields.toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([key, field]) => [key, canonical(field)]),
  );
}

/** Equal for two states of a resource that have the same content, however the project is spelt in them. */
export function fingerprintOf(resource: Json): string {
  const content = Object.fromEntries(
    Object.entries(withoutMark(resource)).filter(([key]) => !UNRESTORED_ON_TOP.has(key)),
  );
  const text = JSON.stringify(canonical(content)).replace(APP_PREFIX, '');
  return createHash('sha256').update(text).digest('base64url').slice(0, 12);
}

/** What a version holds, by each resource's path in the app. */
export type Contents = Record<string, { name: string; fingerprint: string }>;

/** Undefined if Google gave no snapshot. */
export function contentsOf(snapshot: Json): Contents | undefined {
  const entries = Object.entries(snapshot).flatMap(([collection, items]) =>
    [items].flat().flatMap((item, index) => {
      if (!isJson(item)) return [];
      const own = typeof item.name === 'string' ? item.name.replace(APP_PREFIX, '') : `${collection}/${index}`;
      const path = collection === 'app' ? '' : own;
      const name = typeof item.displayName === 'string' ? item.displayName : path;
      return [[path, { name, fingerprint: fingerprintOf(item) }] as const];
    }),
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The resources that only one side has, or that differ. */
export function differences(a: Contents, b: Contents): { path: string; name: string }[] {
  return Object.entries({ ...a, ...b })
    .filter(([path]) => a[path]?.fingerprint !== b[path]?.fingerprint)
    .map(([path, { name }]) => ({ path, name }));
}
