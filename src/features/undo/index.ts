import { showPreview } from '../../conversation/confirmed/preview.js';
import { defineWrite, type ConfirmedWrite } from '../../conversation/confirmed/write.js';
import { defineFeature } from '../../conversation/feature.js';
import { noteForArc } from '../../conversation/ledger/note.js';
import type { Thread } from '../../conversation/thread.js';
import { hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import type { Principal } from '../../google/principal.js';
import { Refused } from '../../runtime/action.js';
import { defineSpec } from '../../runtime/spec.js';
import { reach } from '../../studio/app.js';
import { explainError } from '../../ui/failure.js';
import { checkUndo, type UndoReady } from './check.js';
import { planUndo } from './plan.js';
import { undoOutcome, undoPlan, type UndoOutcome, type UndoPanel, type UndoPlan } from './spec.js';
import { clearUndo, prepareUndo } from './traces.js';
import { verifyUndo } from './verify.js';
import { undoPreview, undoSentence, undoWarnings } from './view.js';

export { planUndo, PointLost } from './plan.js';
export { keysAtRisk, repairOf } from './traces.js';

/** The preview was out of date, so a new one follows it. */
async function previewAgain(thread: Thread, { plan, from }: UndoPanel, principal: Principal): Promise<void> {
  const app = reach(thread, thread.link.app, principal);
  try {
    showPreview(thread, UNDO, await planUndo(thread, app, plan.point), principal, from);
  } catch (error) {
    thread.signal.throwIfAborted();
    thread.notice(
      error instanceof Refused ? error.answer.text : `Undo has to read the app first. ${explainError(error, app.name)}`,
    );
  }
}

export const UNDO: ConfirmedWrite<UndoPlan, UndoOutcome, UndoReady> = defineWrite({
  name: 'undo',
  title: 'Undo',
  words: { confirm: 'Restore', doing: 'Restoring', noun: 'restore', done: 'restored' },
  may: 'decide',
  plan: undoPlan,
  outcome: undoOutcome,
  success: 'restored',
  audited: { broke: 'failed', gone: 'failed', too_many: 'refused' },
  preview: undoPreview,
  warnings: undoWarnings,
  sentence: undoSentence,
  check: checkUndo,
  prepare: prepareUndo,
  call: ({ app, owner, plan }, _, permit) =>
    app.studio.restore(app.name, lastSegment(plan.point.version), permit, owner.signal),
  refusal: (error) => (hasStatus(error, 'NOT_FOUND') ? { kind: 'gone' } : undefined),
  verify: verifyUndo,
  clear: clearUndo,
  footprint: ({ point, head }, ready) => ({
    after: head,
    point,
    fingerprints: ready?.saved.fingerprints,
    resources: ready?.resources,
  }),
  async ended(thread, panel, principal) {
    if (panel.state.stage !== 'closed') return;
    const { outcome, discarded = [] } = panel.state;
    const mayHaveRun = ['restored', 'unchecked', 'in_doubt', 'broke'].includes(outcome.kind);
    if (mayHaveRun || discarded.length > 0) thread.tellArc(noteForArc(outcome.kind === 'restored'));
    if (outcome.kind === 'outdated') await previewAgain(thread, panel, principal);
  },
});

/** Restores the draft to the point from before a turn. */
export const undo = defineFeature(defineSpec({ name: 'undo', uses: [] }), { writes: [UNDO] });
