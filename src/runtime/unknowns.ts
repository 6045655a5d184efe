import { z } from 'zod';
import { HOUR_MS } from '../process/timing.js';
import { keyOf, type Seen } from '../process/unknowns.js';
import { sleep } from '../process/wait.js';
import type { Boards } from '../store/store.js';
import type { Services } from './services.js';

// `doctor --report` is another process, so each bot leaves its list in the store: one item for each start.

const BOARD = 'unknowns';
const KEPT_MS = 14 * 24 * HOUR_MS;
const MOST_STARTS = 50;

const seenList = z.array(
  z.object({
    from: z.enum(['google', 'slack']),
    kind: z.enum(['new', 'unreadable', 'refused']),
    path: z.string(),
    type: z.string(),
    count: z.number(),
  }),
);

/** Stores this process's list at its first entry, and after that at intervals while it changes. Never rejects. */
export async function keepUnknowns(
  { store, unknowns, timing, log }: Pick<Services, 'store' | 'unknowns' | 'timing' | 'log'>,
  signal: AbortSignal,
): Promise<void> {
  const id = crypto.randomUUID();
  for (let stored = 0; !signal.aborted; await sleep(timing.retryMs * 10, signal).catch(() => undefined)) {
    try {
      await unknowns.met.until(() => unknowns.sights > stored, signal);
      const { sights } = unknowns;
      await store.boards.put(BOARD, id, unknowns.list(), KEPT_MS);
      stored = sights;
    } catch (error) {
      if (!signal.aborted) log.debug({ err: error }, 'could not store what was unknown');
    }
  }
}

/** What all replicas have met in their last 50 starts and 14 days, most frequent first. */
export async function storedUnknowns({ boards }: { boards: Pick<Boards, 'list'> }): Promise<Seen[]> {
  const merged = new Map<string, Seen>();
  for (const { value } of await boards.list(BOARD, MOST_STARTS))
    for (const seen of seenList.safeParse(value).data ?? [])
      merged.set(keyOf(seen), { ...seen, count: seen.count + (merged.get(keyOf(seen))?.count ?? 0) });
  return [...merged.values()].toSorted((a, b) => b.count - a.count);
}
