import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Behaviour } from './behaviour.js';
import { ApiError } from './errors.js';
import type { EvaluationResult, EvaluationRun } from './runs.js';
import type { TurnRecord } from './records.js';
import { servedBy, type Share } from './served.js';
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
  action: 'Create' | 'Update' | 'Delete' | 'Restore';
  originalResource?: Json;
  newResource?: Json;
  dependentResources?: Json[];
  createTime: string;
  sequenceNumber: string;
}

/** What brought a change about. `call` is a request to the API, such as saving a version or moving a deployment. */
export type Cause =
  { kind: 'turn'; turn: TurnRecord } | { kind: 'console' | 'call' } | { kind: 'restore'; version: string };

/** The truth about a changelog entry, which the API never tells. */
export interface Happening {
  entry: Changelog;
  cause: Cause;
  /** False for a saved, relabelled or deleted version, an evaluation run, and an update that left everything as it was. */
  isChange: boolean;
  /** The version whose restore first took it out of the draft. */
  discardedBy?: string;
  /** What a deployment served on either side of its change. Nothing before it is created, or after it is deleted. */
  served?: { before: Share[]; after: Share[] };
  /** The version that was saved, relabelled or deleted, with all that it held. */
  version?: Version;
}

export interface Version {
  name: string;
  displayName?: string;
  description?: string;
  creator: string;
  createTime: string;
  /** When its labels were last changed, and how often. */
  updateTime?: string;
  revision?: number;
  resources: ReadonlyMap<string, Resource>;
  /** How long the app's history was when it was saved. */
  position: number;
}

type Labels = Pick<Version, 'displayName' | 'description'>;

/** What Google keeps about a resource beside its content. `revision` tells two writes of the same content apart. */
export interface Stamp {
  createTime: string;
  updateTime: string;
  revision: number;
}

export interface AppFields {
  locked?: boolean;
  metadata?: Record<string, string>;
  description?: string;
}

export const VERSIONED = ['agents', 'tools', 'toolsets', 'examples', 'guardrails'] as const;

const SYSTEM = 'system@google.com';
const NOT_THE_AGENT = ['locked', 'metadata'];

const collectionOf = (path: string): string => path.split('/')[0] ?? '';
const isVersioned = (path: string): boolean => path === 'app' || VERSIONED.some((each) => each === collectionOf(path));

export function typeOf(path: string): string {
  const collection = collectionOf(path);
  if (collection === 'versions') return 'AppVersion';
  return collection.charAt(0).toUpperCase() + collection.slice(1).replace(/s$/, '');
}

function withFields(resource: Resource, fields: Json): Resource {
  const kept = Object.entries({ ...resource, ...fields }).filter(([, value]) => value !== undefined);
  return { ...Object.fromEntries(kept), name: resource.name, displayName: resource.displayName };
}

function changedFields(before: Json, after: Json): string[] {
  return Object.keys({ ...before, ...after }).filter((field) => !isDeepStrictEqual(before[field], after[field]));
}

function appUpdate(before: Json, after: Json): string {
  const names = changedFields(before, after).map((field) => field.replace(/[A-Z]/g, '_$&').toLowerCase());
  return `Update app fields: ${names.join(', ')}`;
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
  /** Who really changed what, in step with `changelogs`. */
  readonly history: Happening[] = [];
  /** Oldest first. */
  readonly versions = new Map<string, Version>();
  readonly runs = new Map<string, EvaluationRun>();
  readonly results = new Map<string, EvaluationResult>();
  /** A locked app refuses every change. */
  locked = false;
  createTime = timestamp(-30 * 86_400_000);

  // Resources are replaced, never mutated, so versions and changelogs can share them.
  readonly #resources = new Map<string, Resource>();
  readonly #first: ReadonlyMap<string, Resource>;
  readonly #overwritten: { atMs: number; path: string; was: Resource | undefined }[] = [];
  readonly #visibleAtMs = new Map<Changelog, number>();
  readonly #stamps = new Map<string, Stamp>();
  #writes = 0;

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
    this.#first = new Map(this.#resources);
  }

  get metadata(): Record<string, string> {
    return Object.fromEntries(Object.entries(this.#settings().metadata ?? {}));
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

  stampOf(name: string): Stamp {
    return this.#stamps.get(name) ?? { createTime: this.createTime, updateTime: this.createTime, revision: 0 };
  }

  /** A version by its full name, even one that has been deleted. */
  everSaved(name: string): Version | undefined {
    return this.history.findLast(({ version }) => version?.name === name)?.version;
  }

  /** Creates, updates or deletes a resource, and logs it under `author`. */
  change(path: string, patch: Patch, author: string, cause: Cause = { kind: 'console' }): Changelog {
    const isDeployment = collectionOf(path) === 'deployments';
    if (!isDeployment || this.behaviour.lockedDeployments === 'refuse') this.assertUnlocked();
    const before = this.get(path);
    const base = before ?? this.#blank(path);
    const fields = typeof patch === 'function' ? patch(structuredClone(base)) : structuredClone(patch);
    this.#put(path, fields ? { ...base, ...fields } : undefined);
    const after = this.get(path);
    const truth = isDeployment ? { served: { before: servedBy(before), after: servedBy(after) } } : {};
    const entry = this.log(path, before, after, author, cause, truth);
    if (!fields) entry.dependentResources = this.#dropReferences(base.name);
    if (isDeployment && !this.behaviour.logDeploymentBodies) entry.originalResource = entry.newResource = undefined;
    return entry;
  }

  /** The draft as its sessions get it, which is without the edits of the last `draftDelayMs`. */
  servedDraft(): Map<string, Resource | undefined> {
    const late = this.#overwritten.filter(({ atMs }) => atMs > Date.now() - this.behaviour.draftDelayMs);
    return new Map([...this.#resources, ...late.toReversed().map(({ path, was }) => [path, was] as const)]);
  }

  /** The last version, if the draft still equals it. */
  get savedDraft(): Version | undefined {
    const last = [...this.versions.values()].at(-1);
    if (!last) return undefined;
    const saved = this.behaviour.versionMetadata === 'counted' ? last.resources : this.#withOwnMetadata(last);
    return isDeepStrictEqual(saved, this.#draft()) ? last : undefined;
  }

  saveVersion(creator: string, labels: Labels, cause: Cause = { kind: 'console' }, id: string = randomUUID()): Version {
    this.assertUnlocked();
    const name = `${this.name}/versions/${id}`;
    const position = this.history.length;
    const version: Version = { name, ...labels, creator, createTime: timestamp(), resources: this.#draft(), position };
    this.versions.set(name, version);
    this.log('versions', undefined, { name, displayName: labels.displayName ?? '' }, creator, cause, { version });
    return version;
  }

  relabelVersion(version: Version, labels: Labels, author: string, cause: Cause = { kind: 'console' }): void {
    this.assertUnlocked();
    const logged = ({ name, displayName = '', description = '' }: Version): Resource => ({
      name,
      displayName,
      description,
    });
    const before = logged(version);
    Object.assign(version, labels, { updateTime: timestamp(), revision: ++this.#writes });
    this.log('versions', before, logged(version), author, cause, { version });
  }

  deleteVersion(version: Version, author: string, cause: Cause = { kind: 'console' }): void {
    const { name, displayName = '' } = version;
    this.versions.delete(name);
    this.log('versions', { name, displayName }, undefined, author, cause, { version });
  }

  restore(version: Version, author: string): void {
    const { restoreEffect, restoreLog, maxVersions, versionMetadata } = this.behaviour;
    const cause: Cause = { kind: 'restore', version: version.name };
    const isSaved = !!this.savedDraft;
    if (restoreEffect === 'nothing' || (restoreEffect === 'nothingIfSaved' && isSaved)) return;
    if (!isSaved && this.versions.size < maxVersions)
      this.throughLock(() => this.saveVersion(SYSTEM, { displayName: 'Draft before a restore' }, cause));
    for (const happening of this.history.slice(version.position)) {
      const path = happening.entry.resource.slice(this.name.length + 1) || 'app';
      if (happening.isChange && isVersioned(path)) happening.discardedBy ??= version.name;
    }
    const resources = versionMetadata === 'kept' ? this.#withOwnMetadata(version) : version.resources;
    for (const path of new Set([...this.#draft().keys(), ...resources.keys()])) {
      const [before, wanted] = [this.get(path), resources.get(path)];
      if (isDeepStrictEqual(before, wanted)) continue;
      this.#put(path, wanted);
      if (restoreLog === 'each') this.log(path, before, wanted, author, cause);
    }
    if (restoreLog !== 'app') return;
    const entry = this.log('app', undefined, this.get('app'), author, cause);
    entry.action = 'Restore';
    entry.newResource = undefined;
  }

  /** Locks or unlocks the app, and logs it under `author`. */
  setLock(locked: boolean, author: string, cause: Cause = { kind: 'console' }): void {
    this.update({ locked }, author, cause);
  }

  /** Sets the app's own fields and its lock in one step, whether or not it is locked. Undefined clears a field. */
  update({ locked = this.locked, ...fields }: AppFields, author: string, cause: Cause = { kind: 'console' }): void {
    // Google leaves a field out while it is false.
    const whole = (): Resource => ({ ...this.#settings(), ...(this.locked && { locked: true }) });
    const before = whole();
    this.locked = locked;
    this.#put('app', withFields(this.#settings(), fields));
    const changed = changedFields(before, whole());
    const form = changed.every((field) => NOT_THE_AGENT.includes(field)) ? this.behaviour.lockLog : 'full';
    if (changed.length === 0 || form === 'none') return;
    const entry = this.log('app', before, whole(), author, cause);
    if (form === 'bare') entry.originalResource = entry.newResource = undefined;
  }

  /** Does what an import with `ignoreAppLock` may. */
  throughLock<T>(work: () => T): T {
    const { locked } = this;
    this.locked = false;
    try {
      return work();
    } finally {
      this.locked = locked;
    }
  }

  /** Deletes the app and makes it again under its id, as it first was. Its changelog starts again at 1. */
  remake(): void {
    for (const session of this.sessions.values()) session.running?.finish('ABANDONED');
    for (const map of [this.sessions, this.versions, this.runs, this.results, this.#resources, this.#visibleAtMs])
      map.clear();
    this.#stamps.clear();
    this.changelogs.length = this.history.length = this.#overwritten.length = 0;
    this.locked = false;
    this.createTime = timestamp();
    for (const [path, resource] of this.#first) this.#resources.set(path, resource);
  }

  assertUnlocked(): void {
    if (this.locked) throw new ApiError('FAILED_PRECONDITION', `The app '${this.name}' is locked.`);
  }

  log(
    path: string,
    before: Resource | undefined,
    after: Resource | undefined,
    author: string,
    cause: Cause = { kind: 'console' },
    truth: Pick<Happening, 'served' | 'version'> = {},
  ): Changelog {
    const action = after ? (before ? 'Update' : 'Create') : 'Delete';
    const { name: resource, displayName } = after ?? before ?? this.#blank(path);
    const entry: Changelog = {
      name: `${this.name}/changelogs/${randomUUID()}`,
      author,
      displayName,
      description:
        path === 'app' && before && after ? appUpdate(before, after) : `${action} ${typeOf(path)} ${displayName}`,
      resource,
      resourceType:
        this.behaviour.typeSpelling === 'UPPER_SNAKE'
          ? typeOf(path)
              .replace(/(?<=.)[A-Z]/g, '_$&')
              .toUpperCase()
          : typeOf(path),
      action,
      originalResource: before,
      newResource: after,
      createTime: timestamp(),
      sequenceNumber: String(this.changelogs.length + 1),
    };
    this.changelogs.push(entry);
    const isBookkeeping = ['versions', 'evaluationRuns'].includes(collectionOf(path));
    this.history.push({ entry, cause, isChange: !isBookkeeping && !isDeepStrictEqual(before, after), ...truth });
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

  #settings(): Resource {
    return this.get('app') ?? this.#blank('app');
  }

  /** The version's resources, but with the metadata that the app has now. */
  #withOwnMetadata({ resources }: Version): Map<string, Resource> {
    const { metadata } = this.#settings();
    return new Map(resources).set('app', withFields(resources.get('app') ?? this.#blank('app'), { metadata }));
  }

  #draft(): Map<string, Resource> {
    return new Map([...this.#resources].filter(([path]) => isVersioned(path)));
  }

  #put(path: string, resource: Resource | undefined): void {
    if (this.behaviour.draftDelayMs > 0) this.#overwritten.push({ atMs: Date.now(), path, was: this.get(path) });
    const { name } = this.#blank(path);
    const updateTime = timestamp();
    const createTime = this.get(path) ? this.stampOf(name).createTime : updateTime;
    this.#stamps.set(name, { createTime, updateTime, revision: ++this.#writes });
    if (resource) this.#resources.set(path, resource);
    else this.#resources.delete(path);
  }

  /** Takes a deleted resource out of the lists that name it. Returns the resources that changed. */
  #dropReferences(name: string): Resource[] {
    const changed: Resource[] = [];
    for (const [path, resource] of this.#draft()) {
      const lists = Object.entries(resource).flatMap(([key, value]) =>
        Array.isArray(value) && value.includes(name) ? [[key, value.filter((item) => item !== name)]] : [],
      );
      if (lists.length === 0) continue;
      const after: Resource = { ...resource, ...Object.fromEntries(lists) };
      this.#put(path, after);
      changed.push(after);
    }
    return changed;
  }
}
