import { z } from 'zod';
import { actorSchema, type Admitted, type Rule } from '../access/policy.js';
import { principalSchema } from '../google/accounts.js';
import type { Message } from '../slack/message.js';

/** Who acted and where. Every entry that comes from a person has these fields. */
export const originSchema = z.object({
  user: z.string(),
  channel: z.string(),
  /** Whether the channel is shared with another organisation, where the event says so. */
  shared: z.boolean().optional(),
  responseUrl: z.string().optional(),
  /** When the bot first had it. `Mail` fills this in. */
  receivedAt: z.number().optional(),
});
export type Origin = z.output<typeof originSchema>;

/** Who caused a piece of work. It is stored with the work, so that access can be checked again when its time comes. */
export const causeSchema = z.object({
  by: actorSchema,
  principal: principalSchema,
  channel: z.string(),
  shared: z.boolean().optional(),
  at: z.number(),
  /** At the time. It only chooses what to offer: the router decides afresh. */
  isEditor: z.boolean().optional(),
  /** An outage held it up for too long. */
  late: z.boolean().optional(),
});
export type Cause = z.output<typeof causeSchema>;

/** A person whom the router has let in, as they stand with the lane's app. */
export interface Visitor extends Admitted {
  cause: Cause;
}

/** What only the person who acted is told, if anything. */
export type Answer = Message | undefined | void;

/**
 * Something that a person wants done. A handler never does it itself: it returns an action, and the router checks the
 * person, the place and the app before `run`. Whatever `run` changes, it changes after its last wait.
 */
export interface Action {
  may: Rule;
  /** The app whose rules it obeys, if that is not the lane's. */
  app?: string;
  /** It works even where the app is no longer one of the bot's, or is closed to the person, as Stop must. */
  anyApp?: boolean;
  /** It leads straight to a change of the app, as Approve and Undo do, so a freeze refuses it. */
  changesApp?: boolean;
  run(): Answer | Promise<Answer>;
}

/** An action that only says something. */
export function answering(answer: Answer): Action {
  return { may: 'use', anyApp: true, run: () => answer };
}

/** Ends an action with a private answer. */
export class Refused extends Error {
  constructor(readonly answer: Message) {
    super('refused');
  }
}
