import { z } from 'zod';
import { actorSchema } from '../../access/policy.js';
import { Serial } from '../../process/wait.js';
import { causeSchema, originSchema } from '../../runtime/action.js';
import type { LaneRecord } from '../../runtime/lane-record.js';
import { Lane } from '../../runtime/lane.js';
import { defineSpec } from '../../runtime/spec.js';
import { appLabelSchema } from '../../ui/app-label.js';
import { freezeNewsSchema } from '../../ui/freeze-news.js';
import { freezeSchema } from '../../ui/freeze.js';

/** Asked in private, where `/arc freeze` leaves a doubt. */
const offer = z.object({
  type: z.literal('freeze-offer'),
  id: z.string(),
  /** Those that the person may have meant, and may freeze. */
  apps: z.array(appLabelSchema),
  reason: z.string().optional(),
  /** The whole line in Slack's encoding, if it may be a question. */
  question: z.string().optional(),
  /** The only app that it offers is frozen already. */
  earlier: freezeSchema.optional(),
  /** Who may freeze, as mentions, for somebody who may not. */
  editors: z.string().optional(),
});
export type Offer = z.output<typeof offer>;

/** Asked in private, where `/arc unfreeze` finds a lock that no freeze holds. */
const lockOffer = z.object({ type: z.literal('lock-offer'), id: z.string(), app: appLabelSchema });
export type LockOffer = z.output<typeof lockOffer>;

export const FREEZE = defineSpec({
  name: 'freeze',
  uses: ['store', 'mail', 'chat', 'timing', 'policy'],
  /** The latest freeze that the thread has been told of. */
  state: z.object({ heard: z.string().optional() }),
  entry: z.discriminatedUnion('kind', [
    /** The freezer's Stop of one turn. */
    originSchema.extend({ kind: z.literal('frozen'), reference: z.string() }),
    /** For a thread whose card was open before. */
    z.object({ kind: z.literal('freeze-began') }),
    z.object({ kind: z.literal('unfrozen'), id: z.string(), by: actorSchema }),
  ]),
  deskPanel: z.discriminatedUnion('type', [offer, lockOffer]),
  /** For a channel. With `isAskers`, it is where the command was typed. */
  deskEntry: z.object({
    kind: z.literal('freeze-news'),
    id: z.string(),
    isAskers: z.boolean(),
    app: appLabelSchema,
    news: freezeNewsSchema,
  }),
});

const order = z.object({
  id: z.string(),
  cause: causeSchema,
  /** Names the button that was pressed, so that a double click counts once. */
  offer: z.string().optional(),
  /** The app seemed to be as it asks, and its editor has been told so. It still outranks whatever was typed before it. */
  isRepeat: z.boolean().optional(),
});

/** What an editor has asked of an app's switch. */
export const switchEntry = z.discriminatedUnion('kind', [
  /** `sawOpen`: the app was frozen, but a read showed that its lock had been lifted. */
  order.extend({ kind: z.literal('freeze'), reason: z.string().optional(), sawOpen: z.boolean().optional() }),
  /** `liftsAny`: also a lock that no freeze set. */
  order.extend({ kind: z.literal('unfreeze'), liftsAny: z.boolean().optional() }),
]);
export type Order = z.output<typeof switchEntry>;

/** Brings Google's lock into line with the latest order, and says how that went. */
const lockJob = z.object({
  order: switchEntry,
  /** Its first news, apart from what becomes of the lock. */
  news: freezeNewsSchema,
  /** Those that are told. */
  channels: z.array(z.string()),
  told: z.enum(['nothing', 'trying', 'all']),
  /** Google has taken a call of this job's, so another is made only if a read shows the need. */
  wasTaken: z.boolean().default(false),
  tries: z.number().default(0),
  dueAt: z.number().default(0),
});
export type LockJob = z.output<typeof lockJob>;

export const switchRecord = z.object({
  /** Those that have yet to pass the gate. */
  orders: z.array(switchEntry).default([]),
  /** Of those that were carried out, the one that was typed last. */
  latest: switchEntry.optional(),
  job: lockJob.optional(),
  /** Names the desks that tell the channels. */
  deskId: z.string().optional(),
  /** The bot may have set the lock, and so may lift it. */
  mayHoldLock: z.boolean().default(false),
  /** The bot has lifted somebody else's lock to write its key, and has to set it again. */
  owesLock: z.boolean().default(false),
  /** Until then, a call whose answer was lost may still take effect. */
  doubtUntil: z.number().default(0),
});

/** The lane that freezes and unfreezes one app, whose name is its id. */
export class Switch extends Lane<z.output<typeof switchRecord> & LaneRecord> {
  /** The freeze's record is apart from the lane's, so whatever reads and rewrites it takes its turn. */
  readonly freezeWork = new Serial();
}
