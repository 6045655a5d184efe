import { z } from 'zod';
import { principalSchema } from '../../google/accounts.js';
import type { App } from '../app.js';

/** A look that nobody waits for. */
export const glanceEntry = z.object({ kind: z.literal('glance'), principal: principalSchema, mark: z.number() });
export type GlanceEntry = z.output<typeof glanceEntry>;

/** Has the app's owner bring the ledger up to date, from the entry `mark` on. Its `lastLook` then changes. */
export function askToGlance({ lane, mail, owner, principal }: App, mark: number): Promise<void> {
  return lane.persist(() => mail.send(glanceEntry, owner, crypto.randomUUID(), { kind: 'glance', principal, mark }));
}
