import { messageOf, type Request } from '../../conversation/request.js';
import type { Thread } from '../../conversation/thread.js';
import { typedText } from '../../conversation/typed-text.js';
import { isBareYes } from '../../conversation/verdicts.js';
import { say } from '../../ui/answers.js';
import { isExpired, isPlainMessage, moveCard, sendingCard } from './cards.js';
import { APPROVALS, guardsAction, isWaiting, type CardPanel } from './spec.js';

// Arc takes any plain message as the reply to every card that waits, and drops their actions. So none leaves unasked.

/** The cards that the request would close although it may not be meant for them. An asker may type an answer to a question. */
export function cardsAtStake(thread: Thread, { by, isEditor }: Request): CardPanel[] {
  const paused = thread
    .part(APPROVALS)
    .panels('card')
    .filter((panel) => panel.card && isWaiting(panel) && !isExpired(thread, panel));
  return paused.filter((panel) => guardsAction(panel) || (!isEditor && panel.asker.id !== by.id));
}

/** Whether a request that has reached the head of the queue must not be sent now. */
export function holdsBack(thread: Thread, request: Request): boolean {
  const { own, state } = thread.part(APPROVALS);
  const answer = own(request);
  // A decision that waited in the queue may have lost its card.
  if (answer?.kind === 'decision') return !sendingCard(thread, answer.cardId);
  const earlier = state.held.find(({ id }) => id === request.id);
  state.held = state.held.filter((each) => each !== earlier);
  const atStake = isPlainMessage(request) ? cardsAtStake(thread, request) : [];
  if (atStake.every(({ id }) => earlier?.waived.includes(id))) return false;
  thread.audit({ kind: 'request', user: request.by.id, outcome: 'held back' });

  const questions = sendingCard(thread, answer?.cardId);
  if (questions) {
    moveCard(thread, questions, { state: 'open' });
    const why = say(
      'Your answer was not sent, because it would close the other card that waits. Answer again once that is decided.',
    );
    thread.whisperSoon(thread.audienceOf(request), why);
    return true;
  }
  state.held.push({ id: thread.stepAside(request), since: Date.now(), choice: 'none', told: 'nothing', waived: [] });
  // To everybody else, a yes under a card reads as its approval.
  const typed = messageOf(request)?.content.text;
  if (!earlier && typed && atStake.some(guardsAction) && isBareYes(typedText(thread, typed))) {
    thread.notice(
      'A typed “yes” does not approve, so it was held back: Arc would take it as a reply and drop the action. Only an editor’s Approve on a card does.',
    );
  }
  return true;
}
