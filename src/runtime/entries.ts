import { z } from 'zod';
import { actorSchema } from '../access/policy.js';
import { originSchema, type Action, type Answer, type Origin, type Visitor } from './action.js';
import type { AppInUse } from './context.js';
import { buttonRef } from './panels.js';

/** An entry that the bot sent itself. Nobody's access is checked, so it must never stand for a person's wish. */
interface FromBot<Context, Entry> {
  from: 'bot';
  apply(lane: Context, entry: Entry): void | Promise<void>;
}

/** An entry that a person caused. The router lets them in, asks for the action, checks it and runs it. */
interface FromPerson<Context, Entry> {
  from: 'person';
  /** False if it was not meant for the bot. It is then dropped without a look-up or an answer. */
  hears?(lane: Context, entry: Entry): boolean | Promise<boolean>;
  /** Wraps all that follows once it is heard: the look-ups, the checks and the action. */
  during?(lane: Context, entry: Entry, handle: () => Promise<Answer>): Promise<Answer>;
  /** The entry that is checked and run, where that differs from what was stored. It may throw `Refused`. */
  asItCounts?(lane: Context, entry: Entry): Promise<Entry>;
  /** It ends some work, so it does not wait for the entries before it, and they wait for it. */
  isUrgent?(lane: Context, entry: Entry): boolean;
  /** It will probably open a form with its `triggerId`. This is asked before any check, and must call nobody. */
  opensForm?(lane: Context, entry: Entry): boolean | Promise<boolean>;
  /** It happened in no channel, as on App Home. */
  isNowhere?(entry: Entry): boolean;
  /** The app that it is about, where that may differ from the lane's. */
  appInUse?(lane: Context, entry: Entry): Promise<AppInUse>;
  route(lane: Context, entry: Entry, visitor: Visitor): Action | Promise<Action>;
}

export type EntryKind<Context, Entry> = Entry extends Origin ? FromPerson<Context, Entry> : FromBot<Context, Entry>;

export type EntryKinds<Context, Entry extends { kind: string }> = {
  [Kind in Entry['kind']]: EntryKind<Context, Extract<Entry, { kind: Kind }>>;
};

/** Any entry, as the runtime sees it. `ts` is that of the person's own message, and `inThread` another lane's thread that they wrote in. */
export type AnyEntry = { kind: string; ts?: string; inThread?: string; triggerId?: string } & Origin;
export type AnyEntryKind<Context> = FromPerson<Context, AnyEntry> | FromBot<Context, AnyEntry>;

const answer = z.object({
  option: z.number().optional(),
  ticked: z.array(z.number()).optional(),
  words: z.string().optional(),
  person: z.string().optional(),
});

/** The entries that every kind of lane takes. */
export const commonEntry = z.discriminatedUnion('kind', [
  originSchema.extend({
    kind: z.literal('click'),
    verb: z.string(),
    index: z.number().optional(),
    panelId: z.string(),
    triggerId: z.string(),
  }),
  originSchema.extend({ kind: z.literal('form'), panelId: z.string(), answers: z.array(answer) }),
  /** Another lane has sent what a button of this one asked for. */
  z.object({ kind: z.literal('used'), button: buttonRef, by: actorSchema, resultId: z.string() }),
  /** A process that lost the lane may have written over this panel. */
  z.object({ kind: z.literal('repair'), panelId: z.string() }),
  z.object({ kind: z.literal('copy-refused'), key: z.string(), code: z.string(), channel: z.string().optional() }),
  /** Something that the lane keeps on a board or in another record is damaged. */
  z.object({ kind: z.literal('rewrite') }),
  /** The store has vanished under the lane's work. */
  z.object({ kind: z.literal('vanished') }),
  /** A chore has fallen due. */
  z.object({ kind: z.literal('wake') }),
]);
export type CommonEntry = z.output<typeof commonEntry>;
