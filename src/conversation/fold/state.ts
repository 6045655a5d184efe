import { z } from 'zod';
import { cardSchema, questionSchema, type Card } from '../../google/events.js';
import { json } from '../../google/json.js';
import { chartSchema } from '../../ui/chart.js';
import { faultSchema } from '../../ui/failure.js';

const toolUse = z.object({ id: z.string(), name: z.string(), state: z.enum(['running', 'done', 'failed']) });

const artifact = z.object({
  id: z.string(),
  name: z.string().optional(),
  mimeType: z.string().optional(),
  /** The streamed deltas. Absent if there were none, or too many to hold. */
  content: z.string().optional(),
  overflowed: z.boolean().optional(),
  /** It was complete before any event was missed. */
  intact: z.boolean().optional(),
  gcsUri: z.string().optional(),
  state: z.enum(['open', 'complete', 'failed']),
});

/** Long work that Arc started and expects us to follow. */
export const pendingWorkSchema = z.object({
  kind: z.enum(['operation', 'job']),
  name: z.string(),
  type: z.string(),
  target: z.string().optional(),
});

const consoleCard = z.object({
  title: z.string(),
  summary: z.string(),
  metrics: z.array(z.object({ label: z.string(), value: z.string() })),
  headers: z.array(z.string()),
  rows: z.array(z.array(z.string())),
  chart: chartSchema.optional(),
});

/** All that Arc has said in one turn, as plain data. */
export const turnStateSchema = z.object({
  text: z.string(),
  /** The latest thought's title or progress note. */
  activity: z.string().optional(),
  /** The latest thought in full. */
  thought: z.string().optional(),
  tools: z.array(toolUse),
  /** Resources named in calls of tools that can change things. */
  touched: z.array(z.string()),
  /** Those that only the first such call named. Absent if another began before that one was over. */
  touchedFirst: z.array(z.string()).optional(),
  artifacts: z.array(artifact),
  cards: z.array(cardSchema),
  questions: z.array(questionSchema),
  pending: z.array(pendingWorkSchema),
  payloads: z.array(z.object({ title: z.string(), value: json })),
  consoleCards: z.array(consoleCard),
  title: z.string().optional(),
  error: faultSchema.optional(),
  /** The number of the last event taken in. */
  cursor: z.number(),
  /** Anything at all came before the end. */
  heard: z.boolean(),
  /** Some events never reached us, so only the session knows the whole answer. */
  missed: z.boolean(),
  /** Some part came and could not be read. */
  hasUnread: z.boolean().optional(),
  /** The reason in `turnCompleted`. */
  end: z.string().optional(),
});

export type ToolUse = z.output<typeof toolUse>;
export type Artifact = z.output<typeof artifact>;
export type PendingWork = z.output<typeof pendingWorkSchema>;
export type ConsoleCard = z.output<typeof consoleCard>;
export type TurnState = z.output<typeof turnStateSchema>;

export function emptyTurn(): TurnState {
  return {
    text: '',
    tools: [],
    touched: [],
    artifacts: [],
    cards: [],
    questions: [],
    pending: [],
    payloads: [],
    consoleCards: [],
    cursor: 0,
    heard: false,
    missed: false,
  };
}

/** No list of Arc's tools is published, so whatever does not read like a look-up counts as able to change the app. */
export function mayChange(tool: string): boolean {
  return !/^(get|list|search|read|render|describe|ask)_|^run_evaluation$/.test(tool);
}

/** Whether Arc got to work, rather than only opening the stream. */
export function hasActed(turn: TurnState): boolean {
  const parts = [turn.text, turn.thought ?? '', turn.tools, turn.cards, turn.questions, turn.artifacts, turn.payloads];
  return parts.some((part) => part.length > 0);
}

/** Whether a card guards no action. */
export function onlyAsks(card: Card): boolean {
  return card.tool === undefined ? card.targets.length === 0 : card.tool.includes('ask_user');
}
