import { setImmediate } from 'node:timers/promises';
import { areSame } from '../../google/deployments.js';
import type { Timing } from '../../process/timing.js';
import type { LockCall } from '../freeze.js';
import { approvalOf } from './approval.js';
import { isLock } from './change.js';
import { callsFor, claimOf, type Claim } from './claims.js';
import type { OwnWrite } from './own-writes.js';
import { isPending, type Maker, type Row, type Source } from './row.js';
import { CLOCK_SLACK_MS, offMs, spanOf, type Span } from './span.js';
import { signatureSchema, type Work } from './work.js';

// The changelog names no session, so whose change an entry is has to be inferred: from its author, its time, and what
// each piece of work was seen to call. Where that leaves a doubt, the answer says so.

const MOST_MAKERS = 50;
const MOST_AUTHORS = 20;
/** Which author Arc's changes carry is not published: the caller, or else the service's own agent. */
const SERVICE_AGENT = /@gcp-sa-ces[\w-]*\.iam\.gserviceaccount\.com$/;
const SYSTEM = 'system@google.com';

export interface Evidence {
  /** All work that runs or has lately ended. */
  works: Work[];
  /** The ledger's latest rows, pending ones included. */
  rows: Row[];
  writes: OwnWrite[];
  lockCalls: LockCall[];
  /** The bot's own accounts, as bare addresses. */
  identities: string[];
  /** The authors of changes that were certainly Arc's. Once there is one, no other name is taken for Arc's. */
  arcAuthors: string[];
  /** When the changelog was read. Infinity asks for the best answer now, without waiting. */
  readAt: number;
  now: number;
  timing: Pick<Timing, 'lateLookMs' | 'lastLookMs' | 'lockCallMs'>;
}

/** `isProof` if the row's author is thereby known to be Arc's. Undefined: ask again later. */
type Verdict = { source: Exclude<Source, { kind: 'pending' }>; isProof?: boolean } | undefined;

interface Suspect {
  work: Work;
  claim: Claim | undefined;
  /** How far the change lies outside the work's time. */
  offMs: number;
}

/** A session's requestor may come as `user:ann@example.com`. */
export function addressOf(account: string): string {
  return (/[^\s:/<]+@[^\s>]+/.exec(account)?.[0] ?? '').toLowerCase();
}

export function isServiceAccount(author: string): boolean {
  return author.endsWith('.gserviceaccount.com');
}

function isOurs(author: string, { identities, arcAuthors, works }: Evidence): boolean {
  const address = addressOf(author);
  if (works.some((work) => work.accounts?.includes(address))) return true;
  return !address || identities.includes(address) || arcAuthors.includes(address) || SERVICE_AGENT.test(address);
}

/** How long before the read something happened. One that lies in the future shows that the clock was set back. */
export function ageOf(time: number, readAt: number, now: number): number {
  return time > now + CLOCK_SLACK_MS ? Infinity : readAt - time;
}

/** When the work could have changed the app. */
function reachOf(work: Work, { lastLookMs }: Evidence['timing']): Span {
  const { from, until } = spanOf(work);
  return { from, until: until + (work.mayGoOn ? lastLookMs : 0) };
}

function suspectsOf(row: Row, evidence: Evidence): Suspect[] {
  const { works, rows, timing } = evidence;
  const address = addressOf(row.author);
  // Where everybody signs in, one person's address rules out the work of all others.
  const isPersonal = !!address && !isServiceAccount(address) && isOurs(address, evidence);
  const given = new Map<string, Row[]>();
  for (const each of rows) {
    const id = each.source.kind === 'turn' && each.source.makers[0].id;
    if (id && !given.get(id)?.push(each)) given.set(id, [each]);
  }
  return works
    .filter((work) => row.sequence > (work.mark ?? -Infinity))
    .filter((work) => !isPersonal || (work.accounts?.includes(address) ?? true))
    .map((work) => ({
      work,
      claim: claimOf(work, row, given.get(work.id) ?? []),
      offMs: offMs(row, reachOf(work, timing)),
    }))
    .filter(
      (suspect) =>
        suspect.offMs <= (suspect.work.mark === undefined ? CLOCK_SLACK_MS : timing.lastLookMs + CLOCK_SLACK_MS),
    );
}

const isNear = (suspect: Suspect): boolean => suspect.offMs <= CLOCK_SLACK_MS;
const isRunning = (suspect: Suspect): boolean => suspect.work.endedAt === undefined;

/** The suspects with the best kind of claim. Work that ran at that very time comes before work that ran about then. */
function likeliest(suspects: Suspect[]): Suspect[] {
  const ranks: ((suspect: Suspect) => boolean)[] = [
    ({ claim, offMs: off }) => claim === 'named' && off === 0,
    ({ claim, offMs: off }) => claim === 'possible' && off === 0,
    (each) => each.claim === 'named' && isNear(each),
    (each) => each.claim === 'possible' && isNear(each),
    ({ claim }) => claim === 'named',
    ({ claim, offMs: off }) => claim === 'remote' && off === 0,
    (each) => each.claim === 'remote' && isNear(each),
    ({ claim }) => claim === 'possible',
  ];
  const best = ranks.find((rank) => suspects.some(rank));
  return best ? suspects.filter(best) : [];
}

function makerOf(work: Work, row: Row, evidence: Evidence): Maker {
  const approval = approvalOf(work, row, evidence);
  return {
    ...signatureSchema.parse(work),
    isApproved: approval === 'approved',
    mayBeApproved: approval === 'unclear' || undefined,
  };
}

function uncertain(
  why: 'turns' | 'author' | 'unseen',
  suspects: Suspect[],
  row: Row,
  evidence: Evidence,
): NonNullable<Verdict> {
  const makers = suspects.slice(0, MOST_MAKERS).map(({ work }) => makerOf(work, row, evidence));
  return { source: { kind: 'uncertain', why, makers } };
}

/** Whether the changelog was read at least `ms` after the row was first seen and after these suspects ended. */
function hasWaited(ms: number, row: Row, suspects: Suspect[], { readAt, now }: Evidence): boolean {
  const seenAt = row.source.kind === 'pending' ? row.source.seenAt : 0;
  const since = suspects.reduce((latest, { work }) => Math.max(latest, work.endedAt ?? 0), seenAt);
  return ageOf(since, readAt, now) >= ms;
}

function isMadeBy(write: OwnWrite, row: Row, suspects: Suspect[], evidence: Evidence): boolean {
  const off = offMs(row, spanOf(write));
  const mayBeOurs = isOurs(row.author, evidence) || row.author === SYSTEM || evidence.identities.length === 0;
  const address = addressOf(row.author);
  const isPerson = !!address && address !== SYSTEM && !isServiceAccount(address);
  if (isPerson && write.account && write.account !== address) return false;
  if (row.sequence <= write.mark || off > evidence.timing.lastLookMs + CLOCK_SLACK_MS || !mayBeOurs) return false;
  const isClaimed = suspects.some((each) => each.claim === 'named' && each.offMs <= off);
  const isClosest = off <= CLOCK_SLACK_MS && !suspects.some((each) => each.claim && each.offMs <= off);
  // A change that leaves what the write wanted is the write's, unless a turn names it and the write's time does not fit.
  const contentDecides = off === 0 || !isClaimed;
  if (write.kind === 'write') {
    if (row.path !== write.path) return false;
    const left = typeof row.move === 'object' ? [{ version: row.move.to }] : row.shares;
    if (left && write.to) return areSame(left, write.shares ?? [{ version: write.to }]) && contentDecides;
    // Where the entry does not say what it left, the write still made one of those at its time.
    const hasItsEntry = evidence.rows.some(({ source }) => source.kind === 'write' && source.id === write.id);
    return isClosest || (!hasItsEntry && off <= CLOCK_SLACK_MS && contentDecides);
  }
  if (!row.inDraft) return false;
  const wanted = write.fingerprints?.[row.path];
  const leavesVersion = row.action === 'Delete' ? !wanted : !row.fingerprint || row.fingerprint === wanted;
  return (!!write.fingerprints && leavesVersion && contentDecides) || isClosest;
}

/** A change under a name that is not known to be Arc's. */
function judgeStranger(row: Row, suspects: Suspect[], evidence: Evidence): Verdict {
  if (evidence.arcAuthors.length > 0) return { source: { kind: 'elsewhere' } };
  const couldBeArc = isServiceAccount(row.author) || evidence.identities.length === 0;
  const near = suspects.filter(isNear);
  const likely = likeliest(near).filter(({ claim }) => claim === 'named' || (couldBeArc && claim === 'possible'));
  const awaited = likely.length > 0 ? likely : near;
  if (awaited.some(isRunning) && evidence.readAt !== Infinity) return undefined;
  if (likely.length === 0) return { source: { kind: 'elsewhere' } };
  // The turn's own entry may be on its way, and would show this one to be a colleague's.
  return hasWaited(evidence.timing.lateLookMs, row, likely, evidence)
    ? uncertain('author', likely, row, evidence)
    : undefined;
}

/** A change under a name that Arc writes under. */
function judgeOurs(row: Row, suspects: Suspect[], evidence: Evidence): Verdict {
  const { lateLookMs, lastLookMs } = evidence.timing;
  const likely = likeliest(suspects);
  const [first] = likely;
  const others = suspects.filter((suspect) => !likely.includes(suspect) && suspect.offMs === 0);
  const mustAnswer = evidence.readAt === Infinity;
  if (!first) return suspects.some(isRunning) && !mustAnswer ? undefined : { source: { kind: 'elsewhere' } };

  const isNamed = first.claim === 'named';
  const rivals = isNamed ? others.filter(({ claim }) => claim === 'possible') : [];
  const involved = [...likely, ...rivals];
  // Nobody waits for a receipt before their work ends, and by then more is known.
  if (involved.every(isRunning) && !mustAnswer) return undefined;

  const span = spanOf(first.work);
  const onResource = evidence.rows.filter(
    (each) =>
      each.path === row.path &&
      each.author === row.author &&
      each.sequence > (first.work.mark ?? 0) &&
      offMs(each, span) === 0,
  );
  // A change from just outside the work's time must not use up the call that explains one from inside it.
  if (first.offMs > 0 && !mustAnswer && onResource.some((each) => isPending(each) && each.action === row.action))
    return undefined;
  const isExplained = isNamed && first.offMs === 0 && onResource.length <= Math.max(1, callsFor(first.work, row));
  // Running work may have called a tool that we have not heard of yet, as after a restart.
  const unheard = isExplained ? [] : others.filter(isRunning);
  const patienceMs = isNamed && unheard.length > 0 ? lastLookMs : lateLookMs;
  const mayLearnMore = rivals.length > 0 || unheard.length > 0 || likely.some(isRunning);
  if (mayLearnMore && !hasWaited(patienceMs, row, involved, evidence)) return undefined;

  if (likely.length > 1 || (rivals.length > 0 && (onResource.length > 1 || isRunning(first))))
    return { ...uncertain('turns', involved, row, evidence), isProof: isNamed };
  // A person whose account the bot uses can edit in the console meanwhile.
  const mayBeByHand = first.claim === 'remote' && !isServiceAccount(row.author);
  if (mayBeByHand || (!isNamed && !isNear(first))) return uncertain('unseen', likely, row, evidence);
  return { source: { kind: 'turn', makers: [makerOf(first.work, row, evidence)] }, isProof: isNamed };
}

/** Whether the lock's entry holds the app's fields is not published. Without them, only its time tells it. A lock call's times are by Google's clock. */
export function lockCallOf(
  row: Row,
  { lockCalls, rows, timing }: Pick<Evidence, 'lockCalls' | 'rows' | 'timing'>,
): LockCall | undefined {
  const isBare = row.path === '' && row.action === 'Update' && !row.fingerprint;
  if (!isBare && !isLock(row)) return undefined;
  const explained = new Set(rows.map(({ source }) => source.kind === 'freeze' && source.sentAt));
  return lockCalls.find(({ locked, sentAt, endedAt = sentAt + timing.lockCallMs }) => {
    const isThen = offMs(row, { from: sentAt, until: endedAt }) <= CLOCK_SLACK_MS;
    return isThen && (isBare || row.locked === locked) && !explained.has(sentAt);
  });
}

/** Says where a pending row came from, or that it is too early to say. */
function attribute(row: Row, evidence: Evidence): Verdict {
  const lockCall = lockCallOf(row, evidence);
  if (lockCall) return { source: { kind: 'freeze', by: lockCall.by, sentAt: lockCall.sentAt } };
  const suspects = suspectsOf(row, evidence);
  const write = evidence.writes.findLast((each) => isMadeBy(each, row, suspects, evidence));
  if (write) {
    // Running work that was closer in time may have called a tool that we have not heard of yet, as after a restart.
    const off = offMs(row, spanOf(write));
    const mayLearnMore =
      suspects.some((each) => isRunning(each) && each.offMs < off) &&
      !hasWaited(evidence.timing.lastLookMs, row, [], evidence);
    const isOver = (write.endedAt !== undefined && !mayLearnMore) || evidence.readAt === Infinity;
    return isOver ? { source: { kind: write.kind, id: write.id } } : undefined;
  }
  const isArcsAccount =
    evidence.arcAuthors.length === 0 &&
    isServiceAccount(row.author) &&
    suspects.some((suspect) => suspect.claim === 'named' && isNear(suspect));
  return (isOurs(row.author, evidence) || isArcsAccount ? judgeOurs : judgeStranger)(row, suspects, evidence);
}

/** Gives a source to each of these rows that is pending and can be decided. Resolves to those rows. */
export async function decideAll(rows: Row[], evidence: Evidence): Promise<Row[]> {
  const decided: Row[] = [];
  // Rows under our own names go first, because they explain the calls that a stranger's row might be taken for.
  const pending = rows.filter(isPending);
  const [ours, others] = [true, false].map((wanted) =>
    pending.filter((row) => isOurs(row.author, evidence) === wanted),
  );
  for (const row of [...(ours ?? []), ...(others ?? [])]) {
    await setImmediate();
    const verdict = attribute(row, evidence);
    if (!verdict) continue;
    row.source = verdict.source;
    if (row.source.kind === 'freeze') row.inDraft = false;
    decided.push(row);
    const author = addressOf(row.author);
    if (verdict.isProof && author && !evidence.arcAuthors.includes(author))
      evidence.arcAuthors = [...evidence.arcAuthors, author].slice(-MOST_AUTHORS);
  }
  return decided;
}

/** Whether a pending row could still turn out to be this work's, so that its receipt had better wait. */
export function mayBeOf(work: Work, row: Row): boolean {
  return row.sequence > (work.mark ?? 0) && offMs(row, spanOf(work)) <= CLOCK_SLACK_MS;
}
