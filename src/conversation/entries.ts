import { z } from 'zod';
import { originSchema, type Action } from '../runtime/action.js';
import { addressOf, type Mail } from '../runtime/mail.js';
import { buttonRef } from '../runtime/panels.js';
import { contentSchema } from '../slack/events/content.js';
import { aboutSchema } from './request.js';

const said = originSchema.extend({
  ts: z.string(),
  content: contentSchema,
  /** An app posted it, either as itself or with its user's token. */
  viaApp: z.boolean().optional(),
  /** Of an edit: when it was made. */
  editedTs: z.string().optional(),
});

/** What the conversation itself puts into a thread's inbox. */
export const threadEntry = z.discriminatedUnion('kind', [
  said.extend({ kind: z.literal('message') }),
  /** `gainedMention`: it names the bot now, and did not before. */
  said.extend({ kind: z.literal('edited'), gainedMention: z.boolean() }),
  /** `isGone`: no tombstone stands in its place. */
  z.object({ kind: z.literal('deleted'), ts: z.string(), isGone: z.boolean() }),
  /** An app has said something in the thread. */
  z.object({ kind: z.literal('chatter'), ts: z.string() }),
  /** A question that is in no message of the thread: it came from a command or a form. `app` is for a new thread. */
  originSchema.extend({
    kind: z.literal('ask'),
    content: contentSchema,
    upTo: z.string().optional(),
    about: aboutSchema.optional(),
    app: z.string().optional(),
    button: buttonRef.optional(),
  }),
  originSchema.extend({ kind: z.literal('stop'), native: z.boolean() }),
  z.object({ kind: z.literal('renamed') }),
  /** The bot has left the channel, or is back in it. */
  z.object({ kind: z.literal('membership'), isIn: z.boolean() }),
]);
export type ThreadEntry = z.output<typeof threadEntry>;
export type EntryOf<Kind> = Extract<ThreadEntry, { kind: Kind }>;
export type Said = z.output<typeof said>;

/** What a message leads to. `passesOn`: its words go to Arc or the agent. `staysOpen`: nothing but advice. */
export type Heard = Action & { passesOn?: boolean; staysOpen?: boolean };

export const deskEntry = originSchema.extend({
  kind: z.literal('command'),
  text: z.string(),
  /** For one that came as a mention: the thread that it is a reply in. */
  inThread: z.string().optional(),
  /** That thread's own app, or that of a task from App Home. */
  app: z.string().optional(),
});
export type CommandEntry = z.output<typeof deskEntry>;

export function threadLane(mail: Mail, channel: string, root: string): string {
  return mail.lane({ kind: 'thread', channel, id: root });
}

/** For the desk of a command that came as a mention. An edit may make another of the same message. */
export function mentionDeskId(ts: string, receivedAt: number): string {
  return `${ts}-${receivedAt}`;
}

/** The `ts` of the message that a desk's command came in, if it came in one. */
export function mentionOf(lane: string): string | undefined {
  return /^(\d+\.\d+)-\d{13}$/.exec(addressOf(lane).id)?.[1];
}

/** `id` is that of the event, so each gets a lane of its own. */
export function deskLane(mail: Mail, channel: string, id: string): string {
  return mail.lane({ kind: 'desk', channel, id });
}
