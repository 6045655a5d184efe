import { keys } from './keys.js';
import { CLOCK } from './lua.js';

// A backup reads key by key, so as not to stall the server, and yet must see one moment. So while it runs, a script
// first keeps an image of each of its keys in one hash, and the backup prefers those to the keys themselves.

/** A key's value in Redis's own flat form, and when it expires. A key that does not exist has no value. */
export interface Image {
  value?: string | string[];
  expiresAt?: string;
}

export const IMAGE_OF = `${CLOCK}
  local function imageOf(key)
    local reads = { string = { 'GET', key }, hash = { 'HGETALL', key }, set = { 'SMEMBERS', key },
      zset = { 'ZRANGE', key, 0, -1, 'WITHSCORES' } }
    local read = reads[redis.call('TYPE', key).ok]
    if not read then return '{}' end
    local ttl = redis.call('PTTL', key)
    return cjson.encode({ value = redis.call(unpack(read)), expiresAt = ttl >= 0 and string.format('%.0f', now + ttl) or nil })
  end
`;

export function keepingImages(lua: string): string {
  return `
    if redis.call('EXISTS', '${keys.images}') == 1 then ${IMAGE_OF}
      for _, key in ipairs(KEYS) do
        if redis.call('HEXISTS', '${keys.images}', key) == 0 then redis.call('HSET', '${keys.images}', key, imageOf(key)) end
      end
    end ${lua}`;
}
