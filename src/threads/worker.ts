import { setMaxListeners } from 'node:events';
import { FORMAT_VERSION, type Lease } from '../store/store.js';
import { readChanges } from './changes/receipts.js';
import { deliver } from './deliveries.js';
import { Desk, deskHandler, type DeskRecord } from './desk/desk.js';
import { drain } from './drain.js';
import { recordKey } from './entry.js';
import { expireCards } from './handlers/cards.js';
import { threadHandler } from './handlers/route.js';
import { runQueue } from './queue.js';
import { emptyLaneRecord, emptyThreadRecord, type LaneRecord, type ThreadRecord } from './record.js';
import type { Services } from './services.js';
import { Thread } from './thread.js';
import { follow } from './work/watch.js';

async function load<R extends LaneRecord>(lease: Lease): Promise<R | undefined> {
  const record = await lease.records.get<R>(recordKey(lease.lane));
  if (record && record.format > FORMAT_VERSION)
    throw new Error(`a newer release wrote this record (format ${record.format})`);
  return record;
}

/** Takes up a lane from its stored record, wherever an earlier process left it, and works until it is idle. */
export async function work(services: Services, lease: Lease): Promise<void> {
  setMaxListeners(0, lease.signal);
  const [kind, , channel = '', root] = lease.lane.split(':');
  if (kind === 'desk') {
    const desk = new Desk(services, lease, { channel }, (await load<DeskRecord>(lease)) ?? emptyLaneRecord());
    desk.display.resume();
    return drain(desk, deskHandler(desk));
  }
  const record = { ...emptyThreadRecord(), ...(await load<ThreadRecord>(lease)) };
  const thread = new Thread(services, lease, { channel, root }, record);
  record.published.doubt ||= record.published.status === 'processing' || !!record.current;
  thread.display.resume();
  for (const watch of thread.record.watches) follow(thread, watch);
  for (const resume of [runQueue, deliver, readChanges, expireCards]) resume(thread);
  thread.spawn('publish', () => thread.save());
  return drain(thread, threadHandler(thread)).finally(() => thread.countWaiting(0));
}
