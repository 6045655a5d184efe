import type { App } from './app.js';
import { bodies, parseBody, type OperationResult } from './bodies.js';
import { Connection } from './connection.js';
import { ApiError, STATUSES, invalid } from './errors.js';
import { turnCompleted } from './live-turn.js';
import { recordedResponse, recordedScript } from './recording.js';
import { appNameOf, type Request, type Responder } from './route.js';
import type { Service } from './service.js';
import { findSession, openSession, type Session } from './session.js';
import { isOpen, makeWay, startTurn } from './start-turn.js';
import type { Script } from './turn.js';

type Serve = (connection: Connection) => void;

const emptyTurn: Serve = (connection) => connection.end(turnCompleted('COMPLETED'));

const alreadyProcessed: Script = (turn) => turn.text('This result has already been processed for this session.');

function attach(google: Service, app: App, name: string): Serve {
  const { latest } = findSession(app, name);
  const { attachAvailable, idleAttach } = google.behaviour;
  if (!attachAvailable) return (connection) => connection.end(turnCompleted('RESUME_UNAVAILABLE'));
  if (latest?.lapsed) return (connection) => connection.end(latest.completion());
  if (latest && (!latest.ended || idleAttach === 'replay')) return (connection) => latest.attach(connection);
  if (idleAttach === 'error') throw new ApiError('FAILED_PRECONDITION', 'The session has no turn to attach to.');
  return emptyTurn;
}

function refuseAnswer(google: Service, confirmationId: string): Serve {
  const message = `No confirmation with the id '${confirmationId}' is pending.`;
  if (google.behaviour.unknownCard === 'http') throw new ApiError('FAILED_PRECONDITION', message);
  if (google.behaviour.unknownCard === 'empty') return emptyTurn;
  return (connection) => {
    const status = { code: STATUSES.FAILED_PRECONDITION.grpc, message };
    connection.send({ status, sequenceNumber: '1', turnInProgress: true });
    connection.end(turnCompleted('COMPLETED', 2));
  };
}

function isRepeat(google: Service, session: Session, result: OperationResult): boolean {
  const key = google.behaviour.deduplicateBy === 'token' ? result.deduplicationToken : result.operationName;
  if (!key) return false;
  const repeat = session.delivered.has(key);
  session.delivered.add(key);
  return repeat;
}

export function streamChat({ google, caller, name, query, body }: Request): Responder {
  const over =
    (serve: Serve): Responder =>
    (response) =>
      serve(new Connection(response, query.get('alt') === 'sse'));

  const input = parseBody(bodies.stream, body);
  const { message = '', confirmationResponse: answer, operationCompletedEvent: operationResult } = input;
  const isNew = Boolean(message || answer || operationResult);
  const isAttach = input.attachOnly || input.resumeFromSequenceNumber !== undefined;
  if (isAttach && (isNew || input.attachedGcsUris?.length)) throw invalid('An attach cannot carry new input.');
  if (!isAttach && !isNew) throw invalid('Set message, confirmation_response or operation_completed_event.');
  if (answer && operationResult) throw invalid('Set only one of confirmation_response and operation_completed_event.');

  const app = google.apps.get(appNameOf(name));
  if (!app) return over(emptyTurn);
  if (isAttach) return over(attach(google, app, name));

  const attachments = google.storage.attachments(input.attachedGcsUris);
  const session = openSession(google, app, name, caller.email);
  const card = answer && session.cards.get(answer.confirmationId);
  // A recording may answer a card that this sandbox never raised.
  if (answer && !isOpen(google, card) && google.recordings.length === 0) {
    return over(refuseAnswer(google, answer.confirmationId));
  }
  makeWay(google, session);

  const repeat = operationResult !== undefined && isRepeat(google, session, operationResult);
  const request = {
    transport: 'stream' as const,
    caller: caller.email,
    message,
    attachments,
    capabilities: input.clientCapabilities ?? [],
    answer: answer && { ...answer, card: card ?? { confirmationId: answer.confirmationId } },
    operationResult,
    repeat,
  };
  const recording = google.recordings.shift();
  if (recording) {
    startTurn(google, session, request, recordedScript(recording));
    return recordedResponse(recording);
  }
  const live = startTurn(google, session, request, repeat ? alreadyProcessed : google.script);
  return over((connection) => live.follow(connection));
}
