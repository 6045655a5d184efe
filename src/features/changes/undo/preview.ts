import type { Thread } from '../../../conversation/thread.js';
import type { Principal } from '../../../google/accounts.js';
import { hasStatus } from '../../../google/error.js';
import { lastSegment } from '../../../google/names.js';
import type { Answer } from '../../../runtime/action.js';
import { say } from '../../../ui/answers.js';
import { explainError } from '../../../ui/failure.js';
import { reach, type App } from '../app.js';
import { remember, shownReceipts } from '../export.js';
import { historySince } from '../ledger/history.js';
import { readLedger } from '../ledger/ledger.js';
import { isOvertaken, standingSince } from '../ledger/reversal.js';
import { loseUndo } from '../receipts/news.js';
import { mayUndo, type Receipt } from '../receipts/panel.js';
import { CHANGES } from '../spec.js';
import { findRival } from '../turns/rivals.js';
import { readAudience } from '../versions/live.js';
import type { Point } from '../versions/point.js';
import { noUndoSentence } from '../wording.js';
import { extentOf, linesOf } from './lines.js';
import { TOO_MANY } from './view.js';

/** Any other failure shows when the restore is tried. */
function isGone({ studio, name, lane }: App, point: Point): Promise<boolean> {
  return studio.version(name, lastSegment(point.version), lane.signal).then(
    () => false,
    (error: unknown) => hasStatus(error, 'NOT_FOUND'),
  );
}

async function tryPreview(thread: Thread, app: App, receiptId: string, point: Point): Promise<string | undefined> {
  const ledger = await readLedger(app);
  const [rows, gone, audience, rival] = await Promise.all([
    historySince(app, ledger, point.mark),
    isGone(app, point),
    readAudience(app),
    // The changes of a turn that has ended are in the list.
    findRival(thread, 0),
  ]);
  const kind = gone ? 'gone' : isOvertaken(point, ledger.reversals) ? 'overtaken' : undefined;
  if (kind) return loseUndo(thread, receiptId, kind).then(() => noUndoSentence({ kind }));
  if (!rows) return TOO_MANY;
  const standing = standingSince(point, rows, ledger.reversals);
  const extent = extentOf(standing);
  if (extent.count === 0) return 'There is nothing left to undo: the draft has been restored since.';
  const lines = (inDraft: boolean): ReturnType<typeof linesOf> =>
    linesOf(
      app,
      ledger,
      { lane: thread.name },
      standing.filter((row) => row.inDraft === inDraft),
    );
  const [discards, stays] = await Promise.all([lines(true), lines(false)]);
  const id = thread.newPanelId();
  remember(thread, { type: 'undo', id });
  thread.copies.follow(id, receiptId);
  thread.part(CHANGES).show({
    type: 'undo',
    id,
    receiptId,
    app: thread.labelOf(app.name, app.principal),
    point,
    discards,
    stays,
    ...extent,
    audience,
    rival,
    attempt: 0,
    state: { stage: 'open' },
  });
  return undefined;
}

/** Shows all that restoring the point would discard. Resolves to the reason, if it cannot. */
export function showPreview(
  thread: Thread,
  principal: Principal,
  receiptId: string,
  point: Point,
): Promise<string | undefined> {
  const { app } = thread.link;
  return tryPreview(thread, reach(thread, app, principal), receiptId, point).catch((error: unknown) => {
    thread.signal.throwIfAborted();
    thread.log.warn({ err: error }, 'an undo could not be previewed');
    return `Undo needs the changelog, to show what it would discard. ${explainError(error, app)}`;
  });
}

function whyNoUndo({ discards, noUndo, moves }: Receipt): string {
  const by = discards.at(-1)?.by;
  if (by) return by.isHere ? `Undone by ${by.name}.` : `An Undo by ${by.name} has already discarded these changes.`;
  if (!noUndo && moves.length > 0) return 'Undo takes back no deployment. “@Arc roll back” does.';
  return noUndo ? noUndoSentence(noUndo) : 'There is nothing to undo.';
}

export async function previewUndo(thread: Thread, receipt: Receipt, principal: Principal): Promise<Answer> {
  const { id } = receipt;
  if (!mayUndo(receipt)) return say(whyNoUndo(receipt));
  if (
    thread
      .part(CHANGES)
      .panels('undo')
      .some(({ receiptId, state }) => receiptId === id && state.stage !== 'closed')
  )
    return say('The preview of this Undo is already open in the thread.');
  const refusal = await showPreview(thread, principal, id, receipt.point);
  return refusal ? say(refusal) : undefined;
}

/** For `@Arc undo`: the latest receipt that can be undone, or else why the latest of all cannot. */
export async function previewLatestUndo(thread: Thread, principal: Principal): Promise<Answer> {
  const receipts = await shownReceipts(thread);
  const receipt = receipts.findLast(mayUndo) ?? receipts.at(-1);
  return receipt
    ? previewUndo(thread, receipt, principal)
    : say(
        'This thread has no receipt to undo. If one stands above, press its Undo. /arc changes lists what has changed.',
      );
}
