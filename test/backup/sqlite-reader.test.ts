import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Libsql from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { openStore, readStore } from '../../src/store/open.js';

function folder() {
  const dataDir = mkdtempSync(join(tmpdir(), 'arc read #?%'));
  onTestFinished(() => rmSync(dataDir, { recursive: true }));
  return { dataDir, onError: () => {} };
}

test('a store in use can be read, and still refuses a second bot of this release or an earlier one', async () => {
  const place = folder();
  const store = await openStore(place);
  await store.records.set('a', 1);
  const reader = await readStore(place);
  expect(await reader.records.get('a')).toBe(1);
  expect(await reader.isInUse()).toBe(true);
  await expect(reader.records.set('a', 2)).rejects.toThrow('only for reading');
  reader.close();

  await expect(openStore(place)).rejects.toMatchObject({ reason: 'locked' });
  const earlier = new Libsql(join(place.dataDir, 'arc-slack.db'));
  expect(() => earlier.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE')).toThrow(
    'locked',
  );
  earlier.close();

  await store.records.set('a', 3);
  await store.close();
  expect(readdirSync(place.dataDir)).toEqual(['arc-slack.db']);
  const after = await readStore(place);
  expect([await after.records.get('a'), await after.isInUse()]).toEqual([3, false]);
  after.close();
  await (await openStore(place)).close();
});

test('reading a folder with no store creates nothing', async () => {
  const place = folder();
  await expect(readStore(place)).rejects.toMatchObject({ reason: 'missing' });
  expect(readdirSync(place.dataDir)).toEqual([]);
});
