import { z } from 'zod';
import type { Ces } from './ces.js';
import type { ArcEvent } from './events.js';
import { list, maybeText, text, type Json } from './json.js';
import { readStream } from './read-stream.js';
import { runResultSchema, sessionSchema, type RunResult, type Session } from './session.js';

const CAPABILITIES = ['CONFIRMATION_CARDS', 'CLIENT_MANAGED_LRO'];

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

interface Sending {
  signal: AbortSignal;
  beforeSend?: () => Promise<void>;
}

const sessionPage = z.object({ assistantSessions: list(sessionSchema), nextPageToken: maybeText });
const onboarding = z.object({
  suggestions: list(z.object({ label: text, icon: text, seedPrompt: maybeText, sendMessage: maybeText })),
});

/** Arc's assistant methods. */
export class Arc {
  constructor(
    private readonly ces: Ces,
    private readonly silenceMs: number,
  ) {}

  send(session: string, request: ArcRequest, sending: Sending): Promise<EventStream> {
    return this.#stream(session, request, sending);
  }

  attach(session: string, cursor: number, signal: AbortSignal): Promise<EventStream> {
    return this.#stream(session, { attachOnly: true, resumeFromSequenceNumber: String(cursor) }, { signal });
  }

  /** Whether a turn was found. No turn id is sent, because real ones are all "0". */
  async cancel(session: string, signal?: AbortSignal): Promise<boolean> {
    const answer = await this.ces.call('POST', `${session}:cancelAssistantTurn`, { body: {}, signal });
    return z.object({ cancelled: z.boolean().catch(false) }).parse(answer).cancelled;
  }

  async create(app: string, id: string, signal?: AbortSignal): Promise<Session> {
    const body = { assistantSessionId: id };
    return sessionSchema.parse(await this.ces.call('POST', `${app}/assistantSessions`, { body, signal }));
  }

  async get(session: string, signal?: AbortSignal): Promise<Session> {
    return sessionSchema.parse(await this.ces.call('GET', session, { signal }));
  }

  async *list(app: string, signal?: AbortSignal): AsyncGenerator<Session> {
    let pageToken: string | undefined;
    do {
      const query = { pageSize: 100, pageToken };
      const page = sessionPage.parse(await this.ces.call('GET', `${app}/assistantSessions`, { query, signal }));
      yield* page.assistantSessions;
      pageToken = page.nextPageToken;
    } while (pageToken);
  }

  async delete(session: string, signal?: AbortSignal): Promise<void> {
    await this.ces.call('DELETE', session, { signal });
  }

  /** runAssistant. Its schema wants a message even to poll or dismiss, so those send an empty one. */
  async run(session: string, input: ArcRequest | 'POLL' | 'DISMISS', sending: Sending): Promise<RunResult> {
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
    const call = { body, silenceMs: this.silenceMs, ...sending };
    return runResultSchema.parse(await this.ces.call('POST', `${app}:runAssistant`, call));
  }

  /** Suggestions to resume a session are left out: one Google identity sees everybody's sessions. */
  async starterPrompts(app: string, signal?: AbortSignal): Promise<{ title: string; message: string }[]> {
    const call = { body: { maxSuggestions: 8 }, signal };
    const { suggestions } = onboarding.parse(await this.ces.call('POST', `${app}:generateOnboardingSuggestions`, call));
    return suggestions.flatMap(({ label, icon, seedPrompt, sendMessage }) => {
      const message = sendMessage ?? seedPrompt;
      return label && message && icon !== 'RESUME' ? [{ title: label, message }] : [];
    });
  }

  async #stream(session: string, request: object, sending: Sending): Promise<EventStream> {
    const { body } = await this.ces.client.open(
      this.ces.to('POST', `${session}:streamChatAiAssistant`, {
        query: { alt: 'sse' },
        body: { ...request, clientCapabilities: CAPABILITIES },
        silenceMs: this.silenceMs,
        ...sending,
      }),
    );
    // Hanging up raises an error on the body, which a reader gets by itself and nobody else needs.
    body.on('error', () => undefined);
    return { events: readStream(body, sending.signal), close: () => void body.destroy() };
  }
}
