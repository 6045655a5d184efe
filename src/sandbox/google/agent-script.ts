import type { Resource } from './resource.js';
import type { Json } from './wire.js';

/** The draft's resources or a version's, by path. */
export type Resources = { get(path: string): Resource | undefined };

/** What a caller's session remembers. */
export interface CallState {
  /** The path of the agent that has the call. */
  agent: string;
  turns: number;
  variables: Json;
}

/** One turn of the agent. `chunks` are its tool calls and transfers. */
export interface AgentTurn {
  text?: string;
  chunks?: Json[];
  /** An output besides the text, such as `endSession` or `toolCalls`. */
  output?: Json;
  /** These four show only in the turn's spans. `faked` names the tools whose fake answered. */
  guardrails?: { name: string; triggered: boolean | string; reason?: string }[];
  callbackTools?: { name: string; args: Json }[];
  faked?: string[];
  latencyMs?: number;
}

export type AgentScript = (said: string, state: CallState, resources: Resources) => AgentTurn;
