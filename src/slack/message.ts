import type { KnownBlock } from '@slack/types';

/** What one Slack message should show. */
export interface Message {
  /** For notifications and screen readers; escaped. */
  text: string;
  blocks: KnownBlock[];
  /** The unescaped text of its Markdown block, for when Slack refuses that block. */
  source?: string;
  /** Of a private message: it is of use only to somebody who is waiting for it, and so never becomes a DM. */
  isFleeting?: boolean;
  /** Of a private answer to a press: the private message with that button stays, since it is still needed. */
  leavesPressed?: boolean;
  /** It is the last of a finished reply. Its stamp says so, to whoever reads the thread without the store. */
  endsReply?: boolean;
  /** On a panel's first message: it has news that must notify. The panel is posted anew once, and its old messages go. */
  isNews?: boolean;
}

export function asEndOfReply(messages: Message[]): Message[] {
  return messages.map((message, index) => (index === messages.length - 1 ? { ...message, endsReply: true } : message));
}

/** `rich` is the usual form of a message. Each later one is for when Slack has refused the one before. */
export const FORMS = ['rich', 'chartless', 'simple', 'sections', 'text'] as const;
export type Form = (typeof FORMS)[number];

/** Slack's encoding of text, in which nothing is a mention or a link. */
export function escape(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
