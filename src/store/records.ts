import Keyv, { type KeyvStoreAdapter, type StoredData } from 'keyv';
import { Garbled } from './garbled.js';

/** What an engine provides for Keyv to stand on. */
export interface RecordTable {
  get(key: string): Promise<string | undefined>;
  set(key: string, text: string, ttlMs: number | undefined): Promise<void>;
  delete(key: string): Promise<boolean>;
}

/** Keyv's format, in which a leading colon is doubled. Its own serializer joins strings, at several times the cost. */
function serialize(data: unknown): string {
  return JSON.stringify(data, (_key, value: unknown) =>
    typeof value === 'string' && value.startsWith(':') ? `:${value}` : value,
  );
}

/** Keyv itself would throw on text that is not JSON, and take any JSON without a `value` for a missing key. */
function deserialize<Value>(text: string): { value: Value } {
  try {
    const data: unknown = JSON.parse(text, (_key, value: unknown) =>
      typeof value === 'string' && value.startsWith(':') ? value.slice(1) : value,
    );
    if (data instanceof Object && 'value' in data) return data as { value: Value };
  } catch {
    // The parser's error quotes the text, which may be what people wrote.
  }
  return { value: new Garbled(text) as Value };
}

export function readOnlyRecords(get: RecordTable['get']): Keyv {
  const refuse = (): Promise<never> => Promise.reject(new Error('This store is open only for reading'));
  return createRecords({ get, set: refuse, delete: refuse });
}

export function createRecords(table: RecordTable): Keyv {
  const adapter: KeyvStoreAdapter = {
    opts: {},
    on: () => adapter,
    get: <Value>(key: string) => table.get(key) as Promise<StoredData<Value>>,
    // Without this Keyv settles the reads one by one, and an outage reads as missing keys.
    getMany: <Value>(keys: string[]) => Promise.all(keys.map((key) => adapter.get<Value | undefined>(key))),
    set: (key: string, text: string, ttlMs?: number) => table.set(key, text, ttlMs),
    delete: (key: string) => table.delete(key),
    clear: () => Promise.reject(new Error('Records are deleted by key or by expiry, never all at once')),
  };
  return new Keyv(adapter, { throwOnErrors: true, useKeyPrefix: false, serialize, deserialize });
}
