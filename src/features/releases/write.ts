import { defineWrite } from '../../conversation/confirmed/write.js';
import { hasStatus, undefinedIfGone } from '../../google/error.js';
import type { Deployment } from '../../google/studio.js';
import { within } from '../../process/wait.js';
import type { App } from '../../studio/app.js';
import { unmoved, verifyMove } from '../../studio/deployments/moving.js';
import { openAmong } from '../../studio/deployments/requests.js';
import { noteSighting } from '../../studio/deployments/served.js';
import { requestKind } from './answers.js';
import { afterApproval, reasonsIn } from './ending.js';
import { doubtOf, isGraver, type Doubt } from './evidence-spec.js';
import { hasDraftMoved } from './live-draft.js';
import { sentence } from './sentences.js';
import { barredIn, doubtIn, NAMED, outcomeSchema, planSchema, wantedBy, type Outcome, type Plan } from './spec.js';
import { readStanding } from './standing.js';
import { changesMarkdown } from './view.js';

/** A Roll back may be waiting behind this, so it is not waited for long. */
async function doubtNow(app: App, plan: Plan): Promise<Doubt | undefined> {
  const standing = await within(app.timing.lockCallMs, readStanding(app, plan, plan));
  return doubtOf(standing?.evidence ?? 'unknown');
}

/** Has a deployment serve the version of a request, which is its preview. */
export const RELEASE = defineWrite<Plan, Outcome, Deployment>({
  ...NAMED,
  may: 'decide',
  plan: planSchema,
  outcome: outcomeSchema,
  success: 'released',
  panel: requestKind,
  preview: ({ plan }) => changesMarkdown(plan),
  sentence,
  terms: (plan, rules) => ({
    effect: 'move',
    barred: () => barredIn(plan, rules),
    seconders: plan.approvals.slice(0, -1).map(({ by }) => by),
  }),
  async check({ app, owner: { record }, plan, job }) {
    const { deployment, version, live } = plan;
    const { claims, served } = record.deployments;
    const rival = openAmong(claims).find((each) => each.deployment === deployment.id && each.id !== job.id);
    if (rival) return { refused: { kind: 'replaced', by: rival.asker.name } };
    const saved = await app.studio.versionSummary(app.name, version.id, app.lane.signal).catch(undefinedIfGone);
    if (!saved) return { refused: { kind: 'no_version' } };
    if (await hasDraftMoved(app, plan)) return { refused: { kind: 'moved' } };
    const isUntested = isGraver(await doubtNow(app, plan), doubtIn(plan));
    const at = app.google.clock.now();
    const found = await unmoved(
      app,
      record.ledger,
      { ...live, id: deployment.id, serves: [{ version: live.id }] },
      'moved',
    );
    if (typeof found === 'string') return { refused: { kind: found } };
    noteSighting(served, { at, deployments: [found] });
    return isUntested ? { refused: { kind: 'untested' } } : { ready: found };
  },
  call({ app: { studio, name }, owner, plan }, { etag }, permit) {
    const { deployment, version } = plan;
    const shares = wantedBy(plan);
    return shares.length > 1
      ? studio.splitDeployment(name, deployment.id, { shares, etag }, permit, owner.signal)
      : studio.moveDeployment(name, deployment.id, { versionId: version.id, etag }, permit, owner.signal);
  },
  refusal: (error) => (hasStatus(error, 'ABORTED') ? { kind: 'moved' } : undefined),
  async verify({ app, owner, plan }) {
    const { kind, at } = await verifyMove(app, owner.record.deployments.served, plan.deployment.id, wantedBy(plan));
    return kind === 'moved' ? { outcome: { kind: 'released', at } } : { outcome: { kind }, mayChange: true };
  },
  footprint(plan) {
    const { deployment, version, live, asker, approvals } = plan;
    const path = `deployments/${deployment.id}`;
    const people = { asker, approvers: approvals.map(({ by }) => by), reason: reasonsIn(plan) };
    const shares = wantedBy(plan);
    return {
      after: live.sequence,
      path,
      to: version.id,
      from: live.id,
      shares: shares.length > 1 ? shares : undefined,
      ...people,
      resources: [path, `versions/${version.id}`],
    };
  },
  ended: afterApproval,
});
