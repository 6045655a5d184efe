import { z } from 'zod';
import { upToTranscripts } from './call-tag.js';
import { count, loose, looseList, looseMaybeText } from './json.js';
import { explainCode, isListed } from './refusals.js';
import { choice, message } from './survey.js';

const GRPC_STATUSES = (
  'OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED ' +
  'RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED'
).split(' ');

const HTTP_STATUSES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  409: 'ABORTED',
  413: 'INVALID_ARGUMENT',
  429: 'RESOURCE_EXHAUSTED',
  500: 'INTERNAL',
  501: 'UNIMPLEMENTED',
  502: 'UNAVAILABLE',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
};

const LONGEST_WAIT_MS = 3_600_000;

/** How the APIs and Cloud Storage word a denial. */
const NAMED_PERMISSION = /(?:permission ['"]?|does not have )([a-z]\w{0,40}\.\w{1,60}\.\w{1,60})/i;

/** What went wrong, as plain data. `status` is a gRPC status name, CREDENTIALS, UNREACHABLE, SIGN_IN or IDENTITY_CHANGED. */
export interface Fault {
  status: string;
  /** Google's own words. They may quote the request, so they are shown to the asker and never logged. */
  detail?: string;
  /** The cause in Google's ErrorInfo, such as SERVICE_DISABLED, OAuth's code for CREDENTIALS, or a network error's code. */
  reason?: string;
  /** The permission that Google named in a denial, such as ces.apps.update. */
  permission?: string;
  /** The call was made under a person's own account, and not the bot's. */
  personal?: boolean;
}

/** The cause and the remedy, where Google has named a reason that lasts. */
export function lastingAdvice({ status, reason, personal }: Fault): string | undefined {
  const lasts = reason && (status === 'CREDENTIALS' || isListed(reason));
  return lasts ? explainCode(reason, personal ? 'person' : 'bot') : undefined;
}

/** `refused`: Google said no and did nothing. `unsent`: it never got there. `unknown`: it may have taken effect. */
type Outcome = 'refused' | 'unsent' | 'unknown';

export class GoogleError extends Error {
  override readonly name = 'GoogleError';

  constructor(
    readonly outcome: Outcome,
    readonly fault: Fault,
    /** How long Google asked us to wait before the next try, if it said so. An hour at most. */
    readonly retryAfterMs?: number,
  ) {
    super(`${fault.status}${fault.reason ? ` (${fault.reason})` : ''}`);
  }

  /** For the log. */
  get advice(): string | undefined {
    return lastingAdvice(this.fault);
  }

  /** Whether the same call could succeed in a moment. */
  get passing(): boolean {
    return this.outcome !== 'refused' || this.fault.status === 'RESOURCE_EXHAUSTED';
  }
}

/** The call was for a person who is not signed in, or whose grant has ended. Only their sign-in helps. */
export class SignInNeeded extends GoogleError {
  constructor(readonly user: string) {
    super('refused', { status: 'SIGN_IN' });
  }
}

/** A chore throws such an error on, which parks it until that person has signed in. */
export function needsSignIn(error: unknown): error is SignInNeeded {
  return error instanceof SignInNeeded;
}

export function hasStatus(error: unknown, ...statuses: string[]): boolean {
  return error instanceof GoogleError && statuses.includes(error.fault.status);
}

export function undefinedIfGone(error: unknown): undefined {
  if (hasStatus(error, 'NOT_FOUND')) return undefined;
  throw error;
}

export function faultOf(error: unknown): Fault {
  return error instanceof GoogleError ? error.fault : { status: 'BOT_ERROR' };
}

/** `errors` is Cloud Storage's. A detail may be any message, so none of its fields is new. */
const status = message(
  {
    code: count.catch(0),
    message: looseMaybeText,
    status: choice(GRPC_STATUSES.join(' ')).catch(''),
    details: looseList(
      z.object({
        reason: looseMaybeText,
        retryDelay: looseMaybeText,
        metadata: loose(z.object({ permission: looseMaybeText })),
      }),
    ),
  },
  'errors',
);
export const errorBody = message({ error: status });

/** Reads a `status` event (a gRPC code) or the inside of an error body (an HTTP code). */
export function parseFault(raw: unknown, httpCode = 0): Fault {
  const given = status.safeParse(raw).data;
  const code = given?.code || httpCode;
  const named = GRPC_STATUSES.find((each) => each === given?.status);
  const name = named ?? HTTP_STATUSES[code] ?? (code ? GRPC_STATUSES[code] : undefined) ?? 'UNKNOWN';
  const permission =
    given?.details.find((detail) => detail.metadata?.permission)?.metadata?.permission ??
    NAMED_PERMISSION.exec(given?.message ?? '')?.[1];
  return {
    status: name,
    detail: given?.message && upToTranscripts(given.message),
    reason: given?.details.find((detail) => detail.reason)?.reason,
    ...(name === 'PERMISSION_DENIED' && permission && { permission }),
  };
}

/** The longer of the waits in a RetryInfo ("1.5s") and a Retry-After header (seconds, or a date). */
function waitOf(raw: unknown, header = '', now = Date.now()): number | undefined {
  const delay = status.safeParse(raw).data?.details.find((detail) => detail.retryDelay)?.retryDelay ?? '';
  const headerMs = /^[\d.\s+-]*$/.test(header) ? parseFloat(header) * 1000 : Date.parse(header) - now;
  const waits = [parseFloat(delay) * 1000, headerMs].filter((ms) => ms >= 0);
  return waits.length > 0 ? Math.min(Math.ceil(Math.max(...waits)), LONGEST_WAIT_MS) : undefined;
}

export function httpError(httpCode: number, body: unknown, retryAfter?: string, now?: number): GoogleError {
  const raw = z.object({ error: z.unknown() }).safeParse(Array.isArray(body) ? body[0] : body).data?.error;
  const inDoubt = (httpCode >= 500 && httpCode !== 501) || httpCode === 408 || httpCode === 499;
  return new GoogleError(inDoubt ? 'unknown' : 'refused', parseFault(raw, httpCode), waitOf(raw, retryAfter, now));
}

/** For an error object in a stream that had begun well. */
export function streamError(raw: unknown): GoogleError {
  return new GoogleError('unknown', parseFault(raw), waitOf(raw));
}

/** For an answer that we stopped reading. A write may well have taken effect, and a read would only fail again. */
export function tooLarge(outcome: Outcome = 'unknown'): GoogleError {
  return new GoogleError(outcome, { status: 'UNKNOWN', reason: 'too_large' });
}

/** For an answer that does not have the shape that the bot expects. The same goes for its outcome. */
export function unreadable(outcome: Outcome): GoogleError {
  return new GoogleError(outcome, { status: 'UNKNOWN', reason: 'unreadable' });
}

export function isTooLarge(error: unknown): boolean {
  return faultOf(error).reason === 'too_large';
}
