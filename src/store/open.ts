import type { ErrorListener } from './errors.js';
import type { Store } from './store.js';

interface StoreOptions {
  dataDir: string;
  redisUrl?: string;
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
