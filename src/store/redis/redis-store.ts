import { newerFormat, StoreSetupError, type ErrorListener } from '../errors.js';
import { createRecords, type RecordTable } from '../records.js';
import { FORMAT_VERSION, type Store } from '../store.js';
import { redisBoards } from './boards.js';
import { Connection } from './connection.js';
import { RedisInbox } from './inbox.js';
import { keys } from './keys.js';
import { LaneWorker } from './lane-worker.js';
import { redisLedger } from './ledger.js';
import { wholeMs } from './lua.js';

const CLAIM = `
  local holder = redis.call('GET', KEYS[1])
  if holder and holder ~= ARGV[1] then return holder end
  redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
  return ARGV[1]
`;

const UNCLAIM = `if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end`;

const STAMP_FORMAT = `
  redis.call('SET', KEYS[1], ARGV[1], 'NX')
  return redis.call('GET', KEYS[1])
`;

export async function openRedisStore(url: string, onError: ErrorListener): Promise<Store> {
  const connection = new Connection(url, onError);
  try {
    await connection.connect();
    await checkServer(connection);
  } catch (error) {
    connection.close();
    throw explain(error, connection.address);
  }

  const inbox = new RedisInbox(connection);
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
    records: createRecords(recordTable(connection)),
    inbox,
    boards: redisBoards(connection),
    ledger: redisLedger(connection),
    claim: (key, owner, ttlMs) => connection.run(CLAIM, [keys.claim(key)], owner, wholeMs(ttlMs)),
    async unclaim(key, owner) {
      await connection.run(UNCLAIM, [keys.claim(key)], owner);
    },
    async work(drain) {
      if (worker || closing) throw new Error('The store is closed or already working');
      worker = new LaneWorker(connection, inbox, drain, onError);
      worker.start();
    },
    async ping() {
      // A write, because a full or read-only server still answers PING.
      await connection.call((client) => client.set(keys.ping, 1, 'PX', 1000));
    },
    close: () => (closing ??= close()),
  };
}

function recordTable(connection: Connection): RecordTable {
  return {
    get: async (key) => (await connection.call((client) => client.get(keys.record(key)))) ?? undefined,
    async set(key, text, ttlMs) {
      await connection.call((client) =>
        ttlMs === undefined
          ? client.set(keys.record(key), text)
          : client.set(keys.record(key), text, 'PX', wholeMs(ttlMs)),
      );
    },
    delete: async (key) => (await connection.call((client) => client.del(keys.record(key)))) > 0,
  };
}

async function checkServer(connection: Connection): Promise<void> {
  const place = `Redis at ${connection.address}`;
  // Some hosts forbid INFO, and the store works without it.
  const info = await connection.call((client) => client.info()).catch(() => '');
  if (/^cluster_enabled:1/m.test(info)) {
    throw new StoreSetupError('unusable', `${place} is in cluster mode. Set REDIS_URL to a server that is not.`);
  }
  const version = Number(await connection.run<string>(STAMP_FORMAT, [keys.format], FORMAT_VERSION));
  if (version > FORMAT_VERSION) throw newerFormat(place, version);

  const policy = /^maxmemory_policy:(\S+)/m.exec(info)?.[1];
  if (policy && policy !== 'noeviction') {
    const warning = `${place} may drop waiting messages when full. Change maxmemory-policy from ${policy} to noeviction.`;
    connection.report(new Error(warning), 'checking Redis');
  }
}

function explain(error: unknown, address: string): StoreSetupError {
  if (error instanceof StoreSetupError) return error;
  const cause = (error instanceof Error ? error.message : String(error)).replace(/\.$/, '');
  // Redis starts each error with a code.
  const fix = /^(NOAUTH|WRONGPASS|NOPERM)/.test(cause)
    ? 'Check the user and password in REDIS_URL, and that the user may run scripts.'
    : 'Check that REDIS_URL names a running primary that this machine can reach (rediss:// for TLS).';
  return new StoreSetupError('unusable', `Cannot use Redis at ${address}: ${cause}. ${fix}`);
}
