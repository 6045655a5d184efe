import { z } from 'zod';
import type { Ces } from './ces.js';
import { json, maybeText, text } from './json.js';
import { fieldsOf } from './pages.js';
import type { Permit } from './permit.js';

const appState = z.object({ locked: z.boolean().catch(false), metadata: json, description: text, etag: maybeText });
export type AppState = z.output<typeof appState>;

/** `metadata` is replaced as a whole, so it must come from the read that gave `etag`. */
export type AppPatch = Partial<AppState>;

/** What `/arc status` tells of an app. `locked` is undefined if the app could not be read. */
export interface LockSight {
  locked: boolean | undefined;
  isOpenToPush?: boolean;
}

/** Google's lock on an app, which has it refuse changes from anybody, and the two fields that no caller hears. */
export class AppLock {
  /** By app: the last answer, for readers who can do with an old one. `stamp` says under what conditions it holds. */
  readonly lastSeen = new Map<string, LockSight & { stamp: string; at: number }>();

  constructor(private readonly ces: Ces) {}

  async read(app: string, signal: AbortSignal): Promise<AppState> {
    return appState.parse(await this.ces.get(app, { fields: fieldsOf(appState), signal }));
  }

  /** Without the mask, Google would overwrite every other field of the app. To repeat this call does no harm. */
  async set(app: string, body: AppPatch, permit: Permit, signal: AbortSignal): Promise<void> {
    const updateMask = (['locked', 'metadata', 'description'] as const).filter((field) => body[field] !== undefined);
    await this.ces.write('PATCH', app, permit, { query: { updateMask: updateMask.join(',') }, body, signal });
  }
}
