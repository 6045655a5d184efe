import type { AgentScript, AgentTurn, CallState, Resources } from './agent-script.js';
import type { App } from './app.js';
import { rootSpanOf, withoutAttributes } from './spans.js';
import type { Json } from './wire.js';

export const SOURCES = ['LIVE', 'SIMULATOR', 'EVAL', 'AGENT_TOOL'] as const;
export type Source = (typeof SOURCES)[number];

/** What a caller said, and what came of it. */
export interface Exchange {
  said: string;
  turn: AgentTurn;
  /** The agent that took the turn, and the one that had the call after it. */
  roles: [string, string];
  /** The version that answered, if a deployment was called. */
  appVersion?: string;
}

/** A call as the sandbox keeps it. Its JSON is made when somebody asks, since an app has many thousands. */
export interface StoredCall {
  id: string;
  startMs: number;
  /** Undefined while it runs. */
  endMs: number | undefined;
  source: Source;
  deployment: string | undefined;
  isVoice: boolean;
  exchanges: () => Exchange[];
}

export interface SpanForm {
  keepsAttributes: boolean;
  nestsCallbackTools: boolean;
}

export function exchange(agent: AgentScript, said: string, state: CallState, resources: Resources): Exchange {
  const role = (): string => resources.get(state.agent)?.displayName ?? 'agent';
  const before = role();
  state.turns++;
  const turn = agent(said, state, resources);
  return { said, turn, roles: [before, role()] };
}

export function wordsOf(exchanges: Exchange[]): string {
  return exchanges.map(({ said, turn }) => `${said}\n${turn.text ?? ''}`.toLowerCase()).join('\n');
}

export function turnJson({ said, turn, roles }: Exchange, atMs: number, form: SpanForm, isVoice = false): Json {
  const eventTime = new Date(atMs).toISOString();
  const message = (role: string, chunk: Json): Json => ({ role, eventTime, chunks: [chunk] });
  const words = (text: string): Json => (isVoice ? { transcript: text } : { text });
  const rootSpan = rootSpanOf(turn, form.nestsCallbackTools);
  return {
    messages: [
      message('user', words(said)),
      ...(turn.chunks ?? []).map((chunk) => message(roles[0], chunk)),
      ...(turn.text ? [message(roles[1], words(turn.text))] : []),
    ],
    rootSpan: form.keepsAttributes ? rootSpan : withoutAttributes(rootSpan),
  };
}

/** The fields that every listed conversation has. */
export function headOf(app: App, { id, source, startMs, endMs, isVoice }: StoredCall): Json {
  return {
    name: `${app.name}/conversations/${id}`,
    source,
    startTime: new Date(startMs).toISOString(),
    endTime: endMs === undefined ? undefined : new Date(endMs).toISOString(),
    inputTypes: [isVoice ? 'INPUT_TYPE_AUDIO' : 'INPUT_TYPE_TEXT'],
  };
}

export function servingOf({ deployment, exchanges }: StoredCall): Json {
  return { deployment, appVersion: exchanges().at(-1)?.appVersion };
}

export function turnsOf({ exchanges, startMs, endMs = startMs, isVoice }: StoredCall, form: SpanForm): Json {
  const turns = exchanges().map((each, index, { length }) =>
    turnJson(each, startMs + ((endMs - startMs) * index) / length, form, isVoice),
  );
  return { languageCode: 'en-US', turnCount: turns.length, turns };
}
