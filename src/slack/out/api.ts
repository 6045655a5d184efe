import type { WebAPICallResult, WebClient } from '@slack/web-api';
import type { Log } from '../../log.js';
import type { Metrics } from '../../metrics.js';
import type { Timing } from '../../timing.js';
import { backoffMs, sleep } from '../../wait.js';
import type { Budget, Method, Priority } from './budget.js';
import { asSlackError, refusalOf, SlackError } from './error.js';

/** Refusals that mean "this workspace or app does not have the feature". */
const LACKING = new Set([
  'feature_disabled',
  'feature_not_enabled',
  'method_deprecated',
  'missing_scope',
  'not_agent_app',
  'not_allowed_token_type',
  'not_authorized',
  'not_enabled',
  'unknown_method',
]);

interface Patience {
  signal: AbortSignal;
  priority?: Priority;
  /** Tries that may end in a passing fault. A 429 is not one. */
  attempts?: number;
  /** A reservation to spend. */
  hold?: string;
}

/** The one place where calls to Slack's Web API leave. */
export class SlackApi {
  /** Slack refused the token on the latest call. */
  tokenIsDead = false;
  #lacking = new Set<Method>();

  constructor(
    private readonly client: WebClient,
    readonly budget: Budget,
    readonly timing: Timing,
    private readonly metrics: Metrics,
    readonly log: Log,
  ) {}

  /** False once the workspace has shown that it lacks an optional method; it is then not asked again. */
  offers(method: Method): boolean {
    return !this.#lacking.has(method);
  }

  /** One try, with budget that the caller has already taken. */
  async send(method: Method, args: object): Promise<WebAPICallResult> {
    try {
      const result = await this.client.apiCall(method, { ...args });
      this.tokenIsDead = false;
      this.metrics.slackCalls.inc({ method, outcome: 'ok' });
      return result;
    } catch (cause) {
      const error = asSlackError(method, cause);
      this.metrics.slackCalls.inc({ method, outcome: error.outcome });
      this.tokenIsDead ||= error.tokenIsDead;
      if (LACKING.has(error.code) && this.offers(method)) {
        this.#lacking.add(method);
        this.log.warn({ method, code: error.code }, 'this workspace or app lacks a Slack feature');
      }
      if (error.outcome === 'limited') {
        this.metrics.slackRateLimits.inc({ method });
        await this.budget.learn(method, error.retryAfterMs);
      }
      throw error;
    }
  }

  /** Waits for budget and retries. Only for calls that do no harm when repeated. */
  async call(
    method: Method,
    args: object,
    { signal, priority = 'urgent', attempts = 6, hold }: Patience,
  ): Promise<WebAPICallResult> {
    for (let failures = 0; ;) {
      try {
        await this.budget.acquire(method, priority, signal, hold);
        return await this.send(method, args);
      } catch (error) {
        if (error instanceof SlackError && error.outcome === 'limited') continue;
        if (signal.aborted || refusalOf(error) || ++failures >= attempts) throw error;
        await this.pause(failures - 1, signal);
      }
    }
  }

  /** For what the conversation can do without: a failure is only logged. Resolves to whether it worked. */
  async attempt(method: Method, args: object, patience: Patience): Promise<boolean> {
    try {
      if (this.offers(method)) await this.call(method, args, patience);
      return this.offers(method);
    } catch (error) {
      if (!patience.signal.aborted) this.log.debug({ err: error }, 'an optional Slack call failed');
      return false;
    }
  }

  pause(attempt: number, signal: AbortSignal): Promise<void> {
    return sleep(backoffMs(attempt, this.timing.retryMs, this.timing.retryMs * 20), signal);
  }
}
