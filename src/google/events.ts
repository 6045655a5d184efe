import { z } from 'zod';
import { parseFault, type Fault } from './error.js';
import { count, isJson, json, list, maybe, maybeText, text, type Json } from './json.js';

export const questionSchema = z.object({
  question: text,
  options: list(z.object({ title: text, details: maybeText, submitText: maybeText })),
});

export const cardSchema = z.object({
  confirmationId: z.string(),
  tool: maybeText,
  context: maybeText,
  positiveLabel: maybeText,
  negativeLabel: maybeText,
  questions: list(questionSchema),
  expireTime: maybeText,
  targets: list(z.object({ resource: text, displayName: text, action: text })),
});

const artifactChunk = z.object({
  artifactId: text,
  state: text,
  displayName: maybeText,
  mimeType: maybeText,
  contentDelta: maybeText,
  gcsUri: maybeText,
});

export type Question = z.output<typeof questionSchema>;
export type Card = z.output<typeof cardSchema>;
export type ArtifactChunk = z.output<typeof artifactChunk>;

export interface Payload {
  title: string;
  value: Json;
}

type Content =
  | { kind: 'text' | 'thought' | 'note' | 'title'; text: string }
  | { kind: 'toolCall'; id: string; tool: string; args: Json }
  | { kind: 'toolResponse'; id: string; response: Json }
  | { kind: 'artifact'; chunk: ArtifactChunk }
  | { kind: 'questions'; questions: Question[] }
  | { kind: 'card'; card: Card }
  | { kind: 'payload'; payload: Payload }
  | { kind: 'error'; fault: Fault }
  | { kind: 'snapshot'; events: ArcEvent[]; resolved: number }
  | { kind: 'completed'; reason: string; final: number }
  | { kind: 'handoff' | 'other' };

export type ArcEvent = Content & { sequence?: number };

const CONTENTS: Record<string, z.ZodType<Content>> = {
  textChunk: z.string().transform((chunk) => ({ kind: 'text', text: chunk })),
  thoughtChunk: z.string().transform((chunk) => ({ kind: 'thought', text: chunk })),
  status: json.transform((status) =>
    status.code ? { kind: 'error', fault: parseFault(status) } : { kind: 'note', text: text.parse(status.message) },
  ),
  toolCall: z.object({ id: text, tool: text, args: json }).transform((call) => ({ kind: 'toolCall', ...call })),
  toolResponse: z.object({ id: text, response: json }).transform((answer) => ({ kind: 'toolResponse', ...answer })),
  artifactChunk: artifactChunk.transform((chunk) => ({ kind: 'artifact', chunk })),
  optionQuestionsChunk: z
    .object({ questions: list(questionSchema) })
    .transform((asked) => ({ kind: 'questions', ...asked })),
  confirmationRequest: cardSchema.transform((card) => ({ kind: 'card', card })),
  sessionCheckpoint: z.object({ userIntent: text }).transform((point) => ({ kind: 'title', text: point.userIntent })),
  resumeSnapshot: z.object({ events: list(json), resolvedSequenceNumber: count }).transform((shot) => ({
    kind: 'snapshot',
    events: shot.events.map(parseEvent),
    resolved: shot.resolvedSequenceNumber,
  })),
  handoff: json.transform(() => ({ kind: 'handoff' })),
  turnCompleted: z
    .object({ reason: text, finalSequenceNumber: count })
    .transform((end) => ({ kind: 'completed', reason: end.reason, final: end.finalSequenceNumber })),
};

const phase = maybe(z.object({ contractStreamingPhase: z.enum(['DRAFTING', 'REVISING']) }));

function contentOf(raw: Json): Content {
  for (const key of Object.keys(raw)) {
    const content = Object.hasOwn(CONTENTS, key) ? CONTENTS[key]?.safeParse(raw[key]).data : undefined;
    if (content) return content;
  }
  const writing = phase.parse(raw.turnMetadata)?.contractStreamingPhase;
  if (!writing) return { kind: 'other' };
  return { kind: 'note', text: `${writing === 'DRAFTING' ? 'Drafting' : 'Revising'} the design document` };
}

/** An event of an unknown kind still counts, as `other`, because its number moves the cursor. */
export function parseEvent(raw: unknown): ArcEvent {
  return isJson(raw) ? { ...contentOf(raw), sequence: Number(raw.sequenceNumber) || undefined } : { kind: 'other' };
}
