import { z } from 'zod';
import { parseFault, type Fault } from './error.js';
import { anyJson, count, json, list, loose, looseMaybeText, looseText, maybeText, text, type Json } from './json.js';
import { choice, message, surveyedAs } from './survey.js';

export const questionSchema = message({
  question: text,
  options: list(message({ title: text, details: maybeText, submitText: maybeText })),
});

/** Somebody approves what a card says, so a card is read whole or not at all. */
export const cardSchema = message(
  {
    confirmationId: z.string(),
    tool: maybeText,
    context: maybeText,
    positiveLabel: maybeText,
    negativeLabel: maybeText,
    questions: list(questionSchema),
    expireTime: maybeText,
    targets: list(message({ resource: text, displayName: text, action: text }, 'targetApp')),
  },
  'agentName',
);

const artifactChunk = message(
  {
    artifactId: text,
    state: choice('STARTED DELTA CLOSED FINALIZED FAILED'),
    displayName: looseMaybeText,
    mimeType: looseMaybeText,
    contentDelta: maybeText,
    gcsUri: maybeText,
  },
  'targetApp',
);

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
  /** `other`: it has no content that the bot knows. `unreadable`: it has, and that could not be read. */
  | { kind: 'handoff' | 'other' | 'unreadable' };

export type ArcEvent = Content & { sequence?: number };

export const TURN_ENDS = ['COMPLETED', 'ABANDONED', 'RESUME_UNAVAILABLE'];

const OF_A_TOOL = 'displayName agentName parentToolCallId toolsetTool targetApp';
const ENVELOPE = 'eventId eventTime turnInProgress uiEvent';
const PHASES: Record<string, string> = { DRAFTING: 'Drafting', REVISING: 'Revising' };

const status = message({ code: count, message: looseText, details: z.unknown().optional() });

/** An event has at most one of these. */
const contents = {
  textChunk: z.string().transform((chunk): Content => ({ kind: 'text', text: chunk })),
  thoughtChunk: looseText.transform((chunk): Content => (chunk ? { kind: 'thought', text: chunk } : { kind: 'other' })),
  status: status.transform((given): Content =>
    given.code ? { kind: 'error', fault: parseFault(given) } : { kind: 'note', text: given.message },
  ),
  toolCall: message({ id: text, tool: text, args: json }, OF_A_TOOL).transform((call): Content => ({
    kind: 'toolCall',
    ...call,
  })),
  toolResponse: message({ id: text, response: json }, `tool ${OF_A_TOOL}`).transform((answer): Content => ({
    kind: 'toolResponse',
    ...answer,
  })),
  artifactChunk: artifactChunk.transform((chunk): Content => ({ kind: 'artifact', chunk })),
  optionQuestionsChunk: message({ questions: list(questionSchema) }).transform((asked): Content => ({
    kind: 'questions',
    ...asked,
  })),
  confirmationRequest: cardSchema.transform((card): Content => ({ kind: 'card', card })),
  sessionCheckpoint: loose(message({ userIntent: text })).transform((point): Content => ({
    kind: 'title',
    text: point?.userIntent ?? '',
  })),
  handoff: message({ reason: choice('SERVER_RESTART').catch('') }, 'turnId').transform((): Content => ({
    kind: 'handoff',
  })),
  turnCompleted: message(
    { reason: choice(TURN_ENDS.join(' ')), finalSequenceNumber: count },
    'turnId touchedApps',
  ).transform((end): Content => ({ kind: 'completed', reason: end.reason, final: end.finalSequenceNumber })),
};

const metadata = loose(
  message(
    { contractStreamingPhase: choice(Object.keys(PHASES).join(' ')) },
    'contractRelated contractDraftComplete contractFinalized',
  ),
);

/** It never fails, and only the one content that an event has is parsed, because streams are hot. */
function eventWith(kinds: Record<string, z.ZodType<Content>>): z.ZodType<ArcEvent> {
  function contentOf(raw: Json): Content {
    for (const key in raw)
      if (Object.hasOwn(kinds, key)) return kinds[key]?.safeParse(raw[key]).data ?? { kind: 'unreadable' };
    const phase = metadata.parse(raw.turnMetadata)?.contractStreamingPhase ?? '';
    return Object.hasOwn(PHASES, phase)
      ? { kind: 'note', text: `${PHASES[phase]} the design document` }
      : { kind: 'other' };
  }
  const optional = Object.fromEntries(Object.entries(kinds).map(([key, kind]) => [key, kind.optional()]));
  const shape = message({ ...optional, sequenceNumber: count, turnMetadata: metadata }, ENVELOPE);
  const event = anyJson
    .transform((raw): ArcEvent => {
      const sequence = count.safeParse(raw.sequenceNumber).data;
      // Without its number, a replay of it could not be told from the first time.
      return sequence === undefined ? { kind: 'unreadable' } : { ...contentOf(raw), sequence: sequence || undefined };
    })
    .catch({ kind: 'unreadable' });
  return surveyedAs(event, () => shape);
}

export const eventSchema = eventWith({
  ...contents,
  resumeSnapshot: message(
    { events: list(eventWith(contents)), resolvedSequenceNumber: count },
    'turnId orphanDeadlineTime',
  ).transform((shot): Content => ({ kind: 'snapshot', events: shot.events, resolved: shot.resolvedSequenceNumber })),
});

/** An event of an unknown kind still counts, as `other`, because its number moves the cursor. */
export function parseEvent(raw: unknown): ArcEvent {
  return eventSchema.parse(raw);
}
