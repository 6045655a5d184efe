import { GoogleError, needsSignIn } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import type { Changelog } from '../../google/studio.js';
import { backoffMs } from '../../process/wait.js';
import { failureOf } from '../../ui/failure.js';
import type { App } from '../app.js';
import { addressOf, CLOCK_SLACK_MS } from '../ledger/attribution.js';
import { listWork } from '../ledger/boards.js';
import { isDeployment, versionsAddedBy, type Change } from '../ledger/change.js';
import { readBack } from '../ledger/changelog.js';
import { hasRead, noteRead } from '../ledger/ledger.js';
import { bySequence, isPending, type Row } from '../ledger/row.js';
import { auditOf } from './audit.js';
import type { OwnerEntry } from './entries.js';
import { noteGone } from './gone.js';
import type { Owner } from './owner.js';
import { review } from './review.js';

const MOST_IDENTITIES = 20;

const least = (a: number | undefined, b: number | undefined): number | undefined =>
  a === undefined || b === undefined ? (a ?? b) : Math.min(a, b);

export function noteIdentity({ record: { ledger } }: Owner, identity: string | undefined): void {
  const address = addressOf(identity ?? '');
  if (address && !ledger.identities.includes(address))
    ledger.identities = [...ledger.identities, address].slice(-MOST_IDENTITIES);
}

export function planLook(owner: Owner, entry: Extract<OwnerEntry, { kind: 'look' }>): void {
  const { record } = owner;
  const { look, ledger, versions } = record;
  const { mark, since } = entry;
  record.principal = entry.principal;
  noteIdentity(owner, entry.identity);
  const isEarlier =
    mark === undefined ? (since ?? Infinity) < (look.beganAt ?? Infinity) : mark < (ledger.from ?? Infinity);
  if (isEarlier) {
    const byTime = mark === undefined ? since : undefined;
    look.back = { mark: least(look.back?.mark, mark), since: least(look.back?.since, byTime) };
  }
  look.dueAt = Date.now();
  if (since !== undefined) look.reviewAt = least(look.reviewAt, Date.now() + owner.services.timing.lateLookMs);
  // Listing 150 versions takes six reads, so a run of edits shares one tidying.
  if (entry.tidy || (versions.count === undefined && versions.dueAt === undefined))
    versions.dueAt = Math.min(versions.tidiedAt, Date.now()) + owner.services.timing.lateLookMs;
}

function noteDeployments({ record: { versions } }: Owner, changes: Change[]): void {
  for (const { path, action, move } of changes.filter(isDeployment)) {
    if (typeof move === 'object') versions.previous[path] = move.from;
    else if (action === 'Delete') delete versions.previous[path];
  }
}

/** Adds what is new in the changelog to the ledger, as pending rows. */
async function readNew(owner: Owner, app: App): Promise<void> {
  const { ledger, look, versions } = owner.record;
  const { back } = look;
  const { from = Infinity, cursor, floor } = ledger;
  const isAskedFor = ({ sequenceNumber, createTime }: Changelog): boolean =>
    sequenceNumber > (back?.mark ?? Infinity) || Date.parse(createTime) >= (back?.since ?? Infinity) - CLOCK_SLACK_MS;
  const depth = from === Infinity ? Infinity : Math.max(floor, Math.min(cursor, look.depth ?? cursor));
  const deleted: string[] = [];
  let added = 0;
  const { changes, taken, mark, isCut } = await readBack(
    app,
    (entry) => (entry.sequenceNumber > from ? !hasRead(ledger, entry.sequenceNumber) : isAskedFor(entry)),
    (entry) => entry.sequenceNumber <= depth && !isAskedFor(entry),
    (entry) => {
      if (versionsAddedBy(entry) > 0) added++;
      if (versionsAddedBy(entry) < 0) deleted.push(lastSegment(entry.resource));
    },
  );
  await noteGone(owner, app, deleted);

  const seenAt = Date.now();
  const oldest = Math.min(...taken);
  ledger.rows = [
    ...ledger.rows,
    ...changes.map((change): Row => ({ ...change, source: { kind: 'pending', seenAt } })),
  ].toSorted(bySequence);
  ledger.from = Math.min(from, back?.mark ?? mark, oldest - 1);
  ledger.cursor = Math.max(cursor, mark);
  noteRead(ledger, taken);
  noteDeployments(owner, changes);
  look.beganAt ??= seenAt;
  if (look.back === back) look.back = undefined;
  if (versions.count !== undefined) versions.count += added;
  if (!isCut) return;
  ledger.wholeAfter = oldest - 1;
  owner.log.warn(
    { app: app.name, before: oldest },
    'the changelog held more than the bot reads at once; older entries are skipped',
  );
  owner.attest({ kind: 'changes', user: '', outcome: 'skipped' });
}

/** Brings the ledger up to date, and does all that follows from it. Rejects if the changelog cannot be read. */
export function catchUp(owner: Owner, app: App): Promise<void> {
  return owner.withLedger(async () => {
    const { look } = owner.record;
    const readAt = Date.now();
    await readNew(owner, app);
    look.readAt = readAt;
    look.failures = 0;
    look.tried = [];
    look.failingSince = undefined;
    await review(owner, app, readAt);
    owner.record.ledger.lastLook = { at: readAt };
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
