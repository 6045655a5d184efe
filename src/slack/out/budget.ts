import type { Allowance, Balance, Ledger } from '../../store/store.js';
import { abortable, sleep } from '../../wait.js';

/** Slack's documented floors: calls a minute, for one method in one workspace. */
const PER_MINUTE = {
  'agents.sessions.rename': 50,
  'agents.sessions.setStatus': 50,
  'assistant.threads.setStatus': 600,
  'assistant.threads.setSuggestedPrompts': 50,
  'auth.test': 100,
  'chat.appendStream': 100,
  'chat.delete': 50,
  'chat.postEphemeral': 100,
  'chat.postMessage': 300,
  'chat.startStream': 20,
  'chat.stopStream': 20,
  'chat.update': 50,
  'conversations.history': 50,
  'conversations.info': 50,
  'conversations.replies': 50,
  'files.completeUploadExternal': 100,
  'files.getUploadURLExternal': 100,
  'files.info': 100,
  'reactions.add': 50,
  'reactions.remove': 20,
  'usergroups.users.list': 20,
  'users.info': 100,
  'views.open': 100,
  'views.publish': 100,
} as const;

export type Method = keyof typeof PER_MINUTE;

export const METHODS = Object.keys(PER_MINUTE);

/** The share of a method's budget that a call must leave to more important ones. Final writes are reserved. */
const LEAVES_FREE = { urgent: 0, first: 0.02, live: 0.04, tidy: 0.3, spare: 0.5 };

export type Priority = keyof typeof LEAVES_FREE;

// Slack counts a call when it arrives, a little after we do.
const WINDOW_MS = 61_500;
const CHANNEL_GAP_MS = 1_100;
const CHANNEL_BURST = 5;
/** A reservation lapses unless it is renewed, so a dead process does not keep it. */
export const RESERVATION_MS = 120_000;
const CAUTION_MS = 5 * 60_000;

/** The workspace's rate budget. Its books are in the store, so replicas share them. */
export class Budget {
  #lines = new Map<string, Promise<unknown>>();
  #caution = new Map<Method, { share: number; until: number }>();

  constructor(
    private readonly ledger: Ledger,
    private readonly team: string,
    private readonly factor: number,
  ) {}

  /** Takes a call if one is free now. `extra` more must stay free besides the priority's share. */
  take(
    method: Method,
    priority: Priority,
    { hold, extra = 0 }: { hold?: string; extra?: number } = {},
  ): Promise<Balance> {
    const allowance = this.#allowance(method);
    return this.ledger.spend(allowance, {
      hold,
      keepFree: Math.floor(allowance.limit * LEAVES_FREE[priority]) + extra,
    });
  }

  /** Waits for a call. Callers of one priority are served in order; one with a reservation waits behind nobody. */
  async acquire(method: Method, priority: Priority, signal: AbortSignal, hold?: string): Promise<void> {
    const attempt = async (): Promise<void> => {
      for (;;) {
        signal.throwIfAborted();
        const { granted, retryInMs } = await this.take(method, priority, { hold });
        if (granted) return;
        // A released reservation frees a call sooner than the ledger can foresee.
        await sleep(Math.min(retryInMs + 5, 1_000), signal);
      }
    };
    if (hold) return attempt();
    const key = `${method} ${priority}`;
    const turn = (this.#lines.get(key) ?? Promise.resolve()).then(attempt);
    this.#lines.set(
      key,
      turn.catch(() => undefined),
    );
    return abortable(turn, signal);
  }

  /** Sets one call aside, or renews that. */
  reserve(method: Method, id: string, priority: Priority): Promise<Balance> {
    const allowance = this.#allowance(method);
    const keepFree = Math.floor(allowance.limit * LEAVES_FREE[priority]);
    return this.ledger.hold(allowance, id, { keepFree, ttlMs: RESERVATION_MS });
  }

  release(method: Method, id: string): Promise<void> {
    return this.ledger.release(this.#allowance(method).key, id);
  }

  /** Waits for the channel's next place: Slack takes about one post a second, with short bursts. */
  async paceChannel(channel: string, signal: AbortSignal): Promise<void> {
    const burst = Math.ceil(CHANNEL_BURST * this.factor);
    const waitMs = await this.ledger.pace(`${this.team}:${channel}`, Math.ceil(CHANNEL_GAP_MS / this.factor), burst);
    if (waitMs > 0) await sleep(waitMs, signal);
  }

  /** A 429 means that the real limit is lower than we thought, or that something else spends it too. */
  learn(method: Method, retryAfterMs: number): Promise<void> {
    this.#caution.set(method, { share: Math.max(0.5, this.#share(method) * 0.85), until: Date.now() + CAUTION_MS });
    return this.ledger.block(this.#allowance(method).key, retryAfterMs);
  }

  #share(method: Method): number {
    const caution = this.#caution.get(method);
    return caution && caution.until > Date.now() ? caution.share : 1;
  }

  #allowance(method: Method): Allowance {
    const limit = Math.max(1, Math.floor(PER_MINUTE[method] * this.factor * this.#share(method)));
    return { key: `${this.team}:${method}`, limit, windowMs: WINDOW_MS };
  }
}
