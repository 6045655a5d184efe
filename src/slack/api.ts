import type { WebAPICallResult, WebClient } from '@slack/web-api';
import type { Log } from '../process/log.js';
import type { Metrics } from '../process/metrics.js';
import type { Timing } from '../process/timing.js';
import { Unknowns } from '../process/unknowns.js';
import { backoffMs, sleep } from '../process/wait.js';
import type { Budget, Method, Priority } from './budget.js';
import { ChannelIds } from './channel-ids.js';
import { asSlackError, refusalOf, SlackError } from './error.js';
import { pathOf } from './faults.js';
import { Outage } from './outage.js';
import { UnlistedCodes } from './unlisted.js';

interface Patience {
  signal: AbortSignal;
  priority?: Priority;
  /** Tries that may end in a passing fault. A 429 is not one. `Infinity` goes on for a day, or for `longestMs`. */
  attempts?: number;
  longestMs?: number;
  /** A reservation to spend. */
  hold?: string;
  /** Whose share of the budget it spends. */
  person?: string;
}

/** What shows something to everybody in a channel. */
const PUBLISHING = /^chat\.(postMessage|update|\w+Stream)$|^files\.completeUploadExternal$/;

function channelIn(args: object): string | undefined {
  const { channel, channel_id: id }: { channel?: string; channel_id?: string } = args;
  return channel ?? id;
}

/** The one place where calls to Slack's Web API leave. */
export class SlackApi {
  /** Slack's code, if it has refused the token and taken no call since. */
  tokenRefusal: string | undefined;
  readonly #unlisted: UnlistedCodes;
  readonly #lacking = new Set<Method>();
  readonly #lackingIn = new Map<string, Set<Method>>();

  constructor(
    private readonly client: WebClient,
    readonly budget: Budget,
    readonly timing: Timing,
    private readonly metrics: Metrics,
    readonly log: Log,
    readonly ids = new ChannelIds(),
    private readonly unknowns = new Unknowns(log, metrics),
  ) {
    this.#unlisted = new UnlistedCodes(timing.unlistedMs, () =>
      client.auth.test().then(
        () => true,
        () => false,
      ),
    );
  }

  /** False once the workspace, or this channel, has shown that it lacks an optional method; it is then not asked. */
  offers(method: Method, channel = ''): boolean {
    return !this.#lacking.has(method) && !this.#lackingIn.get(channel)?.has(method);
  }

  /** For when the bot is let back into a channel. */
  forgetLacks(channel: string): void {
    this.#lackingIn.delete(channel);
  }

  /** One try, with budget that the caller has already taken. */
  async send(method: Method, args: object): Promise<WebAPICallResult> {
    const { ids } = this;
    const channel = channelIn(args) ?? '';
    const id = ids.current(channel);
    try {
      if (id !== channel && PUBLISHING.test(method)) await this.#ensureUnexposed(method, channel);
      return await this.#send(method, args);
    } catch (error) {
      if (refusalOf(error) !== 'channel_not_found') throw error;
      // Another replica may have heard of its new id.
      await ids.refresh().catch(() => undefined);
      if (ids.current(channel) === id) throw error;
      return this.send(method, args);
    }
  }

  async #ensureUnexposed(method: Method, channel: string): Promise<void> {
    const isExposed = await this.ids.isExposed(channel).catch((error: unknown) => {
      const code = refusalOf(error);
      throw code ? new SlackError(method, 'refused', code) : new SlackError(method, 'unsent', 'look_up_failed');
    });
    if (isExposed) throw new SlackError(method, 'refused', 'now_shared');
  }

  async #send(method: Method, args: object): Promise<WebAPICallResult> {
    try {
      const result = await this.client.apiCall(method, { ...this.ids.outgoing(args) });
      this.tokenRefusal = undefined;
      this.#unlisted.forget(method, args);
      this.metrics.slackCalls.inc({ method, outcome: 'ok' });
      return result;
    } catch (cause) {
      const error = await this.#unlisted.judge(asSlackError(method, cause, args), args);
      this.metrics.slackCalls.inc({ method, outcome: error.outcome });
      // Nobody can be told in Slack.
      if (error.tokenIsDead && !this.tokenRefusal) this.log.error({ err: error }, 'Slack refuses SLACK_BOT_TOKEN');
      if (error.tokenIsDead) this.tokenRefusal = error.code;
      this.#noteLack(method, error, channelIn(args));
      this.noteFaults(error);
      if (error.outcome === 'limited') {
        this.metrics.slackRateLimits.inc({ method });
        await this.budget.learn(method, error.retryAfterMs);
      }
      throw error;
    }
  }

  /** Waits for budget and retries. Only for calls that do no harm when repeated. */
  async call(method: Method, args: object, patience: Patience): Promise<WebAPICallResult> {
    const { signal, priority = 'urgent', attempts = 6, longestMs, hold, person } = patience;
    const outage = new Outage(this.timing, longestMs);
    for (;;) {
      try {
        await this.budget.of(person).acquire(method, priority, signal, hold);
        return await this.send(method, args);
      } catch (error) {
        if (error instanceof SlackError && error.outcome === 'limited') continue;
        // What must not be lost stays unfinished with a dead token, for a process that has a new one.
        const isFinal =
          error instanceof SlackError && error.outcome === 'refused' && !(error.tokenIsDead && attempts === Infinity);
        if (signal.aborted || isFinal || outage.failures + 1 >= attempts || !(await outage.pause(signal))) throw error;
      }
    }
  }

  /** For what the conversation can do without: a failure is only logged. Resolves to whether it worked. */
  async attempt(method: Method, args: object, patience: Patience): Promise<boolean> {
    if (!this.offers(method, channelIn(args))) return false;
    try {
      await this.call(method, args, patience);
      return true;
    } catch (error) {
      if (!patience.signal.aborted) this.log.debug({ err: error }, 'an optional Slack call failed');
      return false;
    }
  }

  /** For a caller that counts its few tries itself. */
  pause(attempt: number, signal: AbortSignal): Promise<void> {
    return sleep(backoffMs(attempt, this.timing.retryMs, this.timing.retryMs * 20), signal);
  }

  /** Logs and counts where Slack found fault with what the bot built. */
  noteFaults({ reason, method, code, faults }: SlackError): void {
    if (reason !== 'content') return;
    this.log.warn({ method, code, faults }, 'Slack refused what the bot sent');
    const paths = faults.length > 0 ? faults.map(({ pointer }) => pathOf(method, pointer)) : [method];
    for (const path of new Set(paths)) this.unknowns.note({ from: 'slack', kind: 'refused', path, type: code });
  }

  #noteLack(method: Method, { reason, code, advice }: SlackError, channel?: string): void {
    if (reason === 'feature' && this.offers(method)) {
      this.#lacking.add(method);
      this.log.warn({ method, code, advice }, 'this workspace or app lacks a Slack feature');
    }
    if (code !== 'not_authorized' || !channel || !this.offers(method, channel)) return;
    const methods = this.#lackingIn.get(channel) ?? new Set();
    this.#lackingIn.set(channel, methods.add(method));
    // The bot may be let in meanwhile.
    setTimeout(() => this.forgetLacks(channel), this.timing.lookupCacheMs * 10).unref();
    this.log.info({ method, code, channel }, 'this channel lacks a Slack feature');
  }
}
