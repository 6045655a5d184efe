import { defineWrite } from '../../conversation/confirmed/write.js';
import { faultOf, hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { DRAFT, type Deployment } from '../../google/studio.js';
import { commonEntry } from '../../runtime/entries.js';
import { unmoved, verifyMove } from '../../studio/deployments/moving.js';
import { noteRolledBack, noteSighting } from '../../studio/deployments/served.js';
import { noteInJournal } from '../../studio/journal/entry.js';
import type { Owner } from '../../studio/owner/owner.js';
import type { Job } from '../../studio/owner/record.js';
import { lookUpVersion, mayServeDraft } from './plan.js';
import { outcomeSchema, planSchema, ROLLBACKS, type Outcome, type Plan } from './spec.js';
import { preview, sentence, warnings } from './view.js';

function servedAt({ shares, to }: Plan): NonNullable<Plan['shares']> {
  return shares ?? [{ version: to }];
}

/** Has the message of the release that was taken back say so, wherever the Roll back was asked for. */
function markRelease(owner: Owner, { id, cause }: Job, path: string, left: string[]): void {
  const release = owner.record.ledger.writes.findLast(
    (each) => each.kind === 'write' && each.asker && each.path === path && left.includes(each.to ?? ''),
  );
  const used = { kind: 'used', by: cause.by, resultId: id } as const;
  if (release)
    owner.post(commonEntry, release.where.lane, { ...used, button: { panelId: release.id, verb: 'rollback' } });
}

export const ROLLBACK = defineWrite<Plan, Outcome, Deployment>({
  name: 'rollback',
  title: 'Roll back',
  words: { confirm: 'Roll back', doing: 'Rolling back', noun: 'Roll back', done: 'rolled back' },
  may: 'decide',
  plan: planSchema,
  outcome: outcomeSchema,
  success: 'rolled_back',
  retries: ['locked'],
  isUrgent: true,
  sentence,
  preview,
  warnings,
  terms: ({ freezeId }) => ({ effect: 'move', passesFreeze: freezeId }),
  async check({ app, owner: { record }, plan }) {
    const { path, from, etag, sequence } = plan;
    const id = lastSegment(path);
    if (from === DRAFT && !mayServeDraft(app, id)) return { refused: { kind: 'no_draft' } };
    const isGone = (await lookUpVersion(app, from)) === 'deleted';
    const at = app.google.clock.now();
    const found = await unmoved(app, record.ledger, { id, serves: servedAt(plan), etag, sequence }, 'unmoved');
    if (typeof found === 'string') return { refused: { kind: found } };
    noteSighting(record.deployments.served, { at, deployments: [found] });
    return isGone ? { refused: { kind: 'no_version' } } : { ready: found };
  },
  call: ({ app, owner, plan: { path, from, shares } }, { etag }, permit) =>
    app.studio.moveDeployment(
      app.name,
      lastSegment(path),
      { versionId: from, etag, endsSplit: !!shares },
      permit,
      owner.signal,
    ),
  refusal(error) {
    if (hasStatus(error, 'ABORTED')) return { kind: 'moved' };
    return hasStatus(error, 'FAILED_PRECONDITION') ? { kind: 'locked', detail: faultOf(error).detail } : undefined;
  },
  async verify({ app, owner, plan, job }, isDone) {
    const { served } = owner.record.deployments;
    const id = lastSegment(plan.path);
    const found = await verifyMove(app, served, id, [{ version: plan.from }]);
    const left = servedAt(plan).flatMap(({ version }) => (version === plan.from ? [] : version));
    if (found.kind === 'moved' || (found.kind === 'unchecked' && isDone)) noteRolledBack(served, id, left, found.at);
    if (found.kind === 'moved') markRelease(owner, job, plan.path, left);
    return found.kind === 'moved'
      ? { outcome: { kind: 'rolled_back' } }
      : { outcome: { kind: found.kind }, mayChange: true };
  },
  footprint: ({ sequence, path, from, to, shares }) => ({
    after: sequence,
    path,
    to: from,
    from: shares ? undefined : to,
    shares: shares && [{ version: from }],
    resources: [path, `versions/${from}`],
  }),
  ended(thread, { id, plan, state }) {
    if (state.stage !== 'closed') return;
    const { path, name, from, to, fromLabel, toLabel } = plan;
    const { kind } = state.outcome;
    const bare = (label: string): string => label.replace(/^“(.*)”$/, '$1');
    if (['rolled_back', 'no_effect', 'unchecked', 'in_doubt'].includes(kind))
      noteInJournal(thread, thread.link.app, {
        id,
        at: Date.now(),
        kind: 'rollback',
        what: kind,
        by: state.by,
        resource: { path, name },
        version: { id: from, name: bare(fromLabel) },
        previous: { id: to, name: bare(toLabel) },
        where: { channel: thread.place.channel, root: thread.root },
      });
    if (kind !== 'rolled_back') return;
    thread.part(ROLLBACKS).state.moved = { deployment: lastSegment(path) };
    thread.tellArc(`(Note from the Slack bot: the deployment ${path} was rolled back to versions/${from}.)`, 'beside');
  },
});
