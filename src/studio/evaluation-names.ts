import { z } from 'zod';
import { needsSignIn } from '../google/error.js';
import { pathInApp } from '../google/names.js';
import type { Changelog } from '../google/studio.js';
import { HOUR_MS } from '../process/timing.js';
import { RecordKind } from '../runtime/records.js';
import type { App } from './app.js';

// A run knows its evaluations only by id, and an import that overwrites the app gives each a new one.

/** Ten imports of the most evaluations that an app can hold. */
const MOST_NAMES = 10_000;
const LIFE_MS = 365 * 24 * HOUR_MS;
/** An import of the largest app deletes and creates 1,300 resources. */
const MOST_ENTRIES = 3_000;
const ENTRIES = { fields: ['resource', 'displayName', 'createTime'], size: 200 };

/** Ids with their display names, by app, latest seen first. */
const SEEN = new RecordKind('evaluation-names', z.array(z.tuple([z.string(), z.string()]))).whenDamaged({
  news: (app) =>
    `⚠️ The bot’s record of the names of past evaluations of ${app} was damaged. A run’s result will say if it cannot be compared.`,
});

/** Adds to what is stored. Lanes that do so at once have all just read the same from Google, so none needs a lease. */
async function remember({ lane, store, name }: App, learnt: Map<string, string>): Promise<Map<string, string>> {
  const stored = (await lane.persist(() => SEEN.get(store.records, name))) ?? [];
  const all = [...learnt, ...stored.filter(([id]) => !learnt.has(id))].slice(0, MOST_NAMES);
  if (learnt.size > 0) await lane.persist(() => SEEN.set(store.records, name, all, LIFE_MS));
  return new Map(all);
}

/** The display names of an app's evaluations, and of those that are gone. */
export class EvaluationNames {
  #log?: AsyncGenerator<Changelog, void>;
  /** The time of the oldest entry read. */
  #reaches = Infinity;

  private constructor(
    private readonly app: App,
    private readonly known: Map<string, string>,
    /** Those that the app has now. */
    readonly present: ReadonlyMap<string, string>,
  ) {}

  /** The only way to what is remembered, so that it reaches nobody whom Google refuses today's names. */
  static async read(app: App): Promise<EvaluationNames> {
    const { lane, name, principal, urgency } = app;
    const present = await lane.google(principal, urgency).evaluations.names(name, lane.signal);
    return new EvaluationNames(app, await remember(app, present), present);
  }

  of(id: string): string | undefined {
    return this.known.get(id) || undefined;
  }

  /** Looks in the changelog for those that the bot never saw, and that were still there at `since`. */
  async trace(ids: Iterable<string>, since: number): Promise<void> {
    const missing = new Set([...ids].filter((id) => !this.known.has(id)));
    const found = new Map<string, string>();
    while (missing.size > 0 && this.#reaches >= since) {
      const { value: entry } = await (this.#log ??= this.#entries()).next();
      this.#reaches = entry ? Date.parse(entry.createTime) || this.#reaches : -Infinity;
      const [, id] = /^evaluations\/([^/]+)$/.exec(pathInApp(this.app.name, entry?.resource ?? '') ?? '') ?? [];
      if (!id || !entry?.displayName || this.known.has(id)) continue;
      for (const names of [this.known, found]) names.set(id, entry.displayName);
      missing.delete(id);
    }
    if (found.size > 0) await remember(this.app, found);
  }

  async *#entries(): AsyncGenerator<Changelog, void> {
    const { studio, name, lane } = this.app;
    let read = 0;
    try {
      for await (const { items } of studio.changelogPages(name, { signal: lane.signal }, ENTRIES)) {
        yield* items;
        if ((read += items.length) >= MOST_ENTRIES) return;
      }
    } catch (error) {
      lane.signal.throwIfAborted();
      if (needsSignIn(error)) throw error;
      lane.log.warn({ err: error }, 'the names of past evaluations could not be read');
    }
  }
}
