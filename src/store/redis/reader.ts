import { setTimeout } from 'node:timers/promises';
import type { StoreReader } from '../contents.js';
import { readOnlyRecords } from '../records.js';
import { FORMAT_VERSION } from '../store.js';
import { Connection } from './connection.js';
import { FormatStamp } from './format-stamp.js';
import { entryChannel, keys, PREFIX, QUEUE_NAME } from './keys.js';
import { explain } from './redis-store.js';
import { snapshot } from './snapshot.js';

/** BullMQ sets it for a second, every second, while a replica runs. */
const HEARTBEAT = `${PREFIX}:${QUEUE_NAME}:stalled-check`;
const LOOKS = 25;
const LOOK_GAP_MS = 100;

/** Replicas listen on channels that all databases of a server share, so only a key says that they use this one. */
export async function hasReplicas(connection: Connection): Promise<boolean> {
  const channels = Array.from({ length: FORMAT_VERSION }, (_, index) => entryChannel(index + 1));
  const counts = await connection.call((client) => client.pubsub('NUMSUB', ...channels));
  if (!counts.some((count) => Number(count) > 0)) return false;
  for (let look = 0; look < LOOKS; look++) {
    if (await connection.call((client) => client.exists(HEARTBEAT))) return true;
    await setTimeout(LOOK_GAP_MS);
  }
  return false;
}

export async function readRedisStore(url: string): Promise<StoreReader> {
  // Nothing works in the background, so every fault reaches a caller.
  const connection = new Connection(url, () => undefined);
  try {
    await connection.connect();
    await new FormatStamp(connection).check();
  } catch (error) {
    connection.close();
    throw explain(error, connection.address);
  }
  return {
    place: `Redis at ${connection.address}`,
    records: readOnlyRecords(
      async (key) => (await connection.call((client) => client.get(keys.record(key)))) ?? undefined,
    ),
    isInUse: () => hasReplicas(connection),
    snapshot: (use) => snapshot(connection, use),
    close: () => connection.close(),
  };
}
