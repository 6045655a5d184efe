import { ApiError } from './errors.js';
import { LiveTurn } from './live-turn.js';
import type { TurnRequest } from './records.js';
import { appOf } from './route.js';
import type { Service } from './service.js';
import type { Session } from './session.js';
import { Turn, type Script } from './turn.js';
import { timestamp, type Card } from './wire.js';

/** A stream's times go out as the script gave them, so they are by Google's clock. */
export function isOpen({ behaviour }: Service, card: Card | undefined): card is Card {
  return card !== undefined && (!card.expireTime || Date.parse(card.expireTime) > Date.now() + behaviour.clockOffsetMs);
}

/** Deals with a request that comes while a turn runs. */
export function makeWay(google: Service, session: Session): void {
  if (!session.running) return;
  google.overlaps++;
  if (google.behaviour.overlap === 'refuse') {
    throw new ApiError('ABORTED', 'Another turn is already running in this session.');
  }
  session.running.interrupt('PREEMPTED');
}

function takeCards(google: Service, session: Session, request: TurnRequest): Card[] {
  if (request.answer) session.cards.delete(request.answer.confirmationId);
  if (request.answer || request.operationResult) return [];
  const consumed = [...session.cards.values()].filter((card) => isOpen(google, card));
  session.cards.clear();
  return consumed;
}

async function play(google: Service, script: Script, live: LiveTurn<Session>): Promise<void> {
  try {
    if (!live.ended) await script(new Turn(google, appOf({ google, name: live.session.name }), live));
  } catch (error) {
    // A turn that ends unwinds its script by rejecting what it waits on.
    if (live.ended && error === live.signal.reason) return;
    google.errors.push(error);
    live.emit({ status: { code: 13, message: `The sandbox's script failed: ${String(error)}` } });
  }
  live.finish('COMPLETED');
}

export function startTurn(
  google: Service,
  session: Session,
  input: Omit<TurnRequest, 'consumedCards'>,
  script: Script = google.script,
): LiveTurn<Session> {
  const request: TurnRequest = { ...input, consumedCards: [] };
  request.consumedCards = takeCards(google, session, request);
  const eventTime = timestamp();
  const text = request.message || request.answer?.answerText;
  session.messages.push({
    role: 'user',
    eventTime,
    chunks: text ? [{ createTime: eventTime, text }] : [],
    attachedGcsUris: request.attachments.map(({ uri }) => uri),
  });
  session.updateTime = eventTime;
  session.suggestions = [];
  session.state = 'IDLE';

  const live = new LiveTurn(google, session, request);
  session.latest = live;
  google.turns.push(live.record);
  google.emit('turn', live.record);
  // The caller connects first, so that a script can begin by cutting it off.
  setImmediate(() => void play(google, script, live));
  return live;
}
