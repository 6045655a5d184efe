import { z } from 'zod';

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

/** What went wrong, as plain data. `status` is a gRPC status name, CREDENTIALS or UNREACHABLE. */
export interface Fault {
  status: string;
  /** Google's own words. They may quote the request, so they are shown to the asker and never logged. */
  detail?: string;
  /** The cause in Google's ErrorInfo, such as SERVICE_DISABLED, or a network error's code. */
  reason?: string;
}

/** `refused`: Google said no and did nothing. `unsent`: it never got there. `unknown`: it may have taken effect. */
type Outcome = 'refused' | 'unsent' | 'unknown';

export class GoogleError extends Error {
  override readonly name = 'GoogleError';

  constructor(
    readonly outcome: Outcome,
    readonly fault: Fault,
  ) {
    super(`${fault.status}${fault.reason ? ` (${fault.reason})` : ''}`);
  }

  /** Whether the same call could succeed in a moment. */
  get passing(): boolean {
    return this.outcome !== 'refused' || this.fault.status === 'RESOURCE_EXHAUSTED';
  }
}

export function hasStatus(error: unknown, ...statuses: string[]): boolean {
  return error instanceof GoogleError && statuses.includes(error.fault.status);
}

export function faultOf(error: unknown): Fault {
  return error instanceof GoogleError ? error.fault : { status: 'BOT_ERROR' };
}

const status = z.object({
  code: z.number().default(0),
  message: z.string().optional(),
  status: z.string().optional(),
  details: z.array(z.object({ reason: z.string().optional() })).catch([]),
});

/** Reads a `status` event (a gRPC code) or the inside of an error body (an HTTP code). */
export function parseFault(raw: unknown, httpCode = 0): Fault {
  const given = status.safeParse(raw).data;
  const code = given?.code || httpCode;
  return {
    status: given?.status ?? HTTP_STATUSES[code] ?? (code ? GRPC_STATUSES[code] : undefined) ?? 'UNKNOWN',
    detail: given?.message,
    reason: given?.details.find((detail) => detail.reason)?.reason,
  };
}

export function httpError(httpCode: number, body: unknown): GoogleError {
  const wrapped = z.object({ error: z.unknown() }).safeParse(Array.isArray(body) ? body[0] : body).data;
  const inDoubt = (httpCode >= 500 && httpCode !== 501) || httpCode === 408 || httpCode === 499;
  return new GoogleError(inDoubt ? 'unknown' : 'refused', parseFault(wrapped?.error, httpCode));
}
