import { z } from 'zod';
import { sleep } from '../../process/wait.js';
import { RecordKind } from '../../runtime/records.js';
import { restoredAt } from '../../runtime/restores.js';
import type { Services } from '../../runtime/services.js';

// A long wait is no reason to drop a write: it may have been behind a long turn, in plain view and with a Stop button.
// A wait in which the bot was down is. So every process notes now and then that it runs, and a gap in that is downtime.

const BEATS_UNTIL_STALE = 20;

const span = z.object({ from: z.number(), until: z.number() });

/** `at` is when any process last ran. `down` is the latest gap that was long enough to matter. */
const pulse = z.object({ at: z.number(), down: span.optional() });
type Pulse = z.output<typeof pulse>;
const PULSE = new RecordKind('pulse', pulse);

type Needs = Pick<Services, 'store' | 'timing'>;

/** A gap may last until now: the first beat comes after the first work. With no beat at all, nothing is vouched for. */
async function readPulse({ store, timing }: Needs): Promise<Pulse> {
  const last = await PULSE.get(store.records, '');
  const [from, at] = [last?.at ?? 0, Date.now()];
  return { at, down: at - from > timing.staleMs ? { from, until: at } : last?.down };
}

/** Whether the bot has been down for too long, at a stretch, since then. Any restore counts: the write may have left before it. */
export async function wasDownSince(services: Needs, since: number): Promise<boolean> {
  if (since <= (await restoredAt(services.store))) return true;
  const { down } = await readPulse(services);
  return !!down && down.until - Math.max(down.from, since) > services.timing.staleMs;
}

/** Notes that this process runs, until `signal` aborts. */
export async function keepPulse(services: Needs & Pick<Services, 'log'>, signal: AbortSignal): Promise<void> {
  const { store, timing, log } = services;
  while (!signal.aborted) {
    await readPulse(services)
      .then((now) => PULSE.set(store.records, '', now))
      .catch((error: unknown) => log.debug({ err: error }, 'could not note that the bot runs'));
    await sleep(timing.staleMs / BEATS_UNTIL_STALE, signal).catch(() => undefined);
  }
}
