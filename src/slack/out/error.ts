import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError, WebAPIRequestError } from '@slack/web-api';
import { networkFault } from '../../network.js';

const IN_DOUBT = new Set(['internal_error', 'fatal_error', 'service_unavailable', 'request_timeout']);
const TOKEN_DEAD = new Set(['invalid_auth', 'not_authed', 'token_revoked', 'token_expired', 'account_inactive']);

/** `refused`: Slack said no. `limited`, `unsent`: it did nothing, and may later. `unknown`: it may have taken effect. */
type Outcome = 'refused' | 'limited' | 'unsent' | 'unknown';

export class SlackError extends Error {
  override readonly name = 'SlackError';

  constructor(
    readonly method: string,
    readonly outcome: Outcome,
    readonly code: string,
    readonly retryAfterMs = 0,
  ) {
    super(`${method}: ${code}`);
  }

  get tokenIsDead(): boolean {
    return TOKEN_DEAD.has(this.code);
  }
}

export function asSlackError(method: string, error: unknown): SlackError {
  if (error instanceof WebAPIRateLimitedError)
    return new SlackError(method, 'limited', 'ratelimited', error.retryAfter * 1000);
  if (error instanceof WebAPIPlatformError) {
    const code = error.data.error;
    if (/^rate_?limited$/.test(code)) return new SlackError(method, 'limited', code, 2_000);
    return new SlackError(method, IN_DOUBT.has(code) ? 'unknown' : 'refused', code);
  }
  if (error instanceof WebAPIHTTPError) {
    return new SlackError(method, error.statusCode >= 500 ? 'unknown' : 'refused', `http_${error.statusCode}`);
  }
  const { outcome, code } = networkFault(error instanceof WebAPIRequestError ? error.original : error);
  return new SlackError(method, outcome, code);
}

/** Slack's reason, if it refused for good. */
export function refusalOf(error: unknown): string | undefined {
  return error instanceof SlackError && error.outcome === 'refused' ? error.code : undefined;
}
