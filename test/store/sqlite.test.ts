import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Database } from '../../src/store/sqlite/database.js';
import { DEDUPLICATION_MS, FORMAT_VERSION } from '../../src/store/store.js';
import { storeContract } from './contract.js';
import { createSite, emptyInto, spawnOwner } from './site.js';

storeContract(async () => createSite());

describe('the SQLite file', () => {
  it('is refused while another process has it', async () => {
    const site = createSite();
    await spawnOwner(site, 'lane');
    await expect(site.open()).rejects.toMatchObject({
      reason: 'locked',
      message: expect.stringContaining('ARC_DATA_DIR'),
    });
  });

  it('is private, and so is its log', async () => {
    const site = createSite();
    await site.open();
    const modes = ['.', ...readdirSync(site.dataDir)].map((name) => statSync(join(site.dataDir, name)).mode & 0o777);
    expect(modes).toEqual([0o700, 0o600, 0o600, 0o600]);
  });

  it('is refused if a later version wrote it', async () => {
    const site = createSite();
    mkdirSync(site.dataDir);
    new Libsql(join(site.dataDir, 'arc-slack.db')).exec(`PRAGMA user_version = ${FORMAT_VERSION + 1}`);
    await expect(site.open()).rejects.toMatchObject({ reason: 'newer-format' });
  });

  it('is refused with the fix if it is damaged or its folder cannot be made', async () => {
    const damaged = createSite();
    mkdirSync(damaged.dataDir);
    writeFileSync(join(damaged.dataDir, 'arc-slack.db'), 'not a database'.repeat(100));
    await expect(damaged.open()).rejects.toThrow(/backup/);

    const misplaced = createSite();
    writeFileSync(misplaced.dataDir, '');
    await expect(misplaced.open()).rejects.toThrow(/ARC_DATA_DIR/);
  });

  it('is usable after a write that failed', async () => {
    const { inbox } = await createSite().open();
    await expect(inbox.add('lane', 'a', 1n)).rejects.toThrow(TypeError);
    expect(await inbox.add('lane', 'a', 1)).toBe(true);
  });

  it('ends up empty once everything has expired', async () => {
    vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] });
    onTestFinished(() => void vi.useRealTimers());
    const site = createSite();
    const store = await site.open();
    await store.records.set('record', 1, 1000);
    await store.claim('claim', 'owner', 1000);
    await store.boards.put('board', 'a', 1, 1000);
    await store.work(emptyInto(store, []));
    await store.inbox.add('lane', 'a', 1);
    await vi.advanceTimersByTimeAsync(DEDUPLICATION_MS);
    await store.close();

    const database = Database.open(site.dataDir);
    const tables = database.all<{ name: string }>("SELECT name FROM sqlite_master WHERE type = 'table'");
    const rows = tables.flatMap(({ name }) => database.all(`SELECT * FROM ${name}`));
    database.close();
    expect(rows).toEqual([]);
  });
});
