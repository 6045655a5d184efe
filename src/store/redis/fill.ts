import { SetupError } from '../../process/setup-error.js';
import type { Contents, Row } from '../contents.js';
import { StoreSetupError } from '../errors.js';
import { Connection, type Argument } from './connection.js';
import { RESTORING } from './format-stamp.js';
import { keys, PREFIX } from './keys.js';
import { ABANDONED_MS } from './lane-scripts.js';
import { CLOCK } from './lua.js';
import { hasReplicas } from './reader.js';
import { explain } from './redis-store.js';
import { groupOf, scanKeys } from './snapshot.js';

// Until its last step a restore keeps a format in the stamp that every release refuses. So no bot starts on half a
// store, and the next restore knows that it may clear what is there.

const BEGIN = `
  if (redis.call('GET', KEYS[1]) or '') ~= ARGV[2] then return 0 end
  redis.call('SET', KEYS[1], ${RESTORING})
  redis.call('SET', KEYS[2], ARGV[1])
  return 1
`;

/** Runs commands, each led by its length, unless another restore has taken over. KEEP makes a key last until a time at least. */
const RUN = `${CLOCK}
  if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
  local at = 2
  while at <= #ARGV do
    local last = at + ARGV[at]
    if ARGV[at + 1] == 'KEEP' then keepAtLeast(ARGV[at + 2], math.max(1, ARGV[last] - now))
    else redis.call(unpack(ARGV, at + 1, last)) end
    at = last + 1
  end
  return 1
`;

type Command = Argument[];

const keep = (until: number, ...names: string[]): Command[] => names.map((name) => ['KEEP', name, Math.ceil(until)]);

/** `place` rises with each row, which keeps the order of entries. */
function commandsFor(row: Row, place: number): Command[] {
  switch (row[0]) {
    case 'record':
    case 'claim': {
      const [kind, name, text, expiresAt] = row;
      const key = keys[kind](name);
      return [['SET', key, text], ...(expiresAt === null ? [] : [['PEXPIREAT', key, Math.ceil(expiresAt)]])];
    }
    case 'item': {
      const [, board, id, text, expiresAt] = row;
      const [ids, values] = keys.board(board);
      return [['ZADD', ids, expiresAt, id], ['HSET', values, id, text], ...keep(expiresAt, ids, values)];
    }
    case 'entry': {
      const [, lane, id, text, dueAt] = row;
      const [order, values, due] = keys.inbox(lane);
      const timer =
        dueAt === null
          ? []
          : [
              ['ZADD', due, dueAt, id],
              ['ZADD', keys.timers, 0, lane],
            ];
      // A timer that has run out is set right by the first sweep.
      const until = Math.max(dueAt ?? 0, Date.now()) + ABANDONED_MS;
      return [
        ['ZADD', order, place, id],
        ['HSET', values, id, text],
        ...timer,
        ...keep(until, order, values, due, keys.timers),
      ];
    }
    case 'seen': {
      const [, lane, id, expiresAt] = row;
      return [['ZADD', keys.seen(lane), expiresAt, id], ...keep(expiresAt, keys.seen(lane))];
    }
    case 'unfinished':
      return [['SADD', keys.lanes, row[1]], ...keep(Date.now() + ABANDONED_MS, keys.lanes)];
  }
}

async function ensureFree(connection: Connection, place: string, stamp: string): Promise<void> {
  if (await hasReplicas(connection))
    throw new StoreSetupError('locked', `${place} is in use. Stop every replica, or restore into another database.`);
  if (stamp === String(RESTORING)) return;
  for await (const found of scanKeys(connection))
    if (found.some(groupOf))
      throw new StoreSetupError(
        'not-empty',
        `${place} is not empty. End REDIS_URL with the number of an unused database, such as /1, or delete the keys ${PREFIX}:* there.`,
      );
}

async function fill(connection: Connection, place: string, { format, rows }: Contents): Promise<void> {
  const id = crypto.randomUUID();
  const overtaken = new StoreSetupError('locked', `A bot or another restore has begun to use ${place}.`);
  async function run(commands: Command[]): Promise<void> {
    const values = commands.flatMap((command) => [command.length, ...command]);
    if (!(await connection.run<number>(RUN, [keys.restorer], id, ...values))) throw overtaken;
  }

  const stamp = (await connection.call((client) => client.get(keys.format))) ?? '';
  await ensureFree(connection, place, stamp);
  if (!(await connection.run<number>(BEGIN, [keys.format, keys.restorer], id, stamp))) throw overtaken;
  for await (const found of scanKeys(connection))
    await run(found.filter((key) => key !== keys.format && key !== keys.restorer).map((key) => ['UNLINK', key]));
  let count = 0;
  for await (const batch of rows) await run(batch.flatMap((row) => commandsFor(row, ++count)));
  await run([
    ['SET', keys.format, format],
    ['DEL', keys.restorer],
  ]);
}

export async function fillRedisStore(url: string, contents: Contents): Promise<string> {
  const connection = new Connection(url, () => undefined);
  const place = `Redis at ${connection.address}`;
  try {
    await connection.connect();
    await fill(connection, place, contents);
    return place;
  } catch (error) {
    throw error instanceof SetupError ? error : explain(error, connection.address);
  } finally {
    connection.close();
  }
}
