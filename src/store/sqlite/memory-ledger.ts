import type { Allowance, Balance, Ledger } from '../store.js';

interface Account {
  /** When each call leaves the window, soonest first. */
  calls: number[];
  /** When each hold lapses. */
  holds: Map<string, number>;
  /** No hold lapses before this, so they need not all be looked at for every call. */
  firstLapseAt: number;
  blockedUntil: number;
}

/** The ledger of a single process, on a clock that cannot jump. */
export class MemoryLedger implements Ledger {
  readonly #accounts = new Map<string, Account>();
  /** When each token bucket is full again. */
  readonly #buckets = new Map<string, number>();

  async spend(allowance: Allowance, { keepFree, hold }: { keepFree: number; hold?: string }): Promise<Balance> {
    const now = performance.now();
    const account = this.#account(allowance.key, now);
    const isHeld = hold !== undefined && account.holds.has(hold);
    const hasRoom = isHeld ? account.calls.length < allowance.limit : unused(account, allowance) > keepFree;
    const granted = hasRoom && account.blockedUntil <= now;
    if (granted) {
      account.calls.push(now + allowance.windowMs);
      if (isHeld) account.holds.delete(hold);
    }
    return balance(account, allowance, granted, now);
  }

  async hold(allowance: Allowance, id: string, options: { keepFree: number; ttlMs: number }): Promise<Balance> {
    const now = performance.now();
    const account = this.#account(allowance.key, now);
    const granted =
      account.holds.has(id) || (account.blockedUntil <= now && unused(account, allowance) > options.keepFree);
    if (granted) {
      account.holds.set(id, now + options.ttlMs);
      account.firstLapseAt = Math.min(account.firstLapseAt, now + options.ttlMs);
    }
    return balance(account, allowance, granted, now);
  }

  async release(key: string, id: string): Promise<void> {
    this.#accounts.get(key)?.holds.delete(id);
  }

  async block(key: string, forMs: number): Promise<void> {
    const now = performance.now();
    const account = this.#account(key, now);
    account.blockedUntil = Math.max(account.blockedUntil, now + forMs);
  }

  async pace(key: string, intervalMs: number, burst: number, longestWaitMs = Infinity): Promise<number> {
    const now = performance.now();
    const debtMs = Math.max(0, (this.#buckets.get(key) ?? now) - now);
    const waitMs = Math.max(0, Math.ceil(debtMs - (burst - 1) * intervalMs));
    if (waitMs <= longestWaitMs) this.#buckets.set(key, now + debtMs + intervalMs);
    return waitMs;
  }

  /** Forgets idle keys, of which there is one for every channel ever posted to. */
  sweep(): void {
    const now = performance.now();
    for (const key of this.#accounts.keys()) {
      const { calls, holds, blockedUntil } = this.#account(key, now);
      if (calls.length === 0 && holds.size === 0 && blockedUntil <= now) this.#accounts.delete(key);
    }
    for (const [key, fullAt] of this.#buckets) if (fullAt <= now) this.#buckets.delete(key);
  }

  #account(key: string, now: number): Account {
    let account = this.#accounts.get(key);
    if (!account)
      this.#accounts.set(key, (account = { calls: [], holds: new Map(), firstLapseAt: Infinity, blockedUntil: 0 }));
    const firstLive = account.calls.findIndex((leavesAt) => leavesAt > now);
    account.calls.splice(0, firstLive === -1 ? account.calls.length : firstLive);
    if (account.firstLapseAt <= now) dropLapsed(account, now);
    return account;
  }
}

function dropLapsed(account: Account, now: number): void {
  account.firstLapseAt = Infinity;
  for (const [id, lapsesAt] of account.holds) {
    if (lapsesAt <= now) account.holds.delete(id);
    else account.firstLapseAt = Math.min(account.firstLapseAt, lapsesAt);
  }
}

function unused(account: Account, allowance: Allowance): number {
  return allowance.limit - account.calls.length - account.holds.size;
}

function balance(account: Account, allowance: Allowance, granted: boolean, now: number): Balance {
  const blocked = account.blockedUntil > now;
  const retryAt = blocked ? account.blockedUntil : account.calls[0];
  const retryInMs = retryAt === undefined ? allowance.windowMs : Math.ceil(retryAt - now);
  return {
    granted,
    free: blocked ? 0 : Math.max(0, unused(account, allowance)),
    held: account.holds.size,
    retryInMs: granted ? 0 : retryInMs,
  };
}
