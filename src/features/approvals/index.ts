import { defineFeature, threadPanel } from '../../conversation/feature.js';
import { hasActed } from '../../conversation/fold/state.js';
import { plural } from '../../ui/blocks.js';
import { cardKind } from './answers.js';
import { pickerKind } from './ask.js';
import { accept, expiryChores, forgetCards, openCards, reviseCards, settleCards } from './cards.js';
import { noteAuthors, noteInvolved } from './deciders.js';
import { heldChores, heldKind } from './held.js';
import { holdsBack } from './holding.js';
import { renderDecided } from './notices.js';
import { gatherFacts, raiseCards } from './raise.js';
import { cardRequests } from './requests.js';
import { shareReceipts, sharingChores } from './sharing.js';
import { APPROVALS, guardsAction } from './spec.js';
import { pausingCards, visibilityChores, waitingListings } from './waiting.js';

export { verdictOf } from './requests.js';
export { waitingFor, waitingOn } from './waiting.js';

/** Arc's cards: approvals of an action, and questions. */
export const approvals = defineFeature(APPROVALS, {
  panels: {
    card: cardKind,
    held: heldKind,
    picker: pickerKind,
    decided: threadPanel({ render: renderDecided, buttons: {} }),
  },
  requests: cardRequests,
  steps: { beforeEnd: gatherFacts },
  hooks: {
    holdsBack,
    turnStarted(thread, turn) {
      noteAuthors(thread, turn);
      shareReceipts(thread, turn);
    },
    turnProgressed(thread, { said, request }) {
      if (hasActed(said) && !said.error) accept(thread, request);
    },
    turnEnded(thread, turn, end) {
      settleCards(thread, turn, end);
      noteInvolved(thread, turn, end);
      if (end.ending.kind !== 'stopped') raiseCards(thread, turn);
    },
    messageRevised: reviseCards,
    forgotten: forgetCards,
    chores: (thread) => [
      ...expiryChores(thread),
      ...visibilityChores(thread),
      ...heldChores(thread),
      ...sharingChores(thread),
    ],
    listings: waitingListings,
    outlastsStop(thread) {
      const owners = openCards(thread)
        .filter(guardsAction)
        .map(({ asker }) => asker.id);
      const sentence =
        'A card above is still open, and can be approved. To end it, its asker presses Withdraw, or an editor declines it.';
      return owners.length > 0 ? { owners, sentence } : undefined;
    },
    awaitsPerson: (thread) => pausingCards(thread).length > 0,
    status(thread) {
      const { length } = openCards(thread);
      return length > 0 ? `${plural(length, 'card')} waiting for an answer.` : undefined;
    },
  },
});
