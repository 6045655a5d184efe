import { z } from 'zod';
import type { Content, SlackFile } from '../../turn/request.js';
import { optionalText } from './block-text.js';
import { quotedContent } from './quoted-content.js';

const file = z.object({
  id: z.string(),
  name: optionalText,
  mimetype: optionalText,
  size: z.number().optional().catch(undefined),
  url_private: optionalText,
  url_private_download: optionalText,
});

export function parseFiles(files: unknown[]): SlackFile[] {
  const parsed = files.flatMap((each) => file.safeParse(each).data ?? []);
  const unique = new Map(parsed.map((each) => [each.id, each]));
  return [...unique.values()].map(({ url_private, url_private_download, ...rest }) => ({
    ...rest,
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
  const { quotes, files, skipped } = quotedContent(message);
  return { text: message.text ?? '', files: parseFiles([...(message.files ?? []), ...files]), quotes, skipped };
}
