import { z } from 'zod';
import type { Audience } from '../slack/audience.js';
import type { Message } from '../slack/message.js';
import type { Mail } from './mail.js';
import { TIDINGS_KIND } from './tidings.js';

/** What a lane has for one person, and could not wait to tell them. */
export const answerEntry = z.object({
  kind: z.literal('answer'),
  audience: z.custom<Audience>((value) => z.object({ user: z.string(), channel: z.string() }).safeParse(value).success),
  message: z.custom<Message>((value) => z.object({ blocks: z.array(z.unknown()) }).safeParse(value).success),
});

/** One for each person, so that they are told things in order. Stored lanes have this kind in their names. */
export function answersLane(mail: Mail, user: string): string {
  return mail.lane({ kind: TIDINGS_KIND, channel: '', id: user });
}
