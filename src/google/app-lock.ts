import { z } from 'zod';
import type { Ces } from './ces.js';
import { maybeText } from './json.js';
import type { Permit } from './permit.js';

const lockState = z.object({ locked: z.boolean().catch(false), etag: maybeText });
export type LockState = z.output<typeof lockState>;

/** Google's lock on an app, which has it refuse changes from anybody. */
export class AppLock {
  /** By app: the last answer, for readers who can do with an old one. `stamp` says under what conditions it holds. */
  readonly lastSeen = new Map<string, { stamp: string; at: number; locked: boolean | undefined }>();

  constructor(private readonly ces: Ces) {}

  async read(app: string, signal: AbortSignal): Promise<LockState> {
    return lockState.parse(await this.ces.get(app, { signal }));
  }

  /** Without the mask, Google would overwrite every other field of the app. To repeat this call does no harm. */
  async set(app: string, body: LockState, permit: Permit, signal: AbortSignal): Promise<void> {
    await this.ces.write('PATCH', app, permit, { query: { updateMask: 'locked' }, body, signal });
  }
}
