import type { KnownBlock } from '@slack/types';
import type { Actor, Refusal } from '../access/policy.js';
import { UNKNOWN_APP, type AppRules, type Rules } from '../access/rules.js';
import { isDm } from '../slack/place.js';
import { explainRefusal } from '../slack/refusals.js';
import { escape, markup, notification, oneLine, plain, section, withTimes, type Message } from './blocks.js';
import { explain } from './failure.js';

// Private answers: only the person who acted sees them, and Slack notifies nobody of a mention in them.

/** `times` are those that the bot wrote into it. */
export function say(text: string, times?: number[]): Message {
  return { text: notification(text), blocks: [withTimes(text, times)] };
}

/** For a word that only bridges a wait, or points to what the person gets anyway. */
export function fleeting(message: Message): Message {
  return { ...message, isFleeting: true };
}

/** For a press on a private question that has served: it is removed, and nothing is said. */
export const DISMISSED: Message = fleeting({ text: '', blocks: [] });

export function sayBlocks(summary: string, blocks: KnownBlock[]): Message {
  return { text: notification(summary), blocks };
}

export const MOST_PINGED = 10;

/** Mentions a person or a user group. */
function mention(id: string): string {
  return id.startsWith('S') ? `<!subteam^${id}>` : `<@${id}>`;
}

/** What stands before a sentence that is meant for these people. Many begin with a name, which must not read as one of theirs. */
export function addressing(ids: string[]): string {
  return `${ids.map(mention).join(' ')} ·`;
}

/**
 * Has the first message, which must begin with our own markup, mention these people and groups. Which of its text and
 * its blocks Slack goes by depends on the blocks, so both get them. Only a new post is sure to notify.
 */
export function mentioning(ids: string[] | undefined, messages: Message[]): Message[] {
  const [first, ...rest] = messages;
  if (!first || !ids?.length) return messages;
  const mentions = `${addressing(ids.slice(0, MOST_PINGED))} `;
  const blocks = first.blocks.map((block, index) =>
    index === 0 && block.type === 'section' && block.text?.type === 'mrkdwn'
      ? section(markup(mentions + block.text.text))
      : block,
  );
  return [{ ...first, text: mentions + first.text, blocks }, ...rest];
}

/** The one kind here that is posted for all to see, since an edit notifies nobody. */
export function pinging(people: Pick<Actor, 'id'>[], sentence: string): Message {
  const message = sayBlocks(sentence, [section(markup(escape(oneLine(sentence, 1_000))))]);
  const ids = people.map(({ id }) => id);
  return mentioning(ids, [message])[0] ?? message;
}

export const INVITE = say(
  'Arc is not in this conversation. Invite it to the channel with /invite @Arc, or send it a DM.',
);
/** Our own markup. Slack shows a channel's name for its id, and has no name for a DM. */
export function placeName(channel: string): string {
  return isDm(channel) ? 'your DM with Arc' : `<#${channel}>`;
}

/** Why the bot cannot post in a channel, for a reader who is elsewhere. `lead` and `rest` are anybody's text. */
export function cannotPost(lead: string, channel: string, code: string, rest = ''): Message {
  const why = escape(`${explainRefusal(code)} ${rest}`.trim());
  return sayBlocks(lead, [section(markup(`${escape(lead)} Arc cannot post in ${placeName(channel)}. ${why}`))]);
}

export const STALE = say('This button is no longer active: the conversation has moved on. Type what you want instead.');
export const ALREADY_ENDED = say('That has already ended, so nothing was stopped.');

/** A form is gone once it is sent, so an answer that turns it down hands back what was typed. */
export function withTyped(answer: Message | undefined | void, typed: (string | undefined)[]): Message | undefined {
  const texts = typed.flatMap((text) => (text?.trim() ? [section(plain(text))] : []));
  if (!answer || texts.length === 0) return answer ?? undefined;
  return { ...answer, blocks: [...answer.blocks, section(plain('You wrote:')), ...texts] };
}

/** `code` is Slack's, if it refused. */
export function lookUpFailed(code: string | undefined): Message {
  const why = code
    ? explainRefusal(code)
    : 'Try again; if it goes on, ask whoever runs the bot to run arc-slack doctor.';
  return say(`Slack would not tell the bot who you are or where this is, so nothing was done. ${why}`);
}

export const BOT_ERROR = say('The bot ran into an error and did not carry this out. Try again.');

export const THREAD_UNKNOWN = say(
  'The bot has lost its record of this thread, so nothing was done. Mention Arc with a request first, and the thread goes on from there.',
);
const CHANNEL_UNKNOWN = say(
  'The bot has lost its record of which app this conversation uses, and does not guess. Name the app in the command, or choose one with /arc use <app>; /arc apps lists them.',
);

/** For an app that is not one of the bot's. */
export function appRemoved(app: string, of: 'thread' | 'channel'): Message {
  if (app === UNKNOWN_APP) return of === 'thread' ? THREAD_UNKNOWN : CHANNEL_UNKNOWN;
  if (of === 'thread') return say(explain({ source: 'bot', reason: 'APP_REMOVED' }, app));
  return say(
    `The app chosen for this conversation, ${app}, is no longer one of the bot's apps, so Arc takes no new requests here. An editor can choose another with /arc use <app>; /arc apps lists them.`,
  );
}

/** An app's editors, as mentions. */
export function editorNames(editors: string[]): string {
  return editors.map((id) => (id === '*' ? 'any full member' : mention(id))).join(', ');
}

function askAnEditor(app: AppRules, present: string[]): string {
  if (present.length > 0) return `Ask an editor: ${editorNames(present)}.`;
  const setting = app.shortName ? 'editors in arc.yml' : 'ARC_EDITORS';
  const why = app.editors.length > 0 ? 'All its editors have left' : 'Nobody is an editor yet';
  return `${why}: ask whoever runs the bot to set ${setting}.`;
}

export function placesOf(channels: string[]): string {
  const names = channels.map((id) => (id === 'DM' ? 'a DM' : id === '*' ? 'an internal channel' : `<#${id}>`));
  return names.slice(0, 30).join(', ');
}

/** `present` are the app's editors who can still be asked. */
export function refusalMessage(
  refusal: Refusal,
  rules: Rules,
  app: AppRules,
  present: string[],
  channel = '',
): Message {
  const ask = askAnEditor(app, present);
  const alone = isDm(channel)
    ? ' Editors cannot see this DM: on a card, press Ask for approval, or else ask in a channel.'
    : '';
  const name = app.shortName ? escape(app.shortName) : 'this app';
  const ofApp = app.shortName ? ` of ${name}` : '';
  const others = rules.apps.length > 1 ? ' `/arc apps` lists the apps that you may use.' : '';
  // Setting ARC_USERS for one person would shut out all whom only arc.yml lists.
  const list = app.shortName && !rules.users ? `the users of ${name} in arc.yml` : 'ARC_USERS';
  const editors = present.length > 0 ? ` ${ask}` : '';
  const homes = rules.apps.flatMap(({ home = [] }) => home);
  const text = {
    guest: `Arc is not open to guests. Ask a full member to ask for you, or whoever runs the bot to add your id to ${list}.`,
    outsider: 'Arc is only open to people of the organisation that runs it. Ask one of them to ask for you.',
    bot: 'Arc does not take requests from apps.',
    unlisted: `You are not on the list of people who may use Arc.${editors} Whoever runs the bot can add you to ${list}.`,
    channel: `Arc does not answer here. Ask in ${placesOf(rules.channels)}.`,
    shared: 'Arc does not answer in channels that are shared with another organisation. Ask in an internal channel.',
    'app-unlisted': `Only its editors and listed users may use ${name}${app.production ? ', a production app' : ''}. ${ask}${others}`,
    'app-channel': `Arc does not work on ${name} here. Ask in ${placesOf(app.channels ?? [])}.${others}`,
    'not-editor': `Only editors${ofApp} may do this. ${ask}${alone}`,
    'not-owner': `Only the person who asked, or an editor${ofApp}, may do this. ${ask}`,
    'not-listener': `Only editors and listeners${ofApp} may search its calls or bring one in, because they hold what real callers said.${editors} Whoever runs the bot can add you to its listeners in arc.yml.`,
    'calls-channel': `The calls of ${name} are not read here. Ask in ${placesOf([...new Set([...(app.channels ?? []), ...homes])])}.`,
    'no-cards': `Only editors may ask here, because Arc cannot ask for approval with ARC_TRANSPORT=poll. ${ask}`,
  }[refusal];
  return { text, blocks: [section(markup(text))] };
}
