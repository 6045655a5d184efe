import { z } from 'zod';
import { HOUR_MS, SESSION_LIFE_MS } from '../process/timing.js';
import { addressOf } from '../runtime/mail.js';
import { BoardKind, RecordKind } from '../runtime/records.js';

// What threads tell the rest of the bot about themselves, in places that any replica can read.

export const threadCard = z.object({
  channel: z.string(),
  root: z.string(),
  app: z.string(),
  session: z.string(),
  title: z.string(),
  at: z.number(),
});
export type ThreadCard = z.output<typeof threadCard>;

/** `isHeld`: all that the person has in the thread has stepped aside, for a card or a sign-in. */
const runningCard = threadCard.extend({ isHeld: z.boolean().optional() });

/** Both by person. */
export const THREADS = new BoardKind('threads', threadCard, SESSION_LIFE_MS);
export const RUNNING = new BoardKind('running', runningCard, 24 * HOUR_MS);

/** By person: the threads with something of theirs that Stop leaves standing, such as a card. */
export const OUTLASTING = new BoardKind('outlasting', z.object({}), SESSION_LIFE_MS, { reads: () => ({}) });

/** By channel: the threads that must hear at once if the bot is put out of it, or let back in. */
export const ATTENDED = new BoardKind('attended', z.object({}), SESSION_LIFE_MS, { reads: () => ({}) });

/** Every Monday's digest renews what is kept of a watch. */
export const WATCH_LIFE_MS = 2 * SESSION_LIFE_MS;

/** By channel: the apps whose feed it gets. */
export const WATCHES = new BoardKind('watches', z.object({ app: z.string() }), WATCH_LIFE_MS, {
  reads: (lane) => ({ app: addressOf(lane).id }),
  news: false,
});

/** The thread that a session belongs to, by the session's name. */
export const SESSION_HOMES = new RecordKind(
  'session',
  z.object({ channel: z.string(), root: z.string(), starter: z.string() }),
);
