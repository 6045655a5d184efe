import type { Actor } from '../../access/policy.js';
import { hasActed } from '../../conversation/fold/state.js';
import { messageOf, type Request } from '../../conversation/request.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn, TurnEnd } from '../../conversation/turn.js';
import { pathInApp } from '../../google/names.js';
import { authorOf } from '../../runtime/action.js';
import type { Chore } from '../../runtime/context.js';
import { noteInJournal } from '../../studio/journal/entry.js';
import { hasReason } from '../../ui/failure.js';
import type { Freeze } from '../../ui/freeze.js';
import { APPROVALS, guardsAction, isWaiting, ownerOf, type CardPanel, type CardStatus } from './spec.js';

// The life of a card, from the turn that raises it to whatever closes it.

export function openCards(thread: Thread): CardPanel[] {
  return thread
    .part(APPROVALS)
    .panels('card')
    .filter((panel) => panel.status.state === 'open');
}

/** The card with this id, while its answer is on its way. */
export function sendingCard(thread: Thread, id: string | undefined): CardPanel | undefined {
  return thread
    .part(APPROVALS)
    .panels('card')
    .find((panel) => panel.id === id && panel.status.state === 'sending');
}

function cardOf(thread: Thread, request: Request): CardPanel | undefined {
  return sendingCard(thread, thread.part(APPROVALS).own(request)?.cardId);
}

/** By our clock. The card's own time is Google's. */
function expiryOf(thread: Thread, { card, clockOffsetMs = 0 }: CardPanel): number {
  const { clock } = thread.part(APPROVALS).services.google;
  return (Date.parse(card?.expireTime ?? '') || Infinity) - (clock.isMeasured ? clock.offsetMs : clockOffsetMs);
}

export function isExpired(thread: Thread, panel: CardPanel): boolean {
  return expiryOf(thread, panel) <= Date.now();
}

const UNCONFIRMED = 'Arc did not confirm that it had this answer.';

/** Keeps who decided what on a card that guards an action, and none of anybody's words. */
function journalCard(thread: Thread, panel: CardPanel, what: string, by?: Actor, note?: string): void {
  if (!guardsAction(panel)) return;
  const { id, app, card } = panel;
  const paths = card.targets.map(({ resource }) => pathInApp(app.name, resource) ?? resource);
  const name = card.targets.map(({ displayName }) => displayName).join('; ');
  noteInJournal(thread, app.name, {
    id: `card:${id}:${crypto.randomUUID()}`,
    at: Date.now(),
    kind: 'decision',
    what,
    by,
    asker: ownerOf(panel),
    approvers: by && what === 'approved' ? [by] : undefined,
    resource: paths.length > 0 ? { path: paths.join('; '), name } : undefined,
    tool: card.tool,
    note,
    where: { channel: thread.place.channel, root: thread.root },
  });
}

function journalMove(thread: Thread, panel: CardPanel, status: CardStatus): void {
  if (status.state === 'answered' || status.state === 'unconfirmed') {
    const { by, verb } = status.decision;
    const what = ['approved', 'declined', 'withdrawn', 'replaced'].includes(verb) ? verb : 'replied';
    journalCard(thread, panel, what, by, status.state === 'unconfirmed' ? UNCONFIRMED : undefined);
  } else if (status.state === 'displaced') journalCard(thread, panel, 'displaced', status.by);
  else if (status.state === 'expired' || status.state === 'forgotten') journalCard(thread, panel, status.state);
}

/** Whatever becomes of an answer that was on its way is audited. */
export function moveCard(thread: Thread, panel: CardPanel, status: CardStatus): void {
  if (panel.status.state === 'sending') {
    const { by, verb } = panel.status.decision;
    const reason = status.state === 'displaced' || status.state === 'forgotten' ? 'consumed' : status.state;
    const outcome = status.state === 'answered' ? verb : `not accepted (${reason})`;
    thread.audit({ kind: 'decision', user: by.id, tool: panel.card?.tool, outcome });
  }
  journalMove(thread, panel, status);
  thread.part(APPROVALS).update(panel, { status });
}

function endSending(thread: Thread, panel: CardPanel | undefined, state: 'answered' | 'unconfirmed'): void {
  if (panel?.status.state === 'sending') moveCard(thread, panel, { state, decision: panel.status.decision });
}

export function forgetCards(thread: Thread): void {
  const { panels, state } = thread.part(APPROVALS);
  for (const panel of panels('card').filter(isWaiting)) {
    panel.words = panel.reply = undefined;
    moveCard(thread, panel, { state: 'forgotten' });
  }
  state.involved = [];
  state.speaker = undefined;
  state.words = state.reply = undefined;
  state.facts = {};
}

/** Arc takes such a request as the reply to every card that waits. */
export function isPlainMessage({ body }: Request): boolean {
  return ['message', 'text', 'options', 'carry'].includes(body.kind);
}

function replyInPlace(thread: Thread, panel: CardPanel, request: Request): void {
  const { isEditor, ...by } = authorOf(request);
  const mayAnswer = isEditor || by.id === panel.asker.id;
  // Option questions pause nothing, so somebody else's message leaves them open.
  if (!panel.card && !mayAnswer) return;
  const isAnswer = !guardsAction(panel) && panel.status.state === 'open' && !!messageOf(request);
  const { state } = thread.part(APPROVALS);
  if (isAnswer) state.isTypedAnswer = true;
  if (guardsAction(panel)) thread.audit({ kind: 'decision', user: by.id, tool: panel.card.tool, outcome: 'displaced' });
  moveCard(
    thread,
    panel,
    isAnswer ? { state: 'answered', decision: { by, verb: 'typed' } } : { state: 'displaced', by },
  );
}

/** Arc has taken `request`. */
export function accept(thread: Thread, request: Request): void {
  endSending(thread, cardOf(thread, request), 'answered');
  if (!isPlainMessage(request)) return;
  for (const panel of thread.part(APPROVALS).panels('card').filter(isWaiting)) replyInPlace(thread, panel, request);
}

/** Closes or reopens the cards that a finished turn's request was about. */
export function settleCards(
  thread: Thread,
  { request, said, approval, delivery }: Turn,
  { ending, arrived, mayHaveArrived }: TurnEnd,
): void {
  const panel = cardOf(thread, request);
  const didNothing = ending.kind === 'failed' && !hasActed(said);
  if (arrived && !didNothing && (!panel || ending.kind === 'answered')) return accept(thread, request);
  if (!panel) return undefined;
  if (ending.kind === 'failed' && hasReason(ending.failure, 'CARD_GONE'))
    return moveCard(thread, panel, { state: 'expired' });
  if (mayHaveArrived && ending.kind === 'stopped') return endSending(thread, panel, 'unconfirmed');
  if (mayHaveArrived && approval) {
    panel.mayHaveRun = true;
    journalCard(thread, panel, 'approved', request.by, UNCONFIRMED);
  }
  const bounced = ending.kind === 'failed' ? request.by : undefined;
  return moveCard(thread, panel, { state: 'open', bounced, isUnsent: delivery === 'unsent' });
}

/** Marks cards as their time runs out. */
export function expiryChores(thread: Thread): Chore[] {
  const dueAt = Math.min(...openCards(thread).map((panel) => expiryOf(thread, panel)));
  const run = (): void => {
    for (const panel of openCards(thread)) if (isExpired(thread, panel)) moveCard(thread, panel, { state: 'expired' });
  };
  return dueAt === Infinity ? [] : [{ key: 'expiry', dueAt, run }];
}

/** Has the waiting cards, and those about to be raised, say which freeze holds them up, or that none does. */
export function showFreeze(thread: Thread, freeze: Freeze | undefined): void {
  const { panels, update, state } = thread.part(APPROVALS);
  state.facts.freeze = freeze;
  for (const panel of panels('card').filter(isWaiting))
    if (guardsAction(panel) && (freeze || panel.freeze)) update(panel, { freeze });
}
