import type { Json } from './types.js';

/** Slack's `{ ok: false, error }`. */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    readonly extra: Json = {},
    readonly faults?: string[],
  ) {
    super(code);
  }
}

export function refuse(code: string, extra?: Json): never {
  throw new Refusal(code, extra);
}
