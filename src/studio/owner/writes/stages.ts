import type { z } from 'zod';
import { percentIn } from '../../../google/deployments.js';
import { referenceOf } from '../../../slack/writers/view.js';
import { resourceName } from '../../ledger/change.js';
import { ownWriteSchema, withWrite, type editFacts } from '../../ledger/own-writes.js';
import { shiftsAtEnd, shiftsAtStart } from '../../ledger/span.js';
import { writeNews } from '../../news.js';
import type { AnyOutcome, CommonOutcome, Leftover, WriteState } from '../../write-state.js';
import type { WriteOrder } from '../entries.js';
import type { Owner } from '../owner.js';
import type { Job } from '../record.js';
import type { WriteKind } from './kind.js';

// What is stored and told as a confirmed write goes from one stage to the next. None of it waits.

export function tellState(owner: Owner, { id, write, where, cause }: WriteOrder, state: WriteState): void {
  owner.post(writeNews, where.lane, { kind: 'write-state', id, write, state, principal: cause.principal });
}

/** Tells the ledger of a write that has left, so that it knows the write's entries in the changelog. */
export function noteSent(owner: Owner, kind: WriteKind, job: Job): void {
  const { record } = owner;
  const { ledger } = record;
  const { id, write, cause, where, footprint, account } = job;
  if (ledger.writes.some((each) => each.id === id)) return;
  const sent = {
    id,
    by: cause.by,
    where,
    pressedIn: cause.channel,
    account,
    mark: Math.max(ledger.cursor, footprint.after),
    sentAt: Date.now(),
  };
  const own =
    'point' in footprint
      ? { kind: 'undo', number: record.undos++, ...footprint }
      : { kind: 'write', write, title: kind.title, ...footprint };
  ledger.writes = withWrite(
    ledger.writes,
    ownWriteSchema.parse({ ...sent, ...shiftsAtStart(owner.services.google.clock), ...own }),
  );
  tellState(owner, job, { stage: 'sent', by: cause.by });
}

export function moveOn(job: Job, step: Job['step'], waitMs = 0): void {
  job.tries = job.step.stage === step.stage ? job.tries + 1 : 0;
  job.step = step;
  job.dueAt = Date.now() + waitMs;
}

export function hasOutcome({ record }: Owner, job: Job): boolean {
  return !record.jobs.includes(job) || job.step.stage === 'clearing';
}

/** Gives a write its outcome. One that has been called off meanwhile has its outcome already. */
export function endJob<Outcome extends AnyOutcome = CommonOutcome>(
  owner: Owner,
  kind: WriteKind,
  job: Job,
  outcome: NoInfer<Outcome>,
): void {
  if (hasOutcome(owner, job)) return;
  if (job.traces?.isOwed) moveOn(job, { stage: 'clearing', outcome });
  else closeJob(owner, kind, job, outcome);
}

/** Takes a write from the owner's jobs, and tells its outcome. */
export function closeJob(owner: Owner, kind: WriteKind, job: Job, outcome: AnyOutcome & { left?: Leftover[] }): void {
  const { record } = owner;
  const { id, write, cause, where, footprint } = job;
  const { asker, approvers, reason, shares, to }: Partial<z.output<typeof editFacts>> =
    'path' in footprint ? footprint : {};
  record.jobs = record.jobs.filter((each) => each !== job);
  owner.attest({
    kind: write,
    user: (asker ?? cause.by).id,
    ...(approvers && {
      approvedBy: approvers.at(-1)?.id,
      approvers: approvers.map((each) => each.id),
      hasReason: !!reason,
    }),
    percent: percentIn(shares, to),
    channel: where.channel,
    thread: where.root,
    session: where.session,
    reference: referenceOf(id),
    outcome: kind.audited?.[outcome.kind] ?? (outcome.kind === 'stopped' ? 'cancelled' : outcome.kind),
    resources: footprint.resources?.map((path) => resourceName(owner.id, path)),
  });
  const sent = record.ledger.writes.find((each) => each.id === id);
  if (sent?.kind !== 'undo') tellState(owner, job, { stage: 'closed', by: cause.by, outcome });
  if (!sent) return;
  sent.endedAt = job.doneAt ?? Date.now();
  Object.assign(sent, shiftsAtEnd(owner.services.google.clock, sent));
  record.look.dueAt = Date.now();
  record.look.reviewAt = Date.now() + (sent.kind === 'undo' ? 0 : owner.services.timing.lateLookMs);
  if (sent.kind !== 'undo') return;
  // Its result comes with the list of what it discarded, and turns wait until their threads have heard of that.
  record.closedBy = cause.by.name;
  record.reports.push({ id, write, outcome, marked: [] });
  record.versions.dueAt = Date.now();
}
