import { SESSION_LIFE_MS } from '../../../process/timing.js';
import type { Chore } from '../../../runtime/context.js';
import type { EntryKinds } from '../../../runtime/entries.js';
import { defineLane } from '../../../runtime/lane-kind.js';
import { OWNER_KIND } from '../app.js';
import { personFor } from '../ledger/credit.js';
import { ownerEntry, type OwnerEntry } from './entries.js';
import { askToLook, lookNow } from './look.js';
import { dueBy, Owner } from './owner.js';
import { ownerRecord, type UndoJob } from './record.js';
import { advanceRollback } from './rollback.js';
import { tidy } from './tidy.js';
import { afterSilence, attestUndo, checkUndo, endUndo, followUndo, noteSent, tellState } from './undo-end.js';
import { reportUndos } from './undo-report.js';
import { startUndo } from './undo-start.js';

function advanceUndo(owner: Owner, job: UndoJob): void | Promise<void> {
  const app = owner.app(job.cause.principal);
  const { step } = job;
  switch (step.stage) {
    case 'waiting':
      return startUndo(owner, app, job);
    case 'sent':
      return afterSilence(owner, job);
    case 'following':
      return followUndo(owner, app, job, step.operation);
    case 'checking':
      return checkUndo(owner, app, job, step.isDone);
  }
}

function duties(owner: Owner): Chore[] {
  const { principal, look, versions, undo, rollbacks, reports } = owner.record;
  const { settings, timing } = owner.services;
  if (!principal) return [];
  const chores: Chore[] = [];
  const add = (key: string, dueAt: number | undefined, run: Chore['run'], longestMs = timing.lastLookMs): void => {
    if (dueAt !== undefined) chores.push({ key, dueAt: dueBy(dueAt, longestMs), run });
  };
  const [rollback] = rollbacks;
  if (undo) add('undo', undo.dueAt, () => advanceUndo(owner, undo), Math.max(timing.lateLookMs, timing.pollMs));
  if (rollback) add('rollback', rollback.dueAt, () => advanceRollback(owner, rollback), timing.retryMs * 8);
  // An Undo's first result does not wait for the changelog, which may be unreadable.
  if (reports.some((report) => !report.listed))
    add('report', 0, () => owner.withLedger(() => reportUndos(owner, owner.app(principal), 0)));
  if (!settings.apps.includes(owner.appName)) return chores;
  add('look', look.dueAt, () => lookNow(owner, owner.app(principal)));
  if (settings.restorePoints) add('tidy', versions.dueAt, () => tidy(owner, owner.app(principal)), 2 * SESSION_LIFE_MS);
  return chores;
}

async function takeUndo(owner: Owner, { sent, ...order }: Extract<OwnerEntry, { kind: 'undo' }>): Promise<void> {
  const { record } = owner;
  const { cause, where } = order;
  const job: UndoJob = { ...order, askedAt: Date.now(), dueAt: Date.now(), tries: 0, step: { stage: 'waiting' } };
  if (record.undo) {
    const by = await personFor(owner.app(cause.principal), where, record.undo.cause.by, record.undo.where);
    const outcome = sent
      ? ({ kind: 'in_doubt' } as const)
      : ({ kind: 'blocked', obstacle: { kind: 'undo', by } } as const);
    attestUndo(owner, job, outcome);
    return tellState(owner, job, { stage: 'closed', by: cause.by, outcome });
  }
  record.principal = cause.principal;
  record.undo = job;
  if (sent) noteSent(owner, job);
  if (sent?.operation) job.step = { stage: 'following', operation: sent.operation };
  return undefined;
}

// Undo and Roll back stand for a person's wish, so each checks that person again just before it is sent.
const entries: EntryKinds<Owner, OwnerEntry> = {
  look: { from: 'bot', apply: askToLook },
  undo: { from: 'bot', apply: takeUndo },
  rollback: {
    from: 'bot',
    apply({ record }, order) {
      record.principal = order.cause.principal;
      record.rollbacks.push({ ...order, askedAt: Date.now(), dueAt: Date.now(), tries: 0, stage: 'waiting' });
    },
  },
  cancel: {
    from: 'bot',
    apply(owner, { id, by }) {
      const { undo } = owner.record;
      if (undo?.id === id && undo.step.stage === 'waiting') endUndo(owner, undo, { kind: 'cancelled', by });
    },
  },
};

export const ownerLane = defineLane({
  name: OWNER_KIND,
  record: ownerRecord,
  entries: [[ownerEntry, entries]],
  panels: [],
  specs: [],
  open: (opening) => new Owner(opening, duties),
});
