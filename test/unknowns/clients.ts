import { onTestFinished } from 'vitest';
import { connectGoogle } from '../../src/google/connect.js';
import { createLog } from '../../src/process/log.js';
import { Metrics } from '../../src/process/metrics.js';
import { Network } from '../../src/process/network.js';
import { TIMING } from '../../src/process/timing.js';
import { Unknowns } from '../../src/process/unknowns.js';

export const signal = new AbortController().signal;
export const permit: any = { kind: 'housekeeping', beforeSend: async () => {} };

export function observers() {
  const logs: any[] = [];
  const metrics = new Metrics();
  const log = createLog('debug', { write: (line) => void logs.push(JSON.parse(line)) });
  const unknowns = new Unknowns(log, metrics);
  return { logs, log, metrics, unknowns, met: () => unknowns.list().map((m) => `${m.kind} ${m.path} ${m.type}`) };
}

/** The bot's clients for a server on loopback. */
export function clientsOf({ url, token = 't' }: { url: string; token?: string }, seen = observers()) {
  const network = new Network();
  onTestFinished(() => network.close());
  const settings = { GOOGLE_ACCESS_TOKEN: token, ARC_API_URL: url, ARC_STORAGE_URL: url };
  return { ...connectGoogle(settings, network, { ...TIMING, retryMs: 1 }, undefined, seen), ...seen, network };
}

export async function all<T>(items: AsyncIterable<T>) {
  const found: T[] = [];
  for await (const item of items) found.push(item);
  return found;
}
