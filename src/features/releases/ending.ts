import type { Actor } from '../../access/policy.js';
import type { Thread } from '../../conversation/thread.js';
import type { Principal } from '../../google/accounts.js';
import { appOwnerOf, servicesOf } from '../../studio/app.js';
import { claimEntry } from '../../studio/deployments/requests.js';
import { noteMoved } from '../rollback/index.js';
import { spendOffers } from './offers.js';
import { journal, noteDecision } from './record.js';
import { beginRollout } from './rollout/state.js';
import { mayBeLive, show, startingPercent, type Outcome, type Plan, type Request } from './spec.js';

// How a request ends.

/** After these the same request can be approved again. */
const SETBACKS = ['failed', 'blocked', 'not_allowed', 'cancelled', 'stopped', 'moved', 'untested'];
/** Google was called, so these are a release's and not only its request's. */
const SENT = ['released', 'no_effect', 'unchecked', 'in_doubt', 'broke'];

export function reasonsIn({ approvals }: Plan): string | undefined {
  const given = approvals.filter(({ reason }) => reason);
  return (
    given.map(({ by, reason }) => (approvals.length > 1 ? `${by.name}: ${reason}` : reason)).join('; ') || undefined
  );
}

export function unclaim(thread: Thread, id: string, version: string, principal: Principal): void {
  thread.post(claimEntry, appOwnerOf(thread, thread.link.app), { kind: 'unclaim', id, version, principal });
}

function showEnd(thread: Thread, request: Request, by: Actor | undefined): void {
  const { plan } = request;
  Object.assign(plan, { mentions: undefined, tellsAsker: by?.id !== plan.asker.id });
  show(thread, request);
}

/** Ends a request that waits. */
export function end(thread: Thread, request: Request, outcome: Outcome, by?: Actor): void {
  const { id, plan } = request;
  request.state = { stage: 'closed', by, outcome };
  showEnd(thread, request, by);
  unclaim(thread, id, plan.version.id, plan.principal);
  noteDecision(thread, request, outcome.kind, by);
}

/** The deployment has moved, so what was approved is no longer what would change. */
export function markStale(plan: Plan): void {
  Object.assign(plan, { stale: {}, round: plan.round + 1, approvals: [], followAt: 0 });
}

/** The app's owner has said what came of an approval. */
export function afterApproval(thread: Thread, request: Request, principal: Principal): void {
  const { id, plan, state } = request;
  if (state.stage !== 'closed') return;
  const { by, outcome } = state;
  if (SENT.includes(outcome.kind)) {
    const approvers = plan.approvals.map((each) => each.by);
    const percent = startingPercent(plan);
    const reason = reasonsIn(plan);
    journal(thread, request, { id, kind: 'release', what: outcome.kind, by, approvers, reason, percent });
    if (mayBeLive(request) && !plan.rollout) {
      const { google, timing } = servicesOf(thread);
      const at = outcome.kind === 'released' ? outcome.at : undefined;
      beginRollout(plan, at ?? google.clock.now(), at !== undefined, timing.rolloutLookMs);
      plan.principal = principal;
    }
    unclaim(thread, id, plan.version.id, principal);
    noteMoved(thread, plan.deployment.id, { panelId: id, verb: 'rollback' });
    if (outcome.kind === 'released') spendOffers(thread, request, plan.asker);
    showEnd(thread, request, by ?? plan.asker);
    return;
  }
  if (plan.replacedBy) return end(thread, request, { kind: 'replaced', by: plan.replacedBy.name }, plan.replacedBy);
  if (!SETBACKS.includes(outcome.kind)) return end(thread, request, outcome as Outcome);
  noteDecision(thread, request, `not_sent_${outcome.kind}`, by);
  // Either of two approvers may be the one who is no longer an editor.
  const isDenied = outcome.kind === 'not_allowed';
  const either = plan.approvals.map((each) => each.by.name).join(' or ');
  const named = by && isDenied && either ? { ...by, name: either } : by;
  plan.approvals = isDenied ? [] : plan.approvals.slice(0, -1);
  Object.assign(plan, { setback: { by: named, outcome }, followAt: 0 });
  if (outcome.kind === 'moved' || outcome.kind === 'untested') plan.principal = principal;
  if (outcome.kind === 'moved') markStale(plan);
  request.state = { stage: 'open' };
  show(thread, request);
}
