import { z } from 'zod';
import type { AgentSession, MessageRef, SeenMessage, SeenView } from '../slack/types.js';

export interface Prompt {
  label: string;
  text: string;
  /** A colleague's message, which is forwarded with the text. */
  forwards?: string;
  /** It works only in this channel. */
  channel?: string;
}

export interface PageFile {
  id: string;
  name: string;
  mimetype: string;
  size: number;
}

export interface Forwarded {
  author: string;
  /** In Slack's encoding. */
  text: string;
  fileNames: string[];
}

export interface PageMessage extends Pick<
  SeenMessage,
  | 'channel'
  | 'ts'
  | 'threadTs'
  | 'user'
  | 'fromBot'
  | 'fallback'
  | 'blocks'
  | 'onlyFor'
  | 'reactions'
  | 'replyCount'
  | 'stream'
> {
  edited: boolean;
  files: PageFile[];
  forwarded: Forwarded[];
  session?: AgentSession;
}

export type PageView = Omit<SeenView, 'text' | 'markdown' | 'buttons'>;

/** What a guided tour asks for next. */
export interface TourStep {
  title: string;
  number: number;
  of: number;
  text: string;
  /** A message or a command that it offers to send. */
  sends?: string;
  by?: { id: string; name: string };
  channel: string;
  /** The thread in which the step is taken, if not in the channel, and all the tour's threads. */
  root?: string;
  roots: string[];
}

/** What to do next about the bad release, whose item in the feed is `about`. */
export interface Hint {
  about: MessageRef;
  text: string;
  isPreviewed: boolean;
}

/** All that one person sees, sent whole after each change. */
export interface PageState {
  user: string;
  dm: string;
  /** `inChannel`: a member of #general, whom the composer offers to mention. */
  people: { id: string; name: string; inChannel: boolean }[];
  /** `name` is what follows the `@`. */
  groups: { id: string; name: string }[];
  /** The bot runs with ARC_TRANSPORT=poll. */
  polling: boolean;
  prompts: Prompt[];
  /** The starters that the bot set for the DM. */
  suggested: Prompt[];
  /** Top-level messages of the public channels and the DM, by channel. */
  channels: Record<string, PageMessage[]>;
  thread: PageMessage[];
  /** One for each tour that has begun. */
  tours: TourStep[];
  /** Set while the colleague's bad release is live. */
  hint?: Hint;
  home?: PageView;
  modal?: PageView;
}

const user = z.string();
const text = z.string().max(40_000);
const ref = z.object({ channel: z.string(), ts: z.string() });

export const actSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('say'),
    user,
    channel: z.string(),
    threadTs: z.string().optional(),
    text,
    files: z.array(z.object({ name: z.string(), mimetype: z.string().optional(), base64: z.string() })).max(10),
  }),
  z.object({ type: z.literal('prompt'), user, channel: z.string(), text, forwards: text.optional() }),
  z.object({ type: z.literal('forward'), user, on: ref, channel: z.string(), text }),
  z.object({ type: z.literal('edit'), user, on: ref, text }),
  z.object({ type: z.literal('delete'), user, on: ref }),
  z.object({
    type: z.literal('click'),
    user,
    on: z.union([ref, z.enum(['home', 'modal'])]),
    control: z.object({ blockId: z.string(), actionId: z.string(), option: z.string().optional() }),
  }),
  z.object({ type: z.literal('submit'), user, values: z.record(z.string(), z.array(z.string())) }),
  z.object({ type: z.literal('close'), user }),
  z.object({ type: z.literal('shortcut'), user, on: ref }),
  z.object({ type: z.literal('stop'), user, on: ref }),
  z.object({ type: z.literal('open'), user, tab: z.enum(['home', 'messages']) }),
]);

/** Something that the visitor does. */
export type Act = z.infer<typeof actSchema>;

/** The answer to an act that worked. */
export interface Outcome {
  /** The thread in which the act asked Arc something, where that is known already. */
  asked?: MessageRef;
}
