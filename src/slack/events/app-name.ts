import { z } from 'zod';
import { optionalText } from './block-text.js';

const post = z.object({
  username: optionalText,
  bot_profile: z.object({ name: optionalText }).optional().catch(undefined),
});

/** The name above an app's post. A webhook chooses one for each, and that is what people see. */
export function appNameOf(message: object): string | undefined {
  const { username, bot_profile: app } = post.parse(message);
  return username?.trim() || app?.name;
}
