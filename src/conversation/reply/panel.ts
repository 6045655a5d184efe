import { z } from 'zod';
import { actorSchema } from '../../access/policy.js';
import { causeSchema } from '../../runtime/action.js';
import { noUndoSchema } from '../../studio/versions/point.js';
import { appLabelSchema } from '../../ui/app-label.js';
import { turnStateSchema } from '../fold/state.js';
import type { Body } from '../request.js';
import { endingOf, statusSchema } from './machine.js';

const body: z.ZodType<Body> = z.looseObject({ kind: z.string() });

/** Arc's answer to one request. It holds the turn's state, so what is shown and what is stored cannot differ. */
export const replySchema = z.object({
  type: z.literal('reply'),
  id: z.string(),
  asker: actorSchema,
  app: appLabelSchema,
  /** An earlier reply of the thread names the app. */
  isAppNamed: z.boolean().optional(),
  status: statusSchema,
  said: turnStateSchema,
  startedAt: z.number(),
  seconds: z.number().optional(),
  heading: z.string().optional(),
  /** It mentions the asker, whose notification says this. */
  alert: z.string().optional(),
  /** Whom it mentions in the asker's place. */
  alerted: z.array(z.string()).optional(),
  notes: z.array(z.string()),
  /** The times that the bot wrote into its notes. */
  times: z.array(z.number()).optional(),
  /** Requests behind this one. */
  waiting: z.number(),
  /** What Retry would ask for. Its own kind parses it when that is pressed. */
  retry: z.object({ author: actorSchema.optional(), body }).optional(),
  /** The requests that waited behind it when it failed. They follow its Retry. */
  setAside: z.array(causeSchema.extend({ body, label: z.string() })).default([]),
  /** Another panel shows the little that it had to say. */
  isHandedOver: z.boolean().optional(),
  /** What it waits for just now. */
  wait: z.string().optional(),
  /** Why no restore point could be saved. It is shown while the turn runs; after that a receipt says it. */
  noUndo: noUndoSchema.optional(),
  /** The bot was shut out of the thread before it was shown, and has drawn the consequences. */
  wasShutOut: z.boolean().optional(),
  /** The buttons of another panel, whose message it stands in for. */
  lent: z
    .object({ panelId: z.string(), buttons: z.array(z.object({ verb: z.string(), label: z.string() })) })
    .optional(),
  suggestions: z.array(z.string()),
  dismissable: z.boolean().optional(),
  /** Who pressed which of its buttons. */
  choice: z
    .discriminatedUnion('kind', [
      z.object({ kind: z.literal('suggestion'), by: actorSchema, text: z.string() }),
      z.object({ kind: z.enum(['retry', 'rest', 'dismiss', 'afresh']), by: actorSchema }),
    ])
    .optional(),
});
export type Reply = z.output<typeof replySchema>;

/** It holds a request that can still be sent. */
export function hasUnanswered(reply: Reply): boolean {
  return !!reply.retry || reply.setAside.length > 0;
}

/** It is shown as going on. */
export function isLive(reply: Reply): boolean {
  return !endingOf(reply.status);
}
