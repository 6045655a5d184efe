import { titleOf, type Session } from '../../google/session.js';
import { lastSegment } from '../../google/names.js';
import { pendingWorkInText } from '../../turn/pending-work.js';
import type { TurnState } from '../../turn/state.js';
import { isSmall } from '../../view/extras.js';
import { LIMITS } from '../../view/limits.js';
import { referenceOf, type CardPanel } from '../../view/panel.js';
import { shownPart } from '../../view/reply.js';
import { within } from '../../wait.js';
import { closeChanges } from '../changes/receipts.js';
import { findRival } from '../changes/rivals.js';
import { sendArtifacts, sendFile, sendStoredArtifacts } from '../deliveries.js';
import { settleCards, showCards } from '../handlers/cards.js';
import { enqueue } from '../queue.js';
import { SESSION_PREFIX, type Thread } from '../thread.js';
import { startWatches } from '../work/watch.js';
import { untilIdle } from './session.js';
import type { Turn } from './turn.js';

/** Arc's answer to a result that it already has is ordinary text. */
const REPEATED_RESULT = 'has already been processed for this session';

/** The files that belong to an answer. */
export function sendExtras(thread: Thread, state: TurnState): void {
  const rest = state.text.slice(shownPart(state.text).length);
  if (rest) sendFile(thread, 'answer-continued.md', rest);
  for (const payload of state.payloads) {
    if (!isSmall(payload)) sendFile(thread, `${payload.title}.json`, JSON.stringify(payload.value, null, 2));
  }
  sendArtifacts(thread, state);
}

/** Waits for a stopped turn to end at Arc too. The first cancel can come before the turn does, so it is repeated. */
async function outlastStopped(turn: Turn): Promise<Session | undefined> {
  const session = await untilIdle(turn, turn.thread.signal, () => turn.cannotCancel || turn.cancel());
  await turn.cancelling;
  return session;
}

function offerSuggestions(turn: Turn, session: Session | undefined): boolean {
  const { reply, state, thread, current } = turn;
  const asks = state.cards.length > 0 || state.questions.length > 0;
  // After a turn that did not finish, the session may still hold those of the turn before.
  if (reply.stop || reply.failure || asks || thread.record.queue.length > 0 || current.stage === 'preparing')
    return false;
  const given = turn.suggested?.length ? turn.suggested : (session?.userResponseSuggestions.suggestions ?? []);
  const before = [reply.suggestions.length, !!reply.dismissable].join();
  if (!reply.choice) reply.suggestions = [...new Set(given)].slice(0, LIMITS.buttons - 1);
  reply.dismissable ||= session?.state === 'PENDING_REVIEW';
  return before !== [reply.suggestions.length, reply.dismissable].join();
}

function setTitle({ record }: Thread, title: string | undefined): void {
  if (title && record.titledBy !== 'person') Object.assign(record, { title, titledBy: 'arc' });
}

/** Everything that follows from a turn's end, in one change of the record. */
function settle(turn: Turn, rival: CardPanel['rival']): void {
  const { thread, reply, current } = turn;
  const { request } = current;
  const { record, services } = thread;
  const reference = referenceOf(reply.id);
  if (turn.state.error && !reply.failure && !reply.stop) {
    reply.failure = turn.state.error;
    thread.log.error(
      { reference, status: reply.failure.status, reason: reply.failure.reason },
      'Arc reported an error',
    );
  }
  if (request.kind === 'result' && turn.state.text.includes(REPEATED_RESULT)) {
    reply.turn = { ...turn.state, text: '' };
    reply.notes.push('Arc already had this result. Ask about it to hear more.');
  }
  if (reply.stop && turn.state.pending.length > 0)
    reply.notes.push('Arc had already started a run. It goes on in CX Agent Studio, and the bot does not follow it.');
  Object.assign(reply, { phase: 'ended', app: thread.app, seconds: reply.seconds ?? turn.seconds });
  if (reply.failure && ['message', 'text', 'result'].includes(request.kind)) reply.retry = request;
  thread.display.show(reply);

  const arrived = current.stage === 'accepted' && reply.failure?.status !== 'EMPTY_TURN';
  if (arrived && request.kind === 'message') {
    const heard = [record.heardTs, current.heardTs, request.upTo ?? request.ts ?? thread.root];
    record.heardTs = heard.reduce((latest = '', ts = '') => (ts > latest ? ts : latest));
  }
  if (arrived && request.kind !== 'result' && request.kind !== 'join') record.notes = [];
  settleCards(turn, arrived);
  setTitle(thread, turn.state.title);
  sendExtras(thread, turn.state);
  const check = closeChanges(turn, arrived || current.stage === 'sent');
  if (!reply.stop) {
    showCards(turn, rival);
    const round = request.kind === 'result' ? request.round + 1 : 1;
    const pending = [...turn.state.pending, ...pendingWorkInText(turn.state.text)];
    if (services.transport === 'stream') startWatches(thread, pending, { by: reply.asker, round, check });
  }

  const outcome = reply.stop
    ? 'stopped'
    : reply.failure?.status === 'IN_DOUBT'
      ? 'in_doubt'
      : reply.failure
        ? 'failed'
        : 'completed';
  services.metrics.turns.inc({ outcome });
  thread.audit({ kind: 'request', user: request.by.id, reference, outcome });
  current.stage = 'concluded';
}

export async function conclude(turn: Turn): Promise<void> {
  const { thread, reply, current } = turn;
  const { record, services } = thread;
  const wasSent = current.stage !== 'preparing';
  const read = (): Promise<Session | undefined> =>
    reply.stop ? outlastStopped(turn) : services.arc.get(turn.session, thread.signal);
  const reading = (wasSent ? read() : Promise.resolve(undefined)).catch((error: unknown) => {
    if (!thread.signal.aborted) thread.log.info({ err: error }, 'the session could not be read after a turn');
    return undefined;
  });
  // From here on there is nothing left to stop.
  turn.isOver = true;
  const early = await (reply.stop ? reading : within(services.timing.suggestionsMs, reading));
  const rival = turn.state.cards.length > 0 ? await findRival(thread) : undefined;
  thread.signal.throwIfAborted();
  if (current.stage !== 'concluded') settle(turn, rival);
  if (wasSent) offerSuggestions(turn, early);

  const session = await reading;
  thread.signal.throwIfAborted();
  if (!session) return;
  if (!early && offerSuggestions(turn, session)) thread.display.show(reply, 'live');
  record.seen = session.messages.length;
  if (lastSegment(turn.session).startsWith(SESSION_PREFIX)) record.ownIdentity = session.requestor;
  setTitle(thread, turn.state.title ?? titleOf(session));
  sendStoredArtifacts(thread, session);
  const goesOn = session.state === 'PROCESSING' && !reply.stop && !reply.failure && current.request.kind !== 'join';
  if (goesOn && record.queue.length === 0) enqueue(thread, { kind: 'join' }, current.request.by);
}
