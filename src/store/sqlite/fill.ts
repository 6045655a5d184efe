import type { Contents, Row } from '../contents.js';
import { StoreSetupError } from '../errors.js';
import { codeOf, Database, explain, fileIn } from './database.js';

/** The claim with no key is that of `ping`. */
const ANYTHING = `
  SELECT 1 FROM records UNION ALL SELECT 1 FROM claims WHERE key != '' UNION ALL SELECT 1 FROM boards
  UNION ALL SELECT 1 FROM entries LIMIT 1`;

const INSERTS: Record<Row[0], string> = {
  record: 'REPLACE INTO records VALUES (?, ?, ?)',
  claim: 'REPLACE INTO claims VALUES (?, ?, ?)',
  item: 'REPLACE INTO boards VALUES (?, ?, ?, ?)',
  entry: 'REPLACE INTO entries (lane, id, value) VALUES (?, ?, ?)',
  seen: 'REPLACE INTO seen VALUES (?, ?, ?)',
  unfinished: 'REPLACE INTO lanes VALUES (?)',
};

function insert(database: Database, row: Row): void {
  const [kind, ...fields] = row;
  // Format 1 has no column for a due time.
  if (kind !== 'entry') database.run(INSERTS[kind], ...fields);
  else if (row[4] === null) database.run(INSERTS.entry, ...fields.slice(0, 3));
  else database.run('REPLACE INTO entries (lane, id, value, due_at) VALUES (?, ?, ?, ?)', ...fields);
}

function open(dataDir: string): Database {
  try {
    return Database.open(dataDir);
  } catch (error) {
    if (!(error instanceof StoreSetupError) || error.reason !== 'locked') throw error;
    throw new StoreSetupError(
      'locked',
      `${fileIn(dataDir)} is in use. Stop the bot, or restore into another ARC_DATA_DIR.`,
    );
  }
}

export async function fillSqliteStore(dataDir: string, { format, rows }: Contents): Promise<string> {
  const path = fileIn(dataDir);
  const database = open(dataDir);
  try {
    if (database.all(ANYTHING).length > 0)
      throw new StoreSetupError(
        'not-empty',
        `${path} is not empty. Move its folder away, or restore into another ARC_DATA_DIR.`,
      );
    await database.load(format, async () => {
      for await (const batch of rows) for (const row of batch) insert(database, row);
    });
    return path;
  } catch (error) {
    throw String(codeOf(error)).startsWith('SQLITE_') ? explain(error, path) : error;
  } finally {
    database.close();
  }
}
