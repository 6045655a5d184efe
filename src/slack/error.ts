import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError, WebAPIRequestError } from '@slack/web-api';
import { networkFault } from '../process/network.js';
import { faultsIn, type Fault } from './faults.js';
import { explainRefusal, reasonOf, type Reason } from './refusals.js';

/** Slack did nothing, and says that this will pass. */
const PASSING = new Set(['team_added_to_org', 'org_login_required', 'external_channel_migrating', 'update_failed']);
const IN_DOUBT = new Set([
  'internal_error',
  'fatal_error',
  'service_unavailable',
  'request_timeout',
  'file_update_failed',
]);
/** The code for a body that is not Slack's answer, such as a proxy's or an outage's page. */
const NOT_FROM_SLACK = 'not_from_slack';

/**
 * `refused`: Slack said no, for a reason that lasts. `limited`, `unsent`: it did nothing, and may later.
 * `unknown`: it may have taken effect, and may work later.
 */
type Outcome = 'refused' | 'limited' | 'unsent' | 'unknown';

/** Whatever the code, such a call may pass with simpler blocks. */
function isInBlocks(faults: Fault[]): boolean {
  return faults.some(({ pointer }) => /^\/(blocks|chunks|view)\b/.test(pointer));
}

export class SlackError extends Error {
  override readonly name = 'SlackError';

  constructor(
    readonly method: string,
    readonly outcome: Outcome,
    readonly code: string,
    readonly retryAfterMs = 0,
    /** Slack itself answered, with a code that this program does not know. */
    readonly isUnfamiliar = false,
    readonly faults: Fault[] = [],
  ) {
    super(`${method}: ${code}`);
  }

  get reason(): Reason | undefined {
    return reasonOf(this.code) ?? (isInBlocks(this.faults) ? 'content' : undefined);
  }

  /** The cause and the remedy, if Slack has named one that lasts or may last. The log shows it too. */
  get advice(): string | undefined {
    return this.outcome === 'refused' || this.isUnfamiliar ? explainRefusal(this.code) : undefined;
  }

  get tokenIsDead(): boolean {
    return this.reason === 'token';
  }
}

/** `body` is Slack's `{ ok: false }`, and `args` what it was sent. */
export function fromAnswer(method: string, body: { error?: unknown }, args: object): SlackError {
  const code = body.error;
  // Of a body that is not JSON the SDK makes the code, and such a page may quote the request.
  if (typeof code !== 'string' || !/^[a-z][a-z\d_]{0,79}$/.test(code))
    return new SlackError(method, 'unknown', NOT_FROM_SLACK);
  if (/^rate_?limited$/.test(code)) return new SlackError(method, 'limited', code, 2_000);
  const faults = faultsIn(body, args);
  if (reasonOf(code) || isInBlocks(faults)) return new SlackError(method, 'refused', code, 0, false, faults);
  if (PASSING.has(code)) return new SlackError(method, 'unsent', code);
  return new SlackError(method, 'unknown', code, 0, !IN_DOUBT.has(code));
}

export function asSlackError(method: string, error: unknown, args: object = {}): SlackError {
  if (error instanceof WebAPIRateLimitedError)
    return new SlackError(method, 'limited', 'ratelimited', error.retryAfter * 1000);
  if (error instanceof WebAPIPlatformError) return fromAnswer(method, error.data, args);
  // Slack refuses with status 200, so any other comes from an outage or from something in between.
  if (error instanceof WebAPIHTTPError) return new SlackError(method, 'unknown', `http_${error.statusCode}`);
  const { outcome, code } = networkFault(error instanceof WebAPIRequestError ? error.original : error);
  return new SlackError(method, outcome, code);
}

/** Slack's code, if it refused for good. Whatever else went wrong is worth another try. */
export function refusalOf(error: unknown): string | undefined {
  return error instanceof SlackError && error.outcome === 'refused' ? error.code : undefined;
}

/** Slack's code, if it might take the same in a simpler form. */
export function contentRefusalOf(error: unknown): string | undefined {
  return error instanceof SlackError && error.reason === 'content' ? error.code : undefined;
}

/** The refusal is not about this one call: nothing can be written in that thread now. */
export function isAboutPlace(error: unknown): boolean {
  return error instanceof SlackError && (error.reason === 'place' || error.reason === 'token');
}
