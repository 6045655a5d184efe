import { SESSION_LIFE_MS } from '../../process/timing.js';
import { dueBy } from '../../process/wait.js';
import type { Chore } from '../../runtime/context.js';
import type { EntryKinds } from '../../runtime/entries.js';
import { defineLane, type LaneKind } from '../../runtime/lane-kind.js';
import { OWNER_KIND } from '../app.js';
import { claimEntry, type ClaimEntry } from '../deployments/requests.js';
import { seenEntry, type SeenEntry } from '../deployments/seen.js';
import { backlogNow, glanceNow } from './backlog.js';
import { dropClaim, seeDeployments, takeClaim, takeHold, takeSightings } from './deployments.js';
import { ownerEntry, type OwnerEntry } from './entries.js';
import { glanceEntry, type GlanceEntry } from './glance.js';
import { lookNow, planGlance, planLook } from './look.js';
import { Owner, OWNER_LIFE_MS } from './owner.js';
import { ownerRecord } from './record.js';
import { recoverOwner } from './recover.js';
import { ownerRestored } from './restored.js';
import { tidy } from './tidy.js';
import { reportUndos } from './undo-report.js';
import type { WriteKind } from './writes/kind.js';
import { callOff, jobChores, takeOrder, type Heed } from './writes/runner.js';

function duties(owner: Owner): Chore[] {
  const { record } = owner;
  const { principal, ledger, look, backlog, versions, reports, deployments } = record;
  const { settings, timing } = owner.services;
  const chores: Chore[] = [];
  const add = (key: string, dueAt: number | undefined, run: Chore['run'], longestMs = timing.lastLookMs): void => {
    if (dueAt !== undefined) chores.push({ key, dueAt: dueBy(dueAt, longestMs), run });
  };
  if (!owner.isPublished) add('status', 0, () => owner.publishStatus());
  if (!principal) return chores;
  // An Undo's first result does not wait for the changelog, which may be unreadable.
  if (reports.some((report) => !report.listed))
    add('report', 0, () => owner.withLedger(() => reportUndos(owner, owner.app(principal), 0)));
  else if (record.closedBy !== undefined && record.outbox.length === 0)
    add('reopen', 0, () => void (record.closedBy = undefined));
  if (!settings.apps.includes(owner.id)) return chores;
  add('look', look.dueAt, () => lookNow(owner, owner.app(principal)));
  // A feed reports nothing until the gaps are read, unless it is that they cannot be.
  if (look.isGlanceDue && (ledger.gaps.length === 0 || ledger.stuck))
    add('glance', 0, () => glanceNow(owner, owner.app(principal, 'background')));
  if (ledger.gaps.length > 0 || ledger.isUnreviewed)
    add('backlog', backlog.dueAt ?? 0, () => backlogNow(owner, owner.app(principal, 'background')));
  if (deployments.isUnseen && ledger.from !== undefined)
    add('deployments', 0, () => seeDeployments(owner, owner.app(principal, 'background')));
  if (settings.restorePoints || deployments.saved.length > 0)
    add('tidy', versions.dueAt, () => tidy(owner, owner.app(principal, 'background')), 2 * SESSION_LIFE_MS);
  return chores;
}

/** `writes` are the kinds of confirmed write that features have declared. */
export function ownerLane(writes: WriteKind[], heed: Heed): LaneKind {
  // An order stands for a person's wish, and the gate checks that person as it leaves.
  const entries: EntryKinds<Owner, OwnerEntry> = {
    look: { from: 'bot', apply: planLook },
    write: { from: 'bot', apply: (owner, order) => takeOrder(owner, writes, order) },
    cancel: { from: 'bot', apply: (owner, entry) => callOff(owner, writes, entry) },
  };
  const glances: EntryKinds<Owner, GlanceEntry> = { glance: { from: 'bot', apply: planGlance } };
  const sightings: EntryKinds<Owner, SeenEntry> = { seen: { from: 'bot', apply: takeSightings } };
  const claims: EntryKinds<Owner, ClaimEntry> = {
    hold: { from: 'bot', apply: takeHold },
    claim: { from: 'bot', apply: takeClaim },
    unclaim: { from: 'bot', apply: dropClaim },
  };
  return defineLane({
    name: OWNER_KIND,
    class: Owner,
    // A job whose plan cannot be parsed would never end.
    record: ownerRecord.refine(({ jobs }) =>
      jobs.every((job) => writes.find(({ name }) => name === job.write)?.plan.safeParse(job.plan).success),
    ),
    recover: recoverOwner,
    restored: ownerRestored,
    lifeMs: () => OWNER_LIFE_MS,
    chores: (owner) => [...jobChores(owner, writes, heed), ...duties(owner)],
    entries: [
      [ownerEntry, entries],
      [glanceEntry, glances],
      [seenEntry, sightings],
      [claimEntry, claims],
    ],
  });
}
