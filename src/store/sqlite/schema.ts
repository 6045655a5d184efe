/** One step to each format, from the one before. A released step never changes. */
export const SCHEMA_STEPS = [
  `
  CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL, expires_at INTEGER);
  CREATE TABLE claims (key TEXT PRIMARY KEY, owner TEXT NOT NULL, expires_at INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE boards (board TEXT, id TEXT, value TEXT NOT NULL, expires_at INTEGER NOT NULL, PRIMARY KEY (board, id));
  CREATE TABLE entries (seq INTEGER PRIMARY KEY, lane TEXT NOT NULL, id TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (lane, id));
  CREATE TABLE seen (lane TEXT, id TEXT, expires_at INTEGER NOT NULL, PRIMARY KEY (lane, id)) WITHOUT ROWID;
  CREATE TABLE lanes (lane TEXT PRIMARY KEY);
  CREATE INDEX records_by_expiry ON records (expires_at);
  CREATE INDEX boards_by_expiry ON boards (board, expires_at);
  `,
  `
  ALTER TABLE entries ADD COLUMN due_at INTEGER;
  CREATE INDEX entries_by_due_time ON entries (due_at) WHERE due_at IS NOT NULL;
  `,
  // Only the values changed.
  '',
];
