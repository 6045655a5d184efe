import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { ApiError } from './errors.js';
import type { EvaluationRun } from './evaluation.js';
import type { Behaviour } from './index.js';
import type { Session } from './session.js';
import { timestamp, type Json } from './wire.js';

export interface Resource extends Json {
  name: string;
  displayName: string;
}

/** Fields to merge in, a function from the old resource to such fields, or null to delete it. */
export type Patch = Json | ((resource: Resource) => Json) | null;

export interface Changelog {
  name: string;
  author: string;
  displayName: string;
  description: string;
  resource: string;
  resourceType: string;
  action: 'Create' | 'Update' | 'Delete';
  originalResource?: Json;
  newResource?: Json;
  createTime: string;
  sequenceNumber: string;
}

export interface Version {
  name: string;
  displayName?: string;
  description?: string;
  creator: string;
  createTime: string;
  resources: ReadonlyMap<string, Resource>;
}

export const VERSIONED = ['agents', 'tools', 'toolsets', 'examples', 'guardrails'];

const collectionOf = (path: string): string => path.split('/')[0] ?? '';
const isVersioned = (path: string): boolean => path === 'app' || VERSIONED.includes(collectionOf(path));

export function typeOf(path: string): string {
  const collection = collectionOf(path);
  if (collection === 'versions') return 'AppVersion';
  return collection.charAt(0).toUpperCase() + collection.slice(1).replace(/s$/, '');
}

/** One app. A path is `app` for its settings, or relative to it, such as `agents/front-desk`. */
export class App {
  readonly project: string;
  readonly location: string;
  /** `projects/P/locations/L` */
  readonly parent: string;
  readonly bucket: string;
  readonly sessions = new Map<string, Session>();
  readonly changelogs: Changelog[] = [];
  readonly versions = new Map<string, Version>();
  readonly runs = new Map<string, EvaluationRun>();
  /** A locked app refuses every change. */
  locked = false;

  // Resources are replaced, never mutated, so versions and changelogs can share them.
  readonly #resources = new Map<string, Resource>();
  readonly #visibleAtMs = new Map<Changelog, number>();

  constructor(
    readonly name: string,
    displayName: string,
    resources: Record<string, Json>,
    private readonly behaviour: Behaviour,
  ) {
    const [, project, location] = /^projects\/([^/]+)\/locations\/([^/]+)\/apps\/[^/]+$/.exec(name) ?? [];
    if (!project || !location) throw new Error(`Not an app name: ${name}`);
    this.project = project;
    this.location = location;
    this.parent = `projects/${project}/locations/${location}`;
    this.bucket = `${project}-agent-assist-artifacts-${location.startsWith('eu') ? 'eu' : 'us'}`;
    for (const [path, fields] of Object.entries({ ...resources, app: { displayName, ...resources.app } })) {
      this.#resources.set(path, { ...this.#blank(path), ...fields });
    }
  }

  get displayName(): string {
    return this.get('app')?.displayName ?? '';
  }

  get(path: string): Resource | undefined {
    return this.#resources.get(path);
  }

  /** The resources of a collection, such as `agents`. */
  list(collection: string): Resource[] {
    return [...this.#resources].filter(([path]) => collectionOf(path) === collection).map(([, resource]) => resource);
  }

  /** Creates, updates or deletes a resource, and logs it under `author`. */
  change(path: string, patch: Patch, author: string): Changelog {
    this.assertUnlocked();
    const before = this.get(path) ?? this.#blank(path);
    const fields = typeof patch === 'function' ? patch(structuredClone(before)) : structuredClone(patch);
    return this.#replace(path, fields ? { ...before, ...fields } : undefined, author);
  }

  saveVersion(creator: string, labels: { displayName?: string; description?: string }, id?: string): Version {
    const path = `versions/${id ?? randomUUID()}`;
    const name = `${this.name}/${path}`;
    const resources = new Map([...this.#resources].filter(([key]) => isVersioned(key)));
    const version: Version = { name, ...labels, creator, createTime: timestamp(), resources };
    this.versions.set(name, version);
    this.log(path, undefined, { name, displayName: labels.displayName ?? '' }, creator);
    return version;
  }

  restore(version: Version, author: string): void {
    this.saveVersion(author, { displayName: 'Draft before a restore' });
    for (const path of new Set([...this.#resources.keys(), ...version.resources.keys()])) {
      const wanted = version.resources.get(path);
      if (isVersioned(path) && !isDeepStrictEqual(this.get(path), wanted)) this.#replace(path, wanted, author);
    }
  }

  assertUnlocked(): void {
    if (this.locked) throw new ApiError('FAILED_PRECONDITION', `The app '${this.name}' is locked.`);
  }

  log(path: string, before: Resource | undefined, after: Resource | undefined, author: string): Changelog {
    const action = after ? (before ? 'Update' : 'Create') : 'Delete';
    const { name: resource, displayName } = after ?? before ?? this.#blank(path);
    const entry: Changelog = {
      name: `${this.name}/changelogs/${randomUUID()}`,
      author,
      displayName,
      description: `${action} ${typeOf(path)} ${displayName}`,
      resource,
      resourceType: typeOf(path),
      action,
      originalResource: before,
      newResource: after,
      createTime: timestamp(),
      sequenceNumber: String(this.changelogs.length + 1),
    };
    this.changelogs.push(entry);
    const delayMs = this.behaviour.changelogDelayMs;
    if (delayMs > 0) this.#visibleAtMs.set(entry, Date.now() + delayMs);
    return entry;
  }

  isListed(entry: Changelog): boolean {
    return (this.#visibleAtMs.get(entry) ?? 0) <= Date.now();
  }

  /** Lists every delayed changelog entry now, so that a test need not wait for them. */
  flushChangelog(): void {
    this.#visibleAtMs.clear();
  }

  #blank(path: string): Resource {
    return { name: path === 'app' ? this.name : `${this.name}/${path}`, displayName: path.split('/').at(-1) ?? '' };
  }

  #replace(path: string, after: Resource | undefined, author: string): Changelog {
    const before = this.get(path);
    if (after) this.#resources.set(path, after);
    else this.#resources.delete(path);
    return this.log(path, before, after, author);
  }
}
