import type { Timing } from '../process/timing.js';
import { abortable, Serial, sleep } from '../process/wait.js';
import type { Ledger } from '../store/store.js';
import { partsOf } from './names.js';

/** Whether somebody waits for a read, or it is work of the bot's own, such as a feed's. */
export type Urgency = 'person' | 'background';

/** The share of the budget that background work leaves free. */
const KEPT_FOR_PEOPLE = 1 / 3;
/** Google counts a read when it arrives, which is a little after we do. */
const WINDOW_MARGIN = 1.02;
/** Google counts these against one region's quota. */
const REGIONS: Record<string, string> = { us: 'us-central1', eu: 'europe-west4' };

function keyOf(resource: string): string {
  const { project, location } = partsOf(resource);
  return `google-reads:${project}:${REGIONS[location] ?? location}`;
}

/** Google's quota of reads for each project and region. It is counted in the store, so replicas share it. */
export class ReadBudget {
  /** By quota and urgency: reads wait in order, and only the first asks the store. */
  readonly #lines = new Map<string, Serial>();

  constructor(
    private readonly ledger: Ledger,
    private readonly limit: number,
    private readonly timing: Pick<Timing, 'quotaWindowMs'>,
    private readonly life: AbortSignal,
  ) {}

  /** Resolves once a read of `resource` may leave. */
  async acquire(resource: string, urgency: Urgency, given?: AbortSignal): Promise<void> {
    const key = keyOf(resource);
    const name = `${key} ${urgency}`;
    if (!this.#lines.has(name) && (await this.#spend(key, urgency)) === 0) return;
    const signal = given ? AbortSignal.any([given, this.life]) : this.life;
    const line = this.#lines.get(name) ?? new Serial();
    this.#lines.set(name, line);
    const turn = line.run(async () => {
      signal.throwIfAborted();
      for (let waitMs; (waitMs = await this.#spend(key, urgency)) > 0;) await sleep(waitMs, signal);
    });
    try {
      await abortable(turn, signal);
    } finally {
      if (line.isIdle && this.#lines.get(name) === line) this.#lines.delete(name);
    }
  }

  /** Resolves to 0 if the read is counted, or else to the wait before another try. */
  async #spend(key: string, urgency: Urgency): Promise<number> {
    const allowance = { key, limit: this.limit, windowMs: Math.ceil(this.timing.quotaWindowMs * WINDOW_MARGIN) };
    const keepFree = urgency === 'person' ? 0 : Math.floor(this.limit * KEPT_FOR_PEOPLE);
    // Google keeps its own count, so a store that is down need not stop a read as well.
    const balance = await this.ledger.spend(allowance, { keepFree }).catch(() => undefined);
    return !balance || balance.granted ? 0 : Math.max(1, balance.retryInMs);
  }
}
