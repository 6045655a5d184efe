import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Behaviour } from './behaviour.js';
import { ApiError } from './errors.js';
import { History, type Cause, type Changelog } from './history.js';
import { blank, changedFields, collectionOf, isVersioned, withFields, type Patch, type Resource } from './resource.js';
import { Resources, type Stamp } from './resources.js';
import type { EvaluationResult, EvaluationRun } from './runs.js';
import { servedBy } from './served.js';
import type { Session } from './session.js';
import { withMetadataOf, type Labels, type Version } from './version.js';
import { timestamp, type Json } from './wire.js';

export interface AppFields {
  locked?: boolean;
  metadata?: Record<string, string>;
  description?: string;
}

const SYSTEM = 'system@google.com';
const NOT_THE_AGENT = ['locked', 'metadata'];

/** One app, and what can be done to it. Each change goes into its history. */
export class App extends History {
  readonly project: string;
  readonly location: string;
  /** `projects/P/locations/L` */
  readonly parent: string;
  readonly bucket: string;
  readonly sessions = new Map<string, Session>();
  /** Oldest first. */
  readonly versions = new Map<string, Version>();
  readonly runs = new Map<string, EvaluationRun>();
  readonly results = new Map<string, EvaluationResult>();
  /** A locked app refuses every change. */
  locked = false;

  readonly #resources: Resources;

  constructor(name: string, displayName: string, resources: Record<string, Json>, behaviour: Behaviour) {
    super(name, behaviour);
    const [, project, location] = /^projects\/([^/]+)\/locations\/([^/]+)\/apps\/[^/]+$/.exec(name) ?? [];
    if (!project || !location) throw new Error(`Not an app name: ${name}`);
    this.project = project;
    this.location = location;
    this.parent = `projects/${project}/locations/${location}`;
    this.bucket = `${project}-agent-assist-artifacts-${location.startsWith('eu') ? 'eu' : 'us'}`;
    this.#resources = new Resources(name, { ...resources, app: { displayName, ...resources.app } }, behaviour);
  }

  get createTime(): string {
    return this.#resources.createTime;
  }

  get metadata(): Record<string, string> {
    return Object.fromEntries(Object.entries(this.#resources.settings.metadata ?? {}));
  }

  get displayName(): string {
    return this.get('app')?.displayName ?? '';
  }

  get(path: string): Resource | undefined {
    return this.#resources.get(path);
  }

  /** The resources of a collection, such as `agents`. */
  list(collection: string): Resource[] {
    return this.#resources.list(collection);
  }

  stampOf(name: string): Stamp {
    return this.#resources.stampOf(name);
  }

  /** Creates, updates or deletes a resource, and logs it under `author`. */
  change(path: string, patch: Patch, author: string, cause: Cause = { kind: 'console' }): Changelog {
    const isDeployment = collectionOf(path) === 'deployments';
    if (!isDeployment || this.behaviour.lockedDeployments === 'refuse') this.assertUnlocked();
    const before = this.get(path);
    const base = before ?? blank(this.name, path);
    const fields = typeof patch === 'function' ? patch(structuredClone(base)) : structuredClone(patch);
    this.#resources.put(path, fields ? { ...base, ...fields } : undefined);
    const after = this.get(path);
    const truth = isDeployment ? { served: { before: servedBy(before), after: servedBy(after) } } : {};
    const entry = this.log(path, before, after, author, cause, truth);
    if (!fields) entry.dependentResources = this.#resources.dropReferences(base.name);
    if (isDeployment && !this.behaviour.logDeploymentBodies) entry.originalResource = entry.newResource = undefined;
    return entry;
  }

  /** The draft as its sessions get it, which is without the edits of the last `draftDelayMs`. */
  servedDraft(): Map<string, Resource | undefined> {
    return this.#resources.served();
  }

  /** The last version, if the draft still equals it. */
  get savedDraft(): Version | undefined {
    const last = [...this.versions.values()].at(-1);
    if (!last) return undefined;
    const saved =
      this.behaviour.versionMetadata === 'counted' ? last.resources : withMetadataOf(this.#resources.settings, last);
    return isDeepStrictEqual(saved, this.#resources.draft()) ? last : undefined;
  }

  saveVersion(creator: string, labels: Labels, cause: Cause = { kind: 'console' }, id: string = randomUUID()): Version {
    this.assertUnlocked();
    const name = `${this.name}/versions/${id}`;
    const position = this.history.length;
    const version: Version = {
      name,
      ...labels,
      creator,
      createTime: timestamp(),
      resources: this.#resources.draft(),
      position,
    };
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
    Object.assign(version, labels, { updateTime: timestamp(), revision: (version.revision ?? 0) + 1 });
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
    const resources =
      versionMetadata === 'kept' ? withMetadataOf(this.#resources.settings, version) : version.resources;
    for (const path of new Set([...this.#resources.draft().keys(), ...resources.keys()])) {
      const [before, wanted] = [this.get(path), resources.get(path)];
      if (isDeepStrictEqual(before, wanted)) continue;
      this.#resources.put(path, wanted);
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
    const whole = (): Resource => ({ ...this.#resources.settings, ...(this.locked && { locked: true }) });
    const before = whole();
    this.locked = locked;
    this.#resources.put('app', withFields(this.#resources.settings, fields));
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
    for (const map of [this.sessions, this.versions, this.runs, this.results]) map.clear();
    this.clearHistory();
    this.#resources.remake();
    this.locked = false;
  }

  assertUnlocked(): void {
    if (this.locked) throw new ApiError('FAILED_PRECONDITION', `The app '${this.name}' is locked.`);
  }
}
