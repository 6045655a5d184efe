import { z } from 'zod';
import { deskLane } from '../../conversation/entries.js';
import { principalSchema } from '../../google/accounts.js';
import { originSchema } from '../../runtime/action.js';
import type { Mail } from '../../runtime/mail.js';
import { defineSpec, type Part } from '../../runtime/spec.js';
import { contentSchema } from '../../slack/events/content.js';

/** A request that has stepped aside until `person` signs in. */
const waiting = z.object({ id: z.string(), person: z.string(), since: z.number() });
export type Waiting = z.output<typeof waiting>;

/** A link that somebody is still to be given, and where. */
const prompt = z.object({
  person: z.string(),
  why: z.enum(['request', 'answer', 'card', 'lent', 'cancel']),
  channel: z.string(),
  /** When they did what calls for it. */
  at: z.number().optional(),
});
export type Prompt = z.output<typeof prompt>;

/** Offers, in private, to take a request that Google kept out of the thread's session to a new one. */
const ownSession = z.object({
  type: z.literal('ownSession'),
  id: z.string(),
  content: contentSchema,
  ts: z.string().optional(),
});
export type OwnSession = z.output<typeof ownSession>;

const ownThread = originSchema.extend({
  kind: z.literal('ownSession'),
  app: z.string(),
  /** The address of the thread that it leaves. */
  from: z.string(),
  content: contentSchema,
  /** Further requests, which follow the first. */
  rest: z.array(contentSchema).optional(),
  /** The bot has moved them, and not their author. */
  isUnasked: z.boolean().optional(),
});
export type OwnThread = z.output<typeof ownThread>;

const deskEntry = z.discriminatedUnion('kind', [
  /** A button of this feature. None belongs to a panel: each is about whoever presses it. */
  originSchema.extend({ kind: z.literal('signInButton'), verb: z.string(), triggerId: z.string() }),
  originSchema.extend({ kind: z.literal('pastedAddress'), address: z.string() }),
  ownThread,
  z.object({ kind: z.literal('signedIn'), person: z.string() }),
  z.object({ kind: z.literal('deactivated'), person: z.string() }),
  /** Some work is parked, because Google has ended this grant. */
  z.object({
    kind: z.literal('grantEnded'),
    person: z.string(),
    grant: z.string(),
    about: z.object({ channel: z.string(), root: z.string().optional() }).optional(),
  }),
]);
type DeskEntry = z.output<typeof deskEntry>;

export const SIGN_IN = defineSpec({
  name: 'sign-in',
  uses: ['store', 'mail', 'chat', 'directory', 'google', 'settings', 'timing', 'policy', 'audit', 'log'],
  state: z.object({
    waiting: z.array(waiting).default([]),
    prompts: z.array(prompt).default([]),
    /** The ids of requests that are aside, on their way to a thread of their own. */
    moving: z.array(z.string()).default([]),
    /** Whose credential began the thread's session. */
    holder: principalSchema.optional(),
  }),
  panel: ownSession,
  /** `baseline` is how many messages the session held before the turn. */
  request: z.object({ kind: z.literal('lateCancel'), baseline: z.number() }),
  deskEntry,
});

export type SignInServices = Part<typeof SIGN_IN>['services'];

/** An `id` that was sent within a day counts once. */
export function sendToDesk(mail: Mail, id: string, entry: DeskEntry, delayMs?: number): Promise<void> {
  return mail.send(deskEntry, deskLane(mail, 'channel' in entry ? entry.channel : '', id), id, entry, delayMs);
}
