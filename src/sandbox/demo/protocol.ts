import { z } from 'zod';
import type { AgentSession, SeenMessage, SeenView } from '../slack/types.js';

export interface Prompt {
  label: string;
  text: string;
}

export interface PageFile {
  id: string;
  name: string;
  mimetype: string;
  size: number;
}

export type PageMessage = Omit<SeenMessage, 'text' | 'markdown' | 'buttons' | 'files' | 'metadata'> & {
  files: PageFile[];
  session?: AgentSession;
};

export type PageView = Omit<SeenView, 'text' | 'markdown' | 'buttons'>;

/** All that one person sees, sent whole after each change. */
export interface PageState {
  user: string;
  dm: string;
  people: { id: string; name: string }[];
  prompts: Prompt[];
  /** The starters that the bot set for the DM. */
  suggested: Prompt[];
  /** Top-level messages of #general and the DM, by channel. */
  channels: Record<string, PageMessage[]>;
  thread: PageMessage[];
  home?: PageView;
  modal?: PageView;
}

const user = z.string();
const ref = z.object({ channel: z.string(), ts: z.string() });

export const actSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('say'),
    user,
    channel: z.string(),
    threadTs: z.string().optional(),
    text: z.string().max(40_000),
    files: z.array(z.object({ name: z.string(), mimetype: z.string().optional(), base64: z.string() })).max(10),
  }),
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
