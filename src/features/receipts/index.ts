import { defineFeature, threadPanel } from '../../conversation/feature.js';
import { askingForRelease } from '../releases/index.js';
import { askWhatToTry, tryIt } from '../test-chat/index.js';
import { loseUndo, markDiscarded, showDelay, showReceipt } from './news.js';
import { RECEIPTS } from './spec.js';
import { receiptMarkdown, renderDelay, renderDiscarded, renderReceipt } from './view.js';
import { noteTakenBack, takingChangeBack, takingMoveBack, undoing, undoWord } from './way-back.js';

/** What each turn changed, as the app's ledger has it. A receipt leads on to Try it, a release, Undo and Roll back. */
export const receipts = defineFeature(RECEIPTS, {
  words: [undoWord],
  entries: {
    receipt: { from: 'bot', apply: showReceipt },
    'receipt-delayed': { from: 'bot', apply: showDelay },
    discarded: { from: 'bot', apply: markDiscarded },
    'version-gone': { from: 'bot', apply: (thread, { receiptId }) => loseUndo(thread, receiptId, 'gone') },
  },
  panels: {
    receipt: threadPanel({
      render: renderReceipt,
      markdown: receiptMarkdown,
      // Even without a button: a later Undo marks it, and an export lists it.
      keepsButton: () => true,
      used: noteTakenBack,
      opensForm: (_, verb) => verb === 'try',
      form: (thread, { id }, answers, visitor) => tryIt(thread, id, answers, visitor),
      buttons: {
        try: (thread, _, press) => askWhatToTry(thread, press),
        undo: (thread, receipt, { visitor }) => undoing(thread, receipt, visitor),
        rollback: (thread, receipt, { visitor, index = 0 }) => takingMoveBack(thread, receipt, index, visitor),
        goback: (thread, receipt, { visitor, index = 0 }) => takingChangeBack(thread, receipt, index, visitor),
        release: (thread, _, { visitor }) => askingForRelease(thread, visitor),
      },
    }),
    delay: threadPanel({ render: renderDelay, isOpen: ({ state }) => state.kind === 'unreadable', buttons: {} }),
    discarded: threadPanel({ render: renderDiscarded, buttons: {} }),
  },
});
