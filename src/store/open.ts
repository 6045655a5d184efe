import type { Contents, StoreReader } from './contents.js';
import type { ErrorListener } from './errors.js';
import type { Store } from './store.js';

export interface StorePlace {
  dataDir: string;
  redisUrl?: string;
}

interface StoreOptions extends StorePlace {
  onError: ErrorListener;
}

/** Loads only the chosen engine: the other would cost start-up time and memory. Rejects with `StoreSetupError`. */
export async function openStore({ dataDir, redisUrl, onError }: StoreOptions): Promise<Store> {
  if (redisUrl) {
    const { openRedisStore } = await import('./redis/redis-store.js');
    return openRedisStore(redisUrl, onError);
  }
  const { openSqliteStore } = await import('./sqlite/sqlite-store.js');
  return openSqliteStore(dataDir, onError);
}

/** Works beside a running bot, and creates nothing. Rejects with `StoreSetupError`: `missing` if there is no SQLite file. */
export async function readStore({ dataDir, redisUrl }: StorePlace): Promise<StoreReader> {
  if (redisUrl) return (await import('./redis/reader.js')).readRedisStore(redisUrl);
  return (await import('./sqlite/reader.js')).readSqliteStore(dataDir);
}

/** Fills a store that is empty and not in use, so that a bot gets all of it or none. Resolves to the store's name. */
export async function fillStore({ dataDir, redisUrl }: StorePlace, contents: Contents): Promise<string> {
  if (redisUrl) return (await import('./redis/fill.js')).fillRedisStore(redisUrl, contents);
  return (await import('./sqlite/fill.js')).fillSqliteStore(dataDir, contents);
}
