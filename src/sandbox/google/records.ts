import type { IncomingHttpHeaders } from 'node:http';
import type { CardAnswer, OperationResult } from './bodies.js';
import type { Status } from './errors.js';
import type { StoredObject } from './storage.js';
import type { Card, Json } from './wire.js';

// What tests give the sandbox and read back from it, as plain data.

export type Method =
  | `${'streamChat' | 'chat'}AiAssistant`
  | 'cancelAssistantTurn'
  | 'runAssistant'
  | 'generateOnboardingSuggestions'
  | `sessions.${'create' | 'get' | 'list' | 'delete'}`
  | `${'apps' | 'evaluationRuns'}.${'get' | 'list'}`
  | `operations.${'get' | 'cancel'}`
  | `versions.${'create' | 'get' | 'list' | 'patch' | 'delete' | 'restore'}`
  | `${'agents' | 'tools' | 'toolsets' | 'examples' | 'guardrails'}.list`
  | `deployments.${'get' | 'list' | 'patch'}`
  | `apps.${'patch' | 'runEvaluation'}`
  | 'changelogs.list'
  | `${'evaluations' | 'evaluationResults'}.${'get' | 'list'}`
  | 'runSession'
  | 'conversations.get'
  | 'conversations.list'
  | `storage.${'upload' | 'download' | 'get' | 'list' | 'testIamPermissions'}`;

export interface Call {
  method: Method;
  /** The resource in the path; for Storage, `bucket` or `bucket/object`. */
  name: string;
  /** The address of whoever's token it carried; empty if that was nobody's. */
  caller: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: Json | undefined;
  atMs: number;
  /** Missing until it is answered, and if it was dropped. */
  httpStatus?: number;
  /** The size of a good answer in JSON. */
  answerBytes?: number;
}

export interface Fault {
  delayMs?: number;
  /** Answers with Google's error body, and `message` in it. */
  error?: Status;
  message?: string;
  /** The reason in that body's ErrorInfo, such as BILLING_DISABLED. */
  reason?: string;
  /** Seconds for a `Retry-After` header on an `error` or `html` answer. */
  retryAfter?: number;
  /** Answers with this HTTP status and a page that is not JSON. */
  html?: number;
  /** Closes the connection with no answer. */
  drop?: boolean;
  /** Applies the call first, so that only its answer is late, wrong or lost. */
  after?: boolean;
}

export interface TurnRequest {
  transport: 'stream' | 'poll';
  /** The address of whoever sent it. */
  caller: string;
  message: string;
  attachments: StoredObject[];
  capabilities: string[];
  answer?: CardAnswer & { card: Card };
  operationResult?: OperationResult;
  /** The result had been delivered before, so the script did not run. */
  repeat: boolean;
  /** The waiting cards that took this plain message as their reply. */
  consumedCards: Card[];
}

export interface TurnRecord {
  session: string;
  request: TurnRequest;
  /** Arc's text so far, less what a rewind took back. */
  text: string;
  startedAtMs: number;
  /** These are missing while it runs. `reason` is the one in turnCompleted. */
  endedAtMs?: number;
  outcome?: 'COMPLETED' | 'CANCELLED' | 'PREEMPTED' | 'ABANDONED';
  reason?: string;
}

export interface Recording {
  bytes: Buffer;
  byteByByte: boolean;
  contentType: string;
}

export type Events = {
  call: [call: Call];
  turn: [turn: TurnRecord];
  text: [turn: TurnRecord, chunk: string];
  turnEnd: [turn: TurnRecord];
};
