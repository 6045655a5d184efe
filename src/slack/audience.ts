import type { Message } from './message.js';
import { isDm } from './place.js';

/** One person who is to be told something, and where they acted. */
export interface Audience {
  user: string;
  channel: string;
  /** When they did what this answers. Undefined if it answers nothing that they did in Slack. */
  actedAt: number | undefined;
  /** The thread that it is about. A DM links to it. */
  root?: string;
  /** They are in that thread, and it has a reply: without one Slack would not show the message. */
  isInThread?: boolean;
  /** A command's own way back, which works where the bot is not a member. */
  responseUrl?: string;
  /** With `responseUrl`: the answer takes the place of the private message whose button was pressed. */
  replaces?: boolean;
}

/** For an answer that replaces nothing. Through `responseUrl` that would land outside its thread. */
export function besidePressed(audience: Audience): Audience {
  return { ...audience, replaces: false, responseUrl: audience.isInThread ? undefined : audience.responseUrl };
}

const MOST_BLOCKS = 50;

/** Says under a DM where it belongs. `threadUrl` is that of the audience's thread, if it has one. */
export function withWayBack(message: Message, { channel }: Audience, threadUrl: string | undefined): Message {
  const thread = threadUrl && `<${threadUrl}|this thread>`;
  const where = isDm(channel) || !channel ? thread : `${thread ?? 'what you asked'} in <#${channel}>`;
  if (!where || message.blocks.length >= MOST_BLOCKS) return message;
  const elements = [{ type: 'mrkdwn', text: `About ${where}`, verbatim: true } as const];
  return { ...message, blocks: [...message.blocks, { type: 'context', elements }] };
}
