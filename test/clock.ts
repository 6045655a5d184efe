import { onTestFinished, vi } from 'vitest';

export const DAY_MS = 24 * 3_600_000;

/** Sets the clock of the bot and the sandboxes forward, until the test ends. */
export function later(ms: number) {
  const now = Date.now;
  const before = now() - (performance.timeOrigin + performance.now());
  const clock = vi.spyOn(Date, 'now');
  clock.mockImplementation(() => Math.round(performance.timeOrigin + performance.now() + before + ms));
  onTestFinished(() => clock.mockRestore());
}
