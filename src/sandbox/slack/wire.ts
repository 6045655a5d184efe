import { plainRichText } from './mrkdwn.js';
import type { Channel, Json } from './types.js';
import { textOf } from './visible-text.js';
import { APP, BOT_ID, BOT_USER, TEAM, type Message, type StoredFile, type View, type Workspace } from './workspace.js';

/** How scopes and subscriptions name each kind of conversation. */
export const FAMILY: Record<Channel['kind'], string> = { channel: 'channels', group: 'groups', im: 'im', mpim: 'mpim' };

export function wireFile(workspace: Workspace, file: StoredFile): Json {
  const url = `${workspace.origin}/files-pri/${file.id}/${encodeURIComponent(file.name)}`;
  const shares: Record<string, Record<string, Json[]>> = {};
  for (const { channel, ts, threadTs } of file.shares) {
    const side = workspace.channels.get(channel)?.kind === 'channel' ? 'public' : 'private';
    ((shares[side] ??= {})[channel] ??= []).push({ ts, thread_ts: threadTs });
  }
  return {
    id: file.id,
    name: file.name,
    title: file.title,
    mimetype: file.mimetype,
    filetype: /\.(\w+)$/.exec(file.name)?.[1] ?? 'binary',
    size: file.bytes.length,
    user: file.user,
    mode: 'hosted',
    file_access: 'visible',
    url_private: url,
    url_private_download: `${url}?download=1`,
    permalink: url,
    shares,
    ...file.extra,
  };
}

/**
 * A message as the API gives it back. Markdown returns as rich text, so its source cannot be read back. An `echo`
 * skips that parse, since one follows every write.
 */
export function wireMessage(workspace: Workspace, message: Message, how: { metadata?: boolean; echo?: boolean }): Json {
  const replies = workspace.replies(message.channel, message.ts);
  const streaming = message.stream?.state === 'open';
  const blocks = message.blocks.map((block) =>
    block.type === 'markdown' ? plainRichText(textOf(how.echo ? block.text : block)) : block,
  );
  const fromBot = workspace.people.get(message.user)?.bot;
  return {
    type: 'message',
    subtype: message.subtype,
    ts: message.ts,
    thread_ts: replies.length > 0 ? message.ts : message.threadTs,
    user: message.user,
    team: workspace.teamOf(message.user),
    text: message.text || (message.stream?.text ?? ''),
    blocks: streaming || blocks.length === 0 ? undefined : blocks,
    attachments: message.attachments,
    files: message.files?.map((file) =>
      file.stub ? { id: file.id, file_access: 'check_file_info' } : wireFile(workspace, file),
    ),
    reactions: message.reactions && [...message.reactions].map((name) => ({ name, users: [BOT_USER], count: 1 })),
    edited: message.editedTs && { user: message.user, ts: message.editedTs },
    metadata: how.metadata ? message.metadata : undefined,
    streaming_state: streaming ? 'in_progress' : undefined,
    ...(replies.length > 0 && { reply_count: replies.length, latest_reply: replies.at(-1)?.ts }),
    ...(message.tool && { bot_id: message.tool, app_id: 'ATOOL' }),
    ...(message.username && { user: undefined, username: message.username, bot_id: 'BWEBHOOK' }),
    ...(message.subtype === 'tombstone' && { hidden: true }),
    ...(fromBot && (message.user === BOT_USER ? { bot_id: BOT_ID, app_id: APP } : { bot_id: `B${message.user}` })),
  };
}

export function wireView({ id, hash, body }: View, values: Json = {}): Json {
  const owner = { team_id: TEAM, app_id: APP, bot_id: BOT_ID };
  return { private_metadata: '', callback_id: '', ...body, ...owner, id, hash, state: { values } };
}

export function messageEvent(workspace: Workspace, message: Message): Json {
  const channel = workspace.channels.get(message.channel);
  const team = workspace.teamOf(message.user);
  const root = message.subtype === 'thread_broadcast' && workspace.find(message.channel, message.threadTs);
  return {
    ...wireMessage(workspace, message, { metadata: true, echo: true }),
    channel: message.channel,
    channel_type: channel?.kind,
    event_ts: message.ts,
    ...(root && { root: wireMessage(workspace, root, { echo: true }) }),
    ...(channel?.shared && { user_team: team, source_team: team }),
  };
}

export function revisionEvent(workspace: Workspace, before: Message, after: Message | undefined): Json {
  const ts = workspace.nextTs();
  return {
    type: 'message',
    hidden: true,
    channel: before.channel,
    channel_type: workspace.channels.get(before.channel)?.kind,
    ts,
    event_ts: ts,
    previous_message: wireMessage(workspace, before, { echo: true }),
    ...(after
      ? { subtype: 'message_changed', message: wireMessage(workspace, after, { echo: true }) }
      : { subtype: 'message_deleted', deleted_ts: before.ts }),
  };
}
