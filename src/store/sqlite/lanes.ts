import { wholeDelay } from '../delay.js';
import type { ErrorListener } from '../errors.js';
import { parseText } from '../garbled.js';
import { LaneLease, RETRY_PAUSE_MS, windDown, type Drain, type RunningDrain } from '../lane-lease.js';
import type { RecordTable } from '../records.js';
import { DEDUPLICATION_MS, type Inbox, type Stored } from '../store.js';
import type { Database } from './database.js';
import { DueTimer } from './due-timer.js';
import { textOf, VALUE, type ValueRow } from './value.js';

/** The inbox and its drains. A lane has a row in `lanes` from its first due entry until a drain leaves none. */
export class SqliteLanes implements Inbox {
  readonly #adding = new Map<string, Promise<boolean>>();
  readonly #running = new Map<string, RunningDrain & { gainedEntry: boolean }>();
  readonly #paused = new Map<string, NodeJS.Timeout>();
  readonly #dueTimer: DueTimer;
  #drain: Drain | undefined;

  constructor(
    private readonly database: Database,
    private readonly records: RecordTable,
    private readonly onError: ErrorListener,
  ) {
    this.#dueTimer = new DueTimer(database, (lane) => this.#wake(lane), onError);
  }

  async add(lane: string, id: string, value: unknown, { delayMs = 0 }: { delayMs?: number } = {}): Promise<boolean> {
    const { database } = this;
    const text = JSON.stringify(value ?? null);
    const now = Date.now();
    const dueAt = wholeDelay(delayMs) > 0 ? now + wholeDelay(delayMs) : null;
    const adding = database.write(() => {
      const unseen = database.run(
        'INSERT INTO seen VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET expires_at = excluded.expires_at WHERE expires_at <= ?',
        lane,
        id,
        now + DEDUPLICATION_MS,
        now,
      );
      if (!unseen) return false;
      const sql = 'INSERT OR IGNORE INTO entries (lane, id, value, due_at) VALUES (?, ?, ?, ?)';
      if (!database.run(sql, lane, id, text, dueAt)) return false;
      if (dueAt === null) database.run('INSERT OR IGNORE INTO lanes VALUES (?)', lane);
      return true;
    });
    this.#adding.set(lane, adding);
    const added = await adding.finally(() => this.#adding.get(lane) === adding && this.#adding.delete(lane));
    if (!added) return false;
    if (dueAt === null) this.#wake(lane);
    else this.#dueTimer.reset();
    return true;
  }

  async list(lane: string): Promise<Stored[]> {
    // A reply that arrives together with its thread's first message must find that message.
    await this.#adding.get(lane)?.catch(() => undefined);
    this.database.upgrade();
    const sql = `SELECT id, ${VALUE} FROM entries WHERE lane = ? AND (due_at IS NULL OR due_at <= ?) ORDER BY seq`;
    return this.database
      .all<ValueRow>(sql, lane, Date.now())
      .map((row) => ({ id: row.id, value: parseText(textOf(row)) }));
  }

  work(drain: Drain): void {
    this.database.upgrade();
    this.#drain = drain;
    this.#dueTimer.start();
    for (const { lane } of this.database.all<{ lane: string }>('SELECT lane FROM lanes ORDER BY rowid')) {
      this.#start(lane);
    }
  }

  async close(): Promise<void> {
    this.#drain = undefined;
    this.#dueTimer.stop();
    for (const timer of this.#paused.values()) clearTimeout(timer);
    await windDown([...this.#running.values()]);
  }

  #wake(lane: string): void {
    const running = this.#running.get(lane);
    if (!running) return this.#start(lane);
    running.gainedEntry = true;
    running.lease.notify();
  }

  #start(lane: string): void {
    const drain = this.#drain;
    if (!drain || this.#running.has(lane) || this.#paused.has(lane)) return;
    const lease = new LaneLease(
      lane,
      {
        records: this.records,
        // No other process can take a lane while this one holds the file.
        check: async () => {},
        remove: (id) =>
          this.database.write(() => void this.database.run('DELETE FROM entries WHERE lane = ? AND id = ?', lane, id)),
      },
      this.onError,
    );
    // The drain starts after the lane is on record as running, since its first act may be to add an entry.
    const ended = Promise.resolve().then(async () => this.#settle(lane, await lease.run(drain)));
    this.#running.set(lane, { lease, ended, gainedEntry: false });
  }

  #settle(lane: string, finished: boolean): void {
    const gainedEntry = this.#running.get(lane)?.gainedEntry;
    this.#running.delete(lane);
    if (!this.#drain || (finished && this.#retire(lane))) return;
    if (finished && gainedEntry) return this.#start(lane);
    const resume = (): void => {
      this.#paused.delete(lane);
      this.#start(lane);
    };
    this.#paused.set(lane, setTimeout(resume, RETRY_PAUSE_MS));
  }

  #retire(lane: string): boolean {
    try {
      const sql =
        'DELETE FROM lanes WHERE lane = ? AND NOT EXISTS (SELECT 1 FROM entries WHERE lane = ? AND due_at IS NULL)';
      return this.database.run(sql, lane, lane) > 0;
    } catch (error) {
      this.onError(error, `finishing ${lane}`);
      return false;
    }
  }
}
