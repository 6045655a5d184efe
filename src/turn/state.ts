import type { Fault } from '../google/error.js';
import type { Card, Payload, Question } from '../google/events.js';

export interface ToolUse {
  id: string;
  name: string;
  state: 'running' | 'done' | 'failed';
}

export interface Artifact {
  id: string;
  name?: string;
  mimeType?: string;
  /** The streamed deltas. Absent if there were none, or too many to hold. */
  content?: string;
  overflowed?: boolean;
  /** It was complete before any event was missed. */
  intact?: boolean;
  gcsUri?: string;
  state: 'open' | 'complete' | 'failed';
}

/** Long work that Arc started and expects us to follow. */
export interface PendingWork {
  kind: 'operation' | 'job';
  name: string;
  type: string;
  target?: string;
}

export interface ConsoleCard {
  title: string;
  summary: string;
  metrics: { label: string; value: string }[];
  headers: string[];
  rows: string[][];
}

/** All that Arc has said in one turn, as plain data. */
export interface TurnState {
  text: string;
  /** The latest thought's title or progress note. */
  activity?: string;
  /** The latest thought in full. */
  thought?: string;
  tools: ToolUse[];
  /** Resources named in calls of tools that can change things. */
  touched: string[];
  artifacts: Artifact[];
  cards: Card[];
  questions: Question[];
  pending: PendingWork[];
  payloads: Payload[];
  consoleCards: ConsoleCard[];
  title?: string;
  error?: Fault;
  /** The number of the last event taken in. */
  cursor: number;
  /** Anything at all came before the end. */
  heard: boolean;
  /** Some events never reached us, so only the session knows the whole answer. */
  missed: boolean;
  /** The reason in `turnCompleted`. */
  end?: string;
}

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
