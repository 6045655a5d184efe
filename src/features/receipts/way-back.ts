import type { Word } from '../../conversation/command.js';
import { previewing } from '../../conversation/confirmed/preview.js';
import type { Thread } from '../../conversation/thread.js';
import { lastSegment } from '../../google/names.js';
import { answering, type Action, type Visitor } from '../../runtime/action.js';
import type { Use } from '../../runtime/panels.js';
import type { App } from '../../studio/app.js';
import { mayUndo, unnamedMoves, type Receipt } from '../../studio/receipt.js';
import { noUndoSentence } from '../../studio/wording.js';
import { say, STALE } from '../../ui/answers.js';
import { rollingBack } from '../rollback/index.js';
import { planUndo, PointLost, UNDO } from '../undo/index.js';
import { loseUndo } from './news.js';
import { RECEIPTS } from './spec.js';

// A receipt leads to an Undo or a Roll back, and afterwards says that it was taken back.

function whyNoUndo({ discards, noUndo, moves }: Receipt): string {
  const by = discards.at(-1)?.by;
  if (by) return by.isHere ? `Undone by ${by.name}.` : `An Undo by ${by.name} has already discarded these changes.`;
  if (!noUndo && moves.length > 0) return 'Undo takes back no deployment. “@Arc roll back” does.';
  return noUndo ? noUndoSentence(noUndo) : 'There is nothing to undo.';
}

function telling(sentence: string): Action {
  return { may: 'decide', run: () => say(sentence) };
}

export function undoing(thread: Thread, receipt: Receipt, visitor: Visitor): Action {
  const { id } = receipt;
  if (!mayUndo(receipt)) return telling(whyNoUndo(receipt));
  const { point } = receipt;
  const makePlan = (app: App): ReturnType<typeof planUndo> =>
    planUndo(thread, app, point).catch(async (error: unknown) => {
      if (error instanceof PointLost) await loseUndo(thread, id, error.kind);
      throw error;
    });
  return previewing(thread, UNDO, visitor, makePlan, { panelId: id, verb: 'undo' });
}

export function takingMoveBack(thread: Thread, { id, moves }: Receipt, index: number, visitor: Visitor): Action {
  const move = moves[index];
  if (!move) return answering(STALE);
  const from = { panelId: id, verb: 'rollback', index: move.sequence };
  return rollingBack(thread, visitor, { deployment: lastSegment(move.path), released: move.to, from });
}

/** For a change of a deployment whose versions the changelog does not name. */
export function takingChangeBack(thread: Thread, receipt: Receipt, index: number, visitor: Visitor): Action {
  const item = unnamedMoves(receipt)[index];
  if (!item) return answering(STALE);
  return rollingBack(thread, visitor, {
    deployment: lastSegment(item.path),
    from: { panelId: receipt.id, verb: 'goback' },
  });
}

/** The ledger marks the receipts of an Undo too, but only those whose changes it still holds. */
export function noteTakenBack(thread: Thread, receipt: Receipt, { verb, index, by, resultId }: Use): void {
  const { update } = thread.part(RECEIPTS);
  const { moves, discards, inDraft } = receipt;
  if (verb === 'release') update(receipt, { mayRelease: false }, 'tidy');
  else if (verb === 'rollback')
    update(receipt, {
      moves: moves.map((move) => (move.sequence === index ? { ...move, rolledBackBy: by.name } : move)),
    });
  else if (verb === 'undo' && !discards.some(({ undo }) => undo === resultId))
    update(receipt, {
      discards: [...discards, { undo: resultId, by: { name: by.name, isHere: true }, sequences: inDraft }],
    });
}

async function receiptsIn(thread: Thread): Promise<Receipt[]> {
  const found = await Promise.all(thread.kept.ids('receipt').map((id) => thread.part(RECEIPTS).find('receipt', id)));
  return found.filter((each) => each !== undefined);
}

export const undoWord: Word = {
  word: 'undo',
  // The latest receipt that can be undone, or else why the latest of all cannot.
  async action(thread, visitor) {
    const receipts = await receiptsIn(thread);
    const receipt = receipts.findLast(mayUndo) ?? receipts.at(-1);
    return receipt
      ? undoing(thread, receipt, visitor)
      : telling(
          'This thread has no receipt to undo. If one stands above, press its Undo. /arc changes lists what has changed.',
        );
  },
};
