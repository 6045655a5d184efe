import type { Connection } from './connection.js';
import { ENTRY_CHANNEL } from './keys.js';

const PING_INTERVAL_MS = 3000;

interface EntryListener {
  onEntry(lane: string): void;
  /** Pub/sub keeps nothing for a subscriber that was away, so any lane may have gained an entry. */
  onGap(): void;
}

/** Hears of entries that any replica adds. Returns what to call before the connection closes. */
export function listenForEntries(connection: Connection, listener: EntryListener): () => void {
  const client = connection.patientClient();
  const report = (error: unknown): void => connection.report(error, 'listening for entries');
  client.on('message', (_channel: string, lane: string) => listener.onEntry(lane));
  client.on('ready', () => {
    client.subscribe(ENTRY_CHANNEL).then(() => listener.onGap(), report);
  });
  // A subscriber never writes, so without this a dead connection would look like a quiet one.
  const pinger = setInterval(() => {
    if (client.status === 'ready') client.ping().catch(report);
  }, PING_INTERVAL_MS);
  return () => clearInterval(pinger);
}
