import type { ArcEvent, ArtifactChunk } from '../../google/events.js';
import type { Json } from '../../google/json.js';
import { parseConsoleCard } from './console-card.js';
import { findPendingWork } from './pending-work.js';
import { emptyTurn, mayChange, type Artifact, type ToolUse, type TurnState } from './state.js';

/** Streamed documents are stored with the turn; a longer one is fetched from Cloud Storage instead. */
const MOST_ARTIFACT_CHARS = 10_000_000;

/** The state after one more event. Replayed events change nothing, and a snapshot replaces everything. */
export function fold(turn: TurnState, event: ArcEvent): TurnState {
  switch (event.kind) {
    case 'snapshot': {
      const replayed = foldAll(event.events);
      return { ...replayed, heard: true, missed: !!replayed.hasUnread, cursor: event.resolved };
    }
    case 'handoff':
      return turn;
    case 'completed':
      return { ...turn, end: event.reason, missed: turn.missed || event.final > turn.cursor + 1 };
    default: {
      if (event.sequence === undefined) return { ...absorb(turn, event), heard: true };
      if (event.sequence <= turn.cursor) return turn;
      const missed = turn.missed || event.sequence > turn.cursor + 1;
      return { ...absorb({ ...turn, missed }, event), heard: true, cursor: event.sequence };
    }
  }
}

/** For compacted or stored events, whose numbers mean nothing. */
export function foldAll(events: ArcEvent[]): TurnState {
  return events.reduce((turn, event) => fold(turn, { ...event, sequence: undefined }), emptyTurn());
}

function absorb(turn: TurnState, event: ArcEvent): TurnState {
  switch (event.kind) {
    case 'text':
      return { ...turn, text: turn.text + event.text };
    case 'thought':
      return { ...turn, thought: event.text, activity: headingOf(event.text) || turn.activity };
    case 'note':
      return { ...turn, activity: event.text || turn.activity };
    case 'title':
      return { ...turn, title: event.text || turn.title };
    case 'toolCall':
      return withToolCall(turn, event.id, event.tool, event.args);
    case 'toolResponse':
      return withToolResponse(turn, event.id, event.response);
    case 'artifact':
      return withArtifact(turn, event.chunk);
    case 'questions':
      return { ...turn, questions: [...turn.questions, ...event.questions] };
    case 'card': {
      const others = turn.cards.filter((card) => card.confirmationId !== event.card.confirmationId);
      return { ...turn, cards: [...others, event.card] };
    }
    case 'payload':
      return { ...turn, payloads: [...turn.payloads, event.payload] };
    case 'error':
      return { ...turn, error: turn.error ?? event.fault };
    case 'unreadable':
      return { ...turn, missed: true, hasUnread: true };
    default:
      return turn;
  }
}

function headingOf(thought: string): string {
  return (/^\s*\*\*(.+?)\*\*/.exec(thought)?.[1] ?? thought.trim().split('\n', 1)[0] ?? '').trim();
}

type Touched = Pick<TurnState, 'touched' | 'touchedFirst'>;

/** Notes the resources in the arguments or the response of a call that can change things. */
function withResources(turn: TurnState, call: ToolUse, data: Json): Touched {
  const names = new Set(JSON.stringify(data).match(/projects\/[\w.:/-]+/g));
  const touched = [...new Set([...turn.touched, ...names])];
  const first = turn.tools.find(({ name }) => mayChange(name));
  if (!first) return { touched, touchedFirst: touched };
  if (first === call)
    return { touched, touchedFirst: turn.touchedFirst && [...new Set([...turn.touchedFirst, ...names])] };
  const touchedFirst = first.state === 'running' ? undefined : turn.touchedFirst?.filter((name) => !names.has(name));
  return { touched, touchedFirst };
}

function withToolCall(turn: TurnState, id: string, tool: string, args: Json): TurnState {
  // Most tools hide behind one wrapper, which names the real one in its arguments.
  const real = tool === 'call_kestrel_tool' && typeof args.tool_name === 'string' ? args.tool_name : undefined;
  const name = real ?? tool.slice(tool.lastIndexOf('/') + 1);
  const card = name === 'render_console_card' ? parseConsoleCard(real ? args.arguments : args) : undefined;
  const call: ToolUse = { id, name, state: 'running' };
  return {
    ...turn,
    tools: [...turn.tools, call],
    ...(mayChange(name) && withResources(turn, call, args)),
    consoleCards: card ? [...turn.consoleCards, card] : turn.consoleCards,
  };
}

function withToolResponse(turn: TurnState, id: string, response: Json): TurnState {
  const call = turn.tools.findLast((tool) => tool.id === id);
  const state = response.error ? 'failed' : 'done';
  return {
    ...turn,
    tools: turn.tools.map((tool) => (tool === call ? { ...tool, state } : tool)),
    ...(call && mayChange(call.name) && withResources(turn, call, response)),
    pending: [...turn.pending, ...findPendingWork(response, call?.name)],
  };
}

function withArtifact(turn: TurnState, chunk: ArtifactChunk): TurnState {
  const known = turn.artifacts.find((artifact) => artifact.id === chunk.artifactId);
  // A second start is a new draft of the same document.
  const before: Artifact = known && chunk.state !== 'STARTED' ? known : { id: chunk.artifactId, state: 'open' };
  const content = chunk.contentDelta === undefined ? before.content : (before.content ?? '') + chunk.contentDelta;
  const overflowed = before.overflowed || (content?.length ?? 0) > MOST_ARTIFACT_CHARS;
  const complete = chunk.state === 'CLOSED' || chunk.state === 'FINALIZED' || before.state === 'complete';
  const after: Artifact = {
    id: before.id,
    name: chunk.displayName ?? known?.name,
    mimeType: chunk.mimeType ?? known?.mimeType,
    gcsUri: chunk.gcsUri ?? before.gcsUri,
    content: overflowed ? undefined : content,
    overflowed,
    intact: before.intact || (complete && !turn.missed),
    state: chunk.state === 'FAILED' ? 'failed' : complete ? 'complete' : before.state,
  };
  const artifacts = known ? turn.artifacts.map((each) => (each === known ? after : each)) : [...turn.artifacts, after];
  return { ...turn, artifacts };
}
