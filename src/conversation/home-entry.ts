import { z } from 'zod';
import { HOUR_MS } from '../process/timing.js';
import { originSchema } from '../runtime/action.js';
import type { Mail } from '../runtime/mail.js';
import { BoardKind } from '../runtime/records.js';
import type { Services } from '../runtime/services.js';
import { deskLane } from './entries.js';

/** A task that was started on App Home, and where it goes on. With `isOutside` it does not: the person is not in that channel. */
export const startedSchema = z.object({
  word: z.string(),
  app: z.string(),
  channel: z.string(),
  isOutside: z.boolean().optional(),
});
export type Started = z.output<typeof startedSchema>;

/** Somebody opened one of the app's tabs. */
export const homeEntry = originSchema.extend({
  kind: z.literal('home'),
  tab: z.string(),
  isRefresh: z.boolean().optional(),
  started: startedSchema.optional(),
});

/** Who has opened App Home lately, each under their own id. Slack does not say when it is closed, so a working day counts. */
export const VIEWERS = new BoardKind('viewers', z.object({ channel: z.string() }), 12 * HOUR_MS);
export const MOST_VIEWERS = 1_000;

/** Has a person's App Home drawn again, after something on it has changed. */
export function refreshHome(mail: Mail, user: string, started?: Started): Promise<void> {
  const id = crypto.randomUUID();
  const entry = { kind: 'home', tab: 'home', user, channel: '', isRefresh: true, started } as const;
  return mail.send(homeEntry, deskLane(mail, '', id), id, entry);
}

/** The same, only if they may be looking at it. */
export async function refreshOpenHome({ store, mail }: Pick<Services, 'store' | 'mail'>, user: string): Promise<void> {
  const viewers = await VIEWERS.read(store, '', MOST_VIEWERS);
  if (viewers.some(({ lane: viewer }) => viewer === user)) await refreshHome(mail, user);
}
