import type { KnownBlock } from '@slack/types';
import { isDm, type Refusal, type Rules } from '../access/policy.js';
import { markup, notification, plain, section, type Message } from './blocks.js';

// Private answers: only the person who acted sees them, and Slack notifies nobody of a mention in them.

export function say(text: string): Message {
  return { text: notification(text), blocks: [section(plain(text))] };
}

export function sayBlocks(summary: string, blocks: KnownBlock[]): Message {
  return { text: notification(summary), blocks };
}

export const HELP = sayBlocks('How to use Arc', [
  section(markup('*Ask Arc* by mentioning it, in a DM, or with `/arc <question>`. Each thread is one session.')),
  section(
    markup(
      [
        '`/arc status` your running turns and this channel’s app',
        '`/arc apps` the apps that the bot knows',
        '`/arc use <app>` choose the app for new threads here (editors)',
        '`/arc changes` the app’s recent changes',
        '`/arc sessions [page]` your sessions',
        '`/arc resume <session>` continue one in a new thread',
        '`/arc stop` stop your running turns',
        '`/arc ask <question>` for a question that looks like a command',
      ].join('\n'),
    ),
  ),
  section(markup('*In a thread*, mention Arc with `status`, `stop`, `export` or `forget`.')),
]);

export const INVITE = say(
  'Arc is not in this conversation. Invite it to the channel with /invite @Arc, or send it a DM.',
);
export const STALE = say('This button is no longer active: the conversation has moved on. Type what you want instead.');
export const LOOKUP_FAILED = say(
  'Slack would not tell the bot who you are or where this is, so nothing was done. Try again; if it goes on, ask whoever runs the bot to run arc-slack doctor.',
);
export const BOT_ERROR = say('The bot ran into an error and did not carry this out. Try again.');

function editorsOf({ editors }: Rules): string {
  if (editors.length === 0) return 'Nobody is an editor yet: ask whoever runs the bot to set ARC_EDITORS.';
  const names = editors.map((id) =>
    id === '*' ? 'any full member' : id.startsWith('S') ? `<!subteam^${id}>` : `<@${id}>`,
  );
  return `Ask an editor: ${names.slice(0, 30).join(', ')}.`;
}

export function refusalMessage(refusal: Refusal, rules: Rules, channel = ''): Message {
  const places = rules.channels.map((id) => (id === 'DM' ? 'a DM' : `<#${id}>`)).slice(0, 30);
  const alone = isDm(channel) ? ' Editors cannot see this DM, so make the request in a channel.' : '';
  const text = {
    guest:
      'Arc is not open to guests. Ask a full member to ask for you, or whoever runs the bot to add your id to ARC_USERS.',
    outsider: 'Arc is only open to people of the organisation that runs it. Ask one of them to ask for you.',
    bot: 'Arc does not take requests from apps.',
    unlisted: 'You are not on the list of people who may use Arc. Ask whoever runs the bot to add you to ARC_USERS.',
    channel: `Arc does not answer here. Ask in ${places.join(', ')}.`,
    shared: 'Arc does not answer in channels that are shared with another organisation. Ask in an internal channel.',
    'not-editor': `Only editors may do this. ${editorsOf(rules)}${alone}`,
    'not-owner': `Only the person who asked, or an editor, may do this. ${editorsOf(rules)}`,
    'no-cards': `Only editors may ask here, because Arc cannot ask for approval with ARC_TRANSPORT=poll. ${editorsOf(rules)}`,
  }[refusal];
  return { text, blocks: [section(markup(text))] };
}
