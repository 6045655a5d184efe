import { z } from 'zod';
import { causeSchema, originSchema } from '../../runtime/action.js';
import { defineSpec } from '../../runtime/spec.js';
import { appLabelSchema } from '../../ui/app-label.js';
import { freezeNewsSchema } from '../../ui/freeze-news.js';

/** Asked in private, where `/arc freeze` leaves a doubt. */
const offer = z.object({
  type: z.literal('freeze-offer'),
  id: z.string(),
  /** Those that the person may have meant, and may freeze. */
  apps: z.array(appLabelSchema),
  reason: z.string().optional(),
  /** The whole line in Slack's encoding, if it may be a question. */
  question: z.string().optional(),
  /** Who may freeze, as mentions, for somebody who may not. */
  editors: z.string().optional(),
});
export type Offer = z.output<typeof offer>;

/** Asked in private, where `/arc unfreeze` finds a lock that no freeze holds. */
const lockOffer = z.object({ type: z.literal('lock-offer'), id: z.string(), app: appLabelSchema });
export type LockOffer = z.output<typeof lockOffer>;

export const FREEZE = defineSpec({
  name: 'freeze',
  uses: ['mail', 'chat', 'timing', 'policy'],
  /** The freezer's Stop of one turn. */
  entry: originSchema.extend({ kind: z.literal('frozen'), reference: z.string() }),
  deskPanel: z.discriminatedUnion('type', [offer, lockOffer]),
  /** For the channel where the command was typed. */
  deskEntry: z.object({
    kind: z.literal('freeze-news'),
    app: appLabelSchema,
    news: freezeNewsSchema,
  }),
});

/** `offer` names the button that was pressed, so that a double click counts once. */
const order = z.object({ id: z.string(), cause: causeSchema, offer: z.string().optional() });

/** What an editor has asked of an app's switch. The router has checked them. */
export const switchEntry = z.discriminatedUnion('kind', [
  order.extend({ kind: z.literal('freeze'), reason: z.string().optional() }),
  /** `liftsAny`: also a lock that no freeze set. */
  order.extend({ kind: z.literal('unfreeze'), liftsAny: z.boolean().optional() }),
]);
export type Order = z.output<typeof switchEntry>;

export const switchRecord = z.object({
  /** The latest order that is carried out, in case a crash comes before everybody has been told. */
  done: z.object({ id: z.string(), offer: z.string().optional(), news: freezeNewsSchema }).optional(),
});
