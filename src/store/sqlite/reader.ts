import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import Libsql from 'libsql';
import type { Row, StoreReader } from '../contents.js';
import { newerFormat, StoreSetupError } from '../errors.js';
import { readOnlyRecords } from '../records.js';
import { FORMAT_VERSION } from '../store.js';
import { codeOf, explain, fileIn } from './database.js';
import { textOf, VALUE, type ValueRow } from './value.js';

const BATCH = 200;
/** A bot that is starting or stopping has the file to itself for a moment. */
const BUSY_MS = 2000;

/** Selects rows in the order of `Row`'s fields. Texts come as bytes, for the reason given at `VALUE`. */
function queries(format: number, now: number): [Row[0], string][] {
  const bytes = (...columns: string[]): string => columns.map((column) => `CAST(${column} AS BLOB)`).join(', ');
  const live = `WHERE expires_at IS NULL OR expires_at > ${now}`;
  return [
    ['record', `SELECT ${bytes('key', 'value')}, expires_at FROM records NOT INDEXED ${live}`],
    ['claim', `SELECT ${bytes('key', 'owner')}, expires_at FROM claims ${live}`],
    ['item', `SELECT ${bytes('board', 'id', 'value')}, expires_at FROM boards ${live}`],
    ['entry', `SELECT ${bytes('lane', 'id', 'value')}, ${format > 1 ? 'due_at' : 'NULL'} FROM entries ORDER BY seq`],
    ['seen', `SELECT ${bytes('lane', 'id')}, expires_at FROM seen ${live}`],
    ['unfinished', `SELECT ${bytes('lane')} FROM lanes ORDER BY rowid`],
  ];
}

async function* rowsOf(connection: Libsql.Database, format: number): AsyncGenerator<Row[]> {
  for (const [kind, sql] of queries(format, Date.now())) {
    const batch: Row[] = [];
    for (const cells of connection.prepare(sql).raw().iterate([]) as Iterable<(ArrayBuffer | number | null)[]>) {
      const fields = cells.map((cell) => (cell === null || typeof cell === 'number' ? cell : textOf({ bytes: cell })));
      if (batch.push([kind, ...fields] as Row) === BATCH) yield batch.splice(0);
    }
    if (batch.length > 0) yield batch;
  }
}

export function readSqliteStore(dataDir: string): StoreReader {
  const path = fileIn(dataDir);
  // Attached, because libsql keeps a file that it has opened locked until its statements are garbage-collected.
  const connection = new Libsql(':memory:');
  const pragma = (name: string): unknown =>
    (connection.prepare(`PRAGMA store.${name}`).raw().all([]) as [[unknown]])[0][0];

  function close(): void {
    try {
      connection.exec('DETACH store');
    } catch {
      // It was never attached, or a read was broken off. The lock then goes with the process.
    }
    connection.close();
  }

  function checkedFormat(): number {
    const format = Number(pragma('user_version'));
    if (format > FORMAT_VERSION) throw newerFormat(path, format);
    if (format === 0) throw missing(path);
    return format;
  }

  try {
    statSync(path);
    connection.exec(`PRAGMA busy_timeout = ${BUSY_MS}`);
    connection.prepare('ATTACH ? AS store').run([`${pathToFileURL(path).href}?mode=ro`]);
    checkedFormat();
  } catch (error) {
    close();
    if (codeOf(error) === 'ENOENT') throw missing(path);
    if (codeOf(error) !== 'SQLITE_BUSY') throw explain(error, path);
    throw new StoreSetupError(
      'locked',
      `${path} is locked, as it is by a bot before version 0.3. Stop that bot first.`,
    );
  }

  return {
    place: path,
    records: readOnlyRecords(async (key) => {
      const sql = `SELECT ${VALUE} FROM records WHERE key = ? AND (expires_at IS NULL OR expires_at > ?)`;
      return (connection.prepare(sql).all([key, Date.now()]) as ValueRow[]).map(textOf)[0];
    }),
    // A bot that stops leaves WAL mode.
    isInUse: async () => pragma('journal_mode') === 'wal',
    async snapshot(use) {
      connection.exec('BEGIN');
      try {
        const format = checkedFormat();
        return await use({ format, rows: rowsOf(connection, format) });
      } catch (error) {
        throw String(codeOf(error)).startsWith('SQLITE_') ? explain(error, path) : error;
      } finally {
        if (connection.inTransaction) connection.exec('ROLLBACK');
      }
    },
    close,
  };
}

function missing(path: string): StoreSetupError {
  return new StoreSetupError(
    'missing',
    `There is no store at ${path}. Set ARC_DATA_DIR or REDIS_URL as the bot has it.`,
  );
}
