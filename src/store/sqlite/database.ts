import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import Libsql from 'libsql';
import { newerFormat, StoreSetupError } from '../errors.js';
import { FORMAT_VERSION } from '../store.js';
import { SCHEMA_STEPS } from './schema.js';

type Parameter = string | number | null;

/** A reader, or a second bot on its way to being refused, can hold a lock for a moment. */
const BUSY_MS = 200;

export function fileIn(dataDir: string): string {
  return resolve(dataDir, 'arc-slack.db');
}

/** The SQLite file, which this process alone writes. Others may read it. */
export class Database {
  readonly #connection: Libsql.Database;
  // A statement holds native memory that the garbage collector does not see, so each is prepared once.
  readonly #statements = new Map<string, Libsql.Statement<unknown[]>>();
  readonly #waiting: { apply(): () => void; reject(error: unknown): void }[] = [];
  readonly #path: string;
  #format = 0;

  private constructor(path: string) {
    this.#path = path;
    this.#connection = new Libsql(path);
  }

  static open(dataDir: string): Database {
    const path = fileIn(dataDir);
    let database: Database | undefined;
    try {
      mkdirSync(dataDir, { recursive: true, mode: 0o700 });
      createPrivately(path);
      database = new Database(path);
      database.#setUp();
      return database;
    } catch (error) {
      if (database) database.#abandon();
      throw explain(error, path);
    }
  }

  /** Brings the file to this release's format, after which earlier releases refuse it. */
  upgrade(): void {
    try {
      this.#migrate(FORMAT_VERSION);
    } catch (error) {
      throw explain(error, this.#path);
    }
  }

  /** Runs a restore as one transaction. The file keeps the backup's format, so the release that wrote it still opens it. */
  async load(format: number, insert: () => Promise<void>): Promise<void> {
    this.#migrate(format);
    this.run('BEGIN IMMEDIATE');
    try {
      await insert();
      this.run('COMMIT');
    } finally {
      if (this.#connection.inTransaction) this.#connection.exec('ROLLBACK');
    }
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...parameters: Parameter[]): number {
    return this.#prepare(sql).run(parameters).changes;
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#prepare(sql).all(parameters) as Row[];
  }

  /** Resolves once it is on disk. The writes of one turn of the event loop share a commit, whose sync blocks it. */
  write<Result>(body: () => Result): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.upgrade();
      const apply = (): (() => void) => {
        const result = body();
        return () => resolve(result);
      };
      if (this.#waiting.push({ apply, reject }) === 1) setImmediate(() => this.#commit());
    });
  }

  #commit(): void {
    const writes = this.#waiting.splice(0);
    if (writes.length === 0) return;
    try {
      for (const confirm of this.#transaction(() => writes.map((write) => write.apply()))) confirm();
    } catch (error) {
      for (const write of writes) write.reject(error);
    }
  }

  #transaction<Result>(body: () => Result): Result {
    this.run('BEGIN IMMEDIATE');
    try {
      const result = body();
      this.run('COMMIT');
      return result;
    } catch (error) {
      // On a full disk SQLite has already rolled back, and a second rollback would hide the cause.
      if (this.#connection.inTransaction) this.#connection.exec('ROLLBACK');
      throw error;
    }
  }

  close(): void {
    this.#commit();
    try {
      // libsql keeps the file locked until its statements are garbage-collected. Unlocking by hand takes leaving WAL
      // mode, which also folds the log into one file that is easy to back up, and then one more read.
      this.#connection.exec('PRAGMA journal_mode = DELETE; PRAGMA locking_mode = NORMAL; SELECT 1 FROM sqlite_master');
    } catch (error) {
      // A backup is reading. The log stays beside the file, as after a crash.
      if (codeOf(error) !== 'SQLITE_BUSY') throw error;
    } finally {
      this.#statements.clear();
      this.#connection.close();
    }
  }

  #setUp(): void {
    // In WAL mode a connection keeps a shared lock for as long as it is open, so only one that is alone gets the
    // exclusive lock. It gives that back at once, to let readers in. Both go with the process however that ends.
    this.#connection.exec(`
      PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; SELECT 1 FROM sqlite_master;
      PRAGMA locking_mode = EXCLUSIVE; BEGIN IMMEDIATE; COMMIT;
      PRAGMA locking_mode = NORMAL; BEGIN IMMEDIATE; COMMIT;
      PRAGMA busy_timeout = ${BUSY_MS}`);
    // A rival that was refused at that very moment may have left WAL mode, and then no lock is held.
    if (this.all<{ journal_mode: string }>('PRAGMA journal_mode')[0]?.journal_mode !== 'wal') throw inUse(this.#path);
    const [stamp] = this.#transaction(() => this.all<{ user_version: number }>('PRAGMA user_version'));
    this.#format = stamp?.user_version ?? 0;
    if (this.#format > FORMAT_VERSION) throw newerFormat(this.#path, this.#format);
    // A new file needs tables before it can be checked. The later steps wait for `upgrade`.
    this.#migrate(1);
  }

  /** The steps and the stamp are one transaction, so a crash leaves the earlier format whole. */
  #migrate(format: number): void {
    if (this.#format >= format) return;
    const steps = SCHEMA_STEPS.slice(this.#format, format).join('');
    this.#transaction(() => this.#connection.exec(`${steps} PRAGMA user_version = ${format}`));
    this.#format = format;
  }

  #abandon(): void {
    try {
      this.close();
    } catch {
      // Whatever stopped the set-up also stops the unlocking, and the first error is the one to show.
    }
  }

  #prepare(sql: string): Libsql.Statement<unknown[]> {
    if (!this.#connection.open) throw new Error('The store is closed');
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.#connection.prepare(sql)));
    return statement;
  }
}

/** SQLite gives its log the same mode. An existing file is not opened: closing it would drop this process's lock. */
function createPrivately(path: string): void {
  try {
    writeFileSync(path, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

function inUse(path: string): StoreSetupError {
  return new StoreSetupError(
    'locked',
    `Another process is using ${path}. Stop it, give this one its own ARC_DATA_DIR, or set REDIS_URL to run replicas.`,
  );
}

export function explain(error: unknown, path: string): StoreSetupError {
  if (error instanceof StoreSetupError) return error;
  const code = codeOf(error);
  if (code === 'SQLITE_BUSY') return inUse(path);
  const fix =
    code === 'SQLITE_NOTADB' || code === 'SQLITE_CORRUPT'
      ? 'Restore it from a backup, or move it away to start afresh.'
      : 'Set ARC_DATA_DIR to a folder on a local disk that this user can write to.';
  return new StoreSetupError(
    'unusable',
    `Cannot use ${path}: ${error instanceof Error ? error.message : String(error)}. ${fix}`,
  );
}

export function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}
