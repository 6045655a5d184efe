import type { Actor } from '../access/policy.js';
import type { CardAnswer, OperationResult } from '../google/arc.js';

export interface SlackFile {
  id: string;
  name?: string;
  mimetype?: string;
  size?: number;
  /** Absent where Slack wants it looked up first, or has hidden the file. */
  url?: string;
}

/** What a person put into a message, still in Slack's encoding. */
export interface Content {
  text: string;
  files: SlackFile[];
  quotes: { author?: string; authorId?: string; text: string }[];
  skipped: string[];
}

export type RequestBody =
  /** `ts` is the person's own message, if there is one. `upTo` is the end of the discussion that it refers to. */
  | { kind: 'message'; content: Content; ts?: string; upTo?: string }
  /** A suggestion, or the answer to option questions: sent as it stands. */
  | { kind: 'text'; text: string; cardId?: string }
  | { kind: 'decision'; cardId: string; answer: CardAnswer; asker: Actor; tool?: string; targets?: string[] }
  | { kind: 'result'; result: OperationResult; round: number }
  /** Show what the session is doing without sending anything. */
  | { kind: 'join' }
  | { kind: 'undo'; previewId: string }
  | { kind: 'forget'; promptId: string };

/** One item of a thread's queue. `marked` is set while its message carries the waiting mark. */
export type Request = RequestBody & { by: Actor; marked?: boolean };

export type MessageRequest = Extract<Request, { kind: 'message' }>;

/** Whose work a turn is. An approval carries on the work of the person who asked for the change. */
export function askerOf(request: Request): Actor {
  return request.kind === 'decision' ? request.asker : request.by;
}

export function isApproval(request: Request): request is Extract<Request, { kind: 'decision' }> {
  return request.kind === 'decision' && 'confirmed' in request.answer && request.answer.confirmed;
}
