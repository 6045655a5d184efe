import { lastSegment } from '../../google/names.js';
import { answerEvents, hasPayloads, titleOf, type Outline } from '../../google/session.js';
import { within } from '../../process/wait.js';
import { authorOf, type Cause } from '../../runtime/action.js';
import { lettersOf } from '../../ui/blocks.js';
import { hasReason, isInDoubt, type Failure } from '../../ui/failure.js';
import { LIMITS } from '../../ui/limits.js';
import { foldAll } from '../fold/fold.js';
import { emptyTurn } from '../fold/state.js';
import { noteEnd } from '../ledger/tracking.js';
import { endingOf, type Ending } from '../reply/machine.js';
import { messageOf } from '../request.js';
import { SESSION_PREFIX } from '../thread-lane.js';
import { useButton } from './deliver.js';
import { giveBack } from '../give-back.js';
import { offerAgain, offerRetry } from './retry.js';
import type { RunningTurn } from './running-turn.js';
import { untilIdle } from './session.js';

const PART_UNREAD =
  'Part of this answer came in a form that the bot cannot read. Something may be missing here, even a question or a request for approval. The console shows it all.';

/** Waits for a stopped turn to end at Arc too. The first cancel can come before the turn does, so it is repeated. */
async function outlastStopped(turn: RunningTurn): Promise<Outline | undefined> {
  const session = await untilIdle(turn, turn.thread.signal, () => turn.cancel());
  await turn.cancelling;
  return session;
}

function isAnswered(turn: RunningTurn): boolean {
  return endingOf(turn.status)?.kind === 'answered';
}

/** Returns whether that changed the reply. */
function offerSuggestions(turn: RunningTurn, session: Outline | undefined): boolean {
  const { reply, said, thread } = turn;
  const asks = said.cards.length > 0 || said.questions.length > 0;
  // After a turn that did not finish, the session may still hold those of the turn before.
  if (!isAnswered(turn) || asks || thread.queue.length > 0) return false;
  const given = turn.suggested?.length ? turn.suggested : (session?.userResponseSuggestions.suggestions ?? []);
  const before = [reply.suggestions.length, !!reply.dismissable].join();
  // "Release the draft" beside the button Release… would be a longer way to the same place.
  const labels = reply.lent?.buttons.map(({ label }) => lettersOf(label)) ?? [];
  const fresh = given.filter((text) => !labels.includes(lettersOf(text.trim().split(/\s/)[0] ?? '')));
  if (!reply.choice) reply.suggestions = [...new Set([...turn.offers, ...fresh])].slice(0, LIMITS.buttons - 1);
  reply.dismissable ||= session?.state === 'PENDING_REVIEW';
  return before !== [reply.suggestions.length, reply.dismissable].join();
}

/** No stream event carries structured data: only the session has it. */
async function showStoredPayloads(turn: RunningTurn, outline: Outline): Promise<void> {
  const { thread, reply, said } = turn;
  if (!isAnswered(turn) || said.payloads.length > 0 || !hasPayloads(outline, turn.baseline)) return;
  const session = await turn.arc.get(turn.session, thread.signal).catch((error: unknown) => {
    thread.signal.throwIfAborted();
    thread.log.warn({ err: error }, "an answer's data could not be read");
  });
  const stored = session && foldAll(answerEvents(session, turn.baseline));
  if (!stored || (stored.hasUnread && !said.hasUnread)) {
    turn.note('This answer came with data that the bot could not read. The console shows it.');
    thread.own.show(reply);
  }
  const payloads = stored?.payloads ?? [];
  if (payloads.length === 0) return;
  thread.own.update(reply, { said: { ...said, payloads } });
  for (const hooks of thread.registry.hooks)
    hooks.outputSeen?.(thread, { said: { ...emptyTurn(), payloads } }, turn.principal);
}

function setTitle({ thread, request, baseline }: RunningTurn, title: string | undefined): void {
  const { memory } = thread.record;
  if (!title || memory.titledBy === 'person' || memory.titledBy === 'nobody') return;
  memory.title = title;
  memory.titledBy = 'arc';
  // The thread's first question may never have been sent.
  if (baseline === 0) memory.titleTs = thread.typedAt(request) ?? memory.titleTs;
}

/** Why a closing turn failed: what the bot met, or else what Arc reported in its stream. */
function failureIn({ status, said: { error: fault }, thread, reference }: RunningTurn): Failure | undefined {
  if (status.state !== 'closing') return undefined;
  if (status.failure || !fault) return status.failure;
  thread.log.error({ reference, status: fault.status, reason: fault.reason }, 'Arc reported an error');
  return { source: 'google', fault };
}

function outcomeOf(ending: Ending): string {
  switch (ending.kind) {
    case 'answered':
      return 'completed';
    case 'stopped':
      return 'stopped';
    case 'failed':
      return isInDoubt(ending.failure) ? 'in_doubt' : 'failed';
  }
}

/** Arc has had the request, and with it the background and the notes. */
function noteHeard({ thread, request, progress, kind }: RunningTurn): void {
  const { talk, memory } = thread.record;
  const message = messageOf(request);
  if (message) {
    const heard = [talk.heardTs, progress.heardTs, message.upTo ?? message.ts ?? thread.root];
    talk.heardTs = heard.reduce((latest = '', ts = '') => (ts > latest ? ts : latest));
  }
  if (kind.carriesNotes) memory.notes = [];
}

/** Everything that follows from a turn's end, in one change of the record. */
function settle(turn: RunningTurn): void {
  const { thread, reply, request, kind, reference } = turn;
  const found = failureIn(turn);
  const arrived = turn.delivery === 'accepted' && !hasReason(found, 'EMPTY_TURN');
  const [takenOver] = found
    ? thread.registry.hooks.flatMap((hooks) => hooks.takesOver?.(thread, turn, found) ?? [])
    : [];
  const { failure = takenOver ?? found, instead } =
    (!takenOver && kind.review?.(thread, request.body, turn, found)) || {};
  if (instead) {
    reply.said = { ...turn.said, text: '' };
    turn.note(instead);
  }
  if (turn.said.hasUnread) turn.note(PART_UNREAD);
  if (failure && !takenOver) offerRetry(turn, failure);
  reply.app = thread.labelOf(thread.link.app, turn.principal);
  turn.move({ kind: 'finished', failure });
  turn.move({ kind: 'settled' });
  const ending = endingOf(turn.status) ?? { kind: 'answered' };

  if (arrived) noteHeard(turn);
  setTitle(turn, turn.said.title);
  const end = { ending, arrived, mayHaveArrived: arrived || turn.delivery === 'doubtful' };
  if (ending.kind === 'stopped' && ending.stop.cause.kind === 'person' && turn.delivery === 'unsent')
    giveBack(thread, [request]);
  for (const hooks of thread.registry.hooks) hooks.outputSeen?.(thread, { said: turn.said }, turn.principal);
  noteEnd(thread, turn, end);
  for (const hooks of thread.registry.hooks) hooks.turnEnded?.(thread, turn, end);
  if (ending.kind === 'answered') offerAgain(turn);

  const outcome = outcomeOf(ending);
  thread.services.metrics.turns.inc({ outcome });
  thread.audit({
    kind: 'request',
    user: authorOf(request).id,
    pressedBy: request.author && request.by.id,
    reference,
    outcome,
  });
}

export async function conclude(turn: RunningTurn): Promise<void> {
  const { thread, reply, request } = turn;
  const { registry, services } = thread;
  const wasSent = turn.delivery !== 'unsent';
  const read = (): Promise<Outline | undefined> =>
    turn.isStopped ? outlastStopped(turn) : turn.arc.outline(turn.session, thread.signal, true);
  const reading = (wasSent ? read() : Promise.resolve(undefined)).catch((error: unknown) => {
    if (!thread.signal.aborted) thread.log.info({ err: error }, 'the session could not be read after a turn');
    return undefined;
  });
  const early = await (turn.isStopped ? reading : within(services.timing.suggestionsMs, reading));
  if (turn.status.state !== 'ended') {
    if (wasSent) await useButton(turn);
    for (const steps of registry.steps) await steps.beforeEnd?.(thread, turn);
    thread.signal.throwIfAborted();
    settle(turn);
  }
  if (wasSent && offerSuggestions(turn, early)) thread.own.show(reply);

  const session = await reading;
  thread.signal.throwIfAborted();
  if (!session) return;
  if (!early && offerSuggestions(turn, session)) thread.own.show(reply, 'live');
  await showStoredPayloads(turn, session);
  const { memory } = thread.record;
  memory.seen = session.messages.length;
  if (lastSegment(turn.session).startsWith(SESSION_PREFIX)) memory.requestor = session.requestor;
  setTitle(turn, turn.said.title ?? titleOf(session));
  for (const hooks of registry.hooks) hooks.outputSeen?.(thread, { session }, turn.principal);
  const goesOn = session.state === 'PROCESSING' && isAnswered(turn) && request.body.kind !== 'join';
  if (goesOn && thread.queue.length === 0) thread.join(causeToGoOn(turn));
}

/** What follows an approval is still the asker's, in their thread and with their rights. */
function causeToGoOn({ thread, request, asker, principal }: RunningTurn): Cause {
  if (request.by.id === asker.id) return { ...request, principal };
  return { by: asker, principal: thread.services.google.principalOf(asker.id), channel: thread.place.channel, at: 0 };
}
