import type { Allowance, Balance, Ledger } from '../store/store.js';
import { abortable, sleep } from '../process/wait.js';
import { PostGate } from './post-gate.js';
import { Shares } from './shares.js';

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
  'conversations.members': 100,
  'conversations.replies': 50,
  'files.completeUploadExternal': 100,
  'files.getUploadURLExternal': 100,
  'files.info': 100,
  'reactions.add': 50,
  'reactions.remove': 20,
  'usergroups.list': 20,
  'usergroups.users.list': 20,
  'users.info': 100,
  'views.open': 100,
  'views.publish': 100,
  'views.update': 100,
} as const;

export type Method = keyof typeof PER_MINUTE;

export const METHODS = Object.keys(PER_MINUTE);

/** The share of a method's budget that a call must leave to more important ones. Final writes are reserved. */
const LEAVES_FREE = { urgent: 0, first: 0.02, live: 0.04, tidy: 0.3, spare: 0.5 };

export type Priority = keyof typeof LEAVES_FREE;

const POST = 'chat.postMessage';
// Slack counts a call when it arrives, a little after we do.
const WINDOW_MS = 61_500;
const CHANNEL_GAP_MS = 1_100;
const CHANNEL_BURST = 5;
/** A reservation lapses unless it is renewed, so a dead process does not keep it. */
export const RESERVATION_MS = 120_000;
const CAUTION_MS = 5 * 60_000;

/**
 * For every eight calls that one person has in use, one more must stay free before they get another. Alone they can
 * so use eight ninths of a budget, a newcomer always finds some left, and two who both want all end with equal parts.
 */
const USED_PER_FREE = 8;

/** What all views of one budget have in common. */
interface Books {
  shares: Shares;
  gate: PostGate;
  /** The last waiter of each line. */
  lines: Map<string, Promise<unknown>>;
  caution: Map<Method, { share: number; until: number }>;
}

/** The workspace's rate budget. Its ledger is in the store, so replicas share it. */
export class Budget {
  constructor(
    private readonly ledger: Ledger,
    private readonly team: string,
    private readonly factor: number,
    private readonly person?: string,
    private readonly books: Books = {
      shares: new Shares(WINDOW_MS),
      gate: new PostGate(1_000 / factor, Math.ceil(CHANNEL_BURST * factor)),
      lines: new Map(),
      caution: new Map(),
    },
  ) {}

  /** The same budget, spent from one person's share. */
  of(person: string | undefined): Budget {
    return new Budget(this.ledger, this.team, this.factor, person, this.books);
  }

  /** Takes a call if one is free now. `extra` more must stay free besides the priority's share. */
  async take(
    method: Method,
    priority: Priority,
    { hold, extra = 0 }: { hold?: string; extra?: number } = {},
  ): Promise<Balance> {
    const { shares } = this.books;
    const allowance = this.#allowance(method);
    const keepFree = this.#keepFree(method, priority, allowance) + extra;
    // Counted before the ledger answers, or many calls at once would each see a share that is still unused.
    const takeBack = shares.call(this.#key(method));
    let balance: Balance | undefined;
    try {
      return (balance = await this.ledger.spend(allowance, { hold, keepFree }));
    } finally {
      if (!balance?.granted) takeBack();
      else if (hold) shares.release(this.#key(method), hold);
    }
  }

  /** Waits for a call. One person's calls of one priority are served in order; a reservation waits behind nobody. */
  acquire(method: Method, priority: Priority, signal: AbortSignal, hold?: string): Promise<void> {
    const attempt = async (): Promise<void> => {
      for (;;) {
        signal.throwIfAborted();
        const { granted, retryInMs } = await this.take(method, priority, { hold });
        if (granted) return;
        // A released reservation frees a call sooner than the ledger can foresee.
        await sleep(Math.min(retryInMs + 5, 1_000), signal);
      }
    };
    return hold ? attempt() : this.#inLine(`${method} ${priority}`, attempt, signal);
  }

  /** Sets one call aside, or renews that. */
  async reserve(method: Method, id: string, priority: Priority): Promise<Balance> {
    const { shares } = this.books;
    const allowance = this.#allowance(method);
    const keepFree = this.#keepFree(method, priority, allowance);
    shares.hold(this.#key(method), id, RESERVATION_MS);
    const balance = await this.ledger.hold(allowance, id, { keepFree, ttlMs: RESERVATION_MS });
    if (!balance.granted) shares.release(this.#key(method), id);
    return balance;
  }

  release(method: Method, id: string): Promise<void> {
    this.books.shares.release(this.#key(method), id);
    return this.ledger.release(this.#allowance(method).key, id);
  }

  /**
   * Waits for a post, and for the channel's next place: Slack takes about one a second there, with short bursts.
   * A person books one place at a time, so people take turns in a busy channel.
   */
  acquirePost(channel: string, priority: Priority, signal: AbortSignal, hold?: string): Promise<void> {
    const place = async (): Promise<void> => {
      signal.throwIfAborted();
      const waitMs = await this.#pace(channel);
      if (waitMs > 0) await sleep(waitMs, signal);
    };
    const attempt = async (): Promise<void> => {
      await place();
      if ((await this.take(POST, priority, { hold })).granted) return;
      await this.acquire(POST, priority, signal, hold);
      // The place has passed meanwhile.
      await place();
    };
    return this.#inLine(`${POST} ${priority} ${channel}`, attempt, signal);
  }

  /** Takes a post only if the channel has a place now, so that it holds up no finished answer. */
  async takePost(channel: string, priority: Priority): Promise<boolean> {
    const hold = crypto.randomUUID();
    if (!(await this.reserve(POST, hold, priority)).granted) return false;
    if ((await this.#pace(channel, 0)) === 0 && (await this.take(POST, priority, { hold })).granted) return true;
    await this.release(POST, hold);
    return false;
  }

  /** Makes a post that has its place, a little later if earlier ones were slow to arrive. */
  spaced<T>(channel: string, signal: AbortSignal, post: () => Promise<T>): Promise<T> {
    return this.books.gate.pass(channel, signal, post);
  }

  /** A 429 means that the real limit is lower than we thought, or that something else spends it too. */
  learn(method: Method, retryAfterMs: number): Promise<void> {
    const share = Math.max(0.5, this.#trusted(method) * 0.85);
    this.books.caution.set(method, { share, until: performance.now() + CAUTION_MS });
    return this.ledger.block(this.#allowance(method).key, retryAfterMs);
  }

  #inLine(name: string, attempt: () => Promise<void>, signal: AbortSignal): Promise<void> {
    const { lines } = this.books;
    const key = this.#key(name);
    const turn = (lines.get(key) ?? Promise.resolve()).then(attempt);
    const leave = (): void => {
      if (lines.get(key) === last) lines.delete(key);
    };
    const last = turn.then(leave, leave);
    lines.set(key, last);
    return abortable(turn, signal);
  }

  #pace(channel: string, longestWaitMs?: number): Promise<number> {
    const [gapMs, burst] = [Math.ceil(CHANNEL_GAP_MS / this.factor), Math.ceil(CHANNEL_BURST * this.factor)];
    return this.ledger.pace(`${this.team}:${channel}`, gapMs, burst, longestWaitMs);
  }

  #key(name: string): string {
    return `${name} ${this.person ?? ''}`;
  }

  #keepFree(method: Method, priority: Priority, { limit }: Allowance): number {
    const forOthers = this.person ? this.books.shares.used(this.#key(method)) / USED_PER_FREE : 0;
    return Math.floor(Math.max(limit * LEAVES_FREE[priority], forOthers));
  }

  /** The part of Slack's documented limit that is believed. */
  #trusted(method: Method): number {
    const caution = this.books.caution.get(method);
    return caution && caution.until > performance.now() ? caution.share : 1;
  }

  #allowance(method: Method): Allowance {
    const limit = Math.max(1, Math.floor(PER_MINUTE[method] * this.factor * this.#trusted(method)));
    return { key: `${this.team}:${method}`, limit, windowMs: WINDOW_MS };
  }
}
