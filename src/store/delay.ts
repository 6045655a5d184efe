/** Far past the 60 days for which Google keeps a session. */
const LONGEST_DELAY_MS = 400 * 24 * 60 * 60_000;

/** A delay as the engines store it. One that has already passed is 0. */
export function wholeDelay(delayMs: number): number {
  if (!(delayMs <= LONGEST_DELAY_MS)) throw new RangeError(`An entry can wait for up to 400 days, not ${delayMs} ms`);
  return Math.max(0, Math.ceil(delayMs));
}
