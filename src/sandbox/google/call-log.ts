import type { CallFilter } from './call-filter.js';
import { chanceOf } from './chance.js';
import { wordsOf, type Exchange, type StoredCall } from './conversation.js';

export type ListOrder = 'newest' | 'oldest' | 'shuffled';

/** A call's place in every order. A page token holds one, so calls that come meanwhile do not shift later pages. */
export interface Place {
  startMs: number;
  serial: number;
  lot: number;
}

type Logged = StoredCall & Place;

const byTime = (a: Place, b: Place): number => a.startMs - b.startMs || a.serial - b.serial;
const byLot = (a: Place, b: Place): number => a.lot - b.lot || a.serial - b.serial;

/** How many calls come before the first that passes, where all later ones pass too. */
function countBefore(calls: Logged[], passes: (call: Logged) => boolean): number {
  let [low, high] = [0, calls.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const call = calls[middle];
    if (call && passes(call)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** One app's conversations. */
export class CallLog {
  readonly #byId = new Map<string, Logged>();
  readonly #words = new WeakMap<Exchange[], string>();
  #calls: Logged[] = [];
  #isSorted = true;
  #serial = 0;
  /** The stretch that was last listed in no order, kept for its next page. */
  #shuffled: { key: string; calls: Logged[] } | undefined;

  get(id: string): StoredCall | undefined {
    return this.#byId.get(id);
  }

  add({ id, startMs, endMs, source, deployment, isVoice, exchanges }: StoredCall): void {
    if (this.#byId.has(id)) throw new Error(`There is a call ${id} already.`);
    const [serial, lot] = [++this.#serial, chanceOf(`${id} listed`)];
    const call = { id, startMs, endMs, source, deployment, isVoice, exchanges, serial, lot };
    if (startMs < (this.#calls.at(-1)?.startMs ?? startMs)) this.#isSorted = false;
    this.#calls.push(call);
    this.#byId.set(id, call);
  }

  /** Forgets all but so many calls, those that were added first. */
  keepLast(count: number): void {
    if (this.#calls.length <= count) return;
    this.#calls = this.#calls.filter(({ id, serial }) => serial > this.#serial - count || !this.#byId.delete(id));
    this.#shuffled = undefined;
  }

  /** The calls that match, from a place on. It looks only at those within the filter's times. */
  *list(filter: CallFilter, order: ListOrder, from?: Place): Generator<Logged> {
    for (const call of this.#walk(filter, order, from)) {
      if (filter.matches({ id: call.id, startMs: call.startMs, words: () => this.#wordsOf(call) })) yield call;
    }
  }

  *#walk({ fromMs, toMs }: CallFilter, order: ListOrder, from: Place | undefined): Generator<Logged> {
    if (!this.#isSorted) this.#calls.sort(byTime);
    this.#isSorted = true;
    let calls = this.#calls;
    let low = countBefore(calls, ({ startMs }) => startMs >= fromMs);
    let high = countBefore(calls, ({ startMs }) => startMs > toMs);
    if (order === 'shuffled') {
      const key = `${low} ${high} ${this.#serial}`;
      if (this.#shuffled?.key !== key) this.#shuffled = { key, calls: calls.slice(low, high).sort(byLot) };
      ({ calls } = this.#shuffled);
      [low, high] = [0, calls.length];
    }
    const compare = order === 'shuffled' ? byLot : byTime;
    if (from && order === 'newest') high = countBefore(calls, (call) => compare(call, from) > 0);
    else if (from) low = countBefore(calls, (call) => compare(call, from) >= 0);
    for (let step = 0; step < high - low; step++) {
      const call = calls[order === 'newest' ? high - 1 - step : low + step];
      if (call) yield call;
    }
  }

  #wordsOf(call: StoredCall): string {
    const exchanges = call.exchanges();
    const words = this.#words.get(exchanges) ?? wordsOf(exchanges);
    this.#words.set(exchanges, words);
    return words;
  }
}
