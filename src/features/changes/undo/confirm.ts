import type { Actor } from '../../../access/policy.js';
import type { Work } from '../../../conversation/hooks.js';
import type { Thread } from '../../../conversation/thread.js';
import type { Answer, Cause } from '../../../runtime/action.js';
import { say } from '../../../ui/answers.js';
import type { NewsOf } from '../news.js';
import { order, whereIs } from '../orders.js';
import { loseUndo } from '../receipts/news.js';
import { CHANGES } from '../spec.js';
import { noteForArc } from './note.js';
import { mayRetry, type Preview } from './panel.js';
import { showPreview } from './preview.js';

const DECIDED = say('This Undo is already decided; its message says how.');

/** Hands the Undo to the app's owner. `sent` is for one that the first release had already sent. */
export function handOver(thread: Thread, preview: Preview, cause: Cause, sent?: { operation?: string }): void {
  const where = whereIs(thread);
  const { id, point, head, count, attempt } = preview;
  thread.part(CHANGES).update(preview, { state: { stage: 'waiting', by: cause.by }, attempt: attempt + 1 });
  order(thread, { kind: 'undo', id, cause, where, point, head, count, sent });
}

export function confirmUndo(thread: Thread, preview: Preview, cause: Cause): Answer {
  return preview.state.stage === 'open' || mayRetry(preview.state) ? handOver(thread, preview, cause) : DECIDED;
}

export function cancelUndo(thread: Thread, preview: Preview, by: Actor): Answer {
  const { id, state, attempt } = preview;
  if (state.stage === 'restoring') return say('The restore has already been sent, and cannot be called off.');
  if (state.stage === 'closed') return DECIDED;
  // Only the owner knows whether it has left.
  if (state.stage === 'waiting' && attempt > 0) return order(thread, { kind: 'cancel', id, by: by.name });
  return thread
    .part(CHANGES)
    .update(preview, { state: { stage: 'closed', outcome: { kind: 'cancelled', by: by.name } } });
}

/** Stop ends an Undo that still waits. */
export function waitingUndos(thread: Thread): Work[] {
  return thread
    .part(CHANGES)
    .panels('undo')
    .flatMap((preview) =>
      preview.state.stage === 'waiting' && preview.attempt > 0
        ? [{ panelId: preview.id, owner: preview.state.by, stop: (by: Actor) => void cancelUndo(thread, preview, by) }]
        : [],
    );
}

/** The ledger marks the receipts that it issued. One of the first release is marked here. */
async function markOwnReceipt(thread: Thread, { id, receiptId }: Preview, by: Actor): Promise<void> {
  const { find, update } = thread.part(CHANGES);
  const receipt = await find('receipt', receiptId);
  if (!receipt || receipt.discards.some(({ undo }) => undo === id)) return;
  update(receipt, {
    discards: [...receipt.discards, { undo: id, by: { name: by.name, isHere: true }, sequences: receipt.inDraft }],
  });
}

export async function showUndoState(thread: Thread, { id, state, principal }: NewsOf<'undo-state'>): Promise<void> {
  const { find, update } = thread.part(CHANGES);
  const preview = await find('undo', id);
  if (!preview) return;
  const isFirstResult = preview.state.stage !== 'closed';
  update(preview, { state });
  if (state.stage !== 'closed' || !isFirstResult) return;
  const { kind } = state.outcome;
  if (
    ['restored', 'unchecked', 'differs', 'in_doubt', 'broke'].includes(kind) &&
    (kind !== 'differs' || state.discarded?.length)
  )
    thread.tellArc(noteForArc(kind === 'restored'));
  if (kind === 'restored' && state.by) await markOwnReceipt(thread, preview, state.by);
  if (kind === 'gone' || kind === 'overtaken') await loseUndo(thread, preview.receiptId, kind);
  const refusal = kind === 'outdated' && (await showPreview(thread, principal, preview.receiptId, preview.point));
  if (refusal) thread.notice(refusal);
}
