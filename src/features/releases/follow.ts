import type { Thread } from '../../conversation/thread.js';
import { stateOf } from '../../google/deployments.js';
import { HOUR_MS } from '../../process/timing.js';
import { dueBy } from '../../process/wait.js';
import type { Chore } from '../../runtime/context.js';
import { reach, type App } from '../../studio/app.js';
import { findDeployment } from '../../studio/deployments/moving.js';
import { failureOf } from '../../ui/failure.js';
import { end, markStale } from './ending.js';
import { isEvaluating } from './evaluate.js';
import { hasDraftMovedLately } from './live-draft.js';
import { noteDecision } from './record.js';
import { review } from './review.js';
import { expiryOf, RELEASES, show, type Plan, type Request } from './spec.js';
import { readStanding } from './standing.js';

// While a request waits, it follows its deployment, its evaluations and the changelog. None of this guards a release:
// the app's owner reads them again as the approval leaves.

/** After the first hour it looks so many times less often. */
const SLOWER = 10;
/** How long a run may take to show in Google's list. */
const RUN_SHOWS_MS = 3 * 60_000;

function gapMs({ plan }: Request, { timing }: Pick<App, 'timing'>): number {
  const ageMs = Date.now() - plan.askedAt;
  // A read that keeps failing, as for want of a permission, is tried ever more rarely.
  const failingMs = Date.now() - (plan.uncheckedSince ?? Infinity);
  if (failingMs >= 0) return Math.min(SLOWER * timing.feedMs, Math.max(timing.pollMs, failingMs));
  if (isEvaluating(plan))
    return timing.pollMs * (Date.now() - (plan.evaluating?.cause.at ?? plan.askedAt) < HOUR_MS ? 1 : SLOWER);
  if (plan.stale || (!plan.isSettled && ageMs < timing.lastLookMs)) return timing.lateLookMs;
  return timing.feedMs * (ageMs < HOUR_MS ? 1 : SLOWER);
}

async function compareAnew(thread: Thread, request: Request, app: App): Promise<void> {
  const { plan } = request;
  const found = await review(app, plan.deployment.id, plan.version);
  if (request.state.stage !== 'open') return undefined;
  if (typeof found === 'string') return end(thread, request, { kind: found });
  Object.assign(plan, found, { stale: undefined, setback: { outcome: { kind: 'moved' } } });
  return noteDecision(thread, request, 'compared_anew');
}

async function refresh(request: Request, app: App): Promise<void> {
  const { plan } = request;
  const { round } = plan;
  const [hasMoved, deployment, standing] = await Promise.all([
    hasDraftMovedLately(app, plan),
    findDeployment(app, plan.deployment.id),
    readStanding(app, plan, plan),
  ]);
  if (request.state.stage !== 'open' || plan.round !== round) return;
  if (hasMoved || !deployment || stateOf(deployment) !== plan.live.id) return markStale(plan);
  const { authors, makers, otherMakers, isSettled, evidence, isEditedSince, stamps } = standing;
  Object.assign(plan, { authors, makers, otherMakers, isSettled, evidence, isEditedSince, stamps });
}

/** A run that was asked for is no longer awaited once the evidence shows it, or it has had its time. */
function noteRunShown(plan: Plan, { evidence: before, evaluating }: Plan): void {
  const { evidence } = plan;
  const isNew = ([id, { own }]: [string, { own: boolean }]): boolean =>
    own && (before === 'unknown' || !(id in before.tested));
  const hasShown = evidence !== 'unknown' && Object.entries(evidence.tested).some(isNew);
  const isOver = hasShown || Date.now() - (evaluating?.sentAt ?? Infinity) > RUN_SHOWS_MS;
  if (isOver && plan.evaluating === evaluating) plan.evaluating = undefined;
}

async function follow(thread: Thread, request: Request): Promise<void> {
  const { plan } = request;
  const { followAt, stale } = plan;
  const app = reach(thread, thread.link.app, plan.principal, stale ? 'person' : 'background');
  const shown = (): string => JSON.stringify({ ...plan, followAt: 0, stamps: 0 });
  const before = shown();
  try {
    const earlier = { ...plan };
    await (stale ? compareAnew(thread, request, app) : refresh(request, app));
    noteRunShown(plan, earlier);
    plan.uncheckedSince = undefined;
  } catch (error) {
    thread.signal.throwIfAborted();
    thread.log.warn({ err: error }, 'a request for a release could not be brought up to date');
    plan.uncheckedSince ??= Date.now();
    if (plan.stale) plan.stale.failure = failureOf(error);
  }
  if (plan.followAt === followAt && (stale || !plan.stale)) plan.followAt = Date.now() + gapMs(request, app);
  if (shown() !== before) show(thread, request);
}

export function followChores(thread: Thread, request: Request): Chore[] {
  const { id, plan } = request;
  const { settings, timing } = thread.part(RELEASES).services;
  const expiry = { key: `expire ${id}`, dueAt: expiryOf(plan), run: () => end(thread, request, { kind: 'expired' }) };
  if (!settings.apps.includes(thread.link.app)) return [expiry];
  const dueAt = dueBy(plan.followAt, SLOWER * timing.feedMs);
  // Under a key of its own, a new comparison does not wait for a look that the read budget holds up.
  return [expiry, { key: `${plan.stale ? 'compare' : 'follow'} ${id}`, dueAt, run: () => follow(thread, request) }];
}
