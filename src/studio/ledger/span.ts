import { z } from 'zod';
import type { GoogleClock } from '../../google/clock.js';

// The changelog's times are Google's, and those of the bot's own doings are its machine's. So each of those is stored
// with how Google's clock stood then, which still holds after a restart, on another replica, or once a clock is set.

/** Google's clock and ours may differ by this much without anybody noticing. */
export const CLOCK_SLACK_MS = 2_000;

/** What to add to a beginning and an end to have them by Google's clock. Unset while that has not been measured. */
export const shiftsSchema = z.object({ startShiftMs: z.number().optional(), endShiftMs: z.number().optional() });
type Shifts = z.output<typeof shiftsSchema>;

type Clock = Pick<GoogleClock, 'isMeasured' | 'offsetMs' | 'errorMs'>;

/** A measured offset is a little out, so the span is widened by that much. Clocks that may agree are taken to. */
function shiftOf({ isMeasured, offsetMs, errorMs }: Clock, side: -1 | 1): number | undefined {
  return isMeasured ? offsetMs && offsetMs + side * errorMs : undefined;
}

/** For something that begins now. */
export function shiftsAtStart(clock: Clock): Shifts {
  return { startShiftMs: shiftOf(clock, -1), endShiftMs: undefined };
}

/** For something that has ended. What was noted earlier stays. */
export function shiftsAtEnd(clock: Clock, { startShiftMs, endShiftMs }: Shifts): Shifts {
  return { startShiftMs: startShiftMs ?? shiftOf(clock, -1), endShiftMs: endShiftMs ?? shiftOf(clock, 1) };
}

/** By Google's clock. `until` is Infinity for what has not ended. */
export interface Span {
  from: number;
  until: number;
}

type Timed = Shifts & { endedAt?: number } & ({ startedAt: number } | { sentAt: number });

export function spanOf(timed: Timed): Span {
  const { startShiftMs = 0, endShiftMs = startShiftMs, endedAt = Infinity } = timed;
  return { from: ('sentAt' in timed ? timed.sentAt : timed.startedAt) + startShiftMs, until: endedAt + endShiftMs };
}

/** How far a change lies outside a span. */
export function offMs({ at }: { at: number }, { from, until }: Span): number {
  return Math.max(0, from - at, at - until);
}
