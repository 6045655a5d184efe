import type { Boards } from '../store.js';
import type { Connection } from './connection.js';
import type { FormatStamp } from './format-stamp.js';
import { keys } from './keys.js';
import { CLOCK, parseStored, RETURN_STORED, wholeMs, type StoredRow } from './lua.js';

const PUT = `${CLOCK}
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', now)) do redis.call('HDEL', KEYS[2], id) end
  redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
  local ttl = tonumber(ARGV[3])
  redis.call('ZADD', KEYS[1], now + ttl, ARGV[1])
  redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
  keepAtLeast(KEYS[1], ttl)
  keepAtLeast(KEYS[2], ttl)
  return 1
`;

const REMOVE = `
  redis.call('ZREM', KEYS[1], ARGV[1])
  return redis.call('HDEL', KEYS[2], ARGV[1])
`;

const LIST = `${CLOCK}
  local ids = redis.call('ZREVRANGEBYSCORE', KEYS[1], '+inf', now + 1, 'LIMIT', 0, ARGV[1])
  ${RETURN_STORED}
`;

export function redisBoards(connection: Connection, format: FormatStamp): Boards {
  return {
    async put(board, id, value, ttlMs) {
      await format.write(PUT, keys.board(board), id, JSON.stringify(value ?? null), wholeMs(ttlMs));
    },
    async remove(board, id) {
      await format.write(REMOVE, keys.board(board), id);
    },
    async list(board, limit) {
      const count = Math.min(limit, Number.MAX_SAFE_INTEGER);
      return parseStored(await connection.run<StoredRow[]>(LIST, keys.board(board), count));
    },
  };
}
