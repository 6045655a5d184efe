import { LANE_RECORDS } from '../runtime/lane-record.js';
import type { Services } from '../runtime/services.js';
import { addresseeOf } from '../slack/events/addressee.js';
import { contentOf } from '../slack/events/content.js';
import { SLACK_ITSELF, type IncomingMessage } from '../slack/events/intake.js';
import { isDm } from '../slack/place.js';
import { threadEntry, threadLane, type Said } from './entries.js';
import { otherIds } from './moved-thread.js';
import { isOlderThanStore } from './recall.js';
import { noteStopEverywhere } from './stop-everywhere.js';

/** Every other subtype is an app's post, or a notice from Slack. */
const FROM_PEOPLE = new Set([undefined, 'file_share', 'thread_broadcast', 'me_message']);

/** Whether the bot has had anything to do with the thread. */
async function isKnown(services: Services, { channel, ts, thread_ts: root = ts }: IncomingMessage): Promise<boolean> {
  const { mail, store } = services;
  const lane = threadLane(mail, channel, root);
  // The inbox is read first: an entry leaves it only after the record is written.
  if ((await mail.hasEntries(lane)) || (await LANE_RECORDS.has(store.records, lane))) return true;
  for (const former of await otherIds(services, channel))
    if (await LANE_RECORDS.has(store.records, threadLane(mail, former, root))) return true;
  return false;
}

function laneOf({ mail }: Services, { channel, ts, thread_ts: root = ts }: IncomingMessage): string {
  return threadLane(mail, channel, root);
}

/** Whether it is for the bot wherever it stands. Anything else can only be a reply in one of the bot's threads. */
function isDirect({ chat }: Services, { channel, text = '', user = '' }: IncomingMessage): boolean {
  return isDm(channel) || addresseeOf(text, user, chat.identity) === 'bot';
}

/** Undefined unless a person may have written it, themselves or through a tool. */
function saidBy(services: Services, message: IncomingMessage, shared: boolean | undefined): Said | undefined {
  const { channel, ts, user, subtype } = message;
  const viaApp = !!message.bot_id || undefined;
  if (!user || SLACK_ITSELF.includes(user) || !FROM_PEOPLE.has(subtype)) return undefined;
  return viaApp && !isDirect(services, message)
    ? undefined
    : { user, channel, shared, ts, viaApp, content: contentOf(message) };
}

/** A mention comes as two events with one `ts`, which is therefore the message's id. */
async function receiveNew(services: Services, message: IncomingMessage, shared: boolean | undefined): Promise<void> {
  const { mail } = services;
  const { channel, ts, type, thread_ts: root = ts } = message;
  const said = saidBy(services, message, shared);
  const isOurs =
    (said && isDirect(services, message)) ||
    (root !== ts && ((await isKnown(services, message)) || (said && (await isOlderThanStore(services, root)))));
  if (!said) {
    if (isOurs) await mail.send(threadEntry, laneOf(services, message), ts, { kind: 'chatter', ts });
    return mail.ignore('sent by an app', { channel, ts, type });
  }
  if (!isOurs) return mail.ignore('not addressed to the bot', { channel, ts, type });
  const isNew = await mail.sendOnce(threadEntry, laneOf(services, message), ts, { ...said, kind: 'message' });
  if (isNew && root === ts && !said.viaApp) await noteStopEverywhere(services, said.user, said.content.text);
  return undefined;
}

async function receiveEdit(
  services: Services,
  now: IncomingMessage,
  before: IncomingMessage,
  editedTs: string,
  shared?: boolean,
): Promise<void> {
  const { mail } = services;
  const said = saidBy(services, now, shared);
  const shape = ({ text, files = [] }: IncomingMessage): string => JSON.stringify([text, files.length]);
  // Slack also reports a link preview, or a new reply to a thread's first message, as a change.
  const isEdit = !!said && shape(now) !== shape(before);
  if (!isEdit || !(isDirect(services, now) || isDirect(services, before) || (await isKnown(services, now))))
    return mail.ignore('not a new message', { channel: now.channel, ts: now.ts });
  const gainedMention = isDirect(services, now) && !isDirect(services, before);
  const entry = { ...said, kind: 'edited', gainedMention, editedTs } as const;
  await mail.send(threadEntry, laneOf(services, now), `${now.ts}:${editedTs}`, entry);
  return undefined;
}

async function receiveDeletion(services: Services, message: IncomingMessage, isGone: boolean): Promise<void> {
  const { ts } = message;
  if (isDirect(services, message) || (await isKnown(services, message)))
    await services.mail.send(threadEntry, laneOf(services, message), `${ts}:deleted:${isGone}`, {
      kind: 'deleted',
      ts,
      isGone,
    });
}

/** Stores a message, an edit or a deletion, if it may concern the bot. The thread decides whether it does. */
export async function receiveMessage(services: Services, event: IncomingMessage, shared?: boolean): Promise<void> {
  const { channel, ts, type, subtype } = event;
  const { botUserId, botId } = services.chat.identity;
  const before = { type, ts: event.deleted_ts ?? ts, ...event.previous_message, channel };
  const now = event.message ? { ...before, text: undefined, files: undefined, ...event.message, channel } : event;
  const about = subtype === 'message_deleted' ? before : now;
  const isOwn = about.user === botUserId || about.bot_id === botId;
  // The bot's own message matters only as the first of a thread, which `/arc` posts.
  const isReply = (before.thread_ts ?? before.ts) !== before.ts;
  if (subtype === 'message_deleted' || now.subtype === 'tombstone')
    return isOwn && isReply
      ? undefined
      : receiveDeletion(services, { ...before, ts: about.ts }, subtype === 'message_deleted');
  if (isOwn) return services.mail.ignore('sent by an app', { channel, ts, type });
  if (subtype === 'message_changed') return receiveEdit(services, now, before, ts, shared);
  // The edit that repeats a mention comes as a change too.
  return event.edited
    ? services.mail.ignore('not a new message', { channel, ts, type })
    : receiveNew(services, event, shared);
}
