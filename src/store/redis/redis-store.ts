import { StoreSetupError, type ErrorListener } from '../errors.js';
import { createRecords } from '../records.js';
import type { Store } from '../store.js';
import { redisBoards } from './boards.js';
import { Connection } from './connection.js';
import { FormatStamp } from './format-stamp.js';
import { RedisInbox } from './inbox.js';
import { keys } from './keys.js';
import { LaneWorker } from './lane-worker.js';
import { redisLedger } from './ledger.js';
import { wholeMs } from './lua.js';
import { redisRecords } from './record-table.js';

const CLAIM = `
  local holder = redis.call('GET', KEYS[1])
  if holder and holder ~= ARGV[1] then return holder end
  redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
  return ARGV[1]
`;

const UNCLAIM = `if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end`;

export async function openRedisStore(url: string, onError: ErrorListener): Promise<Store> {
  const connection = new Connection(url, onError);
  const format = new FormatStamp(connection);
  try {
    await connection.connect();
    await checkServer(connection);
    await format.check();
  } catch (error) {
    connection.close();
    throw explain(error, connection.address);
  }

  const inbox = new RedisInbox(connection, format);
  let worker: LaneWorker | undefined;
  let closing: Promise<void> | undefined;

  async function close(): Promise<void> {
    try {
      await worker?.close();
      await inbox.close();
    } finally {
      connection.close();
    }
  }

  return {
    records: createRecords(redisRecords(connection, (...script) => format.write(...script))),
    inbox,
    boards: redisBoards(connection, format),
    ledger: redisLedger(connection),
    claim: (key, owner, ttlMs) => connection.run(CLAIM, [keys.claim(key)], owner, wholeMs(ttlMs)),
    async unclaim(key, owner) {
      await connection.run(UNCLAIM, [keys.claim(key)], owner);
    },
    async work(drain) {
      await format.upgrade().catch((error: unknown) => {
        throw explain(error, connection.address);
      });
      if (worker || closing) throw new Error('The store is closed or already working');
      worker = new LaneWorker(connection, inbox, format, drain, onError);
      worker.start();
    },
    async ping() {
      // A write, because a full or read-only server still answers PING.
      await Promise.all([connection.call((client) => client.set(keys.ping, 1, 'PX', 1000)), format.check()]);
    },
    close: () => (closing ??= close()),
  };
}

async function checkServer(connection: Connection): Promise<void> {
  const place = `Redis at ${connection.address}`;
  // Some hosts forbid INFO, and the store works without it.
  const info = await connection.call((client) => client.info()).catch(() => '');
  if (/^cluster_enabled:1/m.test(info)) {
    throw new StoreSetupError('unusable', `${place} is in cluster mode. Set REDIS_URL to a server that is not.`);
  }

  const policy = /^maxmemory_policy:(\S+)/m.exec(info)?.[1];
  if (policy && policy !== 'noeviction') {
    const warning = `${place} may drop waiting messages when full. Change maxmemory-policy from ${policy} to noeviction.`;
    connection.report(new Error(warning), 'checking Redis');
  }
}

export function explain(error: unknown, address: string): StoreSetupError {
  if (error instanceof StoreSetupError) return error;
  const cause = (error instanceof Error ? error.message : String(error)).replace(/\.$/, '');
  // Redis starts each error with a code.
  const fix = /^(NOAUTH|WRONGPASS|NOPERM)/.test(cause)
    ? 'Check the user and password in REDIS_URL, and that the user may run scripts.'
    : 'Check that REDIS_URL names a running primary that this machine can reach (rediss:// for TLS).';
  return new StoreSetupError('unusable', `Cannot use Redis at ${address}: ${cause}. ${fix}`);
}
