import { z } from 'zod';
import { actorSchema } from '../../../access/policy.js';
import { cancel, confirm } from '../../../conversation/confirmed/decisions.js';
import { confirming } from '../../../conversation/confirmed/preview.js';
import { outcomeText } from '../../../conversation/confirmed/view.js';
import { defineWrite, unfinished, type WritePanel } from '../../../conversation/confirmed/write.js';
import { threadPanel } from '../../../conversation/feature.js';
import type { Thread } from '../../../conversation/thread.js';
import type { Principal } from '../../../google/accounts.js';
import { areSame, percentIn, servedBy } from '../../../google/deployments.js';
import { hasStatus } from '../../../google/error.js';
import { shareSchema, type Deployment, type Share } from '../../../google/studio.js';
import type { Action, Answer } from '../../../runtime/action.js';
import type { Press } from '../../../runtime/panels.js';
import { findDeployment, verifyMove } from '../../../studio/deployments/moving.js';
import { MARKDOWN, MRKDWN } from '../../../studio/wording.js';
import { say } from '../../../ui/answers.js';
import { actions, markup, notification, section } from '../../../ui/blocks.js';
import type { Buttons } from '../../../ui/buttons.js';
import { journal } from '../record.js';
import { EVERYBODY, sharesAt, sightSchema, WIDER_PERCENT } from '../rollout-spec.js';
import { findRequest, RELEASES, show, type Plan, type Request } from '../spec.js';
import { sightOf } from './sight.js';
import { isOver, noteServes, splitOf } from './state.js';

// Widen and Finish. The release's message is their preview, so each is confirmed by the press that asks for it.

const planSchema = z.object({
  request: z.string(),
  deployment: z.object({ id: z.string(), name: z.string() }),
  version: z.string(),
  percent: z.number(),
  /** What the message showed at the press, and what callers are to get. */
  seen: z.array(shareSchema),
  wanted: z.array(shareSchema),
  sequence: z.number(),
  approvers: z.array(actorSchema),
});
type Step = z.output<typeof planSchema>;

const outcomeSchema = z.object({
  kind: z.enum(['widened', 'no_effect', 'unchecked', 'moved']),
  /** What the deployment was found to serve. */
  sight: sightSchema.optional(),
});
type Outcome = z.output<typeof outcomeSchema>;
type Panel = WritePanel<Step, Outcome>;

const NAMED = {
  name: 'rollout',
  title: 'Rollout',
  words: { confirm: 'Widen', doing: 'Widening', noun: 'rollout’s step', done: 'changed' },
};
const SENT = ['widened', 'no_effect', 'unchecked', 'in_doubt'];

function audience({ percent, deployment }: Step): string {
  return `${percent === EVERYBODY ? 'all' : `${percent}% of the`} callers of “${deployment.name}”`;
}

function sentence({ kind }: Outcome, step: Step, { by, reference }: { by: string; reference: string }): string {
  const name = `“${step.deployment.name}”`;
  const advice = `Check it in the console. Reference: ${reference}`;
  return {
    widened: `✅ ${by} widened the release to ${audience(step)}.`,
    no_effect: `⚠️ Google accepted ${by}’s step, but ${name} does not show it. ${advice}`,
    unchecked: `⚠️ Google accepted ${by}’s step, but ${name} could not be read afterwards. ${advice}`,
    moved: `Nothing was changed: ${name} has moved since ${by} saw it. The release’s message shows what it serves now.`,
  }[kind];
}

const WORDING = { ...NAMED, sentence };

const stepKind = threadPanel({
  render(panel: Panel, button: Buttons<'cancel'>) {
    const { state, plan } = panel;
    const text =
      state.stage === 'waiting' || state.stage === 'sent'
        ? MRKDWN.text(`⏳ ${state.by.name} is widening the release to ${audience(plan)}…`)
        : outcomeText(MRKDWN, WORDING, panel);
    const blocks = [section(markup(text)), ...(state.stage === 'waiting' ? actions(button('cancel', 'Cancel')) : [])];
    return [{ text: notification(`The rollout on “${plan.deployment.name}”`), blocks }];
  },
  markdown: (panel) => outcomeText(MARKDOWN, WORDING, panel),
  isOpen: ({ state, owesFollowUp }) => state.stage !== 'closed' || !!owesFollowUp,
  keepsButton: () => true,
  buttons: {
    cancel: (thread, panel, { visitor }) => ({
      may: 'decide',
      anyApp: true,
      run: () => cancel(thread, NAMED, panel, visitor),
    }),
  },
});

async function afterStep(thread: Thread, { id, plan: step, state }: Panel, principal: Principal): Promise<void> {
  const request = await findRequest(thread, step.request);
  const rollout = request?.plan.rollout;
  if (!request || !rollout || state.stage !== 'closed') return;
  const { outcome, by } = state;
  const sight = 'sight' in outcome ? outcome.sight : undefined;
  if (SENT.includes(outcome.kind)) {
    const { percent, approvers } = step;
    journal(thread, request, { id, kind: 'rollout', what: outcome.kind, by, approvers, percent });
    rollout.wanted = step.wanted;
    request.plan.principal = principal;
  }
  if (sight) noteServes(request.plan, rollout, sight);
  rollout.lookAt = Date.now() + (sight ? thread.part(RELEASES).services.timing.rolloutLookMs : 0);
  show(thread, request);
}

export const STEP = defineWrite<Step, Outcome, Deployment>({
  ...WORDING,
  may: 'decide',
  plan: planSchema,
  outcome: outcomeSchema,
  success: 'widened',
  panel: stepKind,
  preview: ({ plan }) => audience(plan),
  terms: () => ({ effect: 'move' }),
  async check({ app, plan: { deployment, seen, version } }) {
    const found = await findDeployment(app, deployment.id);
    if (found && areSame(servedBy(found), seen)) return { ready: found };
    return { refused: { kind: 'moved', sight: await sightOf(app, found, [version]) } };
  },
  call: ({ app: { studio, name }, owner, plan: { deployment, version, percent, wanted } }, { etag }, permit) =>
    percent === EVERYBODY
      ? studio.moveDeployment(name, deployment.id, { versionId: version, etag, endsSplit: true }, permit, owner.signal)
      : studio.splitDeployment(name, deployment.id, { shares: wanted, etag }, permit, owner.signal),
  refusal: (error) => (hasStatus(error, 'ABORTED') ? { kind: 'moved' } : undefined),
  async verify({ app, owner, plan: { deployment, wanted } }) {
    const { kind, at } = await verifyMove(app, owner.record.deployments.served, deployment.id, wanted);
    if (kind !== 'moved') return { outcome: { kind }, mayChange: true };
    return { outcome: { kind: 'widened', sight: { serves: wanted, at } } };
  },
  footprint({ deployment, version, wanted, sequence, approvers }) {
    const path = `deployments/${deployment.id}`;
    return { after: sequence, path, to: version, shares: wanted, approvers, resources: [path, `versions/${version}`] };
  },
  ended: afterStep,
});

/** The step that is on its way, if any. */
export function stepUnderWay(thread: Thread, { id }: Request): Panel | undefined {
  return (unfinished(thread, NAMED) as Panel[]).find(({ plan }) => plan.request === id);
}

/** What callers would get at this share. Undefined if that is no step from here. Of three versions, no one is "the rest". */
export function sharesAfter(plan: Plan, percent: number): Share[] | undefined {
  const { id } = plan.version;
  const split = splitOf(plan);
  const [other, third] = split?.filter(({ version }) => version !== id) ?? [];
  if (!other) return undefined;
  const isWider = !third && (percentIn(split, id) ?? 0) < WIDER_PERCENT;
  return percent === EVERYBODY || isWider ? sharesAt(percent, id, other.version) : undefined;
}

export function stepping(thread: Thread, request: Request, { visitor, index }: Press, percent: number): Action {
  function run(): Answer {
    const { plan, app } = request;
    const { rollout, rolledBackBy } = plan;
    const [seen, wanted] = [splitOf(plan), sharesAfter(plan, percent)];
    const busy = stepUnderWay(thread, request)?.state;
    if (rolledBackBy !== undefined) return say(`${rolledBackBy} has rolled this release back, so nothing was done.`);
    if (isOver(plan)) return say('Something else has taken this release’s place, so nothing was done.');
    if (busy && 'by' in busy) return say(`${busy.by?.name} is widening it at this moment. Nothing more was done.`);
    if (!seen || !wanted || index !== rollout?.round)
      return say('The shares have changed since you saw them, so nothing was done. Look at the release again.');
    const step: Step = {
      request: request.id,
      deployment: plan.deployment,
      version: plan.version.id,
      percent,
      seen,
      wanted,
      sequence: plan.live.sequence,
      approvers: plan.approvals.map(({ by }) => by),
    };
    const panel: Panel = { type: NAMED.name, id: thread.newPanelId(), app, plan: step, state: { stage: 'open' } };
    thread.kept.add(panel);
    thread.copies.follow(panel.id, request.id);
    return confirm(thread, NAMED, panel, visitor.cause);
  }
  return { ...confirming(thread, 'decide', visitor, { effect: 'move' }), run };
}
