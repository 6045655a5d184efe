import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { VERSIONED } from './resource.js';
import type { App } from './app.js';
import { ApiError } from './errors.js';
import { timestamp, type Json } from './wire.js';

const IMPORTED = [...VERSIONED, 'evaluations', 'evaluationDatasets'];
const CI = 'ci@demo-project.iam.gserviceaccount.com';

const holder = z.object({ by: z.string().optional(), until: z.string().optional() });

/** A Git repository that holds an app, as `cxas pull` leaves it. Paths are those that the resources had then. */
export class Repository {
  readonly #files = new Map<string, Json>();
  #paths = new Map<string, string>();

  constructor(private readonly app: App) {
    for (const { name, ...fields } of IMPORTED.flatMap((collection) => app.list(collection)))
      this.#files.set(name.slice(app.name.length + 1), fields);
  }

  /** Merges fields into a resource or, with null, deletes it. The app gets that with the next push. */
  commit(path: string, fields: Json | null): void {
    if (fields) this.#files.set(path, { ...this.#files.get(path), ...fields });
    else this.#files.delete(path);
  }

  /** Where the last push put a resource. */
  pathOf(path: string): string {
    return this.#paths.get(path) ?? path;
  }

  /** `cxas push --with-lock`: overwrites the app with new resources. Only somebody else's `cxas.lock` stops it. */
  push(by = CI): void {
    const { app } = this;
    const lock = holder.parse(JSON.parse(app.metadata['cxas.lock'] ?? '{}'));
    if (lock.by && lock.by !== by && (!lock.until || Date.parse(lock.until) > Date.now()))
      throw new ApiError('FAILED_PRECONDITION', `App is locked by ${lock.by}`);
    app.throughLock(() => {
      this.#import(by);
      app.saveVersion(by, { displayName: 'Import' });
    });
    const push = { at: timestamp(), by, git_sha: randomUUID().slice(0, 7), seq: app.changelogs.length };
    app.update({ metadata: { ...app.metadata, 'cxas.last_push': JSON.stringify(push) } }, by);
  }

  #import(by: string): void {
    const { app } = this;
    const pathIn = (name: string): string => name.slice(app.name.length + 1);
    for (const { name } of IMPORTED.flatMap((collection) => app.list(collection))) app.change(pathIn(name), null, by);
    this.#paths = new Map([...this.#files.keys()].map((path) => [path, path.replace(/[^/]+$/, randomUUID())]));
    const renamed = (_: string, value: unknown): unknown =>
      typeof value === 'string' && value.startsWith(`${app.name}/`)
        ? `${app.name}/${this.pathOf(pathIn(value))}`
        : value;
    for (const [path, fields] of this.#files)
      app.change(this.pathOf(path), z.looseObject({}).parse(JSON.parse(JSON.stringify(fields), renamed)), by);
  }
}
