import type { Ces } from './ces.js';
import type { Method } from './client.js';
import type { ArcEvent } from './events.js';
import { flag, looseList, maybeText, text, type Json } from './json.js';
import { fieldsOf } from './pages.js';
import type { Housekeeping, Permit } from './permit.js';
import { readStream } from './read-stream.js';
import {
  JOB_STATUS,
  outlineSchema,
  runResultSchema,
  sessionSchema,
  type Outline,
  type RunResult,
  type Session,
  type TypedPayload,
} from './session.js';
import { choice, message } from './survey.js';

const CAPABILITIES = ['CONFIRMATION_CARDS', 'CLIENT_MANAGED_LRO'];

/** All of a session but its messages. */
const FACTS = fieldsOf(sessionSchema).filter((field) => field !== 'messages');

/** Where Google sends all of a session, every turn would parse this much twice, and hold up the other threads. */
const MOST_OUTLINE_BYTES = 12 * 2 ** 20;
/** Whether a job's new status moves its session's `updateTime` is not published. */
const JOBS_TRUSTED_MS = 60_000;

export type CardAnswer = { confirmationId: string } & ({ confirmed: boolean } | { answerText: string });

export interface OperationResult {
  operationName: string;
  operationType: string;
  targetResourceName?: string;
  status: 'SUCCEEDED' | 'FAILED' | 'CANCELLED';
  deduplicationToken: string;
  error?: { code: number; message: string };
  metadata?: Json;
}

export interface ArcRequest {
  message: string;
  attachedGcsUris?: string[];
  confirmationResponse?: CardAnswer;
  operationCompletedEvent?: OperationResult;
}

export interface EventStream {
  events: AsyncIterable<ArcEvent>;
  /** Hangs up. The turn goes on without us. */
  close(): void;
}

const suggestion = message(
  {
    label: text,
    icon: choice('RESUME BUILD EVALUATE DEPLOY EXPLORE FIX'),
    seedPrompt: maybeText,
    sendMessage: maybeText,
  },
  'suggestionId rationale source candidateType loadSession',
);
const onboarding = message({ suggestions: looseList(suggestion) }, 'userProfile contextToken');
const cancellation = message({ cancelled: flag });

/** Arc's assistant methods. */
export class Arc {
  readonly #jobs = new Map<string, { stamp: string; at: number; statuses: TypedPayload[] }>();

  constructor(
    private readonly ces: Ces,
    private readonly silenceMs: number,
  ) {}

  send(session: string, request: ArcRequest, permit: Permit, signal: AbortSignal): Promise<EventStream> {
    return this.#stream({ method: 'POST', permit }, session, request, signal);
  }

  attach(session: string, cursor: number, signal: AbortSignal): Promise<EventStream> {
    const request = { attachOnly: true, resumeFromSequenceNumber: String(cursor) };
    return this.#stream({ method: 'POST', onlyReads: true }, session, request, signal);
  }

  /** Whether a turn was found. No turn id is sent, because real ones are all "0". */
  async cancel(session: string, permit: Housekeeping, signal?: AbortSignal): Promise<boolean> {
    const answer = await this.ces.write('POST', `${session}:cancelAssistantTurn`, permit, { body: {}, signal });
    return this.ces.reader.written('cancel', cancellation, answer).cancelled;
  }

  async create(app: string, id: string, permit: Housekeeping, signal?: AbortSignal): Promise<Session> {
    const body = { assistantSessionId: id };
    const made = await this.ces.write('POST', `${app}/assistantSessions`, permit, { body, signal });
    return this.ces.reader.written('session', sessionSchema, made);
  }

  /**
   * What a turn needs to know of its session. No field selects the latest messages or counts them, so this asks for
   * each one's role, and `withKinds` for what tells `hasPayloads`.
   */
  async outline(session: string, signal?: AbortSignal, withKinds = false): Promise<Outline> {
    const messages = withKinds ? 'messages(role,chunks(payload,typedPayload(type)))' : 'messages(role)';
    const found = await this.ces.get(session, { fields: [...FACTS, messages], mostBytes: MOST_OUTLINE_BYTES, signal });
    return this.ces.reader.read('session', outlineSchema, found);
  }

  /** With all that was ever said in it, which can be megabytes. */
  async get(session: string, signal?: AbortSignal): Promise<Session> {
    return this.ces.reader.read('session', sessionSchema, await this.ces.get(session, { signal }));
  }

  /** What the session says of its detached jobs, oldest first. That takes all of it, so it is read only when it may have changed. */
  async jobStatuses(session: string, signal?: AbortSignal): Promise<TypedPayload[]> {
    const { updateTime, messages } = await this.outline(session, signal, true);
    const count = messages
      .flatMap((said) => said.chunks)
      .filter((each) => each.typedPayload?.type === JOB_STATUS).length;
    if (count === 0) return [];
    for (const [name, { at }] of this.#jobs) if (performance.now() - at > JOBS_TRUSTED_MS) this.#jobs.delete(name);
    const [stamp, known] = [`${updateTime} ${count}`, this.#jobs.get(session)];
    if (known?.stamp === stamp) return known.statuses;
    const chunks = (await this.get(session, signal)).messages.flatMap((said) => said.chunks);
    const statuses = chunks.flatMap(({ typedPayload }) => (typedPayload?.type === JOB_STATUS ? [typedPayload] : []));
    this.#jobs.set(session, { stamp, at: performance.now(), statuses });
    return statuses;
  }

  /** Without their messages. */
  list(app: string, signal?: AbortSignal): AsyncGenerator<Session> {
    const path = `${app}/assistantSessions`;
    const fields = FACTS.filter((field) => field !== 'artifacts');
    return this.ces.lists.items({ path, key: 'assistantSessions', item: sessionSchema, fields, size: 100 }, { signal });
  }

  async delete(session: string, permit: Housekeeping, signal?: AbortSignal): Promise<void> {
    await this.ces.write('DELETE', session, permit, { signal });
  }

  /** The three uses of runAssistant, which has no stream. */
  run(session: string, request: ArcRequest, permit: Permit, signal: AbortSignal): Promise<RunResult> {
    return this.#run({ method: 'POST', permit }, session, request, signal);
  }

  poll(session: string, signal: AbortSignal): Promise<RunResult> {
    return this.#run({ method: 'POST', onlyReads: true }, session, 'POLL', signal);
  }

  dismiss(session: string, permit: Housekeeping, signal: AbortSignal): Promise<RunResult> {
    return this.#run({ method: 'POST', permit }, session, 'DISMISS', signal);
  }

  /** Its schema wants a message even to poll or dismiss, so those send an empty one. */
  async #run(
    method: Method,
    session: string,
    input: ArcRequest | 'POLL' | 'DISMISS',
    signal: AbortSignal,
  ): Promise<RunResult> {
    const isNew = typeof input === 'object';
    const body = {
      assistantSession: session,
      interactionType: isNew ? 'NEW_MESSAGE' : input,
      message: {
        role: 'user',
        eventTime: new Date().toISOString(),
        ...(isNew && { chunks: [{ text: input.message }], attachedGcsUris: input.attachedGcsUris }),
      },
    };
    const app = session.slice(0, session.indexOf('/assistantSessions/'));
    const call = this.ces.to(method, `${app}:runAssistant`, { body, silenceMs: this.silenceMs, signal });
    return this.ces.reader[isNew ? 'written' : 'read']('poll', runResultSchema, await this.ces.client.json(call));
  }

  /** Suggestions to resume a session are left out: one Google identity sees everybody's sessions. */
  async starterPrompts(app: string, signal?: AbortSignal): Promise<{ title: string; message: string }[]> {
    const call = { body: { maxSuggestions: 8 }, signal };
    const answer = await this.ces.ask(`${app}:generateOnboardingSuggestions`, call);
    const { suggestions } = this.ces.reader.read('onboarding', onboarding, answer);
    return suggestions.flatMap(({ label, icon, seedPrompt, sendMessage }) => {
      const words = sendMessage ?? seedPrompt;
      return label && words && icon !== 'RESUME' ? [{ title: label, message: words }] : [];
    });
  }

  async #stream(method: Method, session: string, request: object, signal: AbortSignal): Promise<EventStream> {
    const { body } = await this.ces.client.open(
      this.ces.to(method, `${session}:streamChatAiAssistant`, {
        query: { alt: 'sse' },
        body: { ...request, clientCapabilities: CAPABILITIES },
        silenceMs: this.silenceMs,
        signal,
      }),
    );
    // Hanging up raises an error on the body, which a reader gets by itself and nobody else needs.
    body.on('error', () => undefined);
    return { events: readStream(body, signal, this.ces.reader), close: () => void body.destroy() };
  }
}
