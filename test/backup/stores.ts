import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { backUp } from '../../src/app/backup/backup.js';
import { restore } from '../../src/app/backup/restore.js';
import type { Row } from '../../src/store/contents.js';
import { fillStore, readStore, type StorePlace } from '../../src/store/open.js';
import { emptyInto, type Site } from '../store/site.js';

const HOUR = 3_600_000;
const WORDS = ':żółć\u2028 "日本語"\r\n🙂';

export const fileBeside = ({ dataDir }: Site) => join(dirname(dataDir), 'arc-slack.backup');

/** A lane's entries have one name, so sorting keeps their order. */
const nameOf = (row: Row) => row.slice(0, row[0] === 'seen' || row[0] === 'item' ? 3 : 2).join();

export async function contents(place: StorePlace, meanwhile?: () => Promise<unknown>) {
  const reader = await readStore(place);
  const all: Row[] = [];
  await reader.snapshot(async ({ rows }) => {
    await meanwhile?.();
    for await (const batch of rows) all.push(...batch);
  });
  reader.close();
  return all.filter(([, key]) => key !== 'restores').toSorted((a, b) => nameOf(a).localeCompare(nameOf(b)));
}

/** Redis gives an expiry as a time to live, so it may be a moment out. */
const about = (rows: Row[]) =>
  rows.map((row) => row.map((cell) => (typeof cell === 'number' ? expect.closeTo(cell, -3) : cell)));

export async function filled(site: Site) {
  const store = await site.open();
  await Promise.all(Array.from({ length: 450 }, (_, index) => store.records.set(`many:${index}`, index, HOUR)));
  await store.records.set('for good', WORDS);
  await store.claim('claim:a', 'me', HOUR);
  await store.boards.put('board:a', 'soon', 1, HOUR);
  await store.boards.put('board:a', 'late', 2, 2 * HOUR);
  for (const id of ['z', 'a', 'm']) await store.inbox.add('lane:a', id, id);
  await store.inbox.add('lane:b', 'later', 1, { delayMs: HOUR });
  return store;
}

export function directionSuite(from: () => Promise<Site>, to: () => Promise<Site>) {
  test('everything arrives, with its order and its times, and the store works', async () => {
    const [source, target] = [await from(), await to()];
    const old = await filled(source);
    await old.inbox.add('lane:c', 'due soon', 1, { delayMs: 1_500 });
    const file = fileBeside(source);
    await backUp(source, file);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    await restore(target, file);
    const rows = await contents(source);
    expect(new Set(rows.map(([kind]) => kind)).size).toBe(6);
    expect(await contents(target)).toEqual(about(rows));

    const store = await target.open();
    expect(await store.records.get('for good')).toBe(WORDS);
    expect(await store.inbox.add('lane:a', 'z', 1)).toBe(false);
    const drained: string[] = [];
    await store.work(emptyInto(store, drained));
    await expect.poll(() => drained).toHaveLength(4);
    expect(drained.filter((id) => id !== 'due soon')).toEqual(['z', 'a', 'm']);
  });
}

export function engineSuite(create: () => Promise<Site>) {
  async function backedUp() {
    const source = await create();
    const store = await filled(source);
    const file = fileBeside(source);
    await backUp(source, file);
    return { source, store, file };
  }

  test('a backup is of one moment, whatever is written while it runs', async () => {
    const site = await create();
    const store = await filled(site);
    const before = await contents(site);
    const during = await contents(site, async () => {
      await store.records.delete('for good');
      await store.records.set('many:7', 'changed');
      await store.records.set('new', 1);
      await store.unclaim('claim:a', 'me');
      await store.boards.remove('board:a', 'soon');
      await store.inbox.add('lane:a', 'new', 1);
      await store.inbox.add('lane:new', 'new', 1);
    });
    expect(during).toEqual(about(before));
    expect(await contents(site)).not.toEqual(about(before));
  });

  test('a store that is missing or empty gives no backup', async () => {
    const site = await create();
    await expect(backUp(site, fileBeside(site))).rejects.toThrow('as the bot has it');
    await (await site.open()).ping();
    await expect(backUp(site, fileBeside(site))).rejects.toThrow('is empty');
    expect(readdirSync(dirname(site.dataDir)).filter((name) => name !== 'data')).toEqual([]);
  });

  test('a store that is in use or not empty is refused, and one that doctor has checked is not', async () => {
    const { source, store, file } = await backedUp();
    const target = await create();
    const running = await target.open();
    await running.ping();
    await running.work(async () => {});
    await expect
      .poll(() => readStore(target).then((reader) => reader.isInUse().finally(() => reader.close())))
      .toBe(true);
    await expect(restore(target, file)).rejects.toThrow('is in use');
    await running.close();
    await restore(target, file);
    await store.close();
    await expect(restore(source, file)).rejects.toThrow('is not empty');
    expect(await contents(source)).toHaveLength((await contents(target)).length);
  });

  test('a restore that breaks off leaves no half store, and can be repeated', async () => {
    const { source, file } = await backedUp();
    const target = await create();
    async function* rows(): AsyncGenerator<Row[]> {
      yield [['record', 'half', '{"value":1}', null]];
      throw new Error('broken off');
    }
    await expect(fillStore(target, { format: 3, rows: rows() })).rejects.toThrow('broken off');
    const found = await target.open().then(
      (store) => store.records.get('half').finally(() => store.close()),
      (error) => error.message,
    );
    expect(found).toEqual(target.redisUrl ? expect.stringContaining('has not finished') : undefined);
    await restore(target, file);
    expect(await contents(target)).toEqual(about(await contents(source)));
  });

  test('an older format is kept until a bot starts, and a later one is refused', async () => {
    const [source, target] = [await create(), await create()];
    const file = fileBeside(source);
    async function* rows(): AsyncGenerator<Row[]> {
      yield [['entry', 'lane', 'id', '{"kind":"old"}', null]];
    }
    await fillStore(source, { format: 1, rows: rows() });
    await backUp(source, file);
    const text = gunzipSync(readFileSync(file)).toString();
    writeFileSync(`${file}.later`, gzipSync(text.replace('"format":1', '"format":99')));
    await expect(restore(target, `${file}.later`)).rejects.toThrow('format 99');
    await restore(target, file);
    const reader = await readStore(target);
    expect(await reader.snapshot(async ({ format }) => format).finally(() => reader.close())).toBe(1);
    expect(await (await target.open()).inbox.list('lane')).toEqual([{ id: 'id', value: { kind: 'old' } }]);
  });
}
