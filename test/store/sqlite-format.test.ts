import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runDoctor } from '../../src/app/doctor/doctor.js';
import { Database } from '../../src/store/sqlite/database.js';
import { SCHEMA_STEPS } from '../../src/store/sqlite/schema.js';
import { FORMAT_VERSION } from '../../src/store/store.js';
import { world } from '../world.js';
import { expectToOpen } from './released-format.js';
import { loadSqlite } from './released/dump.js';
import { FORMATS } from './released/fixture.js';
import { releasedStates } from './released/suite.js';
import { afterRelease } from './released/upgrade.js';
import { createSite } from './site.js';

function inspect(dataDir: string) {
  const database = Database.open(dataDir);
  const [{ user_version: format }] = database.all<{ user_version: number }>('PRAGMA user_version');
  const schema = database.all('SELECT sql FROM sqlite_master ORDER BY name');
  database.close();
  return { format, schema };
}

test('a SQLite store of format 1 opens whole, and its buttons work', async () => {
  const w = await world({ stopped: true });
  await expectToOpen(w, 'format-1.sqlite', async (statements) => loadSqlite(w.env.ARC_DATA_DIR, statements));
});

test('every format has its step', () => {
  expect(SCHEMA_STEPS).toHaveLength(FORMAT_VERSION);
});

test.each(FORMATS)(
  'doctor and a start that fails leave format %i alone; a start that works makes it that of a new store',
  async (format) => {
    const w = await afterRelease('sqlite', format, 'card');
    const before = inspect(w.env.ARC_DATA_DIR);
    const lines: string[] = [];
    await runDoctor(w.env, { verbose: true }, (line) => lines.push(line));
    expect(lines.join()).toContain('The store works');
    await expect(w.start({ SLACK_BOT_TOKEN: 'xoxb-wrong' })).rejects.toThrow('SLACK_BOT_TOKEN');
    expect(inspect(w.env.ARC_DATA_DIR)).toEqual({ ...before, format });

    await w.start();
    await w.stop();
    const fresh = createSite();
    const store = await fresh.open();
    await store.work(async () => {});
    await store.close();
    expect(inspect(w.env.ARC_DATA_DIR)).toEqual({ ...inspect(fresh.dataDir), format: FORMAT_VERSION });
  },
);

test('a migration that fails halfway leaves the earlier format whole', async () => {
  const site = createSite();
  mkdirSync(site.dataDir);
  loadSqlite(site.dataDir, [SCHEMA_STEPS[0], 'CREATE TABLE entries_by_due_time (x);', 'PRAGMA user_version = 1']);
  const before = inspect(site.dataDir);
  const store = await site.open();
  await expect(store.work(async () => {})).rejects.toMatchObject({ reason: 'unusable' });
  await store.close();
  expect(inspect(site.dataDir)).toEqual(before);
});

releasedStates('sqlite');
