import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Audience } from '../slack/audience.js';
import type { Message } from '../slack/message.js';
import type { Mail } from './mail.js';

export const TIDINGS_KIND = 'tidings';

/** News of the store that belongs in no thread. It goes by DM to these people, and to the editors of these apps. */
export const tidingsEntry = z.object({
  kind: z.literal('tidings'),
  text: z.string(),
  apps: z.array(z.string()).default([]),
  users: z.array(z.string()).default([]),
});

/** What a lane has for one person, and could not wait to tell them. */
export const answerEntry = z.object({
  kind: z.literal('answer'),
  audience: z.custom<Audience>((value) => z.object({ user: z.string(), channel: z.string() }).safeParse(value).success),
  message: z.custom<Message>((value) => z.object({ blocks: z.array(z.unknown()) }).safeParse(value).success),
});

/** One for each person, so that they are told things in order. */
export function answersLane(mail: Mail, user: string): string {
  return mail.lane({ kind: TIDINGS_KIND, channel: '', id: user });
}

/** The same words reach the same people once in a day, however many values are damaged. Resolves to whether they are new. */
export function sendTidings(
  mail: Mail,
  text: string,
  { apps = [], users = [] }: Partial<Record<'apps' | 'users', string[]>>,
): Promise<boolean> {
  const id = createHash('sha256')
    .update(JSON.stringify([text, apps, users]))
    .digest('hex')
    .slice(0, 20);
  return mail.sendOnce(tidingsEntry, mail.lane({ kind: TIDINGS_KIND, channel: '', id }), id, {
    kind: 'tidings',
    text,
    apps,
    users,
  });
}
