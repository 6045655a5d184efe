import { VERSION_LIMITS } from '../../google/own-versions.js';
import { SESSION_LIFE_MS } from '../../process/timing.js';
import type { Listed } from './inventory.js';

/** `usedAt` is when it last served a change, by Google's clock. An unchanged draft is handed an old version. */
export type Held = Listed & { usedAt?: number };

/** A restore point lasts as long as the session whose Undo it serves. */
function expiryOf({ createTime, usedAt = 0 }: Held): number {
  return Math.max(Date.parse(createTime), usedAt) + SESSION_LIFE_MS;
}

/**
 * The restore points to delete now, oldest first, and when the next of the others expires. `versions` are all of the
 * app's, oldest first. The newest one is not deleted for room, or a crowded app would have no Undo at all. `needed` holds the ids of those that must stay whatever their age.
 */
export function surplusOf(
  versions: Held[],
  needed: ReadonlySet<string>,
  now: number,
): { surplus: Held[]; nextExpiry?: number } {
  const own = versions.filter(({ isOwn }) => isOwn);
  const excess = versions.length - VERSION_LIMITS.tidy;
  const surplus = own
    .filter(({ id }) => !needed.has(id))
    .filter((version, index) => (index < excess && version !== own.at(-1)) || expiryOf(version) <= now);
  const expiries = own
    .filter((version) => !surplus.includes(version))
    .map(expiryOf)
    .filter(Boolean);
  return { surplus, nextExpiry: expiries.length > 0 ? Math.min(...expiries) : undefined };
}
