import { createHash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { isJson, type Json } from '../../google/json.js';
import { lastSegment, pathInApp } from '../../google/names.js';
import { withoutMark } from '../../google/restore-mark.js';
import { oneLine } from '../../ui/blocks.js';
import { isNoise } from '../diff/diff.js';
import { fingerprintOf } from '../versions/fingerprint.js';

/** One resource of a version or of the draft. `path` is empty for the app's own settings. */
export interface Resource {
  path: string;
  /** Such as `Agent`. */
  type: string;
  name: string;
  body: Json;
}

/** Google sets these itself, or no caller meets them. A field inside another has both names. */
const IGNORED = new Set([
  'name',
  'validationErrors',
  'generatedSummary',
  'deploymentCount',
  'predefinedVariableDeclarations',
  'invalid',
  'metadata',
  'locked',
  'pinned',
  'mcpTool.state',
  'dataStoreSettings.engines',
]);
const REFERENCE = /projects\/[^/\s]+\/locations\/[^/\s]+\/apps\/[\w.-]+(?:\/\w+\/[\w.-]*\w)?/g;
const BUSY_MS = 10;

/** Calls `work` for each item, and lets other threads have their turn every few milliseconds. */
export async function mapGently<T, R>(items: T[], work: (item: T) => R): Promise<R[]> {
  const results: R[] = [];
  let pausedAt = -Infinity;
  for (const item of items) {
    if (performance.now() - pausedAt >= BUSY_MS) pausedAt = await setImmediate().then(() => performance.now());
    results.push(work(item));
  }
  return results;
}

export function resourcesOf(app: string, snapshot: Json): Resource[] {
  return Object.entries(snapshot).flatMap(([collection, items]) =>
    [items].flat().flatMap((body, index): Resource[] => {
      if (!isJson(body)) return [];
      const fullName = typeof body.name === 'string' ? body.name : String(index);
      const path = collection === 'app' ? '' : (pathInApp(app, fullName) ?? `${collection}/${lastSegment(fullName)}`);
      const name = typeof body.displayName === 'string' && body.displayName ? body.displayName : lastSegment(fullName);
      const type = collection.charAt(0).toUpperCase() + collection.slice(1).replace(/s$/, '');
      return [{ path, type, name: oneLine(name, 200), body }];
    }),
  );
}

/** What stands for each resource where another names it, by path. An import gives new ids, so a unique name serves better. */
export function labelsIn(resources: Resource[]): Map<string, string> {
  const labelOf = ({ type, name }: Resource): string => `${type.toLowerCase()} ${name}`;
  const counts = new Map<string, number>();
  for (const each of resources) counts.set(labelOf(each), (counts.get(labelOf(each)) ?? 0) + 1);
  const unique = (each: Resource): string =>
    counts.get(labelOf(each)) === 1 ? labelOf(each) : `${labelOf(each)} (${lastSegment(each.path)})`;
  return new Map(resources.map((each) => [each.path, each.path ? unique(each) : 'the app']));
}

/** All of a resource that can matter to a caller, in one order, with labels in place of the app's resource names. */
export function contentOf(app: string, { body }: Resource, labels: Map<string, string>): unknown {
  function labelled(name: string): string {
    const path = pathInApp(app, name);
    return path === undefined ? name : (labels.get(path) ?? path);
  }
  function walk(value: unknown, at: string): unknown {
    if (typeof value === 'string') return value.replace(REFERENCE, labelled);
    if (Array.isArray(value)) return value.map((item) => walk(item, `${at}[]`));
    if (!isJson(value)) return value;
    const fields = Object.entries(value)
      .filter(([key, field]) => field !== undefined && !isNoise(key, field) && !IGNORED.has(at + key))
      .filter(([, field]) => !Array.isArray(field) || field.length > 0)
      .toSorted(([a], [b]) => (a < b ? -1 : 1));
    return Object.fromEntries(fields.map(([key, field]) => [key, walk(field, `${at}${key}.`)]));
  }
  return walk(withoutMark(body), '');
}

/** The paths of the app's resources that this one names. */
export function referencesOf(app: string, { body, path }: Resource): string[] {
  const paths = (JSON.stringify(body).match(REFERENCE) ?? []).flatMap((name) => pathInApp(app, name) || []);
  return [...new Set(paths)].filter((each) => each !== path);
}

export function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('base64url');
}

/** Equal for two states of an app exactly if a comparison of them finds nothing. */
export async function digestOf(app: string, resources: Resource[]): Promise<string> {
  const labels = labelsIn(resources);
  const parts = await mapGently(resources, (each) => hashOf(JSON.stringify([each.type, contentOf(app, each, labels)])));
  return hashOf(parts.toSorted().join());
}

/** By path, as the ledger has them for each change. */
export async function fingerprintsOf(resources: Resource[]): Promise<Record<string, string>> {
  return Object.fromEntries(await mapGently(resources, ({ path, body }) => [path, fingerprintOf(body)]));
}
