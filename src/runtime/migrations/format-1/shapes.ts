// Format 1, as far as the migration looks into it. Every other field is carried over as it is.

export type Json = Record<string, unknown>;

export interface Actor {
  id: string;
  name: string;
}

export interface Request extends Json {
  kind: string;
  by: Actor;
  marked?: boolean;
  cardId?: string;
}

export interface Panel extends Json {
  type: string;
  id: string;
  state?: string;
  note?: string;
  phase?: 'queued' | 'held' | 'working' | 'ended';
  stop?: { by: Actor; dropped: string[]; mayFinish?: boolean };
  failure?: { status: string; detail?: string };
  retry?: Request;
  decision?: { by: Actor };
}

export interface Posting extends Json {
  panel: Panel;
}

export interface Current {
  request: Request;
  replyId?: string;
  stage: 'preparing' | 'sent' | 'accepted' | 'concluded';
  baseline: number;
  sentTail?: string;
  heardTs?: string;
  guard?: Json;
  operation?: string;
  resources?: string[];
}

export interface Thread extends Json {
  link?: { app: string };
  postings?: Record<string, Posting>;
  queue?: Request[];
  current?: Current;
  watches?: (Json & { panelId: string; by: Actor; check?: Json })[];
  deliveries?: (Json & { source: Json })[];
  checks?: Json[];
  published?: { boards: Record<string, string> };
}

/** Format 1 had one Google identity. */
export const principal = 'shared';

export function worded(text: unknown): Json | undefined {
  return text === undefined ? undefined : { kind: 'worded', text };
}
