import { DAY_MS } from '../../process/timing.js';
import type { App } from '../app.js';
import { claimNews, openAmong, type ClaimEntry } from '../deployments/requests.js';
import { readDeployments, type SeenEntry } from '../deployments/seen.js';
import { noteChanges, noteSighting } from '../deployments/served.js';
import { isDeployment, type Change } from '../ledger/change.js';
import type { Owner } from './owner.js';

// The owner's side of releases: what each deployment has served, and whose request for it is open.

const MOST_SAVED = 400;

export function takeSightings({ record }: Owner, { sightings }: SeenEntry): void {
  for (const each of sightings) noteSighting(record.deployments.served, each);
}

export function takeChanges({ record: { deployments } }: Owner, changes: Change[]): void {
  noteChanges(deployments.served, changes);
  if (changes.some((change) => isDeployment(change) && !change.serves)) deployments.isUnseen = true;
}

/** One try: the next read by anybody makes up for a failure. */
export async function seeDeployments(owner: Owner, app: App): Promise<void> {
  const { deployments: book } = owner.record;
  const askedAt = app.google.clock.mark();
  book.isUnseen = false;
  const deployments = await readDeployments(app).catch(() => []);
  noteSighting(book.served, { at: askedAt(), deployments });
}

/** Has the version looked at when the owner next tidies. */
function noteSaved({ record, services }: Owner, id: string): void {
  const { deployments, versions } = record;
  deployments.saved = [...deployments.saved.filter((each) => each.id !== id), { id, at: Date.now() }].slice(
    -MOST_SAVED,
  );
  versions.dueAt = Math.min(versions.dueAt ?? Infinity, Date.now() + services.timing.lastLookMs);
}

function dropHold({ record: { deployments } }: Owner, id: string): void {
  deployments.holds = openAmong(deployments.holds).filter((each) => each.id !== id);
}

export function takeHold(owner: Owner, { id, version }: Extract<ClaimEntry, { kind: 'hold' }>): void {
  owner.record.deployments.holds.push({ id, version, expiresAt: Date.now() + DAY_MS });
}

export function takeClaim(owner: Owner, { claim, replaces, principal }: Extract<ClaimEntry, { kind: 'claim' }>): void {
  const { record } = owner;
  const { deployments, jobs } = record;
  const others = openAmong(deployments.claims).filter(({ id }) => id !== claim.id);
  const held = others.find(({ deployment }) => deployment === claim.deployment);
  // One that has been approved may be leaving at this moment.
  const rival = held && (held.id !== replaces || jobs.some(({ id }) => id === held.id)) ? held : undefined;
  record.principal ??= principal;
  dropHold(owner, claim.id);
  noteSaved(owner, claim.version);
  owner.post(claimNews, claim.where.lane, { kind: 'claim-answer', id: claim.id, rival });
  if (rival) return;
  deployments.claims = [...others.filter((each) => each !== held), claim];
  if (held) owner.post(claimNews, held.where.lane, { kind: 'claim-replaced', id: held.id, by: claim.asker });
}

export function dropClaim(owner: Owner, { id, version, principal }: Extract<ClaimEntry, { kind: 'unclaim' }>): void {
  const { record } = owner;
  record.deployments.claims = record.deployments.claims.filter((each) => each.id !== id);
  record.principal ??= principal;
  dropHold(owner, id);
  noteSaved(owner, version);
}
