import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import Libsql from 'libsql';
import { newerFormat, StoreSetupError } from '../errors.js';
import { FORMAT_VERSION } from '../store.js';

const SCHEMA = `
  CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL, expires_at INTEGER);
  CREATE TABLE claims (key TEXT PRIMARY KEY, owner TEXT NOT NULL, expires_at INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE boards (board TEXT, id TEXT, value TEXT NOT NULL, expires_at INTEGER NOT NULL, PRIMARY KEY (board, id));
  CREATE TABLE entries (seq INTEGER PRIMARY KEY, lane TEXT NOT NULL, id TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (lane, id));
  CREATE TABLE seen (lane TEXT, id TEXT, expires_at INTEGER NOT NULL, PRIMARY KEY (lane, id)) WITHOUT ROWID;
  CREATE TABLE lanes (lane TEXT PRIMARY KEY);
  CREATE INDEX records_by_expiry ON records (expires_at);
  CREATE INDEX boards_by_expiry ON boards (board, expires_at);
  PRAGMA user_version = ${FORMAT_VERSION};
`;

type Parameter = string | number | null;

/** The SQLite file, held by this process alone. */
export class Database {
  readonly #connection: Libsql.Database;
  // A statement holds native memory that the garbage collector does not see, so each is prepared once.
  readonly #statements = new Map<string, Libsql.Statement<unknown[]>>();
  readonly #waiting: { apply(): () => void; reject(error: unknown): void }[] = [];

  private constructor(connection: Libsql.Database) {
    this.#connection = connection;
  }

  static open(dataDir: string): Database {
    const path = resolve(dataDir, 'arc-slack.db');
    let database: Database | undefined;
    try {
      mkdirSync(dataDir, { recursive: true, mode: 0o700 });
      createPrivately(path);
      database = new Database(new Libsql(path));
      database.#setUp(path);
      return database;
    } catch (error) {
      if (database) database.#abandon();
      throw explain(error, path);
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
    } finally {
      this.#statements.clear();
      this.#connection.close();
    }
  }

  #setUp(path: string): void {
    // The lock is the operating system's, so it goes with the process however that ends.
    this.#connection.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');
    this.#transaction(() => {
      const version = this.all<{ user_version: number }>('PRAGMA user_version')[0]?.user_version ?? 0;
      if (version > FORMAT_VERSION) throw newerFormat(path, version);
      if (version === 0) this.#connection.exec(SCHEMA);
    });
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

function explain(error: unknown, path: string): StoreSetupError {
  if (error instanceof StoreSetupError) return error;
  const code = codeOf(error);
  if (code === 'SQLITE_BUSY') {
    return new StoreSetupError(
      'locked',
      `Another process is using ${path}. Stop it, give this one its own ARC_DATA_DIR, or set REDIS_URL to run replicas.`,
    );
  }
  const fix =
    code === 'SQLITE_NOTADB' || code === 'SQLITE_CORRUPT'
      ? 'Restore it from a backup, or move it away to start afresh.'
      : 'Set ARC_DATA_DIR to a folder on a local disk that this user can write to.';
  return new StoreSetupError(
    'unusable',
    `Cannot use ${path}: ${error instanceof Error ? error.message : String(error)}. ${fix}`,
  );
}

function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}
