import { z } from 'zod';
import type { Ces } from './ces.js';
import { unreadable } from './error.js';
import { count, flag, json, list, loose, maybeText, time, type Json } from './json.js';
import { appMessage, toolCall } from './messages.js';
import { lastSegment } from './names.js';
import { fieldsOf, type Page } from './pages.js';
import type { Permit } from './permit.js';
import { appWith } from './resources.js';
import { spanTree, traceOf } from './spans.js';
import { choice, message } from './survey.js';

/** As long as Google's own libraries wait for an agent's answer. */
const ANSWER_MS = 220_000;

/** Of a page of calls, one or this share may be left out as unreadable. More would bias every figure. */
const MOST_ODD_SHARE = 0.01;

/** Nothing else marks the bot's own chats, which Google logs as live calls. */
export const TEST_CHAT_PREFIX = 'slack-test-';

const CALL_FIELDS =
  'name source startTime endTime deployment appVersion turns messages turnCount channelType entryAgent inputTypes languageCode';

const source = choice('LIVE SIMULATOR EVAL AGENT_TOOL')
  .transform((given) => given || undefined)
  .optional();
const moment = time.transform((stamp) => Date.parse(stamp) || undefined);

const listed = message({ name: z.string().min(1), source, startTime: moment, endTime: moment }, CALL_FIELDS);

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

function liveCall({
  name,
  source: from = 'LIVE',
  startTime: at,
  endTime: endAt,
}: z.output<typeof listed>): ListedCall[] {
  const id = lastSegment(name);
  const isTest = id.startsWith(TEST_CHAT_PREFIX) || id.startsWith('evaluation-');
  return at && from === 'LIVE' && !isTest ? [{ id, at, endAt }] : [];
}

const logging = appWith({
  loggingSettings: z
    .object({
      conversationLoggingSettings: message({ disableConversationLogging: flag }, 'retentionWindow').optional(),
    })
    .optional(),
});

const turn = message({ messages: list(appMessage), rootSpan: spanTree }, 'userIntendedText').transform(
  ({ messages, rootSpan }) => ({ messages, trace: traceOf(rootSpan, messages) }),
);
export type CallTurn = z.output<typeof turn>;

const conversation = message(
  {
    startTime: time,
    endTime: maybeText,
    source,
    deployment: maybeText,
    appVersion: maybeText,
    turns: list(turn),
    /** Deprecated, and all that an old conversation may have. */
    messages: list(appMessage),
  },
  CALL_FIELDS,
).transform(({ turns, messages, ...facts }) => ({
  ...facts,
  turns: turns.length > 0 ? turns : [{ messages, trace: traceOf({}, messages) }],
}));
export type Conversation = z.output<typeof conversation>;

const output = message(
  {
    turnIndex: count,
    text: maybeText,
    payload: z.unknown().optional(),
    /** Tools that the caller's side is asked to run. */
    toolCalls: message({ toolCalls: list(toolCall) }).optional(),
    endSession: message({ metadata: json }).optional(),
    diagnosticInfo: turn.optional(),
  },
  'turnCompleted progress citations image audio googleSearchSuggestions',
);
const answered = message({ outputs: list(output) });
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
    const found = await this.ces.get(`${app}/conversations/${encodeURIComponent(id)}`, { signal });
    return this.ces.reader.read('conversation', conversation, found);
  }

  /** The calls of real callers, in no known order: no test chat of the bot's, and no evaluation. */
  async *pages(app: string, filter: CallFilter, signal?: AbortSignal): AsyncGenerator<Page<ListedCall>, void> {
    const [path, query] = [`${app}/conversations`, { sources: 'LIVE', filter: filterOf(filter) }];
    const listing = { path, key: 'conversations', item: loose(listed), fields: fieldsOf(listed), size: 1_000, query };
    for await (const { items, next } of this.ces.lists.pages(listing, { signal })) {
      const sound = items.filter((each) => each !== undefined);
      const mostOdd = Math.ceil(sound.length * MOST_ODD_SHARE);
      if (items.length - sound.length > mostOdd) throw unreadable('refused');
      yield { items: sound.flatMap(liveCall), next };
    }
  }

  async areLogged(app: string, signal?: AbortSignal): Promise<boolean> {
    const { loggingSettings } = await this.ces.part('app', logging, app, signal);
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
    return this.ces.reader.written('testChat', answered, answer).outputs;
  }
}
