import { FORMAT_VERSION } from './store.js';

/** The store cannot be opened. The message names the cause and the fix, and is safe to print. */
export class StoreSetupError extends Error {
  override readonly name = 'StoreSetupError';

  constructor(
    readonly reason: 'locked' | 'newer-format' | 'older-replica' | 'unusable' | 'missing' | 'not-empty',
    message: string,
  ) {
    super(message);
  }
}

/** This process no longer owns the lane. Unlike an outage it is final, so there is no point in retrying. */
export class LeaseLost extends Error {
  override readonly name = 'LeaseLost';

  constructor(readonly lane: string) {
    super(`This process no longer holds the lease on ${lane}`);
  }
}

export function newerFormat(place: string, version: number): StoreSetupError {
  return new StoreSetupError(
    'newer-format',
    `${place} holds data in format ${version}, and this version of arc-slack reads format ${FORMAT_VERSION}. ` +
      'Upgrade arc-slack, or restore a backup from before the upgrade.',
  );
}

/** Receives faults in background work, which has no caller to reject. */
export type ErrorListener = (error: unknown, context: string) => void;
