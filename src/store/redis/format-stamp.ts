import { newerFormat, StoreSetupError } from '../errors.js';
import { FORMAT_VERSION } from '../store.js';
import type { Argument, Connection } from './connection.js';
import { entryChannel, keys } from './keys.js';
import { oncePerScript } from './lua.js';

/** Stands in the stamp while a restore fills the store. */
export const RESTORING = 1_000_000;

/** The channel of format N is argument N. Returns the stamp, and how many older replicas kept it from rising. */
const UPGRADE = `
  local format = tonumber(redis.call('GET', KEYS[1]) or 0)
  if format >= ${FORMAT_VERSION} then return { format, 0 } end
  local running = format > 0 and redis.call('PUBSUB', 'NUMSUB', ARGV[format])[2] or 0
  if running > 0 then return { format, running } end
  redis.call('SET', KEYS[1], ${FORMAT_VERSION})
  return { ${FORMAT_VERSION}, 0 }
`;

/** Makes a script do nothing and return nil once the stamp has risen. The stamp is its last key. */
export function unlessOutdated(lua: string): string {
  return `if tonumber(redis.call('GET', KEYS[#KEYS]) or 0) > ${FORMAT_VERSION} then return false end ${lua}`;
}

const guarded = oncePerScript(unlessOutdated);

/**
 * The format of the data in Redis. It keeps replicas of two formats from working together, since the older would
 * misread what the newer writes. Values are migrated as they are read, so an upgrade is the stamp alone.
 */
export class FormatStamp {
  readonly #place: string;
  #upgrading: Promise<void> | undefined;

  constructor(private readonly connection: Connection) {
    this.#place = `Redis at ${connection.address}`;
  }

  /** Rejects with `StoreSetupError` if the data is of a later format. Writes nothing. */
  async check(): Promise<void> {
    const format = await this.#read();
    if (format > FORMAT_VERSION) throw this.#refusal(format);
  }

  /** Runs a script that stores data in this release's format, unless the stamp has risen. It must not return nil. */
  async write<Result>(lua: string, ownKeys: string[], ...values: Argument[]): Promise<Result> {
    await this.upgrade();
    const result = await this.connection.run<Result | null>(guarded(lua), [...ownKeys, keys.format], ...values);
    if (result === null) throw this.#refusal(await this.#read());
    return result;
  }

  /** Raises the stamp, after which earlier releases refuse to start. Asks Redis only until it has succeeded once. */
  upgrade(): Promise<void> {
    return (this.#upgrading ??= this.#raise().catch((error: unknown) => {
      this.#upgrading = undefined;
      throw error;
    }));
  }

  #refusal(format: number): StoreSetupError {
    if (format !== RESTORING) return newerFormat(this.#place, format);
    return new StoreSetupError(
      'unusable',
      `A restore into ${this.#place} has not finished. Wait for it, or run it again.`,
    );
  }

  async #read(): Promise<number> {
    return Number(await this.connection.call((client) => client.get(keys.format)));
  }

  async #raise(): Promise<void> {
    const channels = Array.from({ length: FORMAT_VERSION - 1 }, (_, index) => entryChannel(index + 1));
    const [format, running] = await this.connection.run<[number, number]>(UPGRADE, [keys.format], ...channels);
    if (format > FORMAT_VERSION) throw this.#refusal(format);
    if (running === 0) return;
    throw new StoreSetupError(
      'older-replica',
      `${this.#place} is in use by ${running} ${running === 1 ? 'replica' : 'replicas'} of an earlier arc-slack ` +
        `(format ${format}), which cannot run beside this one (format ${FORMAT_VERSION}). Stop every old replica, ` +
        'also those that use another database of this server, then start this one again. Nothing was changed.',
    );
  }
}
