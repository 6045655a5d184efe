import { z } from 'zod';
import { actorSchema, type Actor, type Admitted, type Rule } from '../access/policy.js';
import { principalSchema } from '../google/accounts.js';
import type { Audience } from '../slack/audience.js';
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
  /** Set if it comes again after its person's sign-in: see awaited.ts. */
  resumes: z.string().optional(),
  /** They are not in Slack, as when they have just signed in with their browser. */
  isAway: z.boolean().optional(),
});
export type Origin = z.output<typeof originSchema>;

/** Somebody whose words go to Google, and whether they were an editor of the app then. */
export const authorSchema = actorSchema.extend({ isEditor: z.boolean().optional() });
export type Author = z.output<typeof authorSchema>;

/** Who caused a piece of work. It is stored with the work, so that access can be checked again when its time comes. */
export const causeSchema = z.object({
  by: actorSchema,
  /** Whose words it sends, if `by` only pressed the button that holds them. */
  author: authorSchema.optional(),
  principal: principalSchema,
  channel: z.string(),
  shared: z.boolean().optional(),
  at: z.number(),
  /** At the time. Access is never granted by it: the router and the gate decide afresh. */
  isEditor: z.boolean().optional(),
  /** An outage held it up for too long before it was taken up. */
  late: z.boolean().optional(),
});
export type Cause = z.output<typeof causeSchema>;

/** Words count as their author's, whoever presses the button that sends them. */
export function authorOf({ author, by, isEditor }: Cause): Author {
  return author ?? { ...by, isEditor };
}

/** Whoever sent it, and the author of its words if that is somebody else. */
export function handsIn({ by, author }: Pick<Cause, 'by' | 'author'>): Actor[] {
  return author ? [by, author] : [by];
}

/** A person whom the router has let in, as they stand with the lane's app. */
export interface Visitor extends Admitted {
  cause: Cause;
  /** For an action that does not simply return its answer. Slack takes five answers at a `responseUrl`. */
  audience: Audience;
  /** When they first asked, if that has waited for their sign-in. */
  waitedSince?: number;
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
  /** It sends stored words of this person's. They must be allowed too, and become the `author` of the visitor's cause. */
  author?: Actor;
  /**
   * Any action that meets a missing sign-in gets its person the link, and is taken again once they are back. `needed` has
   * that checked first, for one that calls Google only later or would make do without. `confirms` does too, for the press
   * that confirms a write: that one is never taken again.
   */
  account?: 'needed' | 'confirms';
  /** A last check, which may wait and may throw. A Stop that comes meanwhile still covers the action. */
  check?(): Promise<unknown>;
  /** If Google refuses a call, the router explains why. This sentence stands before that. */
  ifRefused?: string;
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
