import type { Stoppable } from '../../conversation/hooks.js';
import { noteQuote } from '../../conversation/quotes.js';
import type { Request } from '../../conversation/request.js';
import { revisionOf } from '../../conversation/revisions.js';
import type { Thread } from '../../conversation/thread.js';
import { authorOf, Refused, type Cause } from '../../runtime/action.js';
import { say } from '../../ui/answers.js';
import { revisedLine } from './revised.js';
import { newSessionId, speak, stopperOf } from './speak.js';
import {
  isUnderWay,
  mayBeOutdated,
  MOST_MESSAGE_CHARS,
  MOST_TURNS,
  recencyIn,
  STOPPED_UNSENT,
  TEST_CHAT,
  type Attempt,
  type Chat,
  type Exchange,
  type Saying,
  type Session,
} from './spec.js';
import { closingSentence } from './wording.js';

/** How long Google keeps a session's state. */
const SESSION_LIFE_MS = 30 * 60_000;

export function newSession(): Session {
  return { id: newSessionId(), turns: 0, lines: [] };
}

export function ensureFits(text: string): void {
  if (text.length > MOST_MESSAGE_CHARS)
    throw new Refused(say(`This was not sent: a test message takes ${MOST_MESSAGE_CHARS} characters.`));
}

export function enqueueMessage(thread: Thread, message: Omit<Saying, 'kind' | 'panelId'>, cause: Cause): void {
  thread.part(TEST_CHAT).enqueue({ ...message, kind: 'test-message', panelId: thread.newPanelId() }, cause);
}

export function exchangeOf(thread: Thread, id: string): Exchange | undefined {
  return thread
    .part(TEST_CHAT)
    .panels('test-answer')
    .find((panel) => panel.id === id);
}

/** Whether the 30 minutes count from the last turn is not published, nor what an expired session answers. */
function expiryIn({ turns }: Session, attempt: Attempt): Exchange['expiry'] {
  if (turns === 0) return undefined;
  if (attempt.state === 'answered')
    return attempt.turn === 1 ? 'replaced' : attempt.turn === 0 && !attempt.text ? 'refused' : undefined;
  // The same refusal can follow an edit, and then the session goes on.
  if (recencyIn(attempt)?.kind === 'arriving') return undefined;
  const status = attempt.state === 'refused' && attempt.failure.source === 'google' && attempt.failure.fault.status;
  return status === 'NOT_FOUND' || status === 'FAILED_PRECONDITION' ? 'refused' : undefined;
}

function conclude(thread: Thread, chat: Chat, panel: Exchange, { body, revised }: Request, attempt: Attempt): void {
  const { text, ts } = body as Saying;
  const caller = revised ? revisedLine(revised === 'edited' ? text : undefined) : text;
  const expiry = expiryIn(chat.session, attempt);
  if (expiry === 'refused') chat.session = newSession();
  // Google began afresh under the same id, and so has lost the variables.
  if (expiry === 'replaced') chat.session = { ...chat.session, turns: 0, startedAt: Date.now(), lines: [] };
  if (expiry) chat.hasNewVariables = true;
  const { session } = chat;
  if (attempt.state !== 'refused' && expiry !== 'refused') {
    session.turns++;
    session.lastAt = Date.now();
    if (attempt.state === 'answered') {
      attempt.closing ??= session.turns >= MOST_TURNS ? { kind: 'full' } : undefined;
      session.closing = attempt.closing;
      session.lines.push({ caller, ts, answer: attempt });
      chat.hasNewVariables = !!expiry;
    }
  }
  thread.part(TEST_CHAT).update(panel, { attempt, expiry: expiry ?? panel.expiry, offers: 'chat' });
}

function begin(thread: Thread, chat: Chat, message: Saying, request: Request): Exchange {
  const { panelId, text, hadFiles, isOpening, isRepeat } = message;
  const { show, update, panels } = thread.part(TEST_CHAT);
  for (const earlier of panels('test-answer'))
    if (earlier.offers) update(earlier, { offers: undefined, again: undefined }, 'tidy');
  const hasExpired = Date.now() - (chat.session.lastAt ?? Infinity) > SESSION_LIFE_MS;
  if (hasExpired) chat.session = newSession();
  const panel: Exchange = {
    type: 'test-answer',
    id: panelId,
    app: thread.labelOf(thread.link.app, request.principal),
    asker: request.by,
    attempt: { state: 'waiting' },
    opening: isOpening ? text : undefined,
    expiry: hasExpired ? 'replaced' : undefined,
    hadFiles,
    repeated: isRepeat ? text : undefined,
  };
  if (isRepeat && message.ts) noteQuote(thread, { ts: message.ts, panelId });
  show(panel);
  return panel;
}

/** Takes one message to the agent. After a restart, one that had been sent ends in doubt and is not sent again. */
export async function runMessage(thread: Thread, message: Saying, request: Request): Promise<void> {
  const { chat } = thread.part(TEST_CHAT).state;
  const known = exchangeOf(thread, message.panelId);
  if (!chat || (known && !isUnderWay(known.attempt))) return;
  if (known?.attempt.state === 'sent') {
    thread.audit({ kind: 'test-chat', user: request.by.id, outcome: 'doubtful' });
    return conclude(thread, chat, known, request, { state: 'doubtful' });
  }
  const closing = chat.session.closing ?? (chat.session.turns >= MOST_TURNS ? { kind: 'full' } : undefined);
  if (closing)
    return thread.notice(
      `${request.by.name}’s message was not sent. ${closingSentence(closing)} Press Restart above to begin again.`,
    );

  const panel = known ?? begin(thread, chat, message, request);
  const { session, hasNewVariables } = chat;
  const variables = hasNewVariables || session.lines.length === 0 ? chat.variables : undefined;
  const turn = { sessionId: session.id, text: message.text, variables };
  const startedAt = session.turns > 0 ? session.startedAt : undefined;
  function onSent(): void {
    panel.attempt = { state: 'sent' };
    panel.repeated &&= message.text;
    session.startedAt = startedAt ?? Date.now();
  }
  const isEdited = (): boolean => request.body !== message;
  const attempt = await speak(thread, request, turn, {
    id: panel.id,
    onSent,
    panel,
    startedAt,
    isOverridden: isEdited,
    awaits: revisionOf(message.ts),
  });
  if (isEdited() && panel.attempt.state === 'waiting') return runMessage(thread, request.body as Saying, request);
  if (mayBeOutdated(attempt)) panel.again = { text: message.text, ts: message.ts, author: authorOf(request) };
  return conclude(thread, chat, panel, request, attempt);
}

export function awaitedAnswers(thread: Thread): Stoppable[] {
  return thread
    .part(TEST_CHAT)
    .panels('test-answer')
    .filter(({ attempt }) => isUnderWay(attempt))
    .map((panel) => ({
      panelId: panel.id,
      owner: panel.asker,
      stop() {
        if (panel.attempt.state === 'waiting') panel.attempt = STOPPED_UNSENT;
        stopperOf(panel).abort();
      },
    }));
}
