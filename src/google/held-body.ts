import type { Readable } from 'node:stream';
import { networkFault } from '../process/network.js';
import { GoogleError } from './error.js';

/**
 * The body of a request that must not be repeated. undici writes nothing before a body's first chunk, so `beforeSend`
 * runs once the connection stands, and a crash during the handshake leaves no doubt about delivery.
 */
export class HeldBody {
  /** undici takes any async iterable, though its types name only streams. */
  readonly stream = this.#release() as unknown as Readable;
  #isAsked = false;
  #veto?: unknown;

  constructor(
    private readonly text: string,
    private readonly beforeSend: () => Promise<void>,
  ) {}

  /** What to throw for a failure before the request left; undefined if it may have left. */
  explain(error: unknown): unknown {
    if (this.#isAsked) return this.#veto;
    return new GoogleError('unsent', { status: 'UNREACHABLE', reason: networkFault(error).code });
  }

  async *#release(): AsyncGenerator<Buffer> {
    this.#isAsked = true;
    await this.beforeSend().catch((error: unknown) => {
      this.#veto = error;
      throw error;
    });
    yield Buffer.from(this.text);
  }
}
