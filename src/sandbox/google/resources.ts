import type { Behaviour } from './behaviour.js';
import { blank, collectionOf, isVersioned, type Resource } from './resource.js';
import { timestamp, type Json } from './wire.js';

/** What Google keeps about a resource beside its content. `revision` tells two writes of the same content apart. */
export interface Stamp {
  createTime: string;
  updateTime: string;
  revision: number;
}

/** What an app holds now, by path. Resources are replaced, never mutated, so versions and changelogs can share them. */
export class Resources {
  createTime = timestamp(-30 * 86_400_000);

  #all: Map<string, Resource>;
  readonly #first: ReadonlyMap<string, Resource>;
  readonly #overwritten: { atMs: number; path: string; was: Resource | undefined }[] = [];
  readonly #stamps = new Map<string, Stamp>();
  #writes = 0;

  constructor(
    private readonly app: string,
    first: Record<string, Json>,
    private readonly behaviour: Behaviour,
  ) {
    this.#first = new Map(Object.entries(first).map(([path, fields]) => [path, { ...blank(app, path), ...fields }]));
    this.#all = new Map(this.#first);
  }

  get(path: string): Resource | undefined {
    return this.#all.get(path);
  }

  get settings(): Resource {
    return this.get('app') ?? blank(this.app, 'app');
  }

  list(collection: string): Resource[] {
    return [...this.#all].filter(([path]) => collectionOf(path) === collection).map(([, resource]) => resource);
  }

  stampOf(name: string): Stamp {
    return this.#stamps.get(name) ?? { createTime: this.createTime, updateTime: this.createTime, revision: 0 };
  }

  /** Those that a version holds. */
  draft(): Map<string, Resource> {
    return new Map([...this.#all].filter(([path]) => isVersioned(path)));
  }

  /** Without the edits of the last `draftDelayMs`. */
  served(): Map<string, Resource | undefined> {
    const late = this.#overwritten.filter(({ atMs }) => atMs > Date.now() - this.behaviour.draftDelayMs);
    return new Map([...this.#all, ...late.toReversed().map(({ path, was }) => [path, was] as const)]);
  }

  put(path: string, resource: Resource | undefined): void {
    if (this.behaviour.draftDelayMs > 0) this.#overwritten.push({ atMs: Date.now(), path, was: this.get(path) });
    const { name } = blank(this.app, path);
    const updateTime = timestamp();
    const createTime = this.get(path) ? this.stampOf(name).createTime : updateTime;
    this.#stamps.set(name, { createTime, updateTime, revision: ++this.#writes });
    if (resource) this.#all.set(path, resource);
    else this.#all.delete(path);
  }

  /** Takes a deleted resource out of the lists that name it. Returns the resources that changed. */
  dropReferences(name: string): Resource[] {
    const changed: Resource[] = [];
    for (const [path, resource] of this.draft()) {
      const lists = Object.entries(resource).flatMap(([key, value]) =>
        Array.isArray(value) && value.includes(name) ? [[key, value.filter((item) => item !== name)]] : [],
      );
      if (lists.length === 0) continue;
      const after: Resource = { ...resource, ...Object.fromEntries(lists) };
      this.put(path, after);
      changed.push(after);
    }
    return changed;
  }

  /** Goes back to what it first held. */
  remake(): void {
    this.#stamps.clear();
    this.#overwritten.length = 0;
    this.createTime = timestamp();
    this.#all = new Map(this.#first);
  }
}
