import { z } from 'zod';
import type { Ces } from './ces.js';
import { count, json, list, maybe, maybeText, text, type Json } from './json.js';
import { appMessage, toolCall } from './messages.js';
import type { Permit } from './permit.js';
import { traceOf } from './spans.js';

/** As long as Google's own libraries wait for an agent's answer. */
const ANSWER_MS = 220_000;

const turn = z
  .object({ messages: list(appMessage), rootSpan: json })
  .transform(({ messages, rootSpan }) => ({ messages, trace: traceOf(rootSpan, messages) }));
export type CallTurn = z.output<typeof turn>;

const conversation = z
  .object({
    startTime: text,
    source: maybeText,
    deployment: maybeText,
    appVersion: maybeText,
    turns: list(turn),
    /** Deprecated, and all that an old conversation may have. */
    messages: list(appMessage),
  })
  .transform(({ turns, messages, ...facts }) => ({
    ...facts,
    turns: turns.length > 0 ? turns : [{ messages, trace: traceOf({}, messages) }],
  }));
export type Conversation = z.output<typeof conversation>;

const output = z.object({
  turnIndex: count,
  text: maybeText,
  payload: z.unknown().optional(),
  /** Tools that the caller's side is asked to run. */
  toolCalls: maybe(z.object({ toolCalls: list(toolCall) })),
  endSession: maybe(z.object({ metadata: json })),
  diagnosticInfo: maybe(turn),
});
export type SessionOutput = z.output<typeof output>;

export interface CallerTurn {
  /** The caller invents it. */
  sessionId: string;
  /** An id. Without one the draft answers. */
  deployment?: string;
  text: string;
  variables?: Json;
}

/** What callers say to an app, and what it answers. */
export class Conversations {
  constructor(private readonly ces: Ces) {}

  async get(app: string, id: string, signal?: AbortSignal): Promise<Conversation> {
    return conversation.parse(await this.ces.get(`${app}/conversations/${encodeURIComponent(id)}`, { signal }));
  }

  /** Speaks as a caller. Tools without a fake run for real, so this must never be repeated. */
  async say(
    app: string,
    { sessionId, deployment, text: words, variables = {} }: CallerTurn,
    permit: Permit,
    signal: AbortSignal,
  ): Promise<SessionOutput[]> {
    const body = {
      config: { useToolFakes: true, ...(deployment && { deployment: `${app}/deployments/${deployment}` }) },
      inputs: [...(Object.keys(variables).length > 0 ? [{ variables }] : []), { text: words }],
    };
    const call = { body, signal, silenceMs: ANSWER_MS };
    const answer = await this.ces.write('POST', `${app}/sessions/${sessionId}:runSession`, permit, call);
    return z.object({ outputs: list(output) }).parse(answer).outputs;
  }
}
