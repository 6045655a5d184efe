import type { Behaviour } from './behaviour.js';
import { ApiError, invalid, notFound } from './errors.js';
import type { LiveTurn } from './live-turn.js';
import { timestamp, type Artifact, type Card, type Json, type Message } from './wire.js';

/** An app, as far as its sessions need it. */
interface Home {
  readonly name: string;
  readonly sessions: Map<string, Session>;
}

export class Session {
  readonly createTime = timestamp();
  updateTime = this.createTime;
  state: 'IDLE' | 'PROCESSING' | 'PENDING_REVIEW' = 'IDLE';
  title: string | undefined;
  suggestions: string[] = [];
  readonly messages: Message[] = [];
  readonly artifacts: Artifact[] = [];
  /** The cards that can still be answered, by id. */
  readonly cards = new Map<string, Card>();
  /** Tokens or names of the operation results that were delivered. */
  readonly delivered = new Set<string>();
  cardCount = 0;
  turnCount = 0;
  /** The running turn, or else the last one. */
  latest: LiveTurn<Session> | undefined;

  constructor(
    readonly app: Home,
    readonly name: string,
    readonly requestor: string,
  ) {}

  get running(): LiveTurn<Session> | undefined {
    return this.latest?.ended ? undefined : this.latest;
  }

  toJSON(): Json {
    return {
      name: this.name,
      requestor: this.requestor,
      displayName: this.title,
      state: this.state,
      createTime: this.createTime,
      updateTime: this.updateTime,
      messages: this.messages,
      userResponseSuggestions: this.suggestionsJson(),
      artifacts: this.artifacts,
      sessionCheckpoint: this.title && { userIntent: this.title },
      activeTurn: this.latest?.activeTurn(),
    };
  }

  suggestionsJson(): Json | undefined {
    return this.suggestions.length > 0 ? { suggestions: this.suggestions } : undefined;
  }
}

export function createSession(app: Home, id: string, requestor: string): Session {
  if (!/^[A-Za-z0-9][\w.-]{0,127}$/.test(id)) throw invalid(`Invalid assistant session id: ${id}`);
  const name = `${app.name}/assistantSessions/${id}`;
  if (app.sessions.has(name)) throw new ApiError('ALREADY_EXISTS', `Resource '${name}' already exists`);
  const session = new Session(app, name, requestor);
  app.sessions.set(name, session);
  return session;
}

export function findSession(app: Home, name: string): Session {
  const session = app.sessions.get(name);
  if (!session) throw notFound(name);
  return session;
}

/** The session for a new turn, made now where the service does that. */
export function openSession(google: { behaviour: Behaviour }, app: Home, name: string, requestor: string): Session {
  const prefix = `${app.name}/assistantSessions/`;
  if (!name.startsWith(prefix)) throw invalid(`'${name}' is not a session of '${app.name}'.`);
  if (app.sessions.has(name) || !google.behaviour.lazyCreation) return findSession(app, name);
  return createSession(app, name.slice(prefix.length), requestor);
}

export function removeSession(session: Session): void {
  session.running?.finish('ABANDONED');
  session.app.sessions.delete(session.name);
}
