import { z } from 'zod';
import { withoutTranscripts } from './call-tag.js';
import { cardSchema, type ArcEvent } from './events.js';
import { anyJson, isJson, json, list, loose, looseList, looseMaybeText, looseText, maybeText, text } from './json.js';
import { choice, message, struct, surveyedAs } from './survey.js';

export const JOB_STATUS = 'detached_assistant_status';
/** The typed payloads that a stream or a progress message shows in a way of its own. */
const SHOWN_OTHERWISE = ['tool_call', 'confirmation_request', JOB_STATUS];

// The values of those three. Their shapes are not published, so none of their fields is new.
const storedCall = struct(z.object({ tool: text, args: json, response: json }));
const storedCard = z.object({ request: struct(cardSchema) });
const storedJob = struct(z.object({ status: text }));

const anyTyped = message({ type: text, displayName: looseText, value: json }, 'metadata');
const TYPED = new Map<unknown, z.ZodType>(
  Object.entries({
    tool_call: storedCall.optional(),
    confirmation_request: storedCard,
    [JOB_STATUS]: storedJob.optional(),
  }).map(([type, value]) => [type, message({ ...anyTyped.shape, value }, 'metadata')]),
);

const chunkFields = message({
  createTime: looseMaybeText,
  text: maybeText,
  thought: looseMaybeText,
  payload: anyJson.optional(),
  typedPayload: surveyedAs(anyTyped.optional(), (raw) => (isJson(raw) && TYPED.get(raw.type)) || anyTyped).optional(),
});
export type Chunk = z.output<typeof chunkFields> & { isUnreadable?: true };

// A message stays in its session, so one that failed the read would end the thread. It keeps its place, and is marked.
const UNREADABLE: Chunk = { isUnreadable: true };
const chunk = (chunkFields as z.ZodType<Chunk>).catch(UNREADABLE);

/** Calls are taken out as the session is read, so that no recap or export can post one. */
function withoutCalls(stored: Chunk): Chunk {
  return { ...stored, text: stored.text && withoutTranscripts(stored.text) };
}

const role = choice('user model');
const sessionMessage = message({
  role,
  eventTime: looseText,
  chunks: list(chunk).catch(() => [UNREADABLE]),
  attachedGcsUris: looseList(z.string()),
})
  .catch(() => ({ role: '', eventTime: '', chunks: [UNREADABLE], attachedGcsUris: [] }))
  .transform((said) => (said.role === 'model' ? said : { ...said, chunks: said.chunks.map(withoutCalls) }));

const suggestions = loose(message({ suggestions: looseList(z.string()) })).transform((given) => ({
  suggestions: given?.suggestions.filter((each) => each.trim()) ?? [],
}));

const STATES = ['IDLE', 'PROCESSING', 'PENDING_REVIEW'] as const;
/** A state that is new is `UNKNOWN`. Then only `activeTurn` tells whether a turn runs. */
const state = choice(STATES.join(' ')).transform(
  (given) => STATES.find((each) => each === given) ?? (/^$|_UNSPECIFIED$/.test(given) ? 'IDLE' : 'UNKNOWN'),
);

const artifact = message(
  { id: text, displayName: looseMaybeText, gcsUri: z.string(), mimeType: looseMaybeText, createTime: looseMaybeText },
  'turnIndex',
);
const activeTurn = message(
  { status: choice('RUNNING DISCONNECTED RESUMING ABANDONED') },
  'turnId startTime lastProgressTime orphanDeadlineTime',
);

const facts = {
  name: text,
  requestor: looseMaybeText,
  displayName: looseMaybeText,
  state,
  createTime: looseMaybeText,
  updateTime: looseMaybeText,
  userResponseSuggestions: suggestions,
  artifacts: looseList(artifact),
  sessionCheckpoint: loose(message({ userIntent: maybeText })),
  activeTurn: activeTurn.optional(),
};
export const sessionSchema = message({ ...facts, messages: list(sessionMessage) }, 'touchedApps');

const chunkKind = message(
  { payload: z.unknown().optional(), typedPayload: message({ type: text }, 'displayName value metadata').optional() },
  'createTime text thought',
);
/** What cannot be read may be data, so that the whole session is asked for. */
const MAYBE_DATA: z.output<typeof chunkKind> = { payload: true };
const outlined = message(
  { role, chunks: list(chunkKind.catch(MAYBE_DATA)).catch(() => [MAYBE_DATA]) },
  'eventTime attachedGcsUris',
).catch(() => ({ role: '', chunks: [MAYBE_DATA] }));

/** A session with no more of its messages than their roles, and what kinds of data they carry. */
export const outlineSchema = message({ ...facts, messages: list(outlined) }, 'touchedApps');

export const runResultSchema = message({
  state,
  output: message({ message: sessionMessage.optional(), userResponseSuggestions: suggestions }).optional(),
});

export type Session = z.output<typeof sessionSchema>;
export type Outline = z.output<typeof outlineSchema>;
export type SessionMessage = z.output<typeof sessionMessage>;
export type TypedPayload = NonNullable<Chunk['typedPayload']>;
export type RunResult = z.output<typeof runResultSchema>;

/** An abandoned turn is over: it can be neither joined nor waited for. */
export function isBusy(session: Outline): boolean {
  return session.state === 'PROCESSING' || (!!session.activeTurn && session.activeTurn.status !== 'ABANDONED');
}

export function titleOf(session: Outline): string | undefined {
  return session.sessionCheckpoint?.userIntent ?? session.displayName;
}

export function textOf(said: SessionMessage): string {
  return said.chunks.map((each) => each.text ?? '').join('');
}

/** Whether the messages after `baseline` hold structured data, which only the whole session gives. */
export function hasPayloads({ messages }: Outline, baseline: number): boolean {
  const chunks = messages.slice(baseline).flatMap((said) => said.chunks);
  return chunks.some(
    ({ payload, typedPayload }) => payload || (typedPayload && !SHOWN_OTHERWISE.includes(typedPayload.type)),
  );
}

/** What a stream would have said for a stored chunk, so that both feed one turn state. */
export function eventsOfChunk(stored: Chunk, index: number): ArcEvent[] {
  if (stored.isUnreadable) return [{ kind: 'unreadable' }];
  if (stored.text) return [{ kind: 'text', text: stored.text }];
  if (stored.thought) return [{ kind: 'thought', text: stored.thought }];
  if (stored.payload) return [{ kind: 'payload', payload: { title: 'Details', value: stored.payload } }];
  if (!stored.typedPayload) return [];
  const { type, displayName, value } = stored.typedPayload;
  if (type === 'tool_call') {
    const [id, call] = [`stored-${index}`, storedCall.safeParse(value).data];
    if (!call) return [{ kind: 'unreadable' }];
    return [
      { kind: 'toolCall', id, tool: call.tool || displayName, args: call.args },
      { kind: 'toolResponse', id, response: call.response },
    ];
  }
  if (type === 'confirmation_request') {
    const card = storedCard.safeParse(value).data?.request;
    return [card ? { kind: 'card', card } : { kind: 'unreadable' }];
  }
  // A detached job's status belongs to its progress message.
  if (type === JOB_STATUS) return [];
  return [{ kind: 'payload', payload: { title: displayName || type || 'Details', value } }];
}

/** Arc's answer to the request that was sent when the session held `baseline` messages. */
export function answerEvents(session: Session, baseline: number): ArcEvent[] {
  const events: ArcEvent[] = [];
  let hasText = false;
  for (const said of session.messages.slice(baseline)) {
    if (said.role === 'user') {
      if (events.length > 0) break;
      continue;
    }
    if (hasText && textOf(said)) events.push({ kind: 'text', text: '\n\n' });
    hasText ||= textOf(said) !== '';
    // A stored card says PENDING for ever; only those of the last message still wait.
    const isLast = said === session.messages.at(-1);
    for (const stored of said.chunks) {
      events.push(...eventsOfChunk(stored, events.length).filter((event) => isLast || event.kind !== 'card'));
    }
  }
  return events;
}

/** The baseline of the session's latest turn. */
export function latestBaseline(session: Outline): number {
  return Math.max(
    0,
    session.messages.findLastIndex((said) => said.role === 'user'),
  );
}

/** Whether another request has followed the answer that began at `baseline`. */
export function hasMovedOn({ messages }: Outline, baseline: number): boolean {
  return messages.some(
    (said, index) => index > baseline && said.role === 'user' && messages[index - 1]?.role !== 'user',
  );
}
