/** Every zone is a whole number of these from UTC. */
const STEP_MS = 15 * 60_000;

/** The first Monday at 9:00 in a zone after a time. Looking for it, and not computing it, leaves summer time to Intl. */
export function nextMonday(after: number, timeZone: string): number {
  const clock = new Intl.DateTimeFormat('en-GB', { timeZone, weekday: 'short', hour: '2-digit', minute: '2-digit' });
  let at = (Math.floor(after / STEP_MS) + 1) * STEP_MS;
  while (!/^Mon\D+09\D00$/.test(clock.format(at))) at += STEP_MS;
  return at;
}
