import { z } from 'zod';
import { optionalText } from './block-text.js';
import { CANVAS, inlineOf, LIST } from './inline.js';
import { quotedContent } from './quoted-content.js';

const slackFile = z.object({
  id: z.string(),
  name: z.string().optional(),
  mimetype: z.string().optional(),
  size: z.number().optional(),
  /** Absent where Slack wants it looked up first, or has hidden the file. */
  url: z.string().optional(),
});

/** What a person put into a message, still in Slack's encoding. */
export const contentSchema = z.object({
  text: z.string(),
  files: z.array(slackFile),
  quotes: z.array(z.object({ author: z.string().optional(), authorId: z.string().optional(), text: z.string() })),
  /** What could not be read, in words for a person. */
  skipped: z.array(z.string()),
});

export type SlackFile = z.output<typeof slackFile>;
export type Content = z.output<typeof contentSchema>;

export function textContent(text: string): Content {
  return { text, files: [], quotes: [], skipped: [] };
}

const file = z.object({
  id: z.string(),
  name: optionalText,
  title: optionalText,
  mimetype: optionalText,
  size: z.number().optional().catch(undefined),
  url_private: optionalText,
  url_private_download: optionalText,
});

export function parseFiles(files: unknown[]): SlackFile[] {
  const parsed = files.flatMap((each) => file.safeParse(each).data ?? []);
  const unique = new Map(parsed.map((each) => [each.id, each]));
  return [...unique.values()].map(({ url_private, url_private_download, title, ...rest }) => ({
    ...rest,
    // Slack shows these two under their titles.
    name: ([CANVAS, LIST].includes(rest.mimetype ?? '') && title) || rest.name,
    url: url_private_download ?? url_private,
  }));
}

/** Everything that a person put into a message. */
export function contentOf(message: {
  text?: string;
  files?: unknown[];
  attachments?: unknown;
  blocks?: unknown;
}): Content {
  const quoted = quotedContent(message);
  const files = parseFiles([...(message.files ?? []), ...quoted.files]);
  const { asSeen, skipped } = inlineOf([message.blocks, message.attachments], files);
  const quotes = quoted.quotes.map((quote) => ({ ...quote, text: asSeen(quote.text) }));
  return { text: asSeen(message.text ?? ''), files, quotes, skipped: [...quoted.skipped, ...skipped] };
}

/** A question about a message that is not its asker's. Both `question` and `author` are in Slack's encoding. */
export function contentAbout(about: Content, author: string | undefined, question: string): Content {
  // An app often says everything in its blocks or attachments.
  const quotes: Content['quotes'] = [...(about.text ? [{ text: about.text }] : []), ...about.quotes];
  return { ...about, quotes: quotes.map((quote) => ({ ...quote, author: quote.author ?? author })), text: question };
}
