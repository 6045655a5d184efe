import type { ErrorListener } from '../errors.js';
import { RETRY_PAUSE_MS } from '../lane-lease.js';
import type { Database } from './database.js';

/** A timer neither follows the wall clock across a suspend nor lasts beyond 24 days, so a long wait is made in parts. */
const LONGEST_WAIT_MS = 60_000;

/** One timer for all delayed entries. When an entry falls due, its `due_at` is cleared and its lane is announced. */
export class DueTimer {
  #timer: NodeJS.Timeout | undefined;
  #running = false;

  constructor(
    private readonly database: Database,
    private readonly onDue: (lane: string) => void,
    private readonly onError: ErrorListener,
  ) {}

  start(): void {
    this.#running = true;
    this.reset();
  }

  /** Sets the timer for the earliest due time. */
  reset(): void {
    if (!this.#running) return;
    const sql = 'SELECT due_at FROM entries WHERE due_at IS NOT NULL ORDER BY due_at LIMIT 1';
    const [next] = this.database.all<{ due_at: number }>(sql);
    if (next) this.#fireIn(next.due_at - Date.now());
  }

  stop(): void {
    this.#running = false;
    clearTimeout(this.#timer);
  }

  #fireIn(waitMs: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#fire(), Math.max(0, Math.min(waitMs, LONGEST_WAIT_MS)));
  }

  async #fire(): Promise<void> {
    const { database } = this;
    try {
      const due = await database.write(() => {
        const now = Date.now();
        const lanes = database.all<{ lane: string }>('SELECT lane FROM entries WHERE due_at <= ?', now);
        for (const { lane } of lanes) database.run('INSERT OR IGNORE INTO lanes VALUES (?)', lane);
        database.run('UPDATE entries SET due_at = NULL WHERE due_at <= ?', now);
        return new Set(lanes.map(({ lane }) => lane));
      });
      for (const lane of due) this.onDue(lane);
      this.reset();
    } catch (error) {
      this.onError(error, 'waking a lane');
      if (this.#running) this.#fireIn(RETRY_PAUSE_MS);
    }
  }
}
