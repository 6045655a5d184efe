import { sleep } from '../wait.js';
import type { Changelog, ChangelogPage, Studio } from './studio.js';

/** Pages of 20. */
const MOST_PAGES = 50;

export interface Changes {
  /** Oldest first. */
  entries: Changelog[];
  /** There were more than could be read. */
  cut: boolean;
}

/** Reads changelogs for all threads at once, to stay inside Google's read quota however many turns run. */
export class ChangeFeed {
  #next = new Map<string, Promise<ChangelogPage>>();
  #lastReadAt = new Map<string, number>();

  constructor(
    private readonly studio: Studio,
    private readonly gapMs: number,
    private readonly signal: AbortSignal,
  ) {}

  /** Callers share a read only if it has not begun yet, so nobody gets a page older than their question. */
  newest(app: string): Promise<ChangelogPage> {
    let next = this.#next.get(app);
    if (!next) {
      const waitMs = (this.#lastReadAt.get(app) ?? 0) + this.gapMs - Date.now();
      next = sleep(Math.max(0, waitMs), this.signal).then(() => {
        this.#next.delete(app);
        this.#lastReadAt.set(app, Date.now());
        return this.studio.changelogs(app, undefined, this.signal);
      });
      this.#next.set(app, next);
    }
    return next;
  }

  async since(app: string, mark: number): Promise<Changes> {
    // An entry that arrives between two pages pushes another onto both.
    const found = new Map<number, Changelog>();
    let page = await this.newest(app);
    for (let pages = 1; ; pages++) {
      const newer = page.changelogs.filter((entry) => entry.sequenceNumber > mark);
      for (const entry of newer) found.set(entry.sequenceNumber, entry);
      const more = newer.length === page.changelogs.length && page.nextPageToken !== undefined;
      if (!more || pages === MOST_PAGES) {
        return { entries: [...found.values()].toSorted((a, b) => a.sequenceNumber - b.sequenceNumber), cut: more };
      }
      page = await this.studio.changelogs(app, page.nextPageToken, this.signal);
    }
  }
}
