import type { Lease } from '../store/store.js';
import { commonEntry } from './entries.js';
import type { Services } from './services.js';

// After a step back to an earlier release, the store may hold what only a later one understands.

const logged = new WeakMap<Services, Set<string>>();

/** Each reason is logged once by a process, which meets it again at every look. */
function warn(services: Services, lane: string, why: string): void {
  const known = logged.get(services) ?? new Set();
  if (!known.has(why)) services.log.warn({ lane, why }, 'left in the store for a release that knows it');
  logged.set(services, known.add(why));
}

export function leaveEntry(services: Services, lease: Lease, id: string, why: string): Promise<void> {
  warn(services, lease.lane, why);
  return lease.postpone(id, services.timing.unknownLookMs);
}

/** Leaves a whole lane untouched, and sees to it that it is looked at again. */
export async function leaveLane(services: Services, lease: Lease, why: string): Promise<void> {
  const { store, mail, timing } = services;
  warn(services, lease.lane, why);
  const entries = await store.inbox.list(lease.lane);
  for (const { id } of entries) await lease.postpone(id, timing.unknownLookMs);
  if (entries.length === 0)
    await mail.send(commonEntry, lease.lane, crypto.randomUUID(), { kind: 'wake' }, timing.unknownLookMs);
}
