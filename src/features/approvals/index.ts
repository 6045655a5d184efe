import { defineFeature, threadPanel } from '../../conversation/feature.js';
import { hasActed } from '../../conversation/fold/state.js';
import { noteSpeakers } from '../../conversation/ledger/tracking.js';
import { pickerKind } from '../../conversation/sharing/ask.js';
import { cardKind } from './answers.js';
import { accept, expiryChores, forgetCards, settleCards } from './cards.js';
import { handsOn, loseHands, noteHands } from './deciders.js';
import { heldChores, heldKind } from './held.js';
import { holdsBack } from './holding.js';
import { renderDecided } from './notices.js';
import { gatherFacts, raiseCards } from './raise.js';
import { cardRequests } from './requests.js';
import { reviseCards } from './revised.js';
import { sharedCard, shareReceipts, sharingChores } from './sharing.js';
import { APPROVALS } from './spec.js';
import { ongoingCards } from './waiting.js';

export { showFreeze } from './cards.js';
export { verdictOf } from './requests.js';
export { cardsWaiting, threadsWaitingOn, waitingFor, waitingOn } from './waiting.js';

/** Arc's cards: approvals of an action, and questions. */
export const approvals = defineFeature(APPROVALS, {
  panels: {
    card: cardKind,
    held: heldKind,
    picker: pickerKind(sharedCard),
    decided: threadPanel({ render: renderDecided, buttons: {} }),
  },
  requests: cardRequests,
  steps: { screen: (thread, request) => () => holdsBack(thread, request), beforeEnd: gatherFacts },
  hooks: {
    turnStarted(thread, turn) {
      thread.part(APPROVALS).state.isTypedAnswer = undefined;
      noteSpeakers(thread, turn, handsOn(thread, turn));
      shareReceipts(thread, turn);
    },
    turnProgressed(thread, { said, request }) {
      if (hasActed(said) && !said.error) accept(thread, request);
    },
    turnEnded(thread, turn, end) {
      settleCards(thread, turn, end);
      noteHands(thread, turn, end);
      if (end.ending.kind !== 'stopped') raiseCards(thread, turn);
    },
    messageRevised: reviseCards,
    forgotten: forgetCards,
    relinked: loseHands,
    chores: (thread) => [...expiryChores(thread), ...heldChores(thread), ...sharingChores(thread)],
    ongoing: ongoingCards,
  },
});
