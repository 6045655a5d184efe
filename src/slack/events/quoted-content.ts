import { z } from 'zod';
import { escape } from '../message.js';
import { blockText, optionalList, optionalText } from './block-text.js';

interface QuotedContent {
  /** Text and author are mrkdwn, as a message's own text is. */
  quotes: { author?: string; authorId?: string; text: string }[];
  files: unknown[];
  /** What could not be read, in words for a person. */
  skipped: string[];
}

const flag = z.boolean().catch(false);
const attachmentSchema = z.object({
  is_msg_unfurl: flag,
  is_share: flag,
  is_reply_unfurl: flag,
  is_app_unfurl: flag,
  from_url: optionalText,
  original_url: optionalText,
  author_id: optionalText,
  author_name: optionalText,
  author_subname: optionalText,
  username: optionalText,
  service_name: optionalText,
  pretext: optionalText,
  title: optionalText,
  title_link: optionalText,
  text: optionalText,
  footer: optionalText,
  fallback: optionalText,
  image_url: optionalText,
  fields: z.array(z.object({ title: optionalText, value: z.coerce.string().catch('') }).catch({ value: '' })).catch([]),
  blocks: optionalList,
  message_blocks: z.array(z.object({ message: z.object({ blocks: optionalList }) })).catch([]),
  attachments: optionalList,
  files: optionalList,
});
type Attachment = z.infer<typeof attachmentSchema>;

const anyList = z.array(z.unknown()).nullish();
const richText = z.object({ type: z.literal('rich_text') });

/** What a message holds besides its `text`: forwarded messages, tables and other blocks, an app's attachments. */
export function quotedContent(message: {
  attachments?: unknown;
  blocks?: unknown;
  text?: string;
  client_msg_id?: string;
}): QuotedContent {
  const content: QuotedContent = { quotes: [], files: [], skipped: [] };
  const list = (input: unknown, name: string): unknown[] => {
    const parsed = anyList.safeParse(input);
    if (!parsed.success) content.skipped.push(`unreadable ${name}`);
    return parsed.data ?? [];
  };
  // Only Slack's own clients set this id. What a person typed there is all in `text`, and is never also a quote.
  const isTyped = (block: unknown): boolean =>
    !!message.client_msg_id && !!message.text && richText.safeParse(block).success;
  const text = blocksBeyond(
    message.text,
    list(message.blocks, 'blocks').filter((block) => !isTyped(block)),
    content.skipped,
  ).join('\n');
  if (text) content.quotes.push({ text });
  for (const attachment of list(message.attachments, 'attachments')) addAttachment(content, attachment);
  return { ...content, skipped: [...new Set(content.skipped)] };
}

/** Slack makes `text` from the rich text that a person typed, and apps often repeat a block in it. */
function blocksBeyond(text: string | undefined, blocks: unknown[], skipped: string[]): string[] {
  // `text` spells a list's markers (`a.`, `iv.`), while the blocks give only each item's depth.
  const letters = (mrkdwn: string): string =>
    mrkdwn.replace(/^(?:&gt;|[ \t]){0,80}\w{1,7}\.(?=\s)/gm, '').replace(/<[^<>]*>|&\w+;|:[\w+-]+:|\P{L}/gu, '');
  const held = letters(text ?? '');
  return blocks.flatMap((block) => {
    const isTyped = Boolean(text) && richText.safeParse(block).success;
    // An element that we do not know is in `text` all the same.
    const unknown: string[] = [];
    const shown = blockText(block, isTyped ? unknown : skipped);
    const repeats = isTyped ? unknown.length > 0 || held.includes(letters(shown)) : text?.includes(shown);
    return shown.trim() === '' || repeats ? [] : [shown];
  });
}

function addAttachment(content: QuotedContent, input: unknown): void {
  const attachment = attachmentSchema.safeParse(input).data;
  if (!attachment) {
    content.skipped.push('an unreadable attachment');
    return;
  }
  const isMessage = attachment.is_msg_unfurl || attachment.is_share || attachment.is_reply_unfurl;
  if (!isMessage && (attachment.is_app_unfurl || attachment.from_url || attachment.original_url)) return;

  const skippedBefore = content.skipped.length;
  const text = attachmentText(attachment, isMessage, content.skipped);
  const author = authorOf(attachment);
  if (text) content.quotes.push({ author, authorId: attachment.author_id, text });
  if (attachment.image_url) content.skipped.push('an image');
  content.files.push(...attachment.files);
  for (const inner of attachment.attachments) addAttachment(content, inner);

  const accountedFor = attachment.files.length + attachment.attachments.length + content.skipped.length - skippedBefore;
  if (!text && accountedFor === 0) content.skipped.push(isMessage ? 'a forwarded message' : 'an unreadable attachment');
}

function attachmentText(attachment: Attachment, isMessage: boolean, skipped: string[]): string {
  const { pretext, title, title_link: link, text, fields, footer, fallback, files } = attachment;
  const blocks = [...attachment.blocks, ...attachment.message_blocks.flatMap(({ message }) => message.blocks)];
  const parts = [
    pretext,
    title && link ? `${title} (<${link}>)` : title,
    text,
    ...fields.map((field) => [field.title, field.value].filter(Boolean).join(': ')),
    ...new Set(blocksBeyond(text, blocks, skipped)),
    // A forwarded message's footer only says where it came from.
    isMessage ? undefined : footer,
  ].filter(Boolean);
  if (parts.length > 0 || files.length > 0 || fallback === '[no preview available]') return parts.join('\n');
  return fallback ?? '';
}

function authorOf(attachment: Attachment): string | undefined {
  const name = attachment.author_name || attachment.author_subname || attachment.username || attachment.service_name;
  return name ? escape(name) : attachment.author_id && `<@${attachment.author_id}>`;
}
