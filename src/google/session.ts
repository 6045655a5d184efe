import { z } from 'zod';
import { withoutTranscripts } from './call-tag.js';
import { cardSchema, type ArcEvent } from './events.js';
import { json, list, maybe, maybeText, text } from './json.js';

const chunk = z.object({
  createTime: maybeText,
  text: maybeText,
  thought: maybeText,
  payload: maybe(z.record(z.string(), z.unknown())),
  typedPayload: maybe(z.object({ type: text, displayName: text, value: json })),
});

/** Calls are taken out as the session is read, so that no recap or export can post one. */
function withoutCalls(stored: Chunk): Chunk {
  return { ...stored, text: stored.text && withoutTranscripts(stored.text) };
}

const message = z
  .object({ role: text, eventTime: text, chunks: list(chunk), attachedGcsUris: list(z.string()) })
  .transform((said) => (said.role === 'user' ? { ...said, chunks: said.chunks.map(withoutCalls) } : said));
const suggestions = z.object({ suggestions: list(z.string().regex(/\S/)) }).catch({ suggestions: [] });
const state = z.enum(['IDLE', 'PROCESSING', 'PENDING_REVIEW']).catch('IDLE');

export const sessionSchema = z.object({
  name: text,
  requestor: maybeText,
  displayName: maybeText,
  state,
  createTime: maybeText,
  updateTime: maybeText,
  messages: list(message),
  userResponseSuggestions: suggestions,
  artifacts: list(
    z.object({ id: text, displayName: maybeText, gcsUri: z.string(), mimeType: maybeText, createTime: maybeText }),
  ),
  sessionCheckpoint: maybe(z.object({ userIntent: maybeText })),
  activeTurn: maybe(z.object({ status: text })),
});

/** A session with no more of its messages than their roles, and what kinds of data they carry. */
export const outlineSchema = sessionSchema.extend({
  messages: list(
    z.object({
      role: text,
      chunks: list(z.object({ payload: z.unknown().optional(), typedPayload: maybe(z.object({ type: text })) })),
    }),
  ),
});

export const runResultSchema = z.object({
  state,
  output: maybe(z.object({ message: maybe(message), userResponseSuggestions: suggestions })),
});

export type Session = z.output<typeof sessionSchema>;
export type Outline = z.output<typeof outlineSchema>;
export type SessionMessage = z.output<typeof message>;
export type Chunk = z.output<typeof chunk>;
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

export const JOB_STATUS = 'detached_assistant_status';
/** The typed payloads that a stream or a progress message shows in a way of its own. */
const SHOWN_OTHERWISE = ['tool_call', 'confirmation_request', JOB_STATUS];

/** Whether the messages after `baseline` hold structured data, which only the whole session gives. */
export function hasPayloads({ messages }: Outline, baseline: number): boolean {
  const chunks = messages.slice(baseline).flatMap((said) => said.chunks);
  return chunks.some(
    ({ payload, typedPayload }) => payload || (typedPayload && !SHOWN_OTHERWISE.includes(typedPayload.type)),
  );
}

/** What a stream would have said for a stored chunk, so that both feed one turn state. */
export function eventsOfChunk(stored: Chunk, index: number): ArcEvent[] {
  if (stored.text) return [{ kind: 'text', text: stored.text }];
  if (stored.thought) return [{ kind: 'thought', text: stored.thought }];
  if (stored.payload) return [{ kind: 'payload', payload: { title: 'Details', value: stored.payload } }];
  if (!stored.typedPayload) return [];
  const { type, displayName, value } = stored.typedPayload;
  if (type === 'tool_call') {
    const id = `stored-${index}`;
    return [
      { kind: 'toolCall', id, tool: text.parse(value.tool) || displayName, args: json.parse(value.args) },
      { kind: 'toolResponse', id, response: json.parse(value.response) },
    ];
  }
  if (type === 'confirmation_request') {
    const card = cardSchema.safeParse(value.request).data;
    return card ? [{ kind: 'card', card }] : [];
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
