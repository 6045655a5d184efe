import type { Card, Question } from '../../google/events.js';
import { HOUR_MS } from '../../timing.js';
import type { Request } from '../../turn/request.js';
import { hasActed } from '../../turn/state.js';
import { guardsAction } from '../../view/card.js';
import type { CardPanel } from '../../view/panel.js';
import type { Thread } from '../thread.js';
import type { Turn } from '../turns/turn.js';
import { bareWords, typedText } from '../turns/typed-text.js';

const YES =
  /\b(?:y|yes|yep|yeah|yup|ok|okay|sure|approved?|confirm(?:ed)?|go|do it|proceed|lgtm|(?:sounds|looks) good|ship it)\b|👍|✅|:(?:\+1|thumbsup|white_check_mark):/gu;
const POLITE = /\b(?:i|it|that|do|for|ahead|please|thanks|thank you|to me)\b|:skin-tone-\d:|[^\p{L}\d]/gu;

/** How Arc refuses an answer to a card that it no longer waits on is not published; these are the likely ways. */
const CARD_GONE = ['INVALID_ARGUMENT', 'NOT_FOUND', 'FAILED_PRECONDITION', 'EMPTY_TURN'];

function isBareYes(text: string): boolean {
  const words = bareWords(text);
  const rest = words.replace(YES, ' ');
  return rest !== words && text.length < 100 && rest.replace(POLITE, '') === '';
}

function cardOf(thread: Thread, request: Request): CardPanel | undefined {
  const id = 'cardId' in request ? request.cardId : undefined;
  return id ? thread.display.panels('card').find((panel) => panel.id === id && panel.state === 'sending') : undefined;
}

function expiryOf(panel: CardPanel): number {
  return Date.parse(panel.card?.expireTime ?? '') || Infinity;
}

export function isExpired(panel: CardPanel): boolean {
  return expiryOf(panel) <= Date.now();
}

export function setCardState(thread: Thread, panel: CardPanel, state: CardPanel['state'], note?: string): void {
  const { decision } = panel;
  if (panel.state === 'sending' && decision) {
    const outcome = state === 'answered' ? decision.verb : `not accepted (${state})`;
    thread.audit({ kind: 'decision', user: decision.by.id, tool: panel.card?.tool, outcome });
  }
  thread.display.show(Object.assign(panel, { state, note }));
}

/** Arc has taken the answer that `request` carries. */
export function acceptCard(thread: Thread, request: Request): void {
  const panel = cardOf(thread, request);
  if (panel) setCardState(thread, panel, 'answered');
  // A plain message is the reply to every card that waits.
  if (request.kind === 'message' || request.kind === 'text') closeCards(thread);
}

export function closeCards(thread: Thread): void {
  for (const panel of thread.display.panels('card')) {
    if (panel.state === 'open' || panel.state === 'sending') setCardState(thread, panel, 'consumed');
  }
}

export function reopenCard(thread: Thread, request: Request, note?: string): void {
  const panel = cardOf(thread, request);
  if (panel) setCardState(thread, panel, 'open', note);
}

/** Whether a request that has reached the head of the queue must not be sent after all. */
export function holdsBack(thread: Thread, request: Request): boolean {
  if (request.kind === 'decision') return !cardOf(thread, request);
  if (request.kind !== 'message' || request.content.files.length + request.content.quotes.length > 0) return false;
  const waits = thread.display
    .panels('card')
    .some((panel) => guardsAction(panel) && ['open', 'sending'].includes(panel.state) && !isExpired(panel));
  if (!waits || !isBareYes(typedText(thread, request.content.text))) return false;
  thread.notice(
    'A typed “yes” does not approve, so it was not sent: Arc would take it as a reply and drop the action. An editor can press Approve on the card above.',
  );
  thread.audit({ kind: 'request', user: request.by.id, outcome: 'held back' });
  return true;
}

/** Closes or reopens the cards that a finished turn's request was about. */
export function settleCards({ thread, current: { request }, reply, state }: Turn, arrived: boolean): void {
  const panel = cardOf(thread, request);
  const failed = !!reply.failure && !hasActed(state);
  if (arrived && !failed && !(panel && (reply.stop || reply.failure))) return acceptCard(thread, request);
  if (!panel) return undefined;
  if (request.kind === 'decision' && reply.failure && CARD_GONE.includes(reply.failure.status)) {
    reply.failure = { ...reply.failure, status: 'CARD_GONE' };
    return setCardState(thread, panel, 'expired');
  }
  if (arrived && reply.stop) return setCardState(thread, panel, 'unconfirmed');
  reply.retry = undefined;
  return reopenCard(thread, request, `Arc did not confirm the answer of ${request.by.name}. You can answer again.`);
}

export function showCards({ thread, reply, state }: Turn, rival: CardPanel['rival']): void {
  const waiting = thread.display.panels('card').filter((panel) => panel.state === 'open' || panel.state === 'sending');
  const show = (questions: Question[], card?: Card): void => {
    const { asker, app } = reply;
    thread.display.show({
      type: 'card',
      id: thread.newPanelId(),
      asker,
      app,
      card,
      questions,
      thought: state.thought,
      rival,
      state: 'open',
    });
  };
  for (const card of state.cards) {
    if (!waiting.some((panel) => panel.card?.confirmationId === card.confirmationId)) show(card.questions, card);
  }
  if (state.questions.length > 0) show(state.questions);
  expireCards(thread);
}

/** Marks cards as their time runs out. One that lasts over an hour is marked when somebody presses it. */
export function expireCards(thread: Thread): void {
  const soon = (): CardPanel[] =>
    thread.display.panels('card').filter((panel) => panel.state === 'open' && expiryOf(panel) < Date.now() + HOUR_MS);
  thread.loop(
    'expiry',
    () => soon().length > 0,
    async () => {
      await thread.quieter.wait(thread.signal, Math.max(0, Math.min(...soon().map(expiryOf)) - Date.now()));
      for (const panel of soon().filter(isExpired)) setCardState(thread, panel, 'expired');
    },
  );
}
