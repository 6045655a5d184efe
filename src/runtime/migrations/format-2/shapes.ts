// Format 2, as far as the migration looks into it. Every other field is carried over as it is.

export type Json = Record<string, unknown>;

export interface Request extends Json {
  body: Json;
  by: Json;
}

export interface Posting extends Json {
  panel: Json;
}

export interface LaneRecord extends Json {
  postings?: Record<string, Posting>;
  copies?: Record<string, Json>;
  outbox?: Json[];
}

export interface Thread extends LaneRecord {
  link?: { app: string; session: string };
  queue?: Request[];
  aside?: Request[];
  current?: { request: Request; turn?: { replyId: string } };
  parts?: { changes?: Changes; approvals?: Json };
}

export interface Changes {
  works?: Json[];
  shown?: Json[];
  orders?: { id: string; entry: Json }[];
  /** What format 1 left of a running turn, and of a restore that it had sent. */
  inherited?: Json;
  restore?: { operation?: string };
}

export function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function objectIn(value: unknown): Json {
  return isObject(value) ? value : {};
}

/** The name of another lane of the same workspace. */
export function laneBeside(lane: string, kind: string, channel: unknown, id: unknown): string {
  return [kind, lane.split(':')[1], channel, id].join(':');
}

export function partsOfLane(lane: string): { channel: string; id: string } {
  const [, , channel = '', ...id] = lane.split(':');
  return { channel, id: id.join(':') };
}
