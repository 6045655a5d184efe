import type { Delivery } from './delivery.js';
import { withFileIds } from './documents.js';
import { addFile } from './methods/files.js';
import { endStream } from './methods/streams.js';
import { fromTyped } from './mrkdwn.js';
import { richTextOf } from './rich-text.js';
import type { Ack, Json, MessageRef, Said, Saying } from './types.js';
import { messageEvent, revisionEvent } from './wire.js';
import { BOT_ID, BOT_USER, type Message, type Workspace } from './workspace.js';

export function mustFind(workspace: Workspace, { channel, ts }: MessageRef): Message {
  const message = workspace.find(channel, ts);
  if (!message) throw new Error(`There is no message ${ts} in ${channel}`);
  return message;
}

/** What people do that reaches the app as events. */
export class Conversation {
  constructor(
    private readonly workspace: Workspace,
    private readonly delivery: Delivery,
  ) {}

  say({ user = 'UEDITOR', thread, ...saying }: Saying): Said {
    const { workspace } = this;
    const channel = saying.channel ?? thread?.channel ?? 'CGENERAL';
    const place = workspace.channels.get(channel);
    if (!place?.members.has(user) || place.archived) throw new Error(`${user} cannot write in ${channel}`);
    const parent = thread && mustFind(workspace, thread);
    const written = saying.mrkdwn ?? fromTyped(saying.text ?? '', workspace);
    const spelled = saying.mentionByBotId ? written.replaceAll(`<@${BOT_USER}>`, `<@${BOT_ID}>`) : written;
    const files = saying.files?.map(({ name, content, ...fields }) =>
      addFile(workspace, name, { ...fields, user, bytes: Buffer.from(content) }),
    );
    const text = withFileIds(spelled, files);
    const withFiles = files?.length ? 'file_share' : undefined;
    const message = workspace.add({
      channel,
      threadTs: parent && (parent.threadTs ?? parent.ts),
      user,
      text,
      blocks: saying.blocks ?? richTextOf(text, files),
      subtype: parent && saying.broadcast ? 'thread_broadcast' : withFiles,
      files: withFiles ? files : undefined,
      attachments: saying.attachments,
      tool: saying.viaTool ? 'BTOOL' : undefined,
    });
    workspace.changed(message);
    const events = [...this.#mention(message), messageEvent(workspace, message)];
    message.envelopes = this.#wrap(saying.messageFirst ? events.toReversed() : events);
    return { channel, ts: message.ts, acked: this.#send(message.envelopes) };
  }

  edit(ref: MessageRef, typed: string): Promise<Ack[]> {
    const message = mustFind(this.workspace, ref);
    const before = { ...message };
    const text = withFileIds(fromTyped(typed, this.workspace), message.files);
    Object.assign(message, { text, blocks: richTextOf(text, message.files), editedTs: this.workspace.nextTs() });
    this.workspace.changed(message);
    return this.#send(this.#wrap([revisionEvent(this.workspace, before, message), ...this.#mention(message)]));
  }

  /** A link's preview arrives as a change to the message, without `edited`. */
  preview(ref: MessageRef): Promise<Ack[]> {
    const message = mustFind(this.workspace, ref);
    const before = { ...message };
    message.attachments = [{ id: 1, title: 'Example', text: 'A preview', from_url: 'https://example.com/' }];
    this.workspace.changed(message);
    return this.#send(this.#wrap([revisionEvent(this.workspace, before, message)]));
  }

  /** Slack's own notice has no subtype and no `bot_id`. */
  notice(typed: string, place: string | MessageRef, user: string): Said {
    const { workspace } = this;
    const channel = typeof place === 'string' ? place : place.channel;
    const threadTs = typeof place === 'string' ? undefined : workspace.rootOf(channel, place.ts);
    const message = workspace.add({ channel, threadTs, user, text: fromTyped(typed, workspace), blocks: [] });
    workspace.changed(message);
    message.envelopes = this.#wrap([...this.#mention(message), messageEvent(workspace, message)]);
    return { channel, ts: message.ts, acked: this.#send(message.envelopes) };
  }

  webhook(username: string, { text = '', channel = 'CGENERAL', attachments }: Saying): Said {
    const { workspace } = this;
    const post = { channel, user: 'BWEBHOOK', username, subtype: 'bot_message', text, blocks: [], attachments };
    const message = workspace.add(post);
    workspace.changed(message);
    return { channel, ts: message.ts, acked: this.#send(this.#wrap([messageEvent(workspace, message)])) };
  }

  removeBot(id: string, by: string, withhold: boolean): Promise<Ack[]> {
    const { kind, members } = this.workspace.joined(id);
    members.delete(BOT_USER);
    const type = kind === 'channel' ? 'channel_left' : 'group_left';
    return this.#channelChanged(id, withhold ? [] : [{ type, channel: id, actor_id: by }]);
  }

  invite(id: string, user: string, by: string): Promise<Ack[]> {
    const channel = this.workspace.channels.get(id);
    if (!channel) throw new Error(`There is no channel ${id}`);
    channel.members.add(user);
    const about = { user, channel: id, channel_type: id[0], team: this.workspace.teamOf(user), inviter: by };
    return this.#channelChanged(id, [{ type: 'member_joined_channel', ...about }]);
  }

  changeChannelId(from: string, to: string): Promise<Ack[]> {
    this.workspace.changeChannelId(from, to);
    return this.#channelChanged(to, [{ type: 'channel_id_changed', old_channel_id: from, new_channel_id: to }]);
  }

  delete(ref: MessageRef): Promise<Ack[]> {
    const message = mustFind(this.workspace, ref);
    const before = { ...message };
    this.workspace.remove(message);
    return this.#send(this.#wrap([revisionEvent(this.workspace, before, this.workspace.find(ref.channel, ref.ts))]));
  }

  redeliver(ref: MessageRef): Promise<Ack[]> {
    return this.#send(mustFind(this.workspace, ref).envelopes ?? [], 1);
  }

  openTab(user: string, tab: 'home' | 'messages'): Promise<Ack[]> {
    const channel = this.workspace.dmOf(user);
    return this.#send(this.#wrap([{ type: 'app_home_opened', user, channel, tab, event_ts: this.workspace.nextTs() }]));
  }

  stop(ref: MessageRef, user: string): Promise<Ack[]> {
    const { workspace } = this;
    const { channel, ts, threadTs = ts } = mustFind(workspace, ref);
    const streams = workspace.replies(channel, threadTs).filter((message) => workspace.openStreams.has(message));
    for (const message of streams) endStream(workspace, message, 'stopped_by_user');
    const event = {
      type: 'agent_session_stopped',
      channel,
      thread_ts: threadTs,
      user,
      streaming_message_ts: streams.map((message) => message.ts),
      event_ts: workspace.nextTs(),
    };
    return this.#send(this.#wrap([event]));
  }

  #channelChanged(channel: string, events: Json[]): Promise<Ack[]> {
    this.workspace.events.emit('change', { kind: 'channel', channel });
    return this.#send(this.#wrap(events.map((event) => ({ ...event, event_ts: this.workspace.nextTs() }))));
  }

  #mention(message: Message): Json[] {
    const { channel_type: kind, subtype: _subtype, ...event } = messageEvent(this.workspace, message);
    return kind !== 'im' && message.text.includes(`<@${BOT_USER}`) ? [{ ...event, type: 'app_mention' }] : [];
  }

  #wrap(events: Json[]): Json[] {
    return events.filter((event) => this.delivery.wants(event)).map((event) => this.delivery.envelope(event));
  }

  #send(envelopes: Json[], attempt = 0): Promise<Ack[]> {
    return Promise.all(envelopes.map((envelope) => this.delivery.sendEvent(envelope, attempt)));
  }
}
