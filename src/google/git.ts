import { z } from 'zod';
import { maybeText, tryJson, type Json } from './json.js';

// Google's command line, `cxas`, pushes an app from Git, and keeps its own state in the app's `metadata`.

const LAST_PUSH = 'cxas.last_push';
const LOCK = 'cxas.lock';

/** No account has this name, so every push counts as somebody else's. */
const OWN_NAME = 'arc-slack';
/** `cxas` clears a key that has expired, and Google's lock with it. A freeze has no end but its own. */
const OWN_KEY = JSON.stringify({
  by: OWN_NAME,
  reason: 'Frozen from Slack. An editor ends that with /arc unfreeze',
  until: '9999-12-31T00:00:00Z',
});

export const lockKeySchema = z.object({ by: z.string().min(1), until: maybeText });
export type LockKey = z.output<typeof lockKeySchema>;

function keyIn({ [LOCK]: value }: Json): LockKey | undefined {
  return lockKeySchema.safeParse(tryJson(String(value))).data;
}

export function isPushedFromGit(metadata: Json): boolean {
  return LAST_PUSH in metadata;
}

export function hasOwnKey(metadata: Json): boolean {
  return keyIn(metadata)?.by === OWN_NAME;
}

/** A first push leaves its key before it leaves its record. */
export function expectsPushes(metadata: Json): boolean {
  return isPushedFromGit(metadata) || (LOCK in metadata && !hasOwnKey(metadata));
}

/** Somebody else's key, while it counts. As for `cxas`, one with no end does, and one that cannot be read does not. */
export function othersKey(metadata: Json, now: number): LockKey | undefined {
  const key = keyIn(metadata);
  return key && key.by !== OWN_NAME && (!key.until || Date.parse(key.until) > now) ? key : undefined;
}

export function withOwnKey(metadata: Json): Json {
  return { ...metadata, [LOCK]: OWN_KEY };
}

export function withoutKey(metadata: Json): Json {
  return Object.fromEntries(Object.entries(metadata).filter(([key]) => key !== LOCK));
}
