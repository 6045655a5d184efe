import { EnvHttpProxyAgent, type Dispatcher } from 'undici';

/** Connections to the outside. Both honour HTTPS_PROXY and NO_PROXY. */
export class Network {
  readonly pooled: Dispatcher = new EnvHttpProxyAgent({ connectTimeout: 30_000 });
  /** For requests that must not be repeated: a reused connection that turns out closed leaves delivery in doubt. */
  readonly fresh: Dispatcher = new EnvHttpProxyAgent({ connectTimeout: 30_000, pipelining: 0 });

  async close(): Promise<void> {
    await Promise.all([this.pooled.destroy(), this.fresh.destroy()]);
  }
}

const BEFORE_SENDING = new Set([
  'ECONNREFUSED',
  'ENOTFOUND',
  'EAI_AGAIN',
  'UND_ERR_CONNECT_TIMEOUT',
  'SELF_SIGNED_CERT_IN_CHAIN',
  'DEPTH_ZERO_SELF_SIGNED_CERT',
  'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
]);

/** What a failed request's error says about it: `unsent` only when no byte of it can have left. */
export function networkFault(error: unknown): { outcome: 'unsent' | 'unknown'; code: string } {
  const code = error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : 'no_answer';
  return { outcome: BEFORE_SENDING.has(code) ? 'unsent' : 'unknown', code };
}
