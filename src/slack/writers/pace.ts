const SHORTEST_HORIZON_MS = 4_000;
const LONGEST_HORIZON_MS = 60_000;
/** When to ask the budget again, unless new text comes first. */
export const RECHECK_MS = 400;
const SHORTEST_GAP_MS = 100;
const GAP_PER_RIVAL_MS = 300;
const ACTIVITY_GAPS = 5;

/**
 * How many calls must be free before a growing reply may spend one: enough for every rival to write at this same
 * pace until the horizon. The longer a reply has waited, the less it needs, which shares the budget fairly. The horizon
 * grows as a reply goes on, so short ones get a burst and long ones a steady pace.
 */
export function callsToSpare(rivals: number, sinceLastWriteMs: number, writingForMs: number): number {
  const horizonMs = Math.min(LONGEST_HORIZON_MS, Math.max(SHORTEST_HORIZON_MS, writingForMs / 3));
  return Math.floor((rivals * horizonMs) / Math.max(1, sinceLastWriteMs));
}

/** The least time between appends. A few streams at once mean that more are likely, so the first leave them a share. */
export function appendGapMs(rivals: number, editGapMs: number): number {
  return Math.max(SHORTEST_GAP_MS, Math.min(editGapMs, GAP_PER_RIVAL_MS * (rivals - 1)));
}

/** A thought or a tool is worth less than text, so beside other replies it waits for several edits' time. */
export function activityGapMs(rivals: number, editGapMs: number): number {
  return rivals > 1 ? editGapMs * ACTIVITY_GAPS : 0;
}
