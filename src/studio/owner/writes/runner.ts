import { GoogleError, hasStatus } from '../../../google/error.js';
import { ownName } from '../../../google/names.js';
import type { Operation } from '../../../google/studio.js';
import { HOUR_MS } from '../../../process/timing.js';
import { backoffMs, dueBy } from '../../../process/wait.js';
import type { Chore } from '../../../runtime/context.js';
import { failureOf } from '../../../ui/failure.js';
import { readFreeze } from '../../freeze.js';
import { Barred, isBarred, type Terms, type Write } from '../../gate/check.js';
import { ensureAllowed, sendOnce } from '../../gate/gate.js';
import { personFor } from '../../ledger/credit.js';
import type { AnyOutcome, CommonOutcome, Obstacle } from '../../write-state.js';
import { orderSchema, type OwnerEntry, type WriteOrder } from '../entries.js';
import { noteIdentity } from '../look.js';
import type { Owner } from '../owner.js';
import { isRestore, type Job } from '../record.js';
import { writeNamed, type Task, type WriteKind } from './kind.js';
import { obstacleTo } from './obstacles.js';
import { closeJob, endJob, hasOutcome, moveOn, noteSent, tellState } from './stages.js';

// Takes every confirmed write from its order to its outcome. Each stage is stored, so a restart goes on from there.

const VERIFY_TRIES = 4;

/** Whether the thread of a write holds a Stop or a Cancel that it has yet to handle. */
export type Heed = (owner: Owner, job: Job) => Promise<boolean>;

function outcomeOf(error: unknown, { cause }: Job): CommonOutcome {
  if (isBarred(error, 'NOT_ALLOWED')) return { kind: 'not_allowed' };
  return isBarred(error, 'STOPPED')
    ? { kind: 'stopped', by: cause.by.name }
    : { kind: 'failed', failure: failureOf(error) };
}

function waitFor(kind: WriteKind, { owner, app, job }: Task<unknown>, obstacle: Obstacle): void {
  const { retryMs, undoWaitMs, lateLookMs } = app.timing;
  const leftMs = undoWaitMs - Math.abs(Date.now() - job.askedAt);
  if (leftMs <= 0) return endJob(owner, kind, job, { kind: 'blocked', obstacle });
  const told = JSON.stringify(obstacle);
  if (job.step.stage === 'waiting' && job.step.told !== told)
    tellState(owner, job, { stage: 'waiting', by: job.cause.by, obstacle });
  return moveOn(job, { stage: 'waiting', told }, Math.min(leftMs, backoffMs(job.tries, retryMs / 2, lateLookMs / 8)));
}

/** Where the answer is lost, only a read can tell what became of it. A restore first gets some time to finish. */
function afterSilence({ app, job }: Task<unknown>): void {
  moveOn(job, { stage: 'checking', isDone: false }, isRestore(job) ? app.timing.lateLookMs : 0);
}

/** `name` is the operation's, if it is safe to fetch. */
function afterAnswer(
  kind: WriteKind,
  task: Task<unknown>,
  operation: Partial<Operation>,
  name: string | undefined,
): void {
  const { owner, app, job } = task;
  if (operation.error) return endJob(owner, kind, job, { kind: 'broke', detail: operation.error.message });
  if (operation.done) {
    job.doneAt = Date.now();
    return moveOn(job, { stage: 'checking', isDone: true });
  }
  if (!name || Math.abs(Date.now() - job.askedAt) > HOUR_MS) return afterSilence(task);
  const waitMs = backoffMs(job.step.stage === 'following' ? job.tries + 1 : 0, app.timing.retryMs, app.timing.pollMs);
  return moveOn(job, { stage: 'following', operation: name }, waitMs);
}

async function tryToSend(kind: WriteKind, task: Task<unknown>, heed: Heed): Promise<void> {
  const { owner, app, job, plan } = task;
  const { record } = owner;
  const isCalledOff = (): boolean => hasOutcome(owner, job);
  const terms = (): Terms | undefined => kind.terms?.(plan, owner.services.policy.app(app.name));
  const write: Write = {
    app: app.name,
    cause: job.cause,
    may: kind.may,
    effect: 'change',
    ...terms(),
    // The rules may be reloaded while it waits.
    barred: () => terms()?.barred?.() ?? [],
    isOverridden: isCalledOff,
    awaits: (entry) => entry.kind === 'cancel',
    awaitsElsewhere: () => heed(owner, job),
  };
  await ensureAllowed(owner, write);
  const obstacle = isRestore(job) ? await obstacleTo(owner, app, job) : undefined;
  if (isCalledOff()) return undefined;
  if (obstacle) return waitFor(kind, task, obstacle);
  job.account = await app.google.people.emailOf(app.principal);
  noteIdentity(owner, job.account);
  const checked = await kind.check(task);
  if ('refused' in checked) return endJob<AnyOutcome>(owner, kind, job, checked.refused);
  const next = await kind.prepare?.(task, checked.ready, write);
  if (isCalledOff()) return undefined;
  if (next === 'again') return moveOn(job, job.step, app.timing.retryMs);

  const sent = await sendOnce(owner, {
    ...write,
    id: job.id,
    onSent() {
      job.footprint = kind.footprint(plan, checked.ready);
      moveOn(job, { stage: 'sent' });
      noteSent(owner, kind, job);
    },
    call: (permit) => kind.call(task, checked.ready, permit),
  });
  if (sent.state === 'answered')
    return afterAnswer(
      kind,
      task,
      sent.answer ?? { done: true },
      sent.answer ? ownName(app.name, sent.answer.name) : undefined,
    );
  if (sent.state === 'unsent') {
    if (!isCalledOff()) record.ledger.writes = record.ledger.writes.filter(({ id }) => id !== job.id);
    // A freeze can overtake a call that has left, and Google then only says that the app is locked.
    const freeze = hasStatus(sent.error, 'FAILED_PRECONDITION') ? await readFreeze(owner, app.name) : undefined;
    if (freeze && freeze.id !== write.passesFreeze) throw new Barred('FROZEN', { freeze });
    const outcome = kind.refusal?.(sent.error);
    if (outcome) return endJob<AnyOutcome>(owner, kind, job, outcome);
    throw sent.error;
  }
  owner.log.error({ err: sent.error, app: app.name, write: job.write }, 'a confirmed write is in doubt');
  return afterSilence(task);
}

/** Whatever is thrown here has kept the write from taking effect. */
function start(kind: WriteKind, task: Task<unknown>, heed: Heed): Promise<void> {
  const { owner, job } = task;
  return tryToSend(kind, task, heed).catch((error: unknown) => {
    owner.signal.throwIfAborted();
    if (hasOutcome(owner, job)) return;
    if (!(error instanceof Barred))
      owner.log.error({ err: error, app: owner.id, write: job.write }, 'a confirmed write failed');
    endJob(owner, kind, job, outcomeOf(error, job));
  });
}

async function follow(kind: WriteKind, task: Task<unknown>, name: string): Promise<void> {
  const { owner, app } = task;
  try {
    afterAnswer(kind, task, await app.studio.operation(name, owner.signal), name);
  } catch (error) {
    owner.signal.throwIfAborted();
    owner.log.warn({ err: error }, 'an operation could not be followed');
    afterAnswer(kind, task, {}, error instanceof GoogleError && error.passing ? name : undefined);
  }
}

async function verify(kind: WriteKind, task: Task<unknown>, isDone: boolean): Promise<void> {
  const { owner, app, job } = task;
  const inDoubt = { kind: 'in_doubt' };
  const { outcome, mayChange } = await kind.verify(task, isDone).catch((error: unknown) => {
    owner.signal.throwIfAborted();
    owner.log.warn({ err: error, write: job.write }, 'a confirmed write could not be verified');
    return { outcome: inDoubt, mayChange: true };
  });
  if (mayChange && job.tries + 1 < VERIFY_TRIES)
    return moveOn(job, job.step, backoffMs(job.tries + 1, app.timing.retryMs, app.timing.pollMs));
  return endJob<AnyOutcome>(owner, kind, job, isDone || outcome.kind === kind.success ? outcome : inDoubt);
}

async function clear(kind: WriteKind, task: Task<unknown>, outcome: AnyOutcome): Promise<void> {
  const { owner, app, job } = task;
  const { left = [], mayChange } = (await kind.clear?.(task)) ?? {};
  if (mayChange && job.tries + 1 < VERIFY_TRIES)
    return moveOn(job, job.step, backoffMs(job.tries + 1, app.timing.retryMs, app.timing.pollMs));
  return closeJob(owner, kind, job, left.length > 0 ? { ...outcome, left } : outcome);
}

function advance(owner: Owner, kind: WriteKind, job: Job, heed: Heed): void | Promise<void> {
  const task = { owner, app: owner.app(job.cause.principal), plan: kind.plan.parse(job.plan), job };
  const { step } = job;
  if (step.stage === 'waiting') return start(kind, task, heed);
  if (step.stage === 'clearing') return clear(kind, task, step.outcome);
  noteSent(owner, kind, job);
  if (step.stage === 'sent') return afterSilence(task);
  return step.stage === 'following' ? follow(kind, task, step.operation) : verify(kind, task, step.isDone);
}

/** The resource that it writes to. A restore has none. */
function pathOf({ footprint }: Job): string | undefined {
  return 'path' in footprint ? footprint.path : undefined;
}

/** Writes to one resource go one after another. A restore can wait for minutes, so it goes beside them. */
export function jobChores(owner: Owner, kinds: WriteKind[], heed: Heed): Chore[] {
  const { jobs } = owner.record;
  const { lateLookMs, pollMs } = owner.services.timing;
  return jobs
    .filter((job) => jobs.find((each) => pathOf(each) === pathOf(job)) === job)
    .map((job) => ({
      key: `write ${job.id}`,
      dueAt: dueBy(job.dueAt, Math.max(lateLookMs, pollMs)),
      run: () => advance(owner, writeNamed(kinds, job.write), job, heed),
    }));
}

/** Two restores would discard each other's work unseen, so a second one is turned away. */
export async function takeOrder(owner: Owner, kinds: WriteKind[], order: WriteOrder): Promise<void> {
  const { record } = owner;
  const kind = writeNamed(kinds, order.write);
  const footprint = kind.footprint(kind.plan.parse(order.plan));
  const job: Job = { ...orderSchema.parse(order), footprint, askedAt: Date.now(), dueAt: Date.now(), tries: 0 };
  const rival = isRestore(job) ? record.jobs.find(isRestore) : undefined;
  const by = rival && (await personFor(owner.app(job.cause.principal), job.where, rival.cause.by, rival.where));
  record.principal = job.cause.principal;
  const ahead = record.jobs.filter((each) => kind.isUrgent && each.write !== job.write && pathOf(each) === pathOf(job));
  for (const { id } of ahead)
    callOff(owner, kinds, { kind: 'cancel', id, by: `${job.cause.by.name}’s ${kind.title}`, how: 'cancelled' });
  record.jobs.push(job);
  if (!by) return;
  const isUnsent = job.step.stage === 'waiting';
  endJob(owner, kind, job, isUnsent ? { kind: 'blocked', obstacle: { kind: 'undo', by } } : { kind: 'in_doubt' });
}

export function callOff(
  owner: Owner,
  kinds: WriteKind[],
  { id, by, how }: Extract<OwnerEntry, { kind: 'cancel' }>,
): void {
  const job = owner.record.jobs.find((each) => each.id === id && each.step.stage === 'waiting');
  if (job) endJob(owner, writeNamed(kinds, job.write), job, { kind: how, by });
}
