import { createHash } from 'node:crypto';

export type Json = Record<string, unknown>;

export interface Question {
  question: string;
  options: { title: string; details?: string; submitText?: string }[];
}

export interface Card {
  confirmationId: string;
  tool?: string;
  agentName?: string;
  context?: string;
  positiveLabel?: string;
  negativeLabel?: string;
  questions?: Question[];
  expireTime?: string;
  targets?: Json[];
}

export interface TypedPayload {
  type: string;
  displayName: string;
  value: Json;
  metadata?: Json;
}

export interface Chunk {
  createTime?: string;
  text?: string;
  thought?: string;
  payload?: Json;
  typedPayload?: TypedPayload;
}

export interface Message {
  role: 'user' | 'model';
  eventTime: string;
  chunks?: Chunk[];
  attachedGcsUris?: string[];
}

export interface ArtifactChunk {
  artifactId: string;
  state: string;
  displayName?: string;
  mimeType?: string;
  contentDelta?: string;
  gcsUri?: string;
}

/** Only the keys that the sandbox itself reads are named. */
export interface StreamEvent extends Json {
  eventTime?: string;
  sequenceNumber?: string;
  textChunk?: string;
  thoughtChunk?: string;
  toolCall?: Json & { tool: string };
  artifactChunk?: ArtifactChunk;
  confirmationRequest?: Card;
  sessionCheckpoint?: { userIntent: string };
}

export const AGENT_NAME = 'ces_coding_agent';

// These hold a protobuf Struct, which keeps its falsy values.
const FREE_FORM = new Set(['args', 'response', 'metadata', 'value', 'payload', 'originalResource', 'newResource']);

/** Google's JSON leaves out `false`, `0`, `""` and `[]`. */
export function omitDefaults<T>(value: T): T;
export function omitDefaults(value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => omitDefaults(item));
  if (typeof value !== 'object' || value === null) return value;
  const kept: Json = {};
  for (const [key, field] of Object.entries(value)) {
    if (!field || (Array.isArray(field) && field.length === 0)) continue;
    kept[key] = FREE_FORM.has(key) ? field : omitDefaults(field);
  }
  return kept;
}

export function timestamp(offsetMs = 0): string {
  return new Date(Date.now() + offsetMs).toISOString();
}

export function etagOf(resource: Json): string {
  return createHash('sha256').update(JSON.stringify(resource)).digest('base64url').slice(0, 16);
}

export interface Artifact {
  id: string;
  displayName?: string;
  gcsUri?: string;
  mimeType?: string;
  createTime: string;
  turnIndex: number;
}
