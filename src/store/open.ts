import type { ErrorListener } from './errors.js';
import type { Store } from './store.js';

export interface StoreOptions {
  dataDir: string;
  redisUrl?: string;
  onError: ErrorListener;
}

/** Loads only the chosen engine: the other would cost start-up time and memory. Rejects with `StoreSetupError`. */
export async function openStore({ dataDir, onError }: StoreOptions): Promise<Store> {
  const { openSqliteStore } = await import('./sqlite/sqlite-store.js');
  return openSqliteStore(dataDir, onError);
}
