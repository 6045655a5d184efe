import { randomUUID } from 'node:crypto';
import { bodies, parseBody } from './bodies.js';
import { ApiError, permissionDenied } from './errors.js';
import { listPage } from './listing.js';
import { APP, PAGING, SESSION, appOf, v1beta, type Request, type Route } from './route.js';
import { chatAiAssistant, runAssistant } from './run-assistant.js';
import { createSession, findSession, removeSession, type Session } from './session.js';
import { streamChat } from './stream-chat.js';
import type { Json } from './wire.js';

const sessionOf = (request: Request): Session => findSession(appOf(request), request.name);

function cancel(request: Request): Json {
  const { behaviour, timers } = request.google;
  if (!behaviour.cancelImplemented) throw new ApiError('UNIMPLEMENTED', 'CancelAssistantTurn is not enabled.');
  const { turnId } = parseBody(bodies.cancel, request.body);
  const live = sessionOf(request).running;
  if (!live || (turnId && turnId !== live.id)) return {};
  if (behaviour.cancelDelayMs > 0) timers.after(behaviour.cancelDelayMs, () => live.interrupt('CANCELLED'));
  else live.interrupt('CANCELLED');
  return { cancelled: true };
}

function onboarding(request: Request): Json {
  const { google } = request;
  if (!google.behaviour.onboardingImplemented) {
    throw new ApiError('UNIMPLEMENTED', 'GenerateOnboardingSuggestions is not enabled.');
  }
  const { maxSuggestions } = parseBody(bodies.onboarding, request.body);
  let used = 0;
  for (const session of appOf(request).sessions.values()) {
    if (session.requestor === request.caller.email && session.messages.length > 0 && ++used === 3) break;
  }
  return {
    userProfile: ['NEW', 'EXPLORING', 'EXPLORING', 'RETURNING'][used],
    suggestions: google.onboardingSuggestions
      .slice(0, maxSuggestions || 4)
      .map((suggestion, index) => ({ suggestionId: `suggestion-${index + 1}`, source: 'RULE', ...suggestion })),
    contextToken: randomUUID(),
  };
}

export const sessionRoutes: Route[] = [
  {
    method: 'streamChatAiAssistant',
    verb: 'POST',
    path: v1beta(SESSION, ':streamChatAiAssistant'),
    permission: 'ces.assistantSessions.get',
    quota: 'generative',
    handle: streamChat,
  },
  {
    method: 'cancelAssistantTurn',
    verb: 'POST',
    path: v1beta(SESSION, ':cancelAssistantTurn'),
    permission: 'ces.assistantSessions.get',
    handle: cancel,
  },
  {
    method: 'sessions.get',
    verb: 'GET',
    path: v1beta(SESSION),
    permission: 'ces.assistantSessions.get',
    quota: 'reads',
    handle(request) {
      const session = sessionOf(request);
      const json = session.toJSON();
      if (session.latest) session.latest.lapsed = false;
      return json;
    },
  },
  {
    method: 'sessions.create',
    verb: 'POST',
    path: v1beta(APP, '/assistantSessions'),
    permission: 'ces.assistantSessions.create',
    quota: 'mutations',
    handle(request) {
      const { assistantSessionId, assistantSessionMessages = [] } = parseBody(bodies.createSession, request.body);
      const session = createSession(appOf(request), assistantSessionId || randomUUID(), request.caller.email);
      session.messages.push(...assistantSessionMessages);
      return session.toJSON();
    },
  },
  {
    method: 'sessions.list',
    verb: 'GET',
    path: v1beta(APP, '/assistantSessions'),
    permission: 'ces.assistantSessions.list',
    quota: 'reads',
    query: PAGING,
    handle(request) {
      const { page, nextPageToken } = listPage<Session>(
        {
          items: [...appOf(request).sessions.values()].filter(
            ({ requestor }) =>
              request.google.behaviour.othersSessions !== 'hidden' || requestor === request.caller.email,
          ),
          filters: {
            requestor: (session) => session.requestor,
            state: (session) => session.state,
            create_time: (session) => session.createTime,
            update_time: (session) => session.updateTime,
          },
        },
        request.query,
        request.google.behaviour.maxPageSize,
      );
      return { assistantSessions: page.map((session) => session.toJSON()), nextPageToken };
    },
  },
  {
    method: 'sessions.delete',
    verb: 'DELETE',
    path: v1beta(SESSION),
    permission: 'ces.assistantSessions.delete',
    quota: 'mutations',
    handle(request) {
      if (!request.google.behaviour.deleteAllowed) throw permissionDenied('ces.assistantSessions.delete', request.name);
      removeSession(sessionOf(request));
      return {};
    },
  },
  {
    method: 'generateOnboardingSuggestions',
    verb: 'POST',
    path: v1beta(APP, ':generateOnboardingSuggestions'),
    permission: 'ces.assistantSessions.list',
    quota: 'generative',
    handle: onboarding,
  },
  {
    method: 'runAssistant',
    verb: 'POST',
    path: v1beta(APP, ':runAssistant'),
    permission: 'ces.apps.update',
    quota: 'generative',
    handle: runAssistant,
  },
  {
    method: 'chatAiAssistant',
    verb: 'POST',
    path: v1beta(APP, ':chatAiAssistant'),
    permission: 'ces.apps.update',
    quota: 'generative',
    handle: chatAiAssistant,
  },
];
