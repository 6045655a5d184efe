import { z } from 'zod';
import type { Json, SeenMessage, SlackSandbox } from '../slack/index.js';
import type { Forwarded } from './protocol.js';

const shareSchema = z.object({
  is_share: z.literal(true),
  author_name: z.string(),
  text: z.string(),
  files: z.array(z.object({ name: z.string() })).default([]),
  attachments: z.array(z.unknown()).default([]),
});

/** A message as the attachment that Slack makes of it when it is forwarded. */
export function asAttachment(slack: SlackSandbox, message: SeenMessage): Json {
  return {
    is_msg_unfurl: true,
    is_share: true,
    author_id: message.user,
    author_name: slack.people.get(message.user)?.name ?? 'Slack',
    channel_id: message.channel,
    ts: message.ts,
    text: message.fallback,
    blocks: message.blocks,
    attachments: message.attachments,
    files: message.files.map(({ id, name, mimetype }) => ({ id, name, mimetype, file_access: 'check_file_info' })),
  };
}

/** The forwarded messages among a message's attachments, each followed by those that it forwarded itself. */
export function forwardedIn(attachments: unknown[]): Forwarded[] {
  return attachments.flatMap((attachment) => {
    const share = shareSchema.safeParse(attachment).data;
    if (!share) return [];
    const fileNames = share.files.map(({ name }) => name);
    return [{ author: share.author_name, text: share.text, fileNames }, ...forwardedIn(share.attachments)];
  });
}
