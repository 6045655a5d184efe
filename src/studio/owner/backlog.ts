import { GoogleError, needsSignIn } from '../../google/error.js';
import { backoffMs } from '../../process/wait.js';
import { failureOf } from '../../ui/failure.js';
import type { App } from '../app.js';
import { readOn, type Lock } from './intake.js';
import type { Owner } from './owner.js';
import { review } from './review.js';
import { survey } from './survey.js';

// The reading that nobody waits for. A background read can wait for minutes, so the ledger is never held across one.

function lockOf(owner: Owner): Lock {
  return (work) => owner.withLedger(work);
}

/** Decides what has been taken in. What that reads from Google is for a receipt, so it is not background work. */
function settle(owner: Owner, { principal }: App): Promise<void> {
  return owner.withLedger(async () => {
    const { ledger, look } = owner.record;
    const { reviewAt } = look;
    await review(owner, owner.app(principal), look.surveyedAt);
    // The survey may be older than some work's end, so this review does not stand in for one that was planned.
    if (reviewAt !== undefined) look.reviewAt = Math.min(reviewAt, look.reviewAt ?? Infinity);
    // Work that ended long ago may have waited for the gap.
    if (ledger.isUnreviewed && look.awaitsGaps) look.dueAt = look.reviewAt = Date.now();
    ledger.isUnreviewed = false;
  });
}

/** Notes what is new, and leaves the bodies to `readBacklog`. */
export async function glanceAt(owner: Owner, app: App): Promise<void> {
  const { ledger, look } = owner.record;
  const at = Date.now();
  await survey(owner, app, lockOf(owner));
  look.surveyedAt = at;
  await settle(owner, app);
  ledger.lastLook = { at };
}

/** Reads a page of the newest gap. */
export function readBacklog(owner: Owner, app: App): Promise<void> {
  return owner.backlogWork.run(async () => {
    const { ledger } = owner.record;
    // A person's look comes first, and may leave nothing to read.
    const gap = await owner.withLedger(async () => ledger.gaps[0]);
    if (gap) await readOn(owner, app, gap, lockOf(owner));
    if (gap || ledger.isUnreviewed) await settle(owner, app);
  });
}

export async function glanceNow(owner: Owner, app: App): Promise<void> {
  const { ledger, look } = owner.record;
  try {
    await glanceAt(owner, app);
  } catch (error) {
    owner.signal.throwIfAborted();
    ledger.lastLook = { at: Date.now(), failure: failureOf(error) };
    if (needsSignIn(error)) throw error;
    owner.log.warn({ err: error, app: app.name }, 'the changelog could not be read');
  }
  look.isGlanceDue = false;
}

export async function backlogNow(owner: Owner, app: App): Promise<void> {
  const { ledger, backlog } = owner.record;
  try {
    await readBacklog(owner, app);
    backlog.dueAt = undefined;
    backlog.failures = 0;
    ledger.stuck = undefined;
  } catch (error) {
    owner.signal.throwIfAborted();
    ledger.stuck = failureOf(error);
    if (needsSignIn(error)) throw error;
    owner.log.warn({ err: error, app: app.name }, 'the changelog could not be read');
    const askedMs = (error instanceof GoogleError && error.retryAfterMs) || 0;
    backlog.dueAt =
      Date.now() + Math.max(askedMs, backoffMs(backlog.failures++, app.timing.retryMs, 4 * app.timing.lateLookMs));
  }
}
