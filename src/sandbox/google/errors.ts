import type { Json } from './wire.js';

export const STATUSES = {
  CANCELLED: { grpc: 1, http: 499 },
  UNKNOWN: { grpc: 2, http: 500 },
  INVALID_ARGUMENT: { grpc: 3, http: 400 },
  DEADLINE_EXCEEDED: { grpc: 4, http: 504 },
  NOT_FOUND: { grpc: 5, http: 404 },
  ALREADY_EXISTS: { grpc: 6, http: 409 },
  PERMISSION_DENIED: { grpc: 7, http: 403 },
  RESOURCE_EXHAUSTED: { grpc: 8, http: 429 },
  FAILED_PRECONDITION: { grpc: 9, http: 400 },
  ABORTED: { grpc: 10, http: 409 },
  UNIMPLEMENTED: { grpc: 12, http: 501 },
  INTERNAL: { grpc: 13, http: 500 },
  UNAVAILABLE: { grpc: 14, http: 503 },
  UNAUTHENTICATED: { grpc: 16, http: 401 },
} as const;

export type Status = keyof typeof STATUSES;

const STORAGE_REASONS: Partial<Record<Status, string>> = {
  INVALID_ARGUMENT: 'invalid',
  NOT_FOUND: 'notFound',
  PERMISSION_DENIED: 'forbidden',
  UNAUTHENTICATED: 'authError',
  RESOURCE_EXHAUSTED: 'rateLimitExceeded',
  FAILED_PRECONDITION: 'conditionNotMet',
};

export class ApiError extends Error {
  constructor(
    readonly status: Status,
    message: string,
    readonly details?: Json[],
    readonly httpStatus: number = STATUSES[status].http,
  ) {
    super(message);
  }

  body(): Json {
    return { error: { code: this.httpStatus, message: this.message, status: this.status, details: this.details } };
  }

  /** Cloud Storage has an older format, with no `status`. */
  storageBody(): Json {
    const { message } = this;
    const reason = STORAGE_REASONS[this.status] ?? 'backendError';
    return { error: { code: this.httpStatus, message, errors: [{ message, domain: 'global', reason }] } };
  }
}

export function invalid(message: string): ApiError {
  return new ApiError('INVALID_ARGUMENT', message);
}

export function notFound(name: string): ApiError {
  return new ApiError('NOT_FOUND', `Resource '${name}' was not found`);
}

export function permissionDenied(permission: string, resource: string): ApiError {
  const message = `Permission '${permission}' denied on resource '${resource}' (or it may not exist).`;
  const reason = permission === 'serviceusage.services.use' ? 'USER_PROJECT_DENIED' : 'IAM_PERMISSION_DENIED';
  return new ApiError('PERMISSION_DENIED', message, [
    { '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason, metadata: { permission, resource } },
  ]);
}
