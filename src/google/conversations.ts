import { z } from 'zod';
import type { Ces } from './ces.js';
import { count, json, list, maybe, maybeText, text, type Json } from './json.js';
import { appMessage, toolCall } from './messages.js';
import { lastSegment } from './names.js';
import { fieldsOf, type Page } from './pages.js';
import type { Permit } from './permit.js';
import { traceOf } from './spans.js';

/** As long as Google's own libraries wait for an agent's answer. */
const ANSWER_MS = 220_000;

/** Nothing else marks the bot's own chats, which Google logs as live calls. */
export const TEST_CHAT_PREFIX = 'slack-test-';

const time = text.transform((stamp) => Date.parse(stamp) || undefined);

const listed = z.object({ name: z.string().min(1), source: maybeText, startTime: time, endTime: time });

/** A conversation as the list gives it. Times are by Google's clock. */
export interface ListedCall {
  id: string;
  at: number;
  endAt: number | undefined;
}

export interface CallFilter {
  /** Calls that began after this. */
  from: number;
  /** And no later than this. Whether Google takes such a bound is not published. */
  to?: number;
  /** Words that the caller or the agent said. */
  search?: string;
}

function filterOf({ from, to, search }: CallFilter): string {
  const quoted = `"${search?.replace(/[\\"]/g, '\\$&')}"`;
  return [
    `start_time > "${new Date(from).toISOString()}"`,
    ...(to === undefined ? [] : [`start_time < "${new Date(to + 1).toISOString()}"`]),
    ...(search ? [`(customer_conversation_id=${quoted} OR ces_transcript.search(${quoted}))`] : []),
  ].join(' AND ');
}

function liveCall({ name, source = 'LIVE', startTime: at, endTime: endAt }: z.output<typeof listed>): ListedCall[] {
  const id = lastSegment(name);
  const isTest = id.startsWith(TEST_CHAT_PREFIX) || id.startsWith('evaluation-');
  return at && source === 'LIVE' && !isTest ? [{ id, at, endAt }] : [];
}

const logging = z.object({
  loggingSettings: maybe(
    z.object({ conversationLoggingSettings: maybe(z.object({ disableConversationLogging: maybe(z.boolean()) })) }),
  ),
});

const turn = z
  .object({ messages: list(appMessage), rootSpan: json })
  .transform(({ messages, rootSpan }) => ({ messages, trace: traceOf(rootSpan, messages) }));
export type CallTurn = z.output<typeof turn>;

const conversation = z
  .object({
    startTime: text,
    endTime: maybeText,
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

  /** The calls of real callers, in no known order: no test chat of the bot's, and no evaluation. */
  async *pages(app: string, filter: CallFilter, signal?: AbortSignal): AsyncGenerator<Page<ListedCall>, void> {
    const [path, query] = [`${app}/conversations`, { sources: 'LIVE', filter: filterOf(filter) }];
    const listing = { path, key: 'conversations', item: listed, fields: fieldsOf(listed), size: 1_000, query };
    for await (const { items, next } of this.ces.lists.pages(listing, { signal }))
      yield { items: items.flatMap(liveCall), next };
  }

  async areLogged(app: string, signal?: AbortSignal): Promise<boolean> {
    const { loggingSettings } = logging.parse(await this.ces.get(app, { fields: fieldsOf(logging), signal }));
    return !loggingSettings?.conversationLoggingSettings?.disableConversationLogging;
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
