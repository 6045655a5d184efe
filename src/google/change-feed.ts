import { sleep } from '../process/wait.js';
import type { ChangelogPage, Deployment, Studio } from './studio.js';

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
  readonly #deployments: SharedRead<Deployment[]>;

  constructor(
    private readonly studio: Studio,
    gapMs: number,
    signal: AbortSignal,
  ) {
    this.#newest = new SharedRead((app) => studio.changelogs(app, undefined, signal), gapMs, signal);
    this.#deployments = new SharedRead((app) => studio.deployments(app, signal), gapMs * 2, signal);
  }

  newest(app: string): Promise<ChangelogPage> {
    return this.#newest.of(app);
  }

  deployments(app: string): Promise<Deployment[]> {
    return this.#deployments.of(app);
  }

  /** The changelog from its newest entry back, or from the time `upTo`. Pages are large, so keep none. */
  async *pages(app: string, signal: AbortSignal, upTo?: string): AsyncGenerator<ChangelogPage> {
    let page = await (upTo ? this.studio.changelogs(app, undefined, signal, upTo) : this.newest(app));
    yield page;
    while (page.nextPageToken) {
      page = await this.studio.changelogs(app, page.nextPageToken, signal, upTo);
      yield page;
    }
  }
}
