import type { Seen } from '../../process/unknowns.js';
import { storedUnknowns } from '../../runtime/unknowns.js';
import type { Row } from '../../store/contents.js';
import { StoreSetupError } from '../../store/errors.js';
import { parseText } from '../../store/garbled.js';
import { readStore } from '../../store/open.js';
import type { Stored } from '../../store/store.js';
import type { eachSetting } from '../config.js';

/** What the bot has left in its store for a report, or why that could not be read. */
export type Left = { format: number; unknowns: Seen[] } | { notRead: StoreSetupError['reason'] | 'settings' };

async function boardIn(rows: AsyncIterable<Row[]>, board: string, limit: number): Promise<Stored[]> {
  const items: Extract<Row, { 0: 'item' }>[] = [];
  for await (const batch of rows) for (const row of batch) if (row[0] === 'item' && row[1] === board) items.push(row);
  const latest = items.toSorted((a, b) => b[4] - a[4]).slice(0, limit);
  return latest.map(([, , id, text]) => ({ id, value: parseText(text) }));
}

/** Only reads, so it works beside a running bot, and while other settings are wrong. */
export async function readLeft({ given, sound }: ReturnType<typeof eachSetting>): Promise<Left> {
  const { ARC_DATA_DIR: dataDir, REDIS_URL: redisUrl } = sound;
  if (!dataDir || (given.includes('REDIS_URL') && !redisUrl)) return { notRead: 'settings' };
  try {
    const reader = await readStore({ dataDir, redisUrl });
    return await reader
      .snapshot(async ({ format, rows }) => ({
        format,
        unknowns: await storedUnknowns({ boards: { list: (board, limit) => boardIn(rows, board, limit) } }),
      }))
      .finally(() => reader.close());
  } catch (error) {
    return { notRead: error instanceof StoreSetupError ? error.reason : 'unusable' };
  }
}
