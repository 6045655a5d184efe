import { z } from 'zod';
import { sleep } from '../process/wait.js';
import { isTooLarge } from './error.js';
import { time } from './json.js';
import { appWith } from './resources.js';
import type { Changelog, ChangelogPage, Deployment, Studio } from './studio.js';

export const PAGE_ENTRIES = 100;
const NEWEST_ENTRIES = 20;

/** All of an entry but the resources that it holds, which are its bodies. */
const BARE = [
  'author',
  'displayName',
  'description',
  'resource',
  'resourceType',
  'action',
  'createTime',
  'sequenceNumber',
] satisfies (keyof Changelog)[];

const made = appWith({ createTime: time });

/** Where a list of the changelog goes on: at the time `upTo` or the newest entry, and from there at `token`. */
export const placeSchema = z.object({ upTo: z.string().optional(), token: z.string().optional() });
export type Place = z.output<typeof placeSchema>;

export interface WholePage extends ChangelogPage {
  /** Its one entry is too large to read, and so comes without its bodies. */
  isTooLarge?: boolean;
}

/** Google may send them though they were not asked for. */
export function hasBodies({ changelogs }: ChangelogPage): boolean {
  return changelogs.some((entry) => (entry.originalResource ?? entry.newResource) !== undefined);
}

async function firstOf(pages: AsyncGenerator<ChangelogPage, void>): Promise<ChangelogPage> {
  return (await pages.next()).value ?? { changelogs: [] };
}

/** One kind of read, made for all callers at once and at most once in `gapMs` for each app. */
class SharedRead<T> {
  readonly #next = new Map<string, Promise<T>>();
  readonly #lastReadAt = new Map<string, number>();

  constructor(
    private readonly read: (app: string) => Promise<T>,
    private readonly gapMs: number,
    private readonly signal: AbortSignal,
  ) {}

  /** Callers share a read only if it has not begun yet, so nobody gets an answer older than their question. */
  of(app: string): Promise<T> {
    let next = this.#next.get(app);
    if (!next) {
      const waitMs = (this.#lastReadAt.get(app) ?? -Infinity) + this.gapMs - performance.now();
      next = sleep(Math.max(0, waitMs), this.signal).then(() => {
        this.#next.delete(app);
        this.#lastReadAt.set(app, performance.now());
        return this.read(app);
      });
      this.#next.set(app, next);
    }
    return next;
  }
}

/** Reads what has become of an app for all threads at once, to stay inside Google's quota however many turns run. */
export class ChangeFeed {
  readonly #newest: SharedRead<ChangelogPage>;
  readonly #createdAt: SharedRead<number>;
  readonly #deployments: SharedRead<Deployment[]>;

  constructor(
    private readonly studio: Studio,
    gapMs: number,
    signal: AbortSignal,
  ) {
    this.#newest = new SharedRead((app) => firstOf(this.bare(app, {}, signal, NEWEST_ENTRIES)), gapMs, signal);
    this.#createdAt = new SharedRead((app) => this.#readCreatedAt(app, signal), gapMs, signal);
    this.#deployments = new SharedRead((app) => studio.deployments(app, signal), gapMs * 2, signal);
  }

  /** Without bodies. */
  newest(app: string): Promise<ChangelogPage> {
    return this.#newest.of(app);
  }

  /** When the app was made, by Google's clock. */
  createdAt(app: string): Promise<number> {
    return this.#createdAt.of(app);
  }

  deployments(app: string): Promise<Deployment[]> {
    return this.#deployments.of(app);
  }

  /** The changelog from its newest entry back, without bodies. */
  async *pages(app: string, signal: AbortSignal): AsyncGenerator<ChangelogPage, void> {
    const page = await this.newest(app);
    yield page;
    if (page.nextPageToken) yield* this.bare(app, { token: page.nextPageToken }, signal);
  }

  bare(app: string, from: Place, signal: AbortSignal, size = PAGE_ENTRIES): AsyncGenerator<ChangelogPage, void> {
    return this.#list(app, from, signal, { size, fields: BARE });
  }

  /** With bodies. It steps over those that are too large, which it can only where Google honours `fields`. */
  async *whole(app: string, from: Place, signal: AbortSignal, size: number): AsyncGenerator<WholePage, void> {
    let { token } = from;
    try {
      for await (const page of this.#list(app, from, signal, { size })) {
        token = page.nextPageToken;
        yield page;
      }
    } catch (error) {
      if (!isTooLarge(error)) throw error;
      const page = await firstOf(this.bare(app, { ...from, token }, signal, 1));
      yield { ...page, isTooLarge: true };
      if (page.nextPageToken) yield* this.whole(app, { ...from, token: page.nextPageToken }, signal, size);
    }
  }

  async *#list(
    app: string,
    { upTo, token }: Place,
    signal: AbortSignal,
    choice: { size: number; fields?: string[] },
  ): AsyncGenerator<ChangelogPage, void> {
    const filter = upTo && `create_time <= "${upTo}"`;
    for await (const { items, next } of this.studio.changelogPages(app, { from: token, signal }, { ...choice, filter }))
      yield { changelogs: items, nextPageToken: next };
  }

  async #readCreatedAt(app: string, signal: AbortSignal): Promise<number> {
    return Date.parse((await this.studio.ces.part('app', made, app, signal)).createTime);
  }
}
