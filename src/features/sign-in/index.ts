import { defineFeature } from '../../conversation/feature.js';
import { hasActed } from '../../conversation/fold/state.js';
import { commands, deskEntries, receive } from './desk.js';
import { noteHolder, noteLending, sessionRefused } from './holder.js';
import { cancelLater, lateCancel } from './late-cancel.js';
import { movingChores, offerOwnSession, ownSessionKind } from './own-session.js';
import { SIGN_IN } from './spec.js';
import { giveUpAnswers, screen, waitAfter, waitingChores, waitingStatus } from './waiting.js';

export { accountParts, checkStillHere } from './account.js';
export { callbackRoute } from './callback.js';
export { signInHelp } from './help.js';
export { signInStore } from './records.js';

/** ARC_IDENTITY=personal: everybody signs in to Google, and works under their own account. */
export const signIn = defineFeature(SIGN_IN, {
  receive,
  deskEntries,
  commands,
  panels: { ownSession: ownSessionKind },
  requests: { lateCancel },
  steps: { screen, sessionRefused },
  hooks: {
    turnStarted(thread, turn) {
      noteHolder(thread, turn);
      giveUpAnswers(thread);
    },
    turnProgressed(_, turn) {
      if (hasActed(turn.said)) noteLending(turn);
    },
    turnEnded(thread, turn, end) {
      if (end.mayHaveArrived) noteLending(turn);
      cancelLater(thread, turn, end);
    },
    takesOver: (thread, turn, failure) => waitAfter(thread, turn, failure) ?? offerOwnSession(thread, turn, failure),
    chores: (thread) => [...waitingChores(thread), ...movingChores(thread)],
    ongoing: (thread) => [{ status: waitingStatus(thread) }],
  },
});
