import { randomUUID } from 'node:crypto';
import type { Allowance, Balance, Ledger } from '../store.js';
import type { Argument, Connection } from './connection.js';
import { keys } from './keys.js';
import { CLOCK, wholeMs } from './lua.js';

// Calls and holds are sorted sets, scored by when each member stops counting. Redis has only a wall clock:
// a block or a call that ends later than it could have been made to shows that it was set back, and is moved with it.
const ACCOUNT = `${CLOCK}
  local calls, holds = KEYS[1], KEYS[2]
  local limit, window, keepFree = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
  local blockedFor = redis.call('PTTL', KEYS[3])
  local blocked = blockedFor > 0
  if blocked and blockedFor > tonumber(redis.call('GET', KEYS[3])) then
    blockedFor = tonumber(redis.call('GET', KEYS[3]))
    redis.call('PEXPIRE', KEYS[3], blockedFor)
  end
  local setBack = (redis.call('ZRANGE', calls, -1, -1, 'WITHSCORES')[2] or 0) - (now + window)
  if setBack > 0 then
    for _, call in ipairs(redis.call('ZRANGE', calls, 0, -1)) do redis.call('ZINCRBY', calls, -setBack, call) end
  end
  redis.call('ZREMRANGEBYSCORE', calls, '-inf', now)
  redis.call('ZREMRANGEBYSCORE', holds, '-inf', now)
  local function unused()
    return limit - redis.call('ZCARD', calls) - redis.call('ZCARD', holds)
  end
  local function balance(granted)
    local retryIn = 0
    if not granted then
      local oldest = redis.call('ZRANGE', calls, 0, 0, 'WITHSCORES')[2]
      retryIn = blocked and blockedFor or oldest and oldest - now or window
    end
    return { granted and 1 or 0, blocked and 0 or math.max(0, unused()), redis.call('ZCARD', holds), retryIn }
  end
`;

const SPEND = `${ACCOUNT}
  local call, hold = ARGV[4], ARGV[5]
  local isHeld = hold and redis.call('ZSCORE', holds, hold)
  local hasRoom
  if isHeld then hasRoom = redis.call('ZCARD', calls) < limit else hasRoom = unused() > keepFree end
  if blocked or not hasRoom then return balance(false) end
  redis.call('ZADD', calls, now + window, call)
  keepAtLeast(calls, window)
  if isHeld then redis.call('ZREM', holds, hold) end
  return balance(true)
`;

const HOLD = `${ACCOUNT}
  local hold, ttl = ARGV[4], tonumber(ARGV[5])
  if not redis.call('ZSCORE', holds, hold) and (blocked or unused() <= keepFree) then return balance(false) end
  redis.call('ZADD', holds, now + ttl, hold)
  keepAtLeast(holds, ttl)
  return balance(true)
`;

const BLOCK = `
  if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[1]) then redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[1]) end
`;

// The key holds how long the bucket needed to fill again when it was last used, and when that was.
const PACE = `${CLOCK}
  local interval, burst = tonumber(ARGV[1]), tonumber(ARGV[2])
  local owed, at = string.match(redis.call('GET', KEYS[1]) or '', '(.+) (.+)')
  local debt = math.max(0, (owed or 0) - math.max(0, now - (at or now)))
  local wait = math.max(0, math.ceil(debt - (burst - 1) * interval))
  if not ARGV[3] or wait <= tonumber(ARGV[3]) then debt = debt + interval end
  redis.call('SET', KEYS[1], debt .. ' ' .. now, 'PX', math.max(1, math.ceil(debt)))
  return wait
`;

export function redisLedger(connection: Connection): Ledger {
  async function account(lua: string, { key, limit, windowMs }: Allowance, ...values: Argument[]): Promise<Balance> {
    const [granted, free, held, retryInMs] = await connection.run<[number, number, number, number]>(
      lua,
      [keys.calls(key), keys.holds(key), keys.block(key)],
      limit,
      wholeMs(windowMs),
      ...values,
    );
    return { granted: granted === 1, free, held, retryInMs };
  }

  return {
    spend: (allowance, { keepFree, hold }) =>
      account(SPEND, allowance, keepFree, randomUUID(), ...(hold === undefined ? [] : [hold])),
    hold: (allowance, id, { keepFree, ttlMs }) => account(HOLD, allowance, keepFree, id, wholeMs(ttlMs)),
    async release(key, id) {
      await connection.call((client) => client.zrem(keys.holds(key), id));
    },
    async block(key, forMs) {
      if (forMs > 0) await connection.run(BLOCK, [keys.block(key)], wholeMs(forMs));
    },
    pace: (key, intervalMs, burst, longestWaitMs) =>
      connection.run(
        PACE,
        [keys.pace(key)],
        intervalMs,
        burst,
        ...(longestWaitMs === undefined ? [] : [longestWaitMs]),
      ),
  };
}
