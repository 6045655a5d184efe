import { placeOf, SIGNS, type CallFacts, type Trouble } from './signs.js';

/** The calls that failed in one place. */
export interface Place {
  trouble: Trouble;
  /** Latest first. */
  calls: CallFacts[];
}

/** Worst first, and within a sign the commonest. A call with several troubles is in several places. */
export function placesOf(calls: readonly CallFacts[]): Place[] {
  const places = new Map<string, Place>();
  for (const call of calls.toSorted((a, b) => b.at - a.at || a.id.localeCompare(b.id))) {
    for (const trouble of call.troubles) {
      const key = placeOf(trouble);
      if (!places.get(key)?.calls.push(call)) places.set(key, { trouble, calls: [call] });
    }
  }
  const rank = ({ trouble }: Place): number => SIGNS.indexOf(trouble.sign);
  return [...places.values()].toSorted((a, b) => rank(a) - rank(b) || b.calls.length - a.calls.length);
}
