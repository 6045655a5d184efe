import { defineFeature, deskPanel, threadPanel } from '../../conversation/feature.js';
import type { Thread } from '../../conversation/thread.js';
import type { Principal } from '../../google/accounts.js';
import { askWhatToTry, tryIt } from '../test-chat/index.js';
import { reach } from './app.js';
import { changesCommand, showDiff, showPage, showPrivately } from './history/command.js';
import { renderDiff, renderPage } from './history/view.js';
import { orderChores } from './orders.js';
import { ownerLane } from './owner/lane.js';
import { loseUndo, markDiscarded, showDelay, showReceipt } from './receipts/news.js';
import { renderDelay, renderDiscarded, renderReceipt } from './receipts/view.js';
import {
  cancelRollback,
  confirmRollback,
  previewLatestRollback,
  previewRollback,
  showRollbackEnd,
} from './rollback/preview.js';
import { renderRollback } from './rollback/view.js';
import { CHANGES } from './spec.js';
import { prepareTurn } from './turns/prepare.js';
import { noteEnd, noteProgress, trackingChores } from './turns/tracking.js';
import { cancelUndo, confirmUndo, handOver, showUndoState, waitingUndos } from './undo/confirm.js';
import { previewLatestUndo, previewUndo } from './undo/preview.js';
import { renderPreview } from './undo/view.js';
import { readAudience, type Audience } from './versions/live.js';

export { receiptsOf } from './export.js';
export { changesDraft } from './ledger/change.js';
export * from './readers.js';
export { findRival, rivalSchema, rivalWarning } from './turns/rivals.js';
export { workEnded, workStarted } from './turns/tracking.js';
export { audienceSchema, liveSentence } from './versions/live.js';

/** The deployments whose callers would hear an edit at once. It never rejects, and waits four seconds at most. */
export function findAudience(thread: Thread, principal: Principal): Promise<Audience> {
  return readAudience(reach(thread, thread.link.app, principal));
}

/** The ledger of each app's changes, and all that is built on it: receipts, Undo, Roll back and `/arc changes`. */
export const changes = defineFeature(CHANGES, {
  lanes: [ownerLane],
  commands: [changesCommand],
  words: [
    {
      word: 'undo',
      action: (thread, { cause }) => ({
        may: 'decide',
        changesApp: true,
        run: () => previewLatestUndo(thread, cause.principal),
      }),
    },
    {
      word: 'rollback',
      verb: 'roll back',
      action: (thread, { cause }) => ({
        may: 'decide',
        changesApp: true,
        run: () => previewLatestRollback(thread, cause),
      }),
    },
  ],
  steps: { prepare: prepareTurn },
  hooks: {
    turnProgressed(thread, turn, before) {
      if (turn.said.tools !== before.tools) noteProgress(thread, turn);
    },
    turnEnded: noteEnd,
    chores: (thread) => [...trackingChores(thread), ...orderChores(thread)],
    work: waitingUndos,
    forgotten: (thread) => void (thread.part(CHANGES).state.shown = []),
  },
  entries: {
    receipt: { from: 'bot', apply: showReceipt },
    'receipt-delayed': { from: 'bot', apply: showDelay },
    discarded: { from: 'bot', apply: markDiscarded },
    'version-gone': { from: 'bot', apply: (thread, { receiptId }) => loseUndo(thread, receiptId, 'gone') },
    'undo-state': { from: 'bot', apply: showUndoState },
    'rollback-ended': { from: 'bot', apply: showRollbackEnd },
  },
  // These are kept even without a button: a later Undo marks them, and an export lists them.
  panels: {
    receipt: threadPanel({
      render: renderReceipt,
      keepsButton: () => true,
      form: (thread, { id }, answers, visitor) => tryIt(thread, id, answers, visitor),
      buttons: {
        try: (thread, _, press) => askWhatToTry(thread, press),
        undo: (thread, receipt, { visitor }) => ({
          may: 'decide',
          changesApp: true,
          run: () => previewUndo(thread, receipt, visitor.cause.principal),
        }),
        rollback: (thread, receipt, { visitor, index = 0 }) => ({
          may: 'decide',
          changesApp: true,
          run: () => previewRollback(thread, receipt, index, visitor.cause),
        }),
      },
    }),
    delay: threadPanel({ render: renderDelay, isOpen: ({ state }) => state.kind === 'unreadable', buttons: {} }),
    discarded: threadPanel({ render: renderDiscarded, buttons: {} }),
    undo: threadPanel({
      render: renderPreview,
      isOpen: ({ state }) => state.stage !== 'closed',
      keepsButton: () => true,
      buttons: {
        confirm: (thread, preview, { visitor }) => ({
          may: 'decide',
          changesApp: true,
          run: () => confirmUndo(thread, preview, visitor.cause),
        }),
        cancel: (thread, preview, { visitor }) => ({
          may: 'decide',
          anyApp: true,
          run: () => cancelUndo(thread, preview, visitor.cause.by),
        }),
      },
    }),
    rollback: threadPanel({
      render: renderRollback,
      keepsButton: () => true,
      isOpen: ({ state }) => state.stage !== 'closed',
      buttons: {
        confirm: (thread, preview, { visitor }) => ({
          may: 'decide',
          changesApp: true,
          run: () => confirmRollback(thread, preview, visitor.cause),
        }),
        cancel: (thread, preview, { visitor }) => ({
          may: 'decide',
          anyApp: true,
          run: () => cancelRollback(thread, preview, visitor.cause.by),
        }),
      },
    }),
  },
  deskPanels: {
    changes: deskPanel({
      render: renderPage,
      buttons: {
        diff: (desk, page, { visitor, index = 0 }) => ({
          may: 'use',
          app: page.app.name,
          run: () => showDiff(desk, page, index, visitor.cause),
        }),
        older: (desk, { app, trail, next }, { visitor }) => ({
          may: 'use',
          app: app.name,
          run: () => showPage(desk, app.name, next ? [...trail, next] : trail, visitor.cause),
        }),
        newer: (desk, { app, trail }, { visitor }) => ({
          may: 'use',
          app: app.name,
          run: () => showPage(desk, app.name, trail.slice(0, -1), visitor.cause),
        }),
      },
    }),
    'change-diff': deskPanel({
      render: renderDiff,
      buttons: {
        back: (desk, { page }, { visitor }) => ({
          may: 'use',
          app: page.app.name,
          run: () => showPrivately(desk, page, visitor.cause),
        }),
      },
    }),
  },
  requests: {
    undo: {
      runs: 'job',
      may: () => 'decide',
      describe: (_, __, by) => `undo by ${by.name}`,
      hasBegun: (thread) => !!thread.part(CHANGES).state.restore,
      dropped(thread, { previewId }) {
        const { panels, update } = thread.part(CHANGES);
        const preview = panels('undo').find(({ id, state }) => id === previewId && state.stage === 'waiting');
        if (preview) update(preview, { state: { stage: 'open' } });
      },
      run(thread, { previewId }, request) {
        const { panels, state } = thread.part(CHANGES);
        const preview = panels('undo').find((each) => each.id === previewId && each.state.stage === 'waiting');
        if (preview?.attempt === 0) handOver(thread, preview, request, state.restore);
        state.restore = undefined;
        return Promise.resolve();
      },
    },
  },
});
