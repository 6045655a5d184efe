import { HOUR_MS } from '../process/timing.js';
import { needsSignIn } from './error.js';
import { lastSegment } from './names.js';
import type { Studio } from './studio.js';

/** Display names of apps. Nothing waits for one: until it is known, the app goes by its id. */
export class AppNames {
  #known = new Map<string, { name?: string; askedAt: number }>();

  constructor(
    private readonly studio: Studio,
    private readonly signal: AbortSignal,
  ) {}

  of(app: string): string {
    void this.load(app);
    return this.#known.get(app)?.name ?? lastSegment(app);
  }

  async load(app: string): Promise<void> {
    const known = this.#known.get(app) ?? { askedAt: 0 };
    if (Date.now() - known.askedAt < (known.name ? HOUR_MS : 60_000)) return;
    known.askedAt = Date.now();
    this.#known.set(app, known);
    // A failure shows, with its fix, in the turn that meets it.
    try {
      known.name = (await this.studio.describe(app, this.signal)).displayName ?? known.name;
    } catch (error) {
      // It cost Google no call, and the person may be back in a moment.
      if (needsSignIn(error)) known.askedAt = 0;
    }
  }
}
