import { z } from 'zod';
import { previewing } from '../../conversation/confirmed/preview.js';
import { defineWrite } from '../../conversation/confirmed/write.js';
import { defineFeature } from '../../conversation/feature.js';
import type { Thread } from '../../conversation/thread.js';
import { sharesOf } from '../../google/deployments.js';
import { hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { DRAFT, type Deployment } from '../../google/studio.js';
import { Refused, type Action, type Visitor } from '../../runtime/action.js';
import type { ButtonRef } from '../../runtime/panels.js';
import { defineSpec } from '../../runtime/spec.js';
import type { App } from '../../studio/app.js';
import { readLedger } from '../../studio/ledger/ledger.js';
import { moveSchema, type Move } from '../../studio/receipt.js';
import { say } from '../../ui/answers.js';
import { literal } from '../../ui/blocks.js';
import { checkRollback } from './check.js';

const outcome = z.object({
  /** The first two are what a fresh read showed. `unchecked`: Google accepted it, and that read failed. */
  kind: z.enum(['rolled_back', 'no_effect', 'unchecked', 'moved', 'split', 'no_version', 'no_deployment']),
});

function sentence({ kind }: z.output<typeof outcome>, move: Move, about = { by: '', reference: '' }): string {
  const name = `“${move.name}”`;
  const advice = `Check it in the console. Reference: ${about.reference}`;
  return {
    rolled_back: `✅ Rolled back by ${about.by}. The bot read ${name} afterwards, and it serves ${move.fromLabel} again.`,
    no_effect: `⚠️ Google accepted the Roll back, but ${name} does not serve ${move.fromLabel}. ${advice}`,
    unchecked: `⚠️ Google accepted the Roll back, but ${name} could not be read afterwards. ${advice}`,
    moved: `Nothing was rolled back: ${name} has moved since this receipt. /arc changes shows who moved it.`,
    split: `Nothing was rolled back: ${name} has a traffic split now. Change that in the console.`,
    no_version: `Nothing was rolled back: the version ${move.fromLabel} has been deleted.`,
    no_deployment: `Nothing was rolled back: ${name} has been deleted.`,
  }[kind];
}

export const ROLLBACK = defineWrite<Move, z.output<typeof outcome>, Deployment>({
  name: 'rollback',
  title: 'Roll back',
  words: { confirm: 'Roll back', doing: 'Rolling back', noun: 'Roll back', done: 'rolled back' },
  may: 'decide',
  plan: moveSchema,
  outcome,
  success: 'rolled_back',
  sentence,
  preview({ plan: { name, from, fromLabel, toLabel } }) {
    const effect = from === DRAFT ? 'From then on every edit of the draft is live.' : 'The draft stays as it is.';
    return [
      `### Roll back ${literal(`“${name}”`)}`,
      literal(`This moves it from ${toLabel} back to ${fromLabel}, and reaches its callers at once. ${effect}`),
    ].join('\n\n');
  },
  async check({ app, owner, plan }) {
    const found = await checkRollback(app, owner.record.ledger, plan);
    return typeof found === 'string' ? { refused: { kind: found } } : { ready: found };
  },
  call: ({ app, owner, plan }, { etag }, permit) =>
    app.studio.moveDeployment(app.name, lastSegment(plan.path), { versionId: plan.from, etag }, permit, owner.signal),
  refusal: (error) => (hasStatus(error, 'ABORTED') ? { kind: 'moved' } : undefined),
  async verify({ app, owner, plan }) {
    const found = await app.studio
      .deployment(app.name, lastSegment(plan.path), owner.signal)
      .catch((error: unknown) => {
        owner.signal.throwIfAborted();
        owner.log.warn({ err: error }, 'a deployment could not be read after a roll back');
      });
    if (found && lastSegment(found.appVersion) === plan.from && sharesOf(found).length === 0)
      return { outcome: { kind: 'rolled_back' } };
    return { outcome: { kind: found ? 'no_effect' : 'unchecked' }, mayChange: true };
  },
  footprint: ({ sequence, path, from }) => ({ after: sequence, path, to: from, resources: [path, `versions/${from}`] }),
  ended(thread, { plan, state }) {
    if (state.stage === 'closed' && state.outcome.kind === 'rolled_back')
      thread.tellArc(
        `(Note from the Slack bot: the deployment ${plan.path} was rolled back to versions/${plan.from}.)`,
      );
  },
});

/** Previews taking a deployment's move back. */
export function rollingBack(
  thread: Thread,
  move: Move & { rolledBackBy?: string },
  visitor: Visitor,
  from: ButtonRef,
): Action {
  async function makePlan(app: App): Promise<Move> {
    if (move.rolledBackBy !== undefined)
      throw new Refused(say(`“${move.name}” was already rolled back by ${move.rolledBackBy}.`));
    const found = await checkRollback(app, await readLedger(app), move);
    if (typeof found === 'string') throw new Refused(say(sentence({ kind: found }, move)));
    return move;
  }
  return previewing(thread, ROLLBACK, visitor, makePlan, from);
}

/** Has a deployment serve the version that it served before a move. */
export const rollback = defineFeature(defineSpec({ name: 'rollback', uses: [] }), { writes: [ROLLBACK] });
