import type { AppPatch, AppState } from '../../google/app-lock.js';
import { GoogleError, hasStatus } from '../../google/error.js';
import type { Json } from '../../google/json.js';
import { RESTORE_MARK, unmarked } from '../../google/restore-mark.js';
import type { Write } from '../../studio/gate/check.js';
import { sendOnce } from '../../studio/gate/gate.js';
import type { Traces } from '../../studio/owner/entries.js';
import type { Clearing, Task } from '../../studio/owner/writes/kind.js';
import type { Leftover } from '../../studio/write-state.js';
import type { UndoReady } from './check.js';
import { markDraft } from './mark.js';
import type { UndoPlan } from './spec.js';

// An Undo is to change only what its preview lists. So the mark goes again, and the app's metadata stays as it was:
// a restore may bring back the version's, with an old lock key or without a colleague's new one.

/** The keys that a restore would change, with what they hold now and in the version. */
export function keysAtRisk(now: Json, version: Json): Traces['keys'] {
  return Object.keys({ ...now, ...version })
    .filter((key) => now[key] !== version[key])
    .map((key) => ({ key, kept: now[key], restored: version[key] }));
}

export async function prepareUndo(
  task: Task<UndoPlan>,
  { app, saved }: UndoReady,
  write: Write,
): Promise<'again' | undefined> {
  const traces = (task.job.traces ??= { isOwed: false, clashes: 0, keys: [] });
  if (!app) {
    traces.mark ??= 'denied';
    return undefined;
  }
  traces.keys = keysAtRisk(app.metadata, saved.metadata);
  traces.isOwed ||= traces.keys.length > 0 || saved.description.includes(RESTORE_MARK);
  return markDraft(task, traces, app, write);
}

/** A key that holds neither value was written by somebody else meanwhile, and is theirs. */
export function repairOf({ description, metadata }: AppState, keys: Traces['keys']): AppPatch {
  const lost = keys.filter(({ key, restored }) => metadata[key] === restored);
  const repaired = { ...metadata, ...Object.fromEntries(lost.map(({ key, kept }) => [key, kept])) };
  return {
    ...(description.includes(RESTORE_MARK) && { description: unmarked(description) }),
    ...(lost.length > 0 && { metadata: repaired }),
  };
}

function leftovers(mark: boolean, metadata: boolean): Leftover[] {
  return [...(mark ? ['mark' as const] : []), ...(metadata ? ['metadata' as const] : [])];
}

/** May be repeated: it goes by a fresh read, and writes with that read's etag. */
export async function clearUndo({ owner, app, job }: Task<UndoPlan>): Promise<Clearing> {
  const { traces, cause } = job;
  if (!traces?.isOwed) return { left: [] };
  const { lock } = owner.google(app.principal);
  const keys = owner.record.ledger.writes.some(({ id }) => id === job.id) ? traces.keys : [];
  let left = leftovers(traces.mark === 'sent' || traces.mark === 'made', keys.length > 0);

  async function look(): Promise<AppPatch> {
    const seen = await lock.read(app.name, owner.signal);
    const repair = repairOf(seen, keys);
    if (traces?.mark === 'sent' && 'description' in repair) traces.mark = 'made';
    left = leftovers('description' in repair, 'metadata' in repair);
    return { ...repair, etag: seen.etag };
  }

  try {
    const repair = await look();
    if (left.length > 0) {
      const sent = await sendOnce(owner, {
        app: app.name,
        cause,
        may: 'decide',
        effect: 'protect',
        id: crypto.randomUUID(),
        call: (permit) => lock.set(app.name, repair, permit, owner.signal),
      });
      if (sent.state !== 'answered') throw sent.error;
      await look();
    }
  } catch (error) {
    owner.signal.throwIfAborted();
    owner.log.warn({ err: error }, 'what a restore left in the app could not be cleared');
    return { left, mayChange: hasStatus(error, 'ABORTED') || (error instanceof GoogleError && error.passing) };
  }
  // A mark whose answer was lost, and which no read has shown, may yet land.
  if (traces.mark === 'sent') return { left: leftovers(true, left.includes('metadata')), mayChange: true };
  traces.isOwed = left.length > 0;
  return { left };
}
