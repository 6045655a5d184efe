import type { Call, Fault } from '../../../src/sandbox/google/index.js';
import type { Random } from '../random.js';
import type { Stage } from '../stage.js';
import { isProduction, PRODUCTION_APP } from './team.js';

export const LOCK_TROUBLES = ['denied', 'slow', '429'] as const;
export type LockTrouble = (typeof LOCK_TROUBLES)[number];

/** Long enough for a freeze to be typed and announced, and for what had already left to arrive. */
const SLOW_READ_MS = 5_000;

/** What Google does to the production app around a freeze. */
export class LockFaults {
  /** Google has refused the lock for a reason that need not pass, so the bot owes no further try. */
  wasRefused = false;
  #trouble?: LockTrouble;
  #busyUntil?: number;
  #awaited?: { reads: Call['method'][]; onHeld: () => void };

  constructor(
    private readonly stage: Stage,
    private readonly random: Random,
  ) {
    stage.aimedFault = (call) => (isProduction(call.name) ? (this.#ofLock(call) ?? this.#ofRead(call)) : undefined);
    stage.google.on('call', ({ name }) => {
      if (name === PRODUCTION_APP && stage.googleOutage?.error === 'UNAUTHENTICATED') this.wasRefused = true;
    });
  }

  /** It lasts until the next call of this. The 429s end by themselves, some seconds after the first. */
  spoilLock(trouble?: LockTrouble): void {
    this.#trouble = trouble;
    this.#busyUntil = undefined;
  }

  /** Once these reads have come in this order, the last of them is slow. With none, it calls that off. */
  holdRead(reads: Call['method'][] = [], onHeld = (): void => {}): void {
    this.#awaited = { reads: [...reads], onHeld };
  }

  #ofLock({ method, query }: Call): Fault | undefined {
    const { random } = this;
    if (method !== 'apps.patch' || !query.updateMask?.includes('locked') || !this.#trouble) return undefined;
    if (this.#trouble === '429' && Date.now() > (this.#busyUntil ??= Date.now() + random.between(1_000, 4_000)))
      return undefined;
    this.stage.faults.add(`calls of the lock, ${this.#trouble}`);
    if (this.#trouble === '429') return { error: 'RESOURCE_EXHAUSTED' };
    if (this.#trouble === 'slow') return { delayMs: random.between(1_500, 4_000), after: random.chance(0.5) };
    this.wasRefused = true;
    return { error: 'PERMISSION_DENIED', message: "Permission 'ces.apps.update' denied" };
  }

  #ofRead({ method }: Call): Fault | undefined {
    const awaited = this.#awaited;
    if (awaited?.reads[0] !== method) return undefined;
    awaited.reads.shift();
    if (awaited.reads.length > 0) return undefined;
    this.stage.faults.add('slow reads before a write, met by a freeze');
    this.stage.diary.push(`${new Date().toISOString()} ${method} is slow`);
    awaited.onHeld();
    return { delayMs: SLOW_READ_MS, after: true };
  }
}
