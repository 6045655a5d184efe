import type { AppState } from '../../google/app-lock.js';
import { hasStatus } from '../../google/error.js';
import { marked, RESTORE_MARK } from '../../google/restore-mark.js';
import { Barred, type Write } from '../../studio/gate/check.js';
import { sendOnce } from '../../studio/gate/gate.js';
import type { Traces } from '../../studio/owner/entries.js';
import type { Task } from '../../studio/owner/writes/kind.js';

// Google may skip a restore while the draft equals its last version, as it does after any turn that only read.
// The list can omit that version, so nothing shows that a restore is safe without the mark.

/** How often the app may change under the mark's call before the restore goes without it. */
const MOST_TRIES = 3;

/** Makes the draft differ, at most once. Where Google refuses, the restore is still tried, since it may not need this. */
export async function markDraft(
  { owner, app, job }: Task<unknown>,
  traces: Traces,
  { description, etag }: AppState,
  write: Write,
): Promise<'again' | undefined> {
  if (traces.mark === 'sent' && description.includes(RESTORE_MARK)) traces.mark = 'made';
  if (traces.mark === 'sent' || traces.mark === 'made') return undefined;
  const sent = await sendOnce(owner, {
    ...write,
    // Retry keeps the job's id, and needs a mark of its own.
    id: `${job.id}/mark/${job.askedAt}`,
    onSent() {
      traces.mark = 'sent';
      traces.isOwed = true;
    },
    call: (permit) =>
      owner.google(app.principal).lock.set(app.name, { description: marked(description), etag }, permit, owner.signal),
  });
  if (sent.state === 'answered') {
    traces.mark = 'made';
    return undefined;
  }
  if (sent.state === 'doubtful') return 'again';
  traces.mark = hasStatus(sent.error, 'PERMISSION_DENIED') ? 'denied' : 'failed';
  if (sent.error instanceof Barred) throw sent.error;
  owner.log.warn({ err: sent.error }, 'the draft could not be marked before a restore');
  // Somebody has just changed the app, so the preview may no longer hold.
  return hasStatus(sent.error, 'ABORTED') && ++traces.clashes < MOST_TRIES ? 'again' : undefined;
}
