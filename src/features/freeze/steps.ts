import type { AppPatch } from '../../google/app-lock.js';
import { expectsPushes, hasOwnKey, othersKey, withOwnKey, withoutKey } from '../../google/git.js';
import type { Json } from '../../google/json.js';
import type { FreezeNews } from '../../ui/freeze-news.js';

// `cxas push` goes through Google's lock, and stops only for a key in the app's metadata. So a freeze sets both.

export interface Sight {
  locked: boolean;
  metadata: Json;
}

export interface Aim {
  /** Undefined: the lock is somebody else's business. */
  locked: boolean | undefined;
  hasKey: boolean;
  /** By Google's clock. */
  now: number;
}

/**
 * A locked app may refuse new metadata. The key is first tried `direct`. Once that is refused the lock has to `open`,
 * and the key goes in while it is `opened`. With `never`, only the lock is seen to.
 */
export type Way = 'direct' | 'open' | 'opened' | 'never';

/** The metadata as it should be, unless it is so already or has to be left alone. */
export function newMetadata({ locked, metadata }: Sight, { hasKey, now }: Aim): Json | undefined {
  if (hasOwnKey(metadata)) return hasKey ? undefined : withoutKey(metadata);
  // A lock is not lifted, even briefly, against pushes that nobody has ever made.
  const isWanted = hasKey && (!locked || expectsPushes(metadata));
  return isWanted && !othersKey(metadata, now) ? withOwnKey(metadata) : undefined;
}

/** The next call that brings the app closer to the aim. */
export function nextPatch(sight: Sight, aim: Aim, way: Way): AppPatch | undefined {
  const lock = aim.locked === undefined || aim.locked === sight.locked ? undefined : { locked: aim.locked };
  const metadata = newMetadata(sight, aim);
  if (!metadata || way === 'never' || (way === 'opened' && sight.locked)) return lock;
  return way === 'open' && sight.locked ? { locked: false } : { ...lock, metadata };
}

/** What people are told of pushes. Nothing, on an app that has none, unless the bot's key is left on it. */
export function pushesOf({ metadata }: Sight, { hasKey, now }: Aim): FreezeNews['pushes'] {
  if (!expectsPushes(metadata)) return !hasKey && hasOwnKey(metadata) ? 'held' : undefined;
  return hasOwnKey(metadata) ? 'held' : (othersKey(metadata, now) ?? 'open');
}
