// A process for tests to kill or pause: it takes a lane, holds it until the lease aborts, then tries one more write.
import { once } from 'node:events';
import { openStore } from '../../src/store/open.js';

const [lane = '', dataDir = '', redisUrl] = process.argv.slice(2);
process.on('disconnect', () => process.exit());

const store = await openStore({ dataDir, redisUrl: redisUrl || undefined, onError: () => {} });
await store.inbox.add(lane, 'first', null);
await store.work(async (lease) => {
  const aborted = once(lease.signal, 'abort');
  await lease.remove('first');
  await lease.records.set('owner', process.pid);
  process.send?.('holding');
  await aborted;
  process.send?.('aborted');
  process.send?.(await lease.records.set('owner', 'stale').catch((error: Error) => error.name));
});
