import type { z } from 'zod';
import type { Ces } from './ces.js';
import { flag, json, maybeText, text } from './json.js';
import type { Permit } from './permit.js';
import { appWith } from './resources.js';

const appState = appWith({ locked: flag, metadata: json, description: text, etag: maybeText });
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

  read(app: string, signal: AbortSignal): Promise<AppState> {
    return this.ces.part('app', appState, app, signal);
  }

  /** Without the mask, Google would overwrite every other field of the app. To repeat this call does no harm. */
  async set(app: string, body: AppPatch, permit: Permit, signal: AbortSignal): Promise<void> {
    const updateMask = (['locked', 'metadata', 'description'] as const).filter((field) => body[field] !== undefined);
    await this.ces.write('PATCH', app, permit, { query: { updateMask: updateMask.join(',') }, body, signal });
  }
}
