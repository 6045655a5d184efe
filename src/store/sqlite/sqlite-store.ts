import type { ErrorListener } from '../errors.js';
import { parseText } from '../garbled.js';
import { createRecords, type RecordTable } from '../records.js';
import type { Boards, Store } from '../store.js';
import { Database } from './database.js';
import { SqliteLanes } from './lanes.js';
import { MemoryLedger } from './memory-ledger.js';
import { textOf, VALUE, type ValueRow } from './value.js';

const SWEEP_INTERVAL_MS = 10 * 60_000;
const EXPIRING_TABLES = ['records', 'claims', 'boards', 'seen'];

export function openSqliteStore(dataDir: string, onError: ErrorListener): Store {
  const database = Database.open(dataDir);
  const table = recordTable(database);
  const lanes = new SqliteLanes(database, table, onError);
  const ledger = new MemoryLedger();

  function sweep(): void {
    ledger.sweep();
    try {
      for (const name of EXPIRING_TABLES) database.run(`DELETE FROM ${name} WHERE expires_at <= ?`, Date.now());
    } catch (error) {
      onError(error, 'deleting expired rows');
    }
  }
  sweep();
  const sweeper = setInterval(sweep, SWEEP_INTERVAL_MS).unref();

  async function close(): Promise<void> {
    clearInterval(sweeper);
    await lanes.close();
    database.close();
  }
  let closing: Promise<void> | undefined;

  return {
    records: createRecords(table),
    inbox: lanes,
    boards: boards(database),
    ledger,
    async claim(key, owner, ttlMs) {
      const now = Date.now();
      const [held] = database.all<{ owner: string }>(
        'SELECT owner FROM claims WHERE key = ? AND expires_at > ?',
        key,
        now,
      );
      if (held && held.owner !== owner) return held.owner;
      database.run('REPLACE INTO claims VALUES (?, ?, ?)', key, owner, now + ttlMs);
      return owner;
    },
    async unclaim(key, owner) {
      database.run('DELETE FROM claims WHERE key = ? AND owner = ?', key, owner);
    },
    work: async (drain) => lanes.work(drain),
    // A write, because a full or read-only disk still answers reads.
    ping: async () => void database.run("REPLACE INTO claims VALUES ('', '', ?)", Date.now()),
    close: () => (closing ??= close()),
  };
}

function recordTable(database: Database): RecordTable {
  return {
    async get(key) {
      const sql = `SELECT ${VALUE} FROM records WHERE key = ? AND (expires_at IS NULL OR expires_at > ?)`;
      return database.all<Pick<ValueRow, 'bytes'>>(sql, key, Date.now()).map(textOf)[0];
    },
    async set(key, text, ttlMs) {
      const expiresAt = ttlMs === undefined ? null : Date.now() + ttlMs;
      await database.write(() => database.run('REPLACE INTO records VALUES (?, ?, ?)', key, text, expiresAt));
    },
    delete: (key) => database.write(() => database.run('DELETE FROM records WHERE key = ?', key) > 0),
  };
}

function boards(database: Database): Boards {
  return {
    async put(board, id, value, ttlMs) {
      const text = JSON.stringify(value ?? null);
      await database.write(() =>
        database.run('REPLACE INTO boards VALUES (?, ?, ?, ?)', board, id, text, Date.now() + ttlMs),
      );
    },
    async remove(board, id) {
      await database.write(() => database.run('DELETE FROM boards WHERE board = ? AND id = ?', board, id));
    },
    async list(board, limit) {
      const sql = `SELECT id, ${VALUE} FROM boards WHERE board = ? AND expires_at > ? ORDER BY expires_at DESC LIMIT ?`;
      return database
        .all<ValueRow>(sql, board, Date.now(), Math.min(limit, Number.MAX_SAFE_INTEGER))
        .map((row) => ({ id: row.id, value: parseText(textOf(row)) }));
    },
  };
}
