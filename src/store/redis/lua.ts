import { parseText } from '../garbled.js';
import type { Stored } from '../store.js';

/** Starts a script that deals in time. Replicas' clocks differ, so the only one used is Redis's. */
export const CLOCK = `
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  local function keepAtLeast(key, ms)
    if redis.call('PTTL', key) < ms then redis.call('PEXPIRE', key, ms) end
  end
`;

/** Ends a script by pairing its `ids` with their values from the hash `KEYS[2]`. */
export const RETURN_STORED = `
  local rows = {}
  for index, id in ipairs(ids) do rows[index] = { id, redis.call('HGET', KEYS[2], id) } end
  return rows
`;

export type StoredRow = [id: string, text: string | null];

export function parseStored(rows: StoredRow[]): Stored[] {
  return rows.flatMap(([id, text]) => (text === null ? [] : [{ id, value: parseText(text) }]));
}

/** Redis takes only whole, positive lifetimes. */
export function wholeMs(ms: number): number {
  return Math.max(1, Math.ceil(ms));
}

/** Remembers what `wrap` makes of each script, so that a long text is not put together for every call. */
export function oncePerScript(wrap: (lua: string) => string): (lua: string) => string {
  const wrapped = new Map<string, string>();
  return (lua) => {
    const script = wrapped.get(lua) ?? wrap(lua);
    wrapped.set(lua, script);
    return script;
  };
}
