import { onlyAsks } from '../../conversation/fold/state.js';
import { findRival } from '../../conversation/ledger/rivals.js';
import { noteQuote } from '../../conversation/quotes.js';
import { messageOf, textBodyOf } from '../../conversation/request.js';
import { showAndRoute } from '../../conversation/sharing/route.js';
import { isPublic } from '../../conversation/sharing/shared.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn } from '../../conversation/turn.js';
import { typedText } from '../../conversation/typed-text.js';
import type { Card, Question } from '../../google/events.js';
import { reach } from '../../studio/app.js';
import { readAudience } from '../../studio/deployments/live.js';
import { clip, escape } from '../../ui/blocks.js';
import { findDeciders } from './deciders.js';
import { asShared } from './sharing.js';
import {
  APPROVALS,
  guardsAction,
  isWaiting,
  MOST_WORDS_CHARS,
  needsRelease,
  RELEASE_NOTE,
  type CardPanel,
} from './spec.js';

/** The words of the request that a card follows from, through any answers and decisions in between. */
function noteWords(thread: Thread, { request, delivery }: Turn): void {
  const { state, own } = thread.part(APPROVALS);
  const { body, by, author, revised } = request;
  if (body.kind === 'join' || delivery === 'unsent') return;
  const decision = own(request);
  if (decision?.kind !== 'decision') state.reply = undefined;
  else if ('answerText' in decision.answer) state.reply = clip(decision.answer.answerText, MOST_WORDS_CHARS);
  if (decision || state.isTypedAnswer) return;
  // Any other request, such as the result of long work, need not follow from the latest words.
  const text = messageOf(request)?.content.text ?? escape(textBodyOf(request)?.text ?? '');
  const kept = revised === 'withdrawn' ? '' : clip(text, MOST_WORDS_CHARS);
  state.words = text ? { by: author ?? by, text: kept, ts: messageOf(request)?.ts, revised } : undefined;
}

/** Finds out all that the turn's cards will say, since they are raised without waiting. */
export async function gatherFacts(thread: Thread, turn: Turn): Promise<void> {
  const { state } = thread.part(APPROVALS);
  const { cards } = turn.said;
  noteWords(thread, turn);
  state.facts = { freeze: state.facts.freeze };
  if (cards.length === 0) return;
  const guards = cards.some((card) => !onlyAsks(card));
  const [rival, audience, deciders, isOpenToAll] = await Promise.all([
    findRival(thread),
    guards ? readAudience(reach(thread, thread.link.app, turn.principal)) : undefined,
    guards ? findDeciders(thread, turn) : undefined,
    isPublic(thread),
  ]);
  // What somebody else said in private is not the asker's to share.
  const mayQuote = isOpenToAll || state.words?.by.id === turn.asker.id;
  state.facts = {
    rival,
    audience,
    ...deciders,
    freeze: state.facts.freeze,
    words: guards && mayQuote && state.words?.text ? typedText(thread, state.words.text) : undefined,
    reply: isOpenToAll ? state.reply : undefined,
    askedTs: state.words?.ts,
    isEdited: state.words?.revised === 'edited' || undefined,
    isDisowned: state.words?.revised === 'withdrawn' || undefined,
  };
  state.isPublic = isOpenToAll;
}

export function raiseCards(thread: Thread, turn: Turn): void {
  const { show, panels, state, services } = thread.part(APPROVALS);
  const { said, asker } = turn;
  const waiting = panels('card').filter(isWaiting);
  let isFirst = true;
  const raise = (questions: Question[], card?: Card): void => {
    const panel: CardPanel = {
      type: 'card',
      id: thread.newPanelId(),
      asker,
      app: thread.labelOf(thread.link.app, turn.principal),
      card,
      raisedAt: Date.now(),
      clockOffsetMs: services.google.clock.offsetMs,
      questions,
      thought: said.thought,
      ...state.facts,
      involved: state.involved,
      speaker: state.speaker ?? asker,
      link: state.isPublic ? services.chat.permalink(thread.place.channel, thread.root) : undefined,
      ...(isFirst && turn.handOver()),
      status: { state: 'open' },
    };
    isFirst = false;
    if (panel.words && panel.askedTs) noteQuote(thread, { ts: panel.askedTs, panelId: panel.id });
    if (guardsAction(panel) && !needsRelease(panel)) showAndRoute(thread, asShared(thread, panel), !!state.isPublic);
    else show(panel);
    if (needsRelease(panel)) thread.tellArc(RELEASE_NOTE, 'beside');
  };
  for (const card of said.cards) {
    if (!waiting.some((panel) => panel.card?.confirmationId === card.confirmationId)) raise(card.questions, card);
  }
  if (said.questions.length > 0) raise(said.questions);
}
