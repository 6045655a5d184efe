import { contentOf, metadataOf, postAsBot, removeAsBot, reviseAsBot, wouldUnfurl } from '../bot-writes.js';
import { refuse } from '../refusal.js';
import type { Block, Json } from '../types.js';
import { wireMessage } from '../wire.js';
import { BOT_USER, type Message, type Workspace } from '../workspace.js';
import { flag, optional, required, TIER_2, TIER_3, TIER_4, type Method } from '../arguments.js';

const TEXT_CHARS = 4000;
const UPDATE_TEXT_BYTES = 4000;

const isRich = (block: Block): boolean => block.type === 'markdown' || block.type === 'rich_text';

/** Posting, unlike editing, takes a user's id for their DM. */
function destination(workspace: Workspace, args: Json): string {
  const id = required(args, 'channel');
  return workspace.writable(workspace.people.has(id) ? workspace.dmOf(id) : id).id;
}

function target(workspace: Workspace, args: Json, name = 'ts'): Message {
  const channel = workspace.writable(required(args, 'channel'));
  return workspace.find(channel.id, required(args, name)) ?? refuse('message_not_found');
}

function warning(workspace: Workspace, args: Json): Json {
  const warnings = ['invalid_metadata_schema'];
  return args.metadata && workspace.settings.dropMetadata
    ? { warning: warnings[0], response_metadata: { warnings } }
    : {};
}

function postMessage(workspace: Workspace, args: Json): Json {
  const channel = destination(workspace, args);
  const threadTs = workspace.threadFor(channel, optional(args, 'thread_ts'), 'cannot_reply_to_message');
  const draft = {
    ...contentOf(workspace, args),
    channel,
    threadTs,
    metadata: metadataOf(workspace, args),
    unfurls: wouldUnfurl(args),
    subtype: threadTs && flag(args, 'reply_broadcast') ? 'thread_broadcast' : undefined,
  };
  const linkNames = flag(args, 'link_names') || args.parse === 'full';
  // Long text without blocks arrives as several messages.
  while (draft.blocks.length === 0 && draft.text.length > TEXT_CHARS) {
    postAsBot(workspace, { ...draft, text: draft.text.slice(0, TEXT_CHARS) }, linkNames);
    draft.text = draft.text.slice(TEXT_CHARS);
  }
  const posted = postAsBot(workspace, draft, linkNames);
  const message = wireMessage(workspace, posted, { metadata: true, echo: true });
  return { channel, ts: posted.ts, message, ...warning(workspace, args) };
}

function update(workspace: Workspace, args: Json): Json {
  const message = target(workspace, args);
  if (message.user !== BOT_USER) refuse('cant_update_message');
  if (message.stream?.state === 'open') refuse('streaming_state_conflict');
  const { text, blocks, attachments = message.attachments } = contentOf(workspace, args);
  if (Buffer.byteLength(text) > UPDATE_TEXT_BYTES) refuse('msg_too_long');
  const onlyRich = message.blocks.length > 0 && message.blocks.every(isRich);
  if (onlyRich && blocks.length > 0 && !blocks.some(isRich)) refuse('block_mismatch');
  const metadata = metadataOf(workspace, args) ?? message.metadata;
  reviseAsBot(workspace, message, { text, blocks, attachments, metadata, stream: undefined });
  const stored = wireMessage(workspace, message, { metadata: true, echo: true });
  return { channel: message.channel, ts: message.ts, text, message: stored, ...warning(workspace, args) };
}

function remove(workspace: Workspace, args: Json): Json {
  const message = target(workspace, args);
  if (message.user !== BOT_USER || message.stream?.state === 'open') refuse('cant_delete_message');
  removeAsBot(workspace, message);
  return { channel: message.channel, ts: message.ts };
}

function postEphemeral(workspace: Workspace, args: Json): Json {
  const channel = destination(workspace, args);
  const onlyFor = required(args, 'user');
  if (!workspace.visible(channel).members.has(onlyFor)) refuse('user_not_in_channel');
  const content = contentOf(workspace, args);
  const threadTs = optional(args, 'thread_ts');
  return { message_ts: postAsBot(workspace, { ...content, channel, threadTs, onlyFor }).ts };
}

function getPermalink(workspace: Workspace, args: Json): Json {
  const channel = workspace.visible(required(args, 'channel')).id;
  const { ts, threadTs } = workspace.find(channel, required(args, 'message_ts')) ?? refuse('message_not_found');
  const query = threadTs ? `?thread_ts=${threadTs}&cid=${channel}` : '';
  return { channel, permalink: `${workspace.origin}/archives/${channel}/p${ts.replace('.', '')}${query}` };
}

function react(workspace: Workspace, args: Json, adding: boolean): Json {
  const message = target(workspace, args, 'timestamp');
  const name = required(args, 'name');
  if (!/^[\w+'-]+$/.test(name)) refuse('invalid_name');
  const reactions = (message.reactions ??= new Set());
  if (reactions.has(name) === adding) refuse(adding ? 'already_reacted' : 'no_reaction');
  if (adding) reactions.add(name);
  else reactions.delete(name);
  workspace.changed(message, 'reaction');
  return {};
}

export const chatMethods: Record<string, Method> = {
  'chat.postMessage': { scope: 'chat:write', perMinute: 300, run: postMessage },
  'chat.update': { scope: 'chat:write', perMinute: TIER_3, run: update },
  'chat.delete': { scope: 'chat:write', perMinute: TIER_3, run: remove },
  'chat.postEphemeral': { scope: 'chat:write', perMinute: TIER_4, run: postEphemeral },
  'chat.getPermalink': { run: getPermalink },
  'reactions.add': { scope: 'reactions:write', perMinute: TIER_3, run: (it, args) => react(it, args, true) },
  'reactions.remove': { scope: 'reactions:write', perMinute: TIER_2, run: (it, args) => react(it, args, false) },
};
