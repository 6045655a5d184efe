import { createWriteStream } from 'node:fs';
import { realpath, rename, rm, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { SetupError } from '../../process/setup-error.js';
import type { Row } from '../../store/contents.js';
import { StoreSetupError } from '../../store/errors.js';
import { readStore, type StorePlace } from '../../store/open.js';
import { encode, NoBackup, readHeader } from './file.js';

/** Resolves to where the file really is. Only an empty file or an earlier backup may be replaced. */
async function targetOf(file: string): Promise<string> {
  const found = await stat(file).catch(() => undefined);
  if (file === '-' || (found && !found.isFile()))
    throw new SetupError(`${file} is not a file. Name one, such as arc-slack.backup.`);
  if (!found) return file;
  if (found.size > 0)
    await readHeader(file).catch((error: unknown) => {
      throw error instanceof NoBackup
        ? new SetupError(`${file} exists and is not a backup. Choose another name.`)
        : error;
    });
  return realpath(file);
}

/** Writes the store to `file`, whole or not at all. Resolves to a sentence for the operator. */
export async function backUp(place: StorePlace, file: string, signal?: AbortSignal): Promise<string> {
  const target = await targetOf(file);
  const partial = `${target}.${crypto.randomUUID().slice(0, 8)}.partial`;
  const store = await readStore(place);
  let records = 0;
  async function* counted(rows: AsyncIterable<Row[]>): AsyncGenerator<Row[]> {
    for await (const batch of rows) {
      records += batch.filter(([kind]) => kind === 'record' || kind === 'entry').length;
      yield batch;
    }
  }
  try {
    const wasInUse = await store.isInUse();
    const takenAt = Date.now();
    await store.snapshot(({ format, rows }) =>
      pipeline(
        encode({ format, takenAt, wasInUse }, counted(rows)),
        createGzip(),
        createWriteStream(partial, { flags: 'wx', mode: 0o600, flush: true }),
        { signal },
      ),
    );
    if (records === 0)
      throw new SetupError(
        `${store.place} is empty, so there is nothing to back up. Set ARC_DATA_DIR or REDIS_URL as the bot has it.`,
      );
    await rename(partial, target);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined);
    if (error instanceof SetupError || error instanceof StoreSetupError || !(error instanceof Error)) throw error;
    throw new SetupError(`${file} was not written: ${error.message.replace(partial, file)}.`);
  } finally {
    store.close();
  }
  const kilobytes = Math.ceil((await stat(target)).size / 1000);
  return `Backed up ${store.place} to ${file} (${records.toLocaleString('en')} records, ${kilobytes.toLocaleString('en')} kB). Keep it private: it holds what people wrote.`;
}
