import { GoogleError, needsSignIn } from '../../google/error.js';
import { PAGE_ENTRIES } from '../../google/change-feed.js';
import { backoffMs } from '../../process/wait.js';
import { failureOf } from '../../ui/failure.js';
import type { App } from '../app.js';
import { addressOf } from '../ledger/attribution.js';
import { listWork } from '../ledger/boards.js';
import { hasGapAfter, type Gap } from '../ledger/ledger.js';
import { isPending } from '../ledger/row.js';
import { auditOf } from './audit.js';
import { glanceAt, readBacklog } from './backlog.js';
import type { OwnerEntry } from './entries.js';
import type { GlanceEntry } from './glance.js';
import { readOn, type Lock } from './intake.js';
import type { Owner } from './owner.js';
import { review } from './review.js';
import { survey } from './survey.js';

/** Of one gap, how many entries are read ahead of background work. Other receipts wait meanwhile. */
const MOST_URGENT = 1_000;
const MOST_IDENTITIES = 20;

const least = (a: number | undefined, b: number | undefined): number | undefined =>
  a === undefined || b === undefined ? (a ?? b) : Math.min(a, b);

export function noteIdentity({ record: { ledger } }: Owner, identity: string | undefined): void {
  const address = addressOf(identity ?? '');
  if (address && !ledger.identities.includes(address))
    ledger.identities = [...ledger.identities, address].slice(-MOST_IDENTITIES);
}

type LookEntry = Extract<OwnerEntry, { kind: 'look' }>;

/** What any kind of look asks for. */
function plan(owner: Owner, entry: Omit<LookEntry, 'kind'>): void {
  const { record } = owner;
  const { look, ledger, versions } = record;
  const { mark, since } = entry;
  if (record.principal !== entry.principal) record.backlog.dueAt = undefined;
  record.principal = entry.principal;
  noteIdentity(owner, entry.identity);
  const isEarlier =
    mark === undefined ? (since ?? Infinity) < (look.beganAt ?? Infinity) : mark < (ledger.from ?? Infinity);
  if (isEarlier) {
    const byTime = mark === undefined ? since : undefined;
    look.back = { mark: least(look.back?.mark, mark), since: least(look.back?.since, byTime) };
  }
  if (since !== undefined) look.reviewAt = least(look.reviewAt, Date.now() + owner.services.timing.lateLookMs);
  // A run of edits shares one tidying.
  if (entry.tidy || (versions.count === undefined && versions.dueAt === undefined))
    versions.dueAt = Math.min(versions.tidiedAt, Date.now()) + owner.services.timing.lateLookMs;
}

export function planLook(owner: Owner, entry: LookEntry): void {
  plan(owner, entry);
  owner.record.look.dueAt = Date.now();
}

export function planGlance(owner: Owner, entry: GlanceEntry): void {
  plan(owner, entry);
  owner.record.look.isGlanceDue = true;
}

const held: Lock = (work) => work();

/** Reads the gaps that hold what a receipt needs, and the first page of small ones. All else is left to the background. */
async function readUrgent(owner: Owner, app: App): Promise<void> {
  const { ledger, look } = owner.record;
  const isSmall = ({ after, upTo, count }: Gap): boolean => count === 0 && upTo - after <= PAGE_ENTRIES;
  const isFree = owner.backlogWork.isIdle;
  const works = ledger.gaps.length > 0 ? await listWork(app, 'writing') : [];
  const needed = works.reduce((lowest, { mark = -1 }) => Math.min(lowest, mark), Infinity);
  const isUrgent = (gap: Gap): boolean => gap.count < MOST_URGENT && (gap.upTo > needed || (isFree && isSmall(gap)));
  for (let gap; (gap = ledger.gaps.find(isUrgent));) {
    await readOn(owner, app, gap, held);
    if (ledger.gaps.includes(gap)) await owner.save();
  }
  look.awaitsGaps = hasGapAfter(ledger, needed);
}

/**
 * Brings the ledger up to date, and does all that follows from it. Rejects if the changelog cannot be read. For a person
 * it leaves a long backlog as a gap. In the background it reads that too.
 */
export async function catchUp(owner: Owner, app: App): Promise<void> {
  const { ledger, look } = owner.record;
  if (app.urgency === 'background') {
    await glanceAt(owner, app);
    while (ledger.gaps.length > 0) await readBacklog(owner, app).then(() => owner.save());
    return;
  }
  await owner.withLedger(async () => {
    const readAt = Date.now();
    await survey(owner, app, held);
    await readUrgent(owner, app);
    look.readAt = look.surveyedAt = readAt;
    look.failures = 0;
    look.tried = [];
    look.failingSince = undefined;
    await review(owner, app, readAt);
    ledger.isUnreviewed = false;
    ledger.lastLook = { at: readAt };
  });
}

/** Tells each thread that waits for a receipt why it is late. Resolves to whether any does. */
async function warnThreads(owner: Owner, app: App, error: unknown): Promise<boolean> {
  const { look } = owner.record;
  const works = await listWork(app, 'writing');
  look.failingSince ??= Date.now();
  const isPassing = error instanceof GoogleError && error.passing;
  if (isPassing && Math.abs(Date.now() - look.failingSince) < app.timing.lateLookMs) return works.length > 0;
  const warned = new Set(look.warned);
  for (const work of works.filter(({ id, endedAt = 0 }) => endedAt > look.readAt && !warned.has(id))) {
    const state = { kind: 'unreadable', failure: failureOf(error) } as const;
    owner.tell(work.where.lane, { kind: 'receipt-delayed', reference: work.reference, state });
    owner.attest({ ...auditOf(work), outcome: 'unreadable' });
    warned.add(work.id);
  }
  look.warned = works.map((work) => work.id).filter((id) => warned.has(id));
  return works.length > 0;
}

/** One person's credential must not hold up the receipts of others. Resolves to whether another takes its turn. */
async function passOn({ record }: Owner, app: App): Promise<boolean> {
  const { look } = record;
  const works = await listWork(app, 'writing');
  const tried = [...look.tried, app.principal];
  const next = works.find((work) => !tried.includes(work.principal));
  look.tried = next ? tried : [];
  if (next) record.principal = next.principal;
  return !!next;
}

/** A look that fails is made again for as long as any thread waits for it. */
export async function lookNow(owner: Owner, app: App): Promise<void> {
  const { look, ledger, reports } = owner.record;
  const { retryMs, lateLookMs, lastLookMs } = app.timing;
  const { dueAt } = look;
  try {
    await catchUp(owner, app);
    // An entry that came during the read has asked for another.
    if (look.dueAt === dueAt) look.dueAt = look.reviewAt;
  } catch (error) {
    owner.signal.throwIfAborted();
    const isPassing = error instanceof GoogleError && error.passing;
    if (!isPassing && (await passOn(owner, app))) return;
    ledger.lastLook = { at: Date.now(), failure: failureOf(error) };
    if (needsSignIn(error)) throw error;
    owner.log.warn({ err: error, app: app.name }, 'the changelog could not be read');
    const isAwaited = (await warnThreads(owner, app, error)) || reports.length > 0 || ledger.rows.some(isPending);
    const askedMs = (error instanceof GoogleError && error.retryAfterMs) || 0;
    const waitMs = Math.max(askedMs, backoffMs(look.failures++, retryMs, isPassing ? lateLookMs : 4 * lateLookMs));
    look.dueAt = isAwaited || look.dueAt !== dueAt ? Date.now() + Math.min(waitMs, lastLookMs) : undefined;
  }
}
