import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Mail } from './mail.js';

export const TIDINGS_KIND = 'tidings';

/** News of the store that belongs in no thread. It goes by DM to these people, and to the editors of these apps. */
export const tidingsEntry = z.object({
  kind: z.literal('tidings'),
  text: z.string(),
  apps: z.array(z.string()).default([]),
  users: z.array(z.string()).default([]),
});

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
