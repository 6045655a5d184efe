import type { Identity } from '../identity.js';

type Bot = Pick<Identity, 'botUserId' | 'botId'>;

/** Whom a message names: the bot (perhaps among others), only other people, or nobody. */
export type Addressee = 'bot' | 'others' | 'nobody';

const CODE = /```[^]*?```|`[^`\n]+`/g;
const QUOTE = /^&gt;&gt;&gt;[^]*|^&gt;.*/gm;
const MENTION = /<(?:@|!subteam\^)(\w+)|<!(?:here|channel|everyone)\b/g;
/** A name that Slack did not turn into a mention still shows whom its writer had in mind. */
const TYPED_NAME = /^\s*(?:(?:cc|fyi|hey|hi)\W{1,3})?@(?!arc\b)\p{L}/iu;

/** A phone may write the bot's own id where the id of its user belongs. */
export function withBotUser(text: string, { botUserId, botId }: Bot): string {
  return botId ? text.replace(new RegExp(`<@${botId}(?=[|>])`, 'g'), `<@${botUserId}`) : text;
}

/** A name in code or in a quotation is shown, not spoken to. Nor does anybody address themselves. */
export function addresseeOf(text: string, author: string, bot: Bot): Addressee {
  const spoken = withBotUser(text, bot).replace(CODE, ' ').replace(QUOTE, '');
  const named = [...spoken.matchAll(MENTION)].map(([, id]) => id);
  if (named.includes(bot.botUserId)) return 'bot';
  return named.some((id) => id !== author) || TYPED_NAME.test(spoken) ? 'others' : 'nobody';
}
