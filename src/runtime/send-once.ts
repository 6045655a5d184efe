import type { LaneContext } from './context.js';

/** A store write that took longer than this may have been followed by a freeze, in which the lane was lost. */
const FRESH_SAVE_MS = 2_000;

/**
 * For a call that must not be repeated. Note in the record that it is sent, and await this just before its first byte
 * leaves. No process sends what the record says is sent, and that is what keeps it from ever going twice.
 */
export async function commitToSending(lane: LaneContext): Promise<void> {
  for (let tries = 0, startedAt = -Infinity; tries < 3 && performance.now() - startedAt > FRESH_SAVE_MS; tries++) {
    startedAt = performance.now();
    await lane.save();
  }
}
