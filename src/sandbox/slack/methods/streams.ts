import { acceptBlocks, MARKDOWN_CHARS, MESSAGE_BLOCKS } from '../block-kit.js';
import { metadataOf, postAsBot, reviseAsBot } from '../bot-writes.js';
import { noteDisturbances } from '../disturbances.js';
import { refuse } from '../refusal.js';
import { acceptChunks, withChunk, withTasksEnded } from '../stream-chunks.js';
import type { Block, Json, StreamState } from '../types.js';
import { wireMessage } from '../wire.js';
import { BOT_USER, type Message, type Stream, type Workspace } from '../workspace.js';
import { sessionStatus } from './agents.js';
import { json, optional, required, TIER_2, TIER_4, type Method } from '../arguments.js';

/** Takes a call's content into the stream, or none of it, and returns the message's new blocks. */
function extend(stream: Stream, before: Block[], args: Json): Block[] {
  const markdown = optional(args, 'markdown_text');
  const given = json(args, 'chunks', 'invalid_chunks');
  if (markdown && given) refuse('cannot_provide_both_markdown_text_and_chunks');
  if (!markdown && !given) return before;
  const mode = markdown ? 'markdown_text' : 'chunks';
  if (stream.mode && stream.mode !== mode) refuse('streaming_mode_mismatch');
  const chunks = acceptChunks(given ?? [{ type: 'markdown_text', text: markdown }]);
  const text = stream.text + chunks.map((chunk) => (chunk.type === 'markdown_text' ? chunk.text : '')).join('');
  stream.overflowed ||= text.length > MARKDOWN_CHARS;
  if (stream.overflowed && chunks.length > 0) refuse('msg_too_long');
  const blocks = chunks.reduce((sofar, chunk) => withChunk(sofar, chunk, stream.plan), before);
  const tasks = blocks.find((block) => block.type === 'plan')?.tasks as Block[] | undefined;
  if (Math.max(blocks.length, tasks?.length ?? 0) > MESSAGE_BLOCKS) refuse('msg_blocks_too_many');
  Object.assign(stream, { mode, text });
  return blocks;
}

export function endStream(workspace: Workspace, message: Message, state: StreamState): void {
  if (message.stream) message.stream.state = state;
  workspace.openStreams.delete(message);
  reviseAsBot(workspace, message, { blocks: withTasksEnded(message.blocks) });
}

/** Ends a stream whose time is up. Returns the time that it has left. */
export function expireIfDue(workspace: Workspace, message: Message): number {
  const { stream, channel, threadTs } = message;
  if (!stream || !workspace.openStreams.has(message)) return 0;
  const { streamLifetimeMs, streamIdleMs, agentFeatures } = workspace.settings;
  const leftMs = Math.min(stream.startedAt + streamLifetimeMs, stream.touchedAt + streamIdleMs) - workspace.now();
  if (leftMs > 0) return leftMs;
  endStream(workspace, message, 'expired');
  if (threadTs && agentFeatures) workspace.setSession(channel, threadTs, { status: 'active' });
  return 0;
}

function watchAge(workspace: Workspace, message: Message): void {
  const leftMs = expireIfDue(workspace, message);
  if (leftMs > 0) workspace.after(Math.min(leftMs, 60_000), () => watchAge(workspace, message));
}

function start(workspace: Workspace, args: Json): Json {
  if (!workspace.settings.streaming) refuse('feature_not_enabled');
  const { id: channel, kind } = workspace.writable(required(args, 'channel'));
  const threadTs = workspace.rootOf(channel, args.thread_ts) ?? refuse('invalid_thread_ts');
  let recipient: string | undefined;
  if (kind !== 'im') {
    const team = required(args, 'recipient_team_id', 'missing_recipient_team_id');
    recipient = required(args, 'recipient_user_id', 'missing_recipient_user_id');
    if (!/^[TE][A-Z0-9]+$/.test(team)) refuse('team_not_found');
    if (!workspace.people.has(recipient) || workspace.teamOf(recipient) !== team) refuse('user_not_found');
  }
  const stream: Stream = {
    state: 'open',
    plan: args.task_display_mode === 'plan',
    recipient,
    text: '',
    opening: { blocks: [], text: '' },
    startedAt: workspace.now(),
    touchedAt: workspace.now(),
    overflowed: false,
  };
  const blocks = extend(stream, [], args);
  stream.opening = { blocks, text: stream.text };
  const message = postAsBot(workspace, { channel, threadTs, text: '', blocks, stream });
  workspace.openStreams.add(message);
  if (workspace.settings.agentFeatures) workspace.setSession(channel, threadTs, { status: 'processing' });
  watchAge(workspace, message);
  return { channel, ts: message.ts };
}

function openStream(workspace: Workspace, args: Json): [Message, Stream] {
  if (!workspace.settings.streaming) refuse('feature_not_enabled');
  const channel = workspace.writable(required(args, 'channel')).id;
  const message = workspace.find(channel, required(args, 'ts')) ?? refuse('message_not_found');
  if (message.user !== BOT_USER) refuse('message_not_owned_by_app');
  expireIfDue(workspace, message);
  if (message.stream?.state === 'stopped_by_user') refuse('stopped_by_user');
  if (message.stream?.state !== 'open') refuse('message_not_in_streaming_state');
  return [message, message.stream];
}

function append(workspace: Workspace, args: Json): Json {
  const [message, stream] = openStream(workspace, args);
  if (!args.markdown_text && !args.chunks) refuse('invalid_arguments');
  message.blocks = extend(stream, message.blocks, args);
  stream.touchedAt = workspace.now();
  noteDisturbances(workspace, message);
  workspace.changed(message);
  return { channel: message.channel, ts: message.ts };
}

function stop(workspace: Workspace, args: Json): Json {
  const [message, stream] = openStream(workspace, args);
  const closing = acceptBlocks(json(args, 'blocks', 'invalid_blocks') ?? [], 'message');
  const status = sessionStatus(optional(args, 'session_status') ?? 'active');
  const metadata = metadataOf(workspace, args);
  Object.assign(message, { metadata, blocks: [...extend(stream, message.blocks, args), ...closing] });
  noteDisturbances(workspace, {
    ...message,
    stream: undefined,
    blocks: closing,
    disturbed: (message.disturbed ??= new Set()),
  });
  endStream(workspace, message, 'stopped');
  const { channel, ts, threadTs } = message;
  if (threadTs && workspace.settings.agentFeatures) workspace.setSession(channel, threadTs, { status });
  return { channel, ts, message: wireMessage(workspace, message, { metadata: true, echo: true }) };
}

export const streamMethods: Record<string, Method> = {
  'chat.startStream': { scope: 'chat:write', perMinute: TIER_2, run: start },
  'chat.appendStream': { scope: 'chat:write', perMinute: TIER_4, run: append },
  'chat.stopStream': { scope: 'chat:write', perMinute: TIER_2, run: stop },
};
