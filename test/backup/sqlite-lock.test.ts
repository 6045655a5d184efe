import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Libsql from 'libsql';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore, readStore } from '../../src/store/open.js';
import { Database } from '../../src/store/sqlite/database.js';

test('a bot does not run without its lock when a refused rival takes the file out of WAL mode', () => {
  const dataDir = mkdtempSync(join(tmpdir(), 'arc-lock-'));
  onTestFinished(() => rmSync(dataDir, { recursive: true }));
  const spy = vi.spyOn(Libsql.prototype, 'exec').mockImplementationOnce(function (this: Libsql.Database, sql) {
    spy.mockRestore();
    const [first, ...rest] = (sql as string).split(';');
    this.exec(first);
    const rival = new Libsql(join(dataDir, 'arc-slack.db'));
    rival.exec('PRAGMA journal_mode = DELETE');
    rival.close();
    return this.exec(rest.join(';'));
  });
  const opened: Database[] = [];
  for (let bots = 0; bots < 2; bots++)
    try {
      opened.push(Database.open(dataDir));
    } catch (error) {
      expect(error).toMatchObject({ reason: 'locked' });
    }
  expect(opened).toHaveLength(1);
  opened[0].close();
});

test('a bot writes and stops during a long backup, and loses nothing', async () => {
  const place = { dataDir: mkdtempSync(join(tmpdir(), 'arc-lock-')), onError: () => {} };
  onTestFinished(() => rmSync(place.dataDir, { recursive: true }));
  const store = await openStore(place);
  await store.records.set('first', 1);
  const reader = await readStore(place);
  const rows = await reader.snapshot(async (contents) => {
    // More than SQLite's log holds before it wants to fold it into the file.
    for (let count = 0; count < 10; count++) await store.records.set(`later ${count}`, 'x'.repeat(1_000_000));
    await store.close();
    const read = [];
    for await (const batch of contents.rows) read.push(...batch);
    return read;
  });
  reader.close();
  expect(rows).toHaveLength(1);
  const next = await readStore(place);
  expect(await next.records.get('later 9')).toHaveLength(1_000_000);
  next.close();
});
