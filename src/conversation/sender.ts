import type { Services } from '../runtime/services.js';
import { appNameOf } from '../slack/events/app-name.js';
import { SLACK_ITSELF } from '../slack/events/intake.js';
import type { PastMessage } from '../slack/history.js';
import { oneLine } from '../ui/blocks.js';

/** An app can give itself any name, so it is always called an app. */
export function asApp(name = 'An app'): string {
  return `${oneLine(name, 80)} (app)`;
}

/** Under which name Arc hears a message. Undefined if the sender's words must not reach Arc. */
export async function senderOf(
  { directory, policy }: Pick<Services, 'directory' | 'policy'>,
  message: PastMessage,
): Promise<string | undefined> {
  const { user, bot_id: appId } = message;
  if (user && SLACK_ITSELF.includes(user)) return 'Slack';
  const appName = appNameOf(message);
  const person = user ? await directory.person(user) : undefined;
  if (!person || (appId && person.standing === 'bot')) return asApp(appName ?? person?.name);
  const name = await policy.quotable(person.id);
  return name && `${oneLine(name, 80)}${appId ? ` (through ${oneLine(appName ?? 'an app', 80)})` : ''}`;
}
