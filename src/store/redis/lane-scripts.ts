import { DEDUPLICATION_MS } from '../store.js';
import { ENTRY_CHANNEL, keys } from './keys.js';
import { CLOCK, RETURN_STORED } from './lua.js';

/** Only a deployment that was switched off for good leaves an entry this long past its due time. */
export const ABANDONED_MS = 30 * 24 * 60 * 60_000;

/** The keys of every script here. The first argument of each is the lane. */
export function laneKeys(lane: string): string[] {
  return [...keys.inbox(lane), keys.seen(lane), keys.lanes, keys.timers];
}

/** What a lane needs after a script: a drain if it is unfinished, and a timer if it has delayed entries. */
export type LaneNeeds = [unfinished: 0 | 1, dueAt: number | null, dueInMs: number | null];

const LANE = `${CLOCK}
  local order, values, due, seen, lanes, timers = unpack(KEYS)
  local lane, id = ARGV[1], ARGV[2]
  local function announce()
    redis.call('SADD', lanes, lane)
    keepAtLeast(lanes, ${ABANDONED_MS})
    redis.call('PUBLISH', '${ENTRY_CHANNEL}', lane)
  end
  local function keepEntries(delay)
    for _, key in ipairs({ order, values, due }) do keepAtLeast(key, delay + ${ABANDONED_MS}) end
  end
  local function setTimer()
    local dueAt = tonumber(redis.call('ZRANGE', due, 0, 0, 'WITHSCORES')[2])
    if not dueAt then
      redis.call('ZREM', timers, lane)
      return false, false
    end
    redis.call('ZADD', timers, dueAt, lane)
    keepAtLeast(timers, redis.call('PTTL', due))
    return dueAt, dueAt - now
  end
`;

/** Returns whether the entry is new, and the lane's needs. */
export const ADD = `${LANE}
  local value, delay = ARGV[3], tonumber(ARGV[4])
  local seenUntil = redis.call('ZSCORE', seen, id)
  if (seenUntil and tonumber(seenUntil) > now) or redis.call('ZSCORE', order, id) then
    return { 0, { redis.call('SISMEMBER', lanes, lane), setTimer() } }
  end
  local last = redis.call('ZRANGE', order, -1, -1, 'WITHSCORES')[2] or 0
  redis.call('ZADD', order, last + 1, id)
  redis.call('HSET', values, id, value)
  if delay > 0 then redis.call('ZADD', due, now + delay, id) end
  keepEntries(delay)
  redis.call('ZREMRANGEBYSCORE', seen, '-inf', now)
  redis.call('ZADD', seen, now + ${DEDUPLICATION_MS}, id)
  redis.call('PEXPIRE', seen, ${DEDUPLICATION_MS})
  if delay > 0 then return { 1, { 0, setTimer() } } end
  announce()
  return { 1, { 1, false, false } }
`;

export const LIST = `${LANE}
  local ids = {}
  for _, id in ipairs(redis.call('ZRANGE', order, 0, -1)) do
    if tonumber(redis.call('ZSCORE', due, id) or 0) <= now then table.insert(ids, id) end
  end
  ${RETURN_STORED}
`;

/** Turns the entries that have fallen due into ordinary ones. Returns the lane's needs. */
export const WAKE = `${LANE}
  local woken = redis.call('ZREMRANGEBYSCORE', due, '-inf', now) > 0
  if woken then announce() end
  return { woken and 1 or 0, setTimer() }
`;

/** Returns the lane's needs: the timer may have been set for this entry. */
export const REMOVE = `${LANE}
  redis.call('ZREM', order, id)
  redis.call('HDEL', values, id)
  if redis.call('ZREM', due, id) == 1 then return { 0, setTimer() } end
  return { 0, false, false }
`;

/** Marks the lane as finished if all its entries are delayed: `WAKE` brings it back for those. */
export const RETIRE = `${LANE}
  if redis.call('ZCARD', order) > redis.call('ZCARD', due) then return 0 end
  return redis.call('SREM', lanes, lane)
`;

/** Takes the keys `lanes` and `timers`, and no lane. Returns the unfinished lanes and those whose timer has run out. */
export const SURVEY = `${CLOCK}
  return { redis.call('SMEMBERS', KEYS[1]), redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', now) }
`;
