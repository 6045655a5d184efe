import { randomUUID } from 'node:crypto';
import { bodies, parseBody } from './bodies.js';
import { ApiError, invalid } from './errors.js';
import type { LiveTurn } from './live-turn.js';
import { appOf, type Request } from './route.js';
import type { Service } from './service.js';
import { findSession, openSession, type Session } from './session.js';
import { makeWay, startTurn } from './start-turn.js';
import { chunksOf } from './transcript.js';
import { timestamp, type Json } from './wire.js';

function begin(request: Request, name: string, message: string, uris: string[] | undefined): LiveTurn<Session> {
  const { google } = request;
  const caller = request.caller.email;
  const attachments = google.storage.attachments(uris);
  const session = openSession(google, appOf(request), name, caller);
  if (session.state === 'PENDING_REVIEW' && google.behaviour.messageDuringReview === 'refuse') {
    throw new ApiError('FAILED_PRECONDITION', 'The session has a result that is pending review.');
  }
  makeWay(google, session);
  return startTurn(google, session, {
    transport: 'poll',
    caller,
    message,
    attachments,
    capabilities: [],
    repeat: false,
  });
}

function output(google: Service, session: Session, live: LiveTurn<Session> | undefined): Json {
  const from = google.behaviour.pollOutput === 'incremental' ? live?.polled : 0;
  const chunks = live ? chunksOf(live.entries.slice(from)) : [];
  if (live) live.polled = live.entries.length;
  return {
    output: {
      message: { role: 'model', eventTime: timestamp(), chunks },
      userResponseSuggestions: live?.ended ? session.suggestionsJson() : undefined,
    },
    state: session.state,
  };
}

/** These methods have no status event, so an error that the turn reported fails the call, once. */
function throwFailure(live: LiveTurn<Session> | undefined): void {
  const failure = live?.ended ? live.failure : undefined;
  if (!live || !failure) return;
  live.failure = undefined;
  live.session.state = 'IDLE';
  throw failure;
}

export async function runAssistant(request: Request): Promise<Json> {
  const { google } = request;
  const { assistantSession, message, interactionType } = parseBody(bodies.run, request.body);

  if (interactionType === 'POLL' || interactionType === 'DISMISS') {
    const session = findSession(appOf(request), assistantSession);
    if (interactionType === 'DISMISS' && session.state === 'PENDING_REVIEW') session.state = 'IDLE';
    const live = interactionType === 'POLL' && session.state !== 'IDLE' ? session.latest : undefined;
    throwFailure(live);
    return output(google, session, live);
  }

  const text = (message.chunks ?? []).map((chunk) => chunk.text ?? '').join('');
  if (message.role !== 'user' || !text) throw invalid('A new message needs the role user and some text.');
  const live = begin(request, assistantSession, text, message.attachedGcsUris);
  await new Promise<void>((resolve) => {
    const callOff = google.timers.after(google.behaviour.inlineMs, resolve);
    void live.done.then(callOff).then(resolve);
  });
  if (!live.ended) live.session.state = 'PROCESSING';
  throwFailure(live);
  return output(google, live.session, live);
}

export async function chatAiAssistant(request: Request): Promise<Json> {
  const { assistantSession, message, attachedGcsUris } = parseBody(bodies.chat, request.body);
  const live = begin(request, assistantSession, message, attachedGcsUris);
  await live.done;
  throwFailure(live);
  const { title } = live.session;
  return {
    eventId: randomUUID(),
    eventTime: timestamp(),
    textChunk: live.record.text,
    sessionCheckpoint: title && { userIntent: title },
  };
}
