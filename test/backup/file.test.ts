import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { backUp } from '../../src/app/backup/backup.js';
import { restore } from '../../src/app/backup/restore.js';
import { createSite } from '../store/site.js';
import { contents, directionSuite, engineSuite, fileBeside, filled } from './stores.js';

const sqlite = async () => createSite();
directionSuite(sqlite, sqlite);
engineSuite(sqlite);

async function backedUp() {
  const site = createSite();
  const store = await filled(site);
  const file = fileBeside(site);
  await backUp(site, file);
  return { site, store, file, bytes: readFileSync(file) };
}

test('a file that is cut, changed or no backup is refused before anything is written', async () => {
  const { file, bytes } = await backedUp();
  const lines = gunzipSync(bytes).toString().split('\n');
  const flipped = Buffer.from(bytes);
  flipped[bytes.length - 6]! ^= 1;
  const target = createSite();
  for (const spoilt of [
    ...[0, 5, 200, bytes.length >> 1, bytes.length - 8, bytes.length - 1].map((length) => bytes.subarray(0, length)),
    flipped,
    Buffer.from(bytes.toString('latin1').replaceAll('\n', '\r\n') + (bytes.includes(10) ? '' : '\r\n'), 'latin1'),
    Buffer.from(bytes.toString()),
    gzipSync(`${lines.slice(0, -2).join('\n')}\n`),
    gzipSync(lines.toSpliced(3, 1).join('\n')),
    gzipSync('some other archive'),
    'SLACK_BOT_TOKEN=x',
  ]) {
    writeFileSync(file, spoilt);
    await expect(restore(target, file)).rejects.toThrow(/is cut short or damaged|is not a backup/);
  }
  await expect(restore(target, `${file}.typo`)).rejects.toThrow(/Cannot read .*no such file/);
  expect(existsSync(target.dataDir)).toBe(false);
});

test('only an earlier backup is replaced, and only by a whole one', async () => {
  const { site, file, bytes } = await backedUp();
  await expect(backUp(site, file, AbortSignal.abort())).rejects.toThrow('was not written');
  expect(readFileSync(file)).toEqual(bytes);
  await backUp(site, file);
  const notes = `${file}.txt`;
  writeFileSync(notes, 'notes');
  await expect(backUp(site, notes)).rejects.toThrow('is not a backup');
  await expect(backUp(site, site.dataDir)).rejects.toThrow('is not a file');
  await expect(backUp(site, `${file}.nowhere/a`)).rejects.toThrow(/was not written.*no such file/);
  expect(readFileSync(notes, 'utf8')).toBe('notes');
  expect(readdirSync(dirname(file)).toSorted()).toEqual(['arc-slack.backup', 'arc-slack.backup.txt', 'data']);
  writeFileSync(notes, '', { mode: 0o644 });
  await backUp(site, notes);
  expect(statSync(notes).mode & 0o777).toBe(0o600);
});

test('the backup of a running bot is no move', async () => {
  const { file } = await backedUp();
  await expect(restore(createSite(), file, true)).rejects.toThrow('had not been stopped');
});

test('a bot may stop while a backup runs', async () => {
  const { site, store } = await backedUp();
  const before = await contents(site);
  expect(await contents(site, () => store.close())).toEqual(before);
});
