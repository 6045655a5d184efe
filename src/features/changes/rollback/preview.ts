import type { Actor } from '../../../access/policy.js';
import type { Thread } from '../../../conversation/thread.js';
import type { Answer, Cause } from '../../../runtime/action.js';
import { say, STALE } from '../../../ui/answers.js';
import { explainError } from '../../../ui/failure.js';
import { reach } from '../app.js';
import { remember, shownReceipts } from '../export.js';
import { readLedger } from '../ledger/ledger.js';
import type { NewsOf } from '../news.js';
import { order, whereIs } from '../orders.js';
import type { Receipt } from '../receipts/panel.js';
import { CHANGES } from '../spec.js';
import { checkRollback } from './check.js';
import type { RollbackPreview } from './panel.js';
import { outcomeSentence } from './view.js';

const DECIDED = say('This Roll back is already decided; its message says how.');

export async function previewRollback(thread: Thread, receipt: Receipt, index: number, cause: Cause): Promise<Answer> {
  const { panels, show } = thread.part(CHANGES);
  const move = receipt.moves[index];
  if (!move) return STALE;
  if (move.rolledBackBy !== undefined) return say(`“${move.name}” was already rolled back by ${move.rolledBackBy}.`);
  if (panels('rollback').some((each) => each.move.sequence === move.sequence && each.state.stage !== 'closed'))
    return say('The preview of this Roll back is already open in the thread.');
  const app = reach(thread, thread.link.app, cause.principal);
  const preview = { type: 'rollback', id: thread.newPanelId(), receiptId: receipt.id, app: receipt.app, move } as const;
  try {
    const found = await checkRollback(app, await readLedger(app), move);
    if (typeof found === 'string') return say(outcomeSentence(preview, { kind: found }, cause.by.name));
  } catch (error) {
    thread.signal.throwIfAborted();
    thread.log.warn({ err: error }, 'a roll back could not be previewed');
    return say(`Roll back has to read the deployment first. ${explainError(error, app.name)}`);
  }
  remember(thread, preview);
  thread.copies.follow(preview.id, receipt.id);
  return show({ ...preview, state: { stage: 'open' } });
}

/** For `@Arc roll back`: the latest deployment that this thread moved. */
export async function previewLatestRollback(thread: Thread, cause: Cause): Promise<Answer> {
  const receipt = (await shownReceipts(thread)).findLast(({ moves }) => moves.length > 0);
  if (!receipt)
    return say('This thread has moved no deployment. To take back a change to the draft, write “@Arc undo”.');
  return receipt.moves.length > 1
    ? say('Several deployments were moved. Press Roll back on the receipt, for the one that you mean.')
    : previewRollback(thread, receipt, 0, cause);
}

export function confirmRollback(thread: Thread, preview: RollbackPreview, cause: Cause): Answer {
  const where = whereIs(thread);
  if (preview.state.stage !== 'open') return DECIDED;
  thread.part(CHANGES).update(preview, { state: { stage: 'running', by: cause.by } });
  return order(thread, { kind: 'rollback', id: preview.id, cause, where, move: preview.move });
}

export function cancelRollback(thread: Thread, preview: RollbackPreview, by: Actor): Answer {
  if (preview.state.stage !== 'open') return DECIDED;
  return thread
    .part(CHANGES)
    .update(preview, { state: { stage: 'closed', by, outcome: { kind: 'cancelled', by: by.name } } });
}

export async function showRollbackEnd(thread: Thread, { id, outcome }: NewsOf<'rollback-ended'>): Promise<void> {
  const { find, update } = thread.part(CHANGES);
  const preview = await find('rollback', id);
  const receipt = preview && (await find('receipt', preview.receiptId));
  if (preview?.state.stage !== 'running') return;
  const { move, state } = preview;
  update(preview, { state: { stage: 'closed', by: state.by, outcome } });
  if (outcome.kind !== 'rolled_back') return;
  thread.tellArc(`(Note from the Slack bot: the deployment ${move.path} was rolled back to versions/${move.from}.)`);
  const moves = receipt?.moves.map((each) =>
    each.sequence === move.sequence ? { ...each, rolledBackBy: state.by.name } : each,
  );
  if (receipt) update(receipt, { moves });
}
