import type { z } from 'zod';
import type { lostWrite } from '../../studio/news.js';
import { AWAITING_WRITES } from '../../studio/owner/recover.js';
import type { Ongoing } from '../hooks.js';
import type { Thread } from '../thread.js';
import { unfinished, WRITES, type ConfirmedWrite, type WritePanel } from './write.js';

// An owner whose record is damaged no longer knows its writes, so each thread lists those that it waits for.

function awaited(thread: Thread, writes: ConfirmedWrite[]): WritePanel[] {
  return writes.flatMap((write) => unfinished(thread, write)).filter(({ state }) => state.stage !== 'open');
}

export function awaitedWrites(thread: Thread, writes: ConfirmedWrite[]): Ongoing[] {
  const item = { writes: awaited(thread, writes).map(({ id, type }) => ({ id, write: type })) };
  return item.writes.length > 0 ? [{ listings: ({ app }) => [AWAITING_WRITES.listing(app, item)] }] : [];
}

/** A write whose true end has come meanwhile keeps that. */
export function showLost(thread: Thread, writes: ConfirmedWrite[], { id }: z.output<typeof lostWrite>): void {
  const panel = awaited(thread, writes).find((each) => each.id === id);
  if (!panel || !('by' in panel.state)) return;
  thread.part(WRITES).update(panel, { state: { stage: 'closed', by: panel.state.by, outcome: { kind: 'in_doubt' } } });
}
