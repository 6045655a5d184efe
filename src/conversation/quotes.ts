import { z } from 'zod';
import { actorSchema, type Actor } from '../access/policy.js';
import { noticeSchema } from '../runtime/panels.js';
import { defineSpec } from '../runtime/spec.js';
import type { Content } from '../slack/events/content.js';
import { oneLine } from '../ui/blocks.js';
import { messageOf, type Request } from './request.js';
import type { Thread } from './thread.js';
import { typedText } from './typed-text.js';

// A panel that repeats somebody's message says so here, and is then found again when that is edited or deleted.

const MOST_QUOTES = 200;

const quote = z.object({
  ts: z.string(),
  panelId: z.string(),
  /** How a finished sentence names the message. A panel that stores the words by themselves has none. */
  label: z.object({ text: z.string(), by: actorSchema }).optional(),
});
export type Quote = z.output<typeof quote>;

export const QUOTES = defineSpec({
  name: 'quotes',
  uses: [],
  state: z.object({ all: z.array(quote).default([]) }),
  panel: noticeSchema,
});

/** Names a request by its first words. */
export function excerpt(text: string, by: Actor): string {
  return `“${oneLine(text, 60)}” from ${by.name}`;
}

/** The same for a message. Without `content`, it has been deleted. */
export function labelOf(thread: Thread, content: Content | undefined, by: Actor): string {
  if (!content) return `a deleted message from ${by.name}`;
  return excerpt(typedText(thread, content.text) || content.files[0]?.name || 'a forwarded message', by);
}

export function noteQuote(thread: Thread, added: Quote): void {
  const { state } = thread.part(QUOTES);
  state.all = [...state.all, added].slice(-MOST_QUOTES);
}

/** Names a request for a sentence of this panel: a notice, or a reply's note or Stop. */
export function quoteIn(thread: Thread, panelId: string, request: Request): string {
  const text = thread.describe(request);
  const message = messageOf(request);
  // A question from `/arc` has the thread's first message for its own.
  const ts = thread.typedAt(request) ?? (message && !message.upTo ? thread.root : undefined);
  const { id, name } = request.author ?? request.by;
  if (ts) noteQuote(thread, { ts, panelId, label: { text, by: { id, name } } });
  return text;
}

/** Posts a notice that names a request. */
export function noticeAbout(thread: Thread, request: Request, sentence: (what: string) => string): void {
  const id = thread.newPanelId();
  thread.part(QUOTES).show({ type: 'notice', id, text: sentence(quoteIn(thread, id, request)) });
}

/** Such a panel must be kept for as long as its thread is. */
export function isQuoting(thread: Thread, panelId: string): boolean {
  return thread.part(QUOTES).state.all.some((each) => each.panelId === panelId);
}
