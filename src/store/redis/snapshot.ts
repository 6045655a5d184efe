import type { Contents, Row } from '../contents.js';
import { StoreSetupError } from '../errors.js';
import type { Connection } from './connection.js';
import { IMAGE_OF, type Image } from './images.js';
import { keys, PREFIX } from './keys.js';

/** How long replicas go on keeping images for a backup that has died. */
const LAPSE_MS = 30_000;
const BATCH = 100;

const BEGIN = `
  if redis.call('HSETNX', '${keys.images}', '', ARGV[1]) == 0 then return 0 end
  return redis.call('PEXPIRE', '${keys.images}', ${LAPSE_MS})
`;

/** The keys to read are arguments, or images would be kept of them all. */
const READ = `${IMAGE_OF}
  if redis.call('HGET', '${keys.images}', '') ~= ARGV[1] then return false end
  redis.call('PEXPIRE', '${keys.images}', ${LAPSE_MS})
  local images = {}
  for index = 2, #ARGV do images[index - 1] = redis.call('HGET', '${keys.images}', ARGV[index]) or imageOf(ARGV[index]) end
  return images
`;

const END = `if redis.call('HGET', '${keys.images}', '') == ARGV[1] then redis.call('UNLINK', '${keys.images}') end`;

/** Keys that are read together, and the rows that they make. */
interface Group {
  keys: string[];
  rows(images: Image[]): Row[];
}

function listIn(image: Image | undefined): string[] {
  return Array.isArray(image?.value) ? image.value : [];
}

function pairsIn(image: Image | undefined): [string, string][] {
  const list = listIn(image);
  return list.flatMap((name, index) => (index % 2 === 0 ? [[name, list[index + 1] ?? '']] : []));
}

/** The ids of a sorted set, each with its text from a hash and its score. */
function joined(ids: Image | undefined, values: Image | undefined): [id: string, text: string, score: number][] {
  const texts = new Map(pairsIn(values));
  return pairsIn(ids).flatMap(([id, score]) => (texts.has(id) ? [[id, texts.get(id) ?? '', Number(score)]] : []));
}

/** Undefined for a key that is read with another, or holds nothing that outlives a restart. */
export function groupOf(key: string): Group | undefined {
  const name = key.split(':').slice(2).join(':');
  const text = (row: (value: string, expiresAt: number | null) => Row): Group => ({
    keys: [key],
    rows: ([{ value, expiresAt } = {}]) => (typeof value === 'string' ? [row(value, Number(expiresAt) || null)] : []),
  });
  switch (key) {
    case keys.record(name):
      return text((value, expiresAt) => ['record', name, value, expiresAt]);
    case keys.claim(name):
      return text((owner, expiresAt) => ['claim', name, owner, expiresAt ?? 0]);
    case keys.board(name)[0]:
      return {
        keys: keys.board(name),
        rows: ([ids, values]) => joined(ids, values).map((item) => ['item', name, ...item]),
      };
    case keys.inbox(name)[0]:
      return {
        keys: keys.inbox(name),
        rows([order, values, due]) {
          const times = new Map(pairsIn(due));
          return joined(order, values).map(([id, value]) => ['entry', name, id, value, Number(times.get(id)) || null]);
        },
      };
    case keys.seen(name):
      return { keys: [key], rows: ([ids]) => pairsIn(ids).map(([id, until]) => ['seen', name, id, Number(until)]) };
    case keys.lanes:
      return { keys: [key], rows: ([lanes]) => listIn(lanes).map((lane) => ['unfinished', lane]) };
    default:
      return undefined;
  }
}

/** Every key of the bot's. Some may come twice. */
export async function* scanKeys(connection: Connection): AsyncGenerator<string[]> {
  let cursor = '0';
  do {
    const [next, found] = await connection.call((client) =>
      client.scan(cursor, 'MATCH', `${PREFIX}:*`, 'COUNT', BATCH),
    );
    yield found;
    cursor = next;
  } while (cursor !== '0');
}

/** Also those that were deleted before the scan came to them. */
async function* keysAtTheStart(connection: Connection): AsyncGenerator<string[]> {
  yield* scanKeys(connection);
  const touched = await connection.call((client) => client.hkeys(keys.images));
  for (let start = 0; start < touched.length; start += BATCH) yield touched.slice(start, start + BATCH);
}

export async function snapshot<Result>(
  connection: Connection,
  use: (contents: Contents) => Promise<Result>,
): Promise<Result> {
  const id = crypto.randomUUID();

  async function read(names: string[]): Promise<Image[]> {
    const images = await connection.run<string[] | null>(READ, [], id, ...names);
    if (images) return images.map((image) => JSON.parse(image) as Image);
    throw new StoreSetupError('unusable', `The backup lost its hold on Redis at ${connection.address}. Run it again.`);
  }

  async function* rows(): AsyncGenerator<Row[]> {
    const done = new Set<string>();
    for await (const found of keysAtTheStart(connection)) {
      const groups = found.flatMap((key) => (!done.has(key) && done.add(key) && groupOf(key)) || []);
      const images = await read(groups.flatMap((group) => group.keys));
      yield groups.flatMap((group) => group.rows(images.splice(0, group.keys.length)));
    }
    // Had the hash lapsed, the keys that were deleted would be missing.
    await read([]);
  }

  if (!(await connection.run<number>(BEGIN, [], id))) {
    throw new StoreSetupError(
      'locked',
      `Another backup of Redis at ${connection.address} is running. If it was killed, try again in ${LAPSE_MS / 1000} seconds.`,
    );
  }
  try {
    const [stamp] = await read([keys.format]);
    return await use({ format: Number(stamp?.value ?? 0), rows: rows() });
  } finally {
    await connection.run(END, [], id).catch(() => undefined);
  }
}
