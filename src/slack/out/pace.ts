const SHORTEST_HORIZON_MS = 7_000;
const LONGEST_HORIZON_MS = 60_000;

/**
 * How many calls must be free before a growing reply may spend one: enough for every rival to write at this same
 * pace until the horizon. The longer a reply has waited, the less it needs, which shares the budget fairly. A reply
 * is expected to go on for about as long as it has run, so short ones get a burst and long ones a steady pace.
 */
export function callsToSpare(rivals: number, sinceLastWriteMs: number, writingForMs: number): number {
  const horizonMs = Math.min(LONGEST_HORIZON_MS, Math.max(SHORTEST_HORIZON_MS, writingForMs));
  return Math.floor((rivals * horizonMs) / Math.max(1, sinceLastWriteMs));
}
